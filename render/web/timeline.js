// Draws each timeline on a canvas, from the markup that render/timeline.c describes.

const RULER = 22; // heights in pixels
const LEVEL = 17;
const MARKS = 5;
const LANE_GAP = 7;
const NARROWEST_VIEW = 200; // nanoseconds
const MOST_KEYS = 16;
const OUTSIDE = "outside this step";
const HELP =
  "Drag to pan, and Ctrl+scroll to zoom. Double-click a span, or drag along the ruler, to fill the view. " +
  "Keys: W and S zoom, A and D pan, 0 shows all, the arrows choose a span, and Enter zooms to it.";

// As add_duration in model/report.c.
function durationText(time) {
  if (time < 999.5) return `${time.toFixed(0)} ns`;
  if (time < 999950) return `${(time / 1e3).toFixed(1)} us`;
  if (time < 999.95e6) return `${(time / 1e6).toFixed(time < 99.995e6 ? 2 : 1)} ms`;
  return `${(time / 1e9).toFixed(2)} s`;
}

function newElement(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// The first position at which `holds` does, in a list where it holds from some position on.
function firstWhere(list, holds) {
  let low = 0;
  for (let high = list.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (holds(list[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

// Lanes hold rows, and rows hold spans in order of time.
function readLanes(element) {
  const tick = Number(element.dataset.tick);
  const labels = [...element.querySelectorAll("li")].map((item) => ({ name: item.textContent, category: item.title }));
  const spans = [];
  const readRow = (markup, lane) => {
    const row = { lane, isMarks: markup.className === "marks" };
    let start = 0;
    row.spans = markup.textContent.trim().split(" ").map((fields) => {
      const [delay, duration = 0, label = 0, onPath = 0, more = 0, launch = 0] = fields.split(",").map(Number);
      start += delay * tick;
      const span = { row, label: labels[label], start, end: start + duration * tick, onPath: onPath * tick, more, launch };
      spans.push(span);
      return span;
    });
    return row;
  };
  const lanes = [...element.querySelectorAll("[data-role]")].map((markup) => {
    const lane = { name: markup.title, role: markup.dataset.role };
    const rows = [...markup.children].map((row) => readRow(row, lane));
    lane.rows = rows.filter((row) => !row.isMarks);
    lane.marks = rows.find((row) => row.isMarks)?.spans ?? [];
    return lane;
  });
  for (const span of spans) span.launch = spans[span.launch - 1];
  return { lanes, labels };
}

class Timeline {
  constructor(element) {
    Object.assign(this, readLanes(element));
    this.element = element;
    this.length = Number(element.dataset.length);
    this.rows = this.lanes.flatMap((lane) => lane.rows);
    this.from = 0;
    this.to = this.length;
    this.placeLanes();
    this.addControls();
    this.listenToPointer();
    this.canvas.addEventListener("keydown", (event) => this.onKey(event));
    new ResizeObserver(() => this.redraw()).observe(this.canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.redraw());
    this.show(0, this.length);
  }

  placeLanes() {
    this.height = RULER;
    for (const lane of this.lanes) {
      lane.top = this.height;
      this.height += LANE_GAP / 2 + (lane.marks.length ? MARKS : 0);
      for (const row of lane.rows) {
        row.top = this.height;
        this.height += LEVEL;
      }
      this.height += LANE_GAP / 2;
    }
  }

  addControls() {
    const button = (text, ariaLabel, onclick) => newElement("button", { className: "button", ariaLabel, onclick }, text);
    this.search = newElement("input", { type: "search", placeholder: "Find spans", ariaLabel: "Find spans" });
    this.search.oninput = () => this.find();
    this.search.onkeydown = ({ key }) => key === "Enter" && this.selectNextMatch();
    this.onlyPath = newElement("input", { type: "checkbox", onchange: () => this.redraw() });
    this.range = newElement("output");
    this.canvas = newElement("canvas", { tabIndex: 0, role: "application", ariaLabel: `Timeline. ${HELP}` });
    this.canvas.style.height = `${this.height}px`;
    this.details = newElement("p", { className: "details", ariaLive: "polite" }, HELP);
    this.tip = newElement("p", { className: "tip", hidden: true });
    const tools = newElement(
      "div",
      { className: "tools" },
      this.search,
      newElement("label", {}, this.onlyPath, " Only the critical path"),
      this.range,
      button("\u2212", "Zoom out", () => this.zoom(2)),
      button("+", "Zoom in", () => this.zoom(1 / 2)),
      button("All", "Show all", () => this.show(0, this.length)),
    );
    this.element.append(tools, this.canvas, this.tip, this.legend(), this.details);
  }

  // Only those categories that the style sheet has a colour for get their own.
  colourName({ category }) {
    if (!category) return "idle";
    return /^[a-z]+$/.test(category) && getComputedStyle(this.element).getPropertyValue(`--${category}`) ? category : "other";
  }

  legend() {
    const key = (className, text) => newElement("span", {}, newElement("i", { className }), text);
    const keys = Object.entries({ path: "Path", thread: "Host", stream: "GPU" }).flatMap(([role, title]) => {
      const spans = this.rows.filter(({ lane }) => lane.role === role).flatMap((row) => row.spans);
      const byCategory = new Map(spans.map(({ label }) => [label.category, label]));
      byCategory.delete("");
      const own = [...byCategory].slice(0, MOST_KEYS).map(([category, label]) => key(this.colourName(label), category));
      if (role === "path") own.push(key("marks", "runs in this lane"));
      return spans.length ? [newElement("span", { className: "keys" }, newElement("b", {}, title), ...own)] : [];
    });
    if (this.labels.some((label) => label.name && !label.category)) keys.push(key("idle", OUTSIDE));
    return newElement("p", { className: "legend" }, ...keys);
  }

  // The view

  get gutter() {
    return Math.min(170, this.canvas.clientWidth / 5);
  }

  timeAt(x) {
    return this.from + ((x - this.gutter) / (this.canvas.clientWidth - this.gutter)) * (this.to - this.from);
  }

  show(from, to) {
    const width = Math.min(Math.max(to - from, NARROWEST_VIEW), this.length);
    this.from = Math.min(Math.max((from + to - width) / 2, 0), this.length - width);
    this.to = this.from + width;
    this.range.textContent = `${durationText(width)} of ${durationText(this.length)}`;
    this.tip.hidden = true;
    this.redraw();
  }

  zoom(factor, around) {
    const middle = this.selected && (this.selected.start + this.selected.end) / 2;
    around ??= middle > this.from && middle < this.to ? middle : (this.from + this.to) / 2;
    factor = Math.max(factor, NARROWEST_VIEW / (this.to - this.from));
    this.show(around - (around - this.from) * factor, around + (this.to - around) * factor);
  }

  pan(time) {
    this.show(this.from + time, this.to + time);
  }

  fit({ start, end }) {
    this.show(start - (end - start) / 20, end + (end - start) / 20);
  }

  // Spans

  nearestIn(row, time) {
    const next = firstWhere(row.spans, (span) => span.end >= time);
    const [before, after] = [row.spans[next - 1], row.spans[next]];
    return !after || (before && time - before.end < after.start - time) ? before : after;
  }

  spanAt({ offsetX, offsetY }) {
    const row = this.rows.find(({ top }) => offsetY >= top && offsetY < top + LEVEL);
    const span = row && offsetX >= this.gutter && this.nearestIn(row, this.timeAt(offsetX));
    return span && span.start <= this.timeAt(offsetX + 2) && span.end >= this.timeAt(offsetX - 2) ? span : undefined;
  }

  describe({ label, row, start, end, onPath, more, launch }) {
    const facts = [durationText(end - start)];
    if (more) facts.push(`the longest of ${more + 1} spans that are joined here`);
    if (label.category !== label.name) facts.push(label.category || OUTSIDE);
    facts.push(row.lane.name, start < 0 ? "began earlier" : `at ${durationText(start)}`);
    if (onPath) facts.push(`${durationText(onPath)} on the critical path`);
    if (launch) facts.push(`launched by ${launch.label.name}`);
    return [newElement("b", {}, label.name), ` ${facts.join(" \u00b7 ")}`];
  }

  select(span) {
    this.selected = span;
    this.details.replaceChildren(...(span ? this.describe(span) : [HELP]));
    if (span && (span.end < this.from || span.start > this.to)) this.pan((span.start + span.end - this.from - this.to) / 2);
    this.redraw();
  }

  selectNeighbour(across, down) {
    const { selected } = this;
    if (!selected) return this.select(this.nearestIn(this.rows[0], this.from));
    if (across) return this.select(selected.row.spans[selected.row.spans.indexOf(selected) + across] ?? selected);
    const row = this.rows[this.rows.indexOf(selected.row) + down];
    if (row) this.select(this.nearestIn(row, (Math.max(selected.start, this.from) + Math.min(selected.end, this.to)) / 2));
  }

  find() {
    const wanted = this.search.value.toLowerCase();
    for (const label of this.labels) label.isFaded = !label.name.toLowerCase().includes(wanted);
    this.matches = this.rows.flatMap((row) => row.spans.filter((span) => wanted && !span.label.isFaded));
    this.matches.sort((a, b) => a.start - b.start);
    this.details.textContent = wanted ? `${this.matches.length} found. Enter goes to the next.` : HELP;
    this.redraw();
  }

  selectNextMatch() {
    const next = this.matches?.[(this.matches.indexOf(this.selected) + 1) % this.matches.length];
    if (next) this.select(next);
  }

  // Input

  onKey(event) {
    const step = (this.to - this.from) / 5;
    const action = {
      w: () => this.zoom(2 / 3),
      s: () => this.zoom(3 / 2),
      a: () => this.pan(-step),
      d: () => this.pan(step),
      0: () => this.show(0, this.length),
      arrowleft: () => this.selectNeighbour(-1, 0),
      arrowright: () => this.selectNeighbour(1, 0),
      arrowup: () => this.selectNeighbour(0, -1),
      arrowdown: () => this.selectNeighbour(0, 1),
      enter: () => this.selected && this.fit(this.selected),
      escape: () => this.select(undefined),
    }[{ "+": "w", "=": "w", "-": "s" }[event.key] ?? event.key.toLowerCase()];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  // A plain wheel is left to scroll the page.
  onWheel(event) {
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
    if (event.ctrlKey || event.metaKey) {
      const notch = Math.min(Math.max(event.deltaY * pixels, -40), 40);
      this.zoom(Math.exp(notch / 100), this.timeAt(Math.max(event.offsetX, this.gutter)));
    } else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      this.pan(this.timeAt(event.deltaX * pixels) - this.timeAt(0));
    } else {
      return;
    }
    event.preventDefault();
  }

  onDrag({ offsetX }) {
    const { drag } = this;
    drag.hasMoved ||= Math.abs(offsetX - drag.x) > 3;
    if (!drag.hasMoved) return;
    if (!drag.isOnRuler) return this.pan(drag.time - this.timeAt(offsetX));
    drag.range = [drag.time, this.timeAt(offsetX)].sort((a, b) => a - b);
    this.range.textContent = `${durationText(drag.range[1] - drag.range[0])} chosen`;
    this.redraw();
  }

  onHover(event) {
    const span = this.spanAt(event);
    const lane = event.offsetX < this.gutter && this.lanes.findLast(({ top }) => top <= event.offsetY);
    this.canvas.style.cursor = event.offsetY < RULER ? "col-resize" : span ? "pointer" : "grab";
    this.tip.hidden = !span && !lane;
    if (this.tip.hidden) return;
    this.tip.replaceChildren(...(span ? this.describe(span) : [lane.name]));
    this.tip.style.left = "0";
    this.tip.style.left = `${Math.max(0, Math.min(event.offsetX + 12, this.canvas.clientWidth - this.tip.offsetWidth))}px`;
    this.tip.style.top = `${this.canvas.offsetTop + event.offsetY + 20}px`;
  }

  listenToPointer() {
    const { canvas } = this;
    canvas.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
    canvas.onpointerdown = ({ offsetX, offsetY, pointerId, button }) => {
      if (button !== 0) return;
      this.drag = { x: offsetX, time: this.timeAt(offsetX), isOnRuler: offsetY < RULER };
      canvas.setPointerCapture(pointerId);
    };
    canvas.onpointermove = (event) => (this.drag ? this.onDrag(event) : this.onHover(event));
    canvas.onpointerup = (event) => {
      if (this.drag?.range) this.show(...this.drag.range);
      else if (this.drag && !this.drag.hasMoved) this.select(this.spanAt(event));
      this.drag = undefined;
    };
    canvas.onpointercancel = () => (this.drag = undefined);
    canvas.onpointerleave = () => (this.tip.hidden = true);
    canvas.ondblclick = () => (this.selected ? this.fit(this.selected) : this.show(0, this.length));
  }

  redraw() {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      if (this.canvas.clientWidth) new Painter(this).paint();
    });
  }
}

for (const element of document.querySelectorAll(".timeline")) new Timeline(element);
