// A chart in the dashboard, drawn again when Streamlit sends a new figure. Follows plots.js.

const SPARE = { flat: 16, webgl: 3 }; // a browser allows few WebGL contexts

// Charts outlive their place on a page, which keeps their cameras and makes coming back quick.
const charts = (window.paretoscopeCharts ??= new Map());

async function draw(plot) {
  await loadPlotly();
  const wanted = plot.figure + getComputedStyle(plot).color;
  const unseen = document.hidden || (plot.drawn && plot.outOfSight);
  if (plot.pressed || plot.drawing || unseen || !plot.isConnected || wanted === plot.drawn) return;
  plot.drawing = true;
  try {
    await show(plot, JSON.parse(plot.figure));
  } finally {
    Object.assign(plot, { drawing: false, drawn: wanted });
  }
  draw(plot);
}

function create(key) {
  const plot = document.createElement("div");
  plot.className = "paretoscope-chart";
  plot.dataset.name = key;
  plot.released = () => draw(plot);
  plot.watch = setInterval(plot.released, 1000); // for a change of theme or of tab
  new IntersectionObserver((changes) => {
    plot.outOfSight = !changes.at(-1).isIntersecting;
    draw(plot);
  }).observe(plot);
  return plot;
}

function dropSpares() {
  const spares = [...charts].filter(([, plot]) => !plot.isConnected);
  const kinds = Object.groupBy(spares, ([, plot]) => (plot.querySelector("canvas") ? "webgl" : "flat"));
  for (const [key, plot] of Object.entries(kinds).flatMap(([kind, own]) => own.slice(0, -SPARE[kind]))) {
    clearInterval(plot.watch);
    if (plot.data) Plotly.purge(plot);
    charts.delete(key);
  }
}

export default function ({ data: { key, figure }, parentElement, setTriggerValue }) {
  if (!figure) return void setTimeout(loadPlotly, 300); // once the page stands
  const plot = charts.get(key) ?? create(key);
  charts.delete(key); // the last used comes last
  charts.set(key, plot);
  if (plot.parentElement !== parentElement) parentElement.replaceChildren(plot);
  plot.figure = JSON.stringify(figure);
  plot.select = (model) => setTriggerValue("model", model);
  dropSpares();
  draw(plot);
}
