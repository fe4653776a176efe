// Replays a search: the front turns and grows, a preference moves the pick, and a click on a
// point shows that model's pictures. Follows plots.js. app/figures/replay.py makes its data.

// It turns to and fro: all the way round, an axis would at times point at the audience.
const SWING = { radians: 0.55, seconds: 24 };
const PLAY_SECONDS = 15;
const LONGEST_FRAME_SECONDS = 1.2;
const RESTING_SECONDS = 3; // after the pointer last moved, the front turns again
const MARKER_SCALE = 0.085; // for each pixel of the type's size

const MARKUP = `
  <header>
    <div><h2 data-part="title"></h2><p data-part="status"></p></div>
    <nav class="fading" data-part="tools"><button data-part="full">Full screen</button></nav>
  </header>
  <div class="stage"><div data-part="plot" data-name="front"></div></div>
  <aside>
    <p data-part="heading"></p>
    <p class="score" data-part="score"></p>
    <p data-part="costs"></p>
    <div class="pictures" data-part="pictures"></div>
    <p class="note" data-part="note"></p>
  </aside>
  <footer class="fading">
    <button data-part="play"></button>
    <input data-part="time" type="range" min="0" aria-label="Generation">
    <button data-part="turn"></button>
  </footer>
  <label class="preference fading">
    Cheap <input data-part="preference" type="range" min="0" aria-label="Preference"> Accurate
  </label>`;

const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const clock = (s) => (s < 90 ? `${Math.round(s)} s` : `${(s / 60).toFixed(1)} min`);

class Replay {
  // `picturesOf(id)` promises a model's pictures. `onSelect(id)` hears of the user's choices.
  constructor(root, { picturesOf, onSelect = () => {}, keys = root }) {
    Object.assign(this, { root, picturesOf, onSelect, moved: performance.now(), ticked: 0, phase: 0 });
    this.turning = !matchMedia("(prefers-reduced-motion: reduce)").matches;
    root.classList.add("replay");
    root.innerHTML = MARKUP;
    root.tabIndex = 0;
    const parts = [...root.querySelectorAll("[data-part]")].map((part) => [part.dataset.part, part]);
    const { plot, play, time, turn, preference, full } = (this.parts = Object.fromEntries(parts));
    plot.select = (id) => this.choose(id);
    play.onclick = () => this.togglePlay();
    time.oninput = () => this.change({ frame: time.valueAsNumber, playing: false });
    turn.onclick = () => this.change({ turning: !this.turning });
    preference.oninput = () => this.prefer(preference.valueAsNumber);
    full.onclick = () => this.toggleFullScreen();
    root.onpointermove = root.onpointerdown = (event) => {
      this.moved = performance.now();
      this.overPlot = plot.contains(event.target);
    };
    this.listening = new AbortController();
    keys.addEventListener("keydown", (event) => this.key(event), { signal: this.listening.signal });
    new IntersectionObserver((seen) => (this.inSight = seen.at(-1).isIntersecting)).observe(root);
    requestAnimationFrame((now) => this.tick(now));
  }

  get last() {
    return this.data.frames.length - 1;
  }

  get pick() {
    return this.data.frames[this.frame].picks[this.preference];
  }

  // At the end it follows a search that is under way; anywhere else it stays where it is.
  load(data, title) {
    const [same, before] = [this.data?.run === data.run, this.data];
    const following = !same || this.frame === before.frames.length - 1;
    const choices = data.frames[0].picks.length;
    this.data = data;
    if (!same) Object.assign(this, { selected: data.selected, preference: (choices - 1) / 2 });
    const picked = !same && this.selected === data.frames.at(-1).picks[this.preference];
    if (picked || !(this.selected in data.models)) this.selected = null;
    this.parts.title.textContent = title;
    this.parts.time.max = this.last;
    this.parts.preference.max = choices - 1;
    this.parts.pictures.dataset.task = data.task;
    this.change({ frame: following ? this.last : this.frame, playing: same && this.playing });
  }

  change(state) {
    Object.assign(this, state, { stale: true });
    const { generation, seconds, trained, front } = this.data.frames[this.frame];
    const { status, play, time, turn, preference } = this.parts;
    const facts = [counted(trained, "model"), `${front.length} on the front`, clock(seconds)];
    status.textContent = [`Generation ${generation}`, ...facts].join(" · ");
    play.textContent = this.playing ? "Pause" : "Play";
    turn.textContent = this.turning ? "Hold still" : "Turn";
    time.value = this.frame;
    preference.value = this.preference;
    this.describe(this.selected ?? this.pick);
  }

  choose(id) {
    this.change({ selected: id, playing: false });
    this.onSelect(id);
  }

  prefer(place) {
    const preference = Math.min(Math.max(place, 0), this.parts.preference.max);
    this.change({ preference, selected: null });
    this.onSelect(this.pick);
  }

  step(frames) {
    this.change({ frame: Math.min(Math.max(this.frame + frames, 0), this.last), playing: false });
  }

  togglePlay() {
    if (this.playing) return this.change({ playing: false });
    const frame = this.frame === this.last ? 0 : this.frame;
    this.change({ frame, playing: this.last > 0, selected: null, played: performance.now() });
  }

  toggleFullScreen() {
    document.fullscreenElement ? document.exitFullscreen() : this.root.requestFullscreen();
  }

