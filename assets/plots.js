// What all charts share, in the dashboard and in the report: their look, saving, and clicks.

const CLICK_DISTANCE = 5; // pixels; any further is a drag
const PAPER = { color: "rgb(0, 0, 0)", fontFamily: "Helvetica, Arial, sans-serif" };
const MARGINS = { l: 70, r: 25, t: 25, b: 60 };

function loadPlotly() {
  return (window.plotlyLoaded ??= window.Plotly ?? import(`${location.origin}/plotly.min.js`));
}

const isDark = ({ color }) => Number(color.match(/\d+/)[0]) > 128;

// Goes by the text's colour, so that one figure suits the light and the dark theme.
function template(style, size = 13, ground = "transparent") {
  const { color, fontFamily: family } = style;
  // Opaque, as WebGL would blend translucent ones away.
  const [grid, backgroundcolor] = isDark(style) ? ["#4a4a4a", "#242424"] : ["#d4d4d4", "#f5f6f8"];
  const axis = { gridcolor: grid, linecolor: grid, zeroline: false, automargin: true };
  const wall = { ...axis, showspikes: false, showbackground: true, backgroundcolor };
  // In 3D a title keeps its distance from the axis, so larger ticks would run into it.
  wall.tickfont = { size: Math.min(size, 0.35 * size + 8.5) };
  wall.title = { font: { size: Math.min(size, 0.5 * size + 9) } };
  return {
    layout: {
      font: { color, family, size },
      hoverlabel: { font: { size } },
      paper_bgcolor: ground,
      plot_bgcolor: ground,
      modebar: { bgcolor: "transparent", color: "#888", activecolor: color },
      xaxis: axis,
      yaxis: axis,
      scene: { xaxis: wall, yaxis: wall, zaxis: wall },
    },
  };
}

// The layout only learns of a turn once the drag has ended.
const cameraOf = (plot) => plot._fullLayout?.scene?._scene?.getCamera();

// As it is turned and zoomed now, but black on white, with a legend, and at a size for print.
function save(plot, format) {
  const { data, layout } = structuredClone({ data: plot.data, layout: plot.layout });
  const named = data.filter((trace) => trace.name && trace.showlegend !== false);
  Object.assign(layout, { template: template(PAPER, 14, "white"), showlegend: named.length > 1 });
  if (layout.scene) layout.scene.camera = cameraOf(plot);
  else for (const side of "lrtb") layout.margin[side] = Math.max(layout.margin[side], MARGINS[side]);
  const [width, height] = layout.scene
    ? [800, 640]
    : [Math.max(640, plot.offsetWidth), Math.max(420, plot.offsetHeight)];
  const size = { width, height, scale: format === "png" ? 3 : 1 };
  Plotly.downloadImage({ data, layout }, { format, filename: plot.dataset.name, ...size });
}

function configFor(data) {
  const solid = data.some(({ type }) => type === "scatter3d");
  const drawnInPixels = solid || data.some(({ type }) => type === "parcoords");
  const saving = (drawnInPixels ? ["png"] : ["png", "svg"]).map((format) => ({
    name: `Save as ${format.toUpperCase()}`,
    icon: {
      svg: `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 44 20" style="width: 2.2em">
        <text x="22" y="16" text-anchor="middle" font-size="17" font-weight="bold" fill="#888">
        ${format.toUpperCase()}</text></svg>`,
    },
    click: (plot) => save(plot, format),
  }));
  const viewing = solid ? ["resetCameraDefault3d"] : drawnInPixels ? [] : ["resetScale2d"];
  return { displaylogo: false, showSendToCloud: false, modeBarButtons: [[...saving, ...viewing]] };
}

// Draws or redraws, keeping the camera. Plotly must be loaded, and the plot in the page. A click
// on a point calls `plot.select(customdata)`.
async function show(plot, { data, layout }, fontSize) {
  const first = !plot.data;
  const camera = cameraOf(plot) ?? layout.scene?.camera;
  const look = { template: template(getComputedStyle(plot), fontSize) };
  if (layout.scene) look.scene = { ...layout.scene, camera };
  await Plotly.react(plot, data, { ...layout, ...look }, (plot.config ??= configFor(data)));
  if (!first) return;
  // plotly_click misses clicks in 3D; the hovered point at pointerup does not.
  plot.on("plotly_hover", (event) => (plot.hovered = event.points[0].customdata));
  plot.on("plotly_unhover", () => (plot.hovered = undefined));
  plot.addEventListener("pointerdown", (event) => press(plot, event), true);
  // The wheel scrolls the page. With Ctrl, which is also what a pinch sends, it zooms.
  plot.addEventListener("wheel", (event) => event.ctrlKey || event.stopPropagation(), true);
  new ResizeObserver(() => {
    const size = plot._fullLayout;
    const height = size?.autosize && !layout.height ? plot.offsetHeight : size?.height;
    const changed = size && (size.width !== plot.offsetWidth || size.height !== height);
    if (changed && plot.offsetWidth) Plotly.Plots.resize(plot);
  }).observe(plot);
}

// While `plot.pressed`, a redraw would end the drag. `plot.released` is called afterwards.
function press(plot, { clientX: x, clientY: y, target }) {
  if (target.closest(".modebar")) return;
  plot.pressed = { x, y, model: plot.hovered };
  const listening = new AbortController();
  const release = (event) => {
    const { model = plot.hovered } = plot.pressed ?? {};
    listening.abort();
    plot.pressed = undefined;
    const still = Math.hypot(event.clientX - x, event.clientY - y) < CLICK_DISTANCE;
    if (still && event.type === "pointerup" && model !== undefined) plot.select?.(model);
    setTimeout(() => plot.released?.(), 100); // after Plotly has dealt with the release
  };
  for (const type of ["pointerup", "pointercancel", "blur"]) {
    window.addEventListener(type, release, { signal: listening.signal });
  }
}
