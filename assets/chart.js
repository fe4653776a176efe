// Draws a Plotly figure, and draws it again when Streamlit sends a new one.

const CONFIG = {
  responsive: true,
  displaylogo: false,
  showSendToCloud: false,
  modeBarButtonsToRemove: ["select2d", "lasso2d", "resetCameraLastSave3d", "tableRotation"],
};
const CLICK_DISTANCE = 5; // pixels; any further is a drag

// Goes by the page's text colour, so that one figure suits the light and the dark theme.
function template(plot) {
  const { color, fontFamily } = getComputedStyle(plot);
  const dark = Number(color.match(/\d+/)[0]) > 128;
  // Opaque, as WebGL would blend translucent ones away.
  const [grid, backgroundcolor] = dark ? ["#4a4a4a", "#242424"] : ["#d4d4d4", "#f5f6f8"];
  const axis = { gridcolor: grid, linecolor: grid, zeroline: false, automargin: true };
  const wall = { ...axis, showspikes: false, showbackground: true, backgroundcolor };
  return {
    layout: {
      font: { color, family: fontFamily, size: 13 },
      paper_bgcolor: "transparent",
      plot_bgcolor: "transparent",
      modebar: { bgcolor: "transparent", color: "#888", activecolor: color },
      xaxis: axis,
      yaxis: axis,
      scene: { xaxis: wall, yaxis: wall, zaxis: wall },
    },
  };
}

// Kept outside the chart, which Streamlit builds anew when anything above it comes or goes.
function cameraOf(plot) {
  const cameras = (window.paretoscopeCameras ??= {});
  return (cameras[plot.key] = plot._fullLayout?.scene?._scene?.getCamera() ?? cameras[plot.key]);
}

async function draw(plot) {
  window.plotlyLoaded ??= import(`${location.origin}/plotly.min.js`);
  await window.plotlyLoaded;
  const camera = cameraOf(plot);
  // A redraw would end a drag, so it waits until the pointer is up.
  const wanted = plot.figure + getComputedStyle(plot).color;
  if (plot.pressed || !plot.isConnected || wanted === plot.drawn) return;
  const first = !plot.drawn;
  plot.drawn = wanted;
  const { data, layout } = JSON.parse(plot.figure);
  if (camera && layout.scene) layout.scene.camera = camera;
  await Plotly.react(plot, data, { ...layout, template: template(plot) }, CONFIG);
  if (first) {
    // plotly_click misses clicks in 3D; the hovered point at pointerup does not.
    plot.on("plotly_hover", (event) => (plot.hovered = event.points[0].customdata));
    plot.on("plotly_unhover", () => (plot.hovered = undefined));
  }
}

function create(parent) {
  const plot = parent.appendChild(document.createElement("div"));
  plot.className = "paretoscope-chart";
  const press = ({ clientX: x, clientY: y }) => (plot.pressed = { x, y, model: plot.hovered });
  const release = (event) => {
    if (!plot.pressed) return;
    const { x, y, model = plot.hovered } = plot.pressed;
    plot.pressed = undefined;
    const still = Math.hypot(event.clientX - x, event.clientY - y) < CLICK_DISTANCE;
    if (still && event.type === "pointerup" && model !== undefined) plot.select(model);
    setTimeout(() => draw(plot), 100); // after Plotly has dealt with the release
  };
  plot.addEventListener("pointerdown", press, true);
  const listening = new AbortController();
  for (const type of ["pointerup", "pointercancel", "blur"]) {
    window.addEventListener(type, release, { signal: listening.signal });
  }
  const resizing = new ResizeObserver(() => {
    if (plot.drawn && plot.offsetWidth) Plotly.Plots.resize(plot);
  });
  resizing.observe(plot);
  // Follows a change of theme, and frees the WebGL context once the chart has left the page.
  const watch = setInterval(() => {
    if (plot.isConnected) return draw(plot);
    clearInterval(watch);
    listening.abort();
    resizing.disconnect();
    window.Plotly?.purge(plot);
  }, 1000);
  return plot;
}

export default function ({ data, parentElement, setTriggerValue }) {
  const plot = parentElement.querySelector(".paretoscope-chart") ?? create(parentElement);
  plot.key = data.key;
  plot.figure = JSON.stringify(data.figure);
  plot.select = (model) => setTriggerValue("model", model);
  draw(plot);
}
