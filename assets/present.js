// The replay as the Present page: over the whole window. Follows plots.js and replay.js.

const fetched = (window.paretoscopePictures ??= new Map());

function picturesOf(id) {
  const failed = () => {
    fetched.delete(id);
    return { pictures: [], note: "The pictures could not be fetched. Is the dashboard running?" };
  };
  if (!fetched.has(id)) fetched.set(id, fetch(`/pictures/${id}`).then((r) => r.json()).catch(failed));
  return fetched.get(id);
}

function create(parent, tell) {
  fetched.clear(); // a model may have been given a threshold since
  const root = parent.appendChild(element("div", { className: "on-stage" }));
  let telling;
  const onSelect = (id) => {
    clearTimeout(telling); // a dragged slider passes many picks
    telling = setTimeout(() => tell("model", id), 300);
  };
  const replay = new Replay(root, { picturesOf, onSelect, keys: window });
  const runs = element("select", { ariaLabel: "Run" });
  runs.onchange = () => {
    tell("run", Number(runs.value));
    runs.blur();
  };
  replay.parts.runs = runs;
  replay.parts.tools.prepend(runs);
  replay.parts.tools.append(element("button", { textContent: "Leave", onclick: () => tell("leave", true) }));
  return replay;
}

export default function ({ data, parentElement, setTriggerValue }) {
  parentElement.tell = setTriggerValue;
  const replay = (parentElement.replay ??= create(parentElement, (...news) => parentElement.tell(...news)));
  if (replay.runs !== (replay.runs = JSON.stringify([data.runs, data.replay.run]))) {
    const options = data.runs.map(([id, title]) => new Option(title, id, false, id === data.replay.run));
    replay.parts.runs.replaceChildren(...options);
  }
  if (replay.loaded !== (replay.loaded = JSON.stringify([data.title, data.replay]))) {
    replay.load(data.replay, data.title);
  }
}