  key(event) {
    const actions = {
      " ": () => this.togglePlay(),
      ArrowLeft: () => this.step(-1),
      ArrowRight: () => this.step(1),
      PageUp: () => this.step(-1), // what a presenter's remote sends
      PageDown: () => this.step(1),
      ArrowUp: () => this.prefer(this.preference + 1),
      ArrowDown: () => this.prefer(this.preference - 1),
      t: () => this.change({ turning: !this.turning }),
      f: () => this.toggleFullScreen(),
    };
    // Someone who tabs through the controls expects each one's own keys.
    const own = event.target.matches("select, :is(button, input):focus-visible:not(:hover)");
    if (!actions[event.key] || !this.data || own || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    actions[event.key]();
  }

  async describe(id) {
    const { heading, score, costs, pictures, note } = this.parts;
    const model = this.data.models[id];
    heading.textContent = `${this.selected ? "Selected" : "The pick"}: m${model.title.slice(1)}`;
    score.textContent = model.score;
    costs.textContent = `on ${model.basis} images, for\n${model.costs}`;
    if (this.described === id) return;
    this.described = id;
    pictures.classList.add("waiting");
    if (!pictures.children.length) note.textContent = "Running the model…";
    const shown = await this.picturesOf(id);
    if (this.described !== id) return;
    pictures.classList.remove("waiting");
    pictures.replaceChildren(
      ...shown.pictures.map(({ picture, caption, wrong }) => {
        const figure = element("figure", { className: wrong ? "wrong" : "" });
        figure.append(element("img", { src: picture, alt: "" }));
        figure.append(element("figcaption", { textContent: caption }));
        return figure;
      }),
    );
    const key = (shown.pictures.length ? this.data.key : []).flatMap(([colour, name]) => [
      element("span", { textContent: "■ ", style: `color: ${colour}` }),
      `${name} `,
    ]);
    note.replaceChildren(shown.note, ...key);
  }

  figure(fontSize) {
    const { figure, models, frames, drawn } = this.data;
    const { generation, front } = frames[this.frame];
    const beaten = drawn.filter((id) => models[id].generation <= generation && !front.includes(id));
    const groups = [beaten, front, [this.pick], this.selected ? [this.selected] : []];
    const along = (ids, place) =>
      Object.fromEntries([..."xyz"].map((key, axis) => [key, ids.flatMap((id) => place(id, axis))]));
    const data = figure.data.map((trace, number) => {
      if (trace.mode === "lines") {
        const stem = (id) => [models[id].place, [...models[id].place.slice(0, 2), trace.meta]];
        return { ...trace, ...along(front, (id, axis) => [...stem(id).map((p) => p[axis]), null]) };
      }
      const marker = { ...trace.marker, size: trace.marker.size * MARKER_SCALE * fontSize };
      const ids = groups[number] ?? trace.customdata;
      const points = { customdata: ids, hovertext: ids.map((id) => models[id].label), marker };
      const places = along(ids, (id, axis) => models[id].place[axis]);
      return { ...trace, ...points, ...places, showlegend: ids.length > 0 };
    });
    const scene = { ...figure.layout.scene, dragmode: "turntable" };
    return { data, layout: { ...figure.layout, scene, height: undefined, autosize: true } };
  }

  turn(seconds) {
    const camera = cameraOf(this.parts.plot);
    const { eye, center } = camera;
    const [x, y] = [eye.x - center.x, eye.y - center.y];
    const before = Math.sin(this.phase);
    this.phase += (2 * Math.PI * seconds) / SWING.seconds;
    const angle = Math.atan2(y, x) + SWING.radians * (Math.sin(this.phase) - before);
    const far = Math.hypot(x, y);
    Object.assign(eye, { x: center.x + far * Math.cos(angle), y: center.y + far * Math.sin(angle) });
    return Plotly.relayout(this.parts.plot, { "scene.camera": camera });
  }

  async tick(now) {
    await loadPlotly();
    if (!this.root.isConnected) {
      this.listening.abort();
      return Plotly.purge(this.parts.plot);
    }
    const { plot } = this.parts;
    const seconds = Math.min((now - this.ticked) / 1000, 0.5);
    const resting = now - this.moved > 1000 * RESTING_SECONDS;
    const style = getComputedStyle(plot);
    this.ticked = now;
    this.root.classList.toggle("resting", resting);
    this.root.classList.toggle("dark", isDark(style));
    if (this.data && (this.inSight || this.stale) && !plot.pressed) {
      const pace = 1000 * Math.min(PLAY_SECONDS / this.last, LONGEST_FRAME_SECONDS);
      if (this.playing && now - this.played > pace) {
        this.change({ frame: this.frame + 1, playing: this.frame + 1 < this.last, played: now });
      }
      const look = style.color + style.fontSize;
      if (this.stale || look !== this.look) {
        Object.assign(this, { stale: false, look });
        await show(plot, this.figure(parseFloat(style.fontSize)), parseFloat(style.fontSize));
      } else if (this.turning && (resting || !this.overPlot) && cameraOf(plot)) {
        await this.turn(seconds); // but not under a pointer that is aiming at a point
      }
    }
    requestAnimationFrame((next) => this.tick(next));
  }
}
