// Paints one frame of a Timeline.
class Painter {
  constructor(timeline) {
    const { canvas } = timeline;
    this.timeline = timeline;
    this.width = canvas.clientWidth;
    this.gutter = timeline.gutter;
    this.scale = (this.width - this.gutter) / (timeline.to - timeline.from);
    this.style = getComputedStyle(canvas);
    this.colours = new Map();
    canvas.width = this.width * devicePixelRatio;
    canvas.height = timeline.height * devicePixelRatio;
    this.pen = canvas.getContext("2d");
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    this.pen.font = `11px ${this.style.fontFamily}`;
    this.pen.textBaseline = "middle";
  }

  colour(name) {
    if (!this.colours.has(name)) this.colours.set(name, this.style.getPropertyValue(`--${name}`));
    return this.colours.get(name);
  }

  xOf(time) {
    return Math.min(Math.max(this.gutter + (time - this.timeline.from) * this.scale, this.gutter), this.width);
  }

  fill(colour, x, y, width, height) {
    this.pen.fillStyle = this.colour(colour);
    this.pen.fillRect(x, y, width, height);
  }

  write(colour, text, x, y, room) {
    const width = this.pen.measureText(text).width;
    if (width > room) text = `${text.slice(0, Math.max((text.length * room) / width - 2, 1))}\u2026`;
    this.pen.fillStyle = this.colour(colour);
    this.pen.fillText(text, x, y, room);
  }

  paint() {
    const { lanes, selected, drag, height } = this.timeline;
    this.paintRuler();
    for (const lane of lanes) this.paintLane(lane);
    if (selected) this.paintSelection(selected);
    if (drag?.range) {
      const [left, right] = drag.range.map((time) => this.xOf(time));
      this.pen.globalAlpha = 0.25;
      this.fill("blue", left, 0, right - left, height);
    }
  }

  paintRuler() {
    const { from, to, height } = this.timeline;
    const least = 90 / this.scale;
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * [1, 2, 5, 10].find((factor) => power * factor >= least);
    const [unit, size] = [["s", 1e9], ["ms", 1e6], ["us", 1e3]].find(([, size]) => to >= size) ?? ["ns", 1];
    const decimals = Math.max(0, Math.ceil(Math.log10(size / step) - 1e-9));
    for (let tick = Math.ceil(from / step); tick * step < to; tick++) {
      const x = Math.round(this.xOf(tick * step));
      const text = `${((tick * step) / size).toFixed(decimals)} ${unit}`;
      this.fill("line", x, 4, 1, height);
      if (x + 4 + this.pen.measureText(text).width < this.width) this.write("faint", text, x + 4, RULER / 2, 86);
    }
  }

  inView(spans) {
    const { from, to } = this.timeline;
    return spans.slice(firstWhere(spans, (span) => span.end >= from), firstWhere(spans, (span) => span.start > to));
  }

  paintLane(lane) {
    const top = lane.rows[0]?.top ?? lane.top;
    this.fill("line", 0, Math.round(lane.top), this.width, 1);
    this.write(lane.role === "phases" ? "faint" : "ink", lane.name, 3, top + LEVEL / 2, this.gutter - 6);
    for (const { start, end } of this.inView(lane.marks))
      this.fill("marks", this.xOf(start), top - MARKS, Math.max(this.xOf(end) - this.xOf(start), 0.2), MARKS - 2);
    for (const row of lane.rows) for (const span of this.inView(row.spans)) this.paintSpan(span);
    this.pen.globalAlpha = 1;
  }

  // A span narrower than a pixel is painted paler, so that a crowd of them shows how busy the lane is.
  paintSpan({ label, row, start, end, onPath }) {
    const { role } = row.lane;
    const left = this.xOf(start);
    const width = this.xOf(end) - left;
    const isOffPath = this.timeline.onlyPath.checked && !onPath && (role === "thread" || role === "stream");
    this.pen.globalAlpha = label.isFaded || isOffPath ? 0.15 : 1;
    label.colour ??= this.timeline.colourName(label);
    const least = this.timeline.search.value && !label.isFaded ? 1.5 : 0.35;
    this.fill(label.colour, left, row.top, width > 3 ? width - 0.75 : Math.max(width, least), LEVEL - 1);
    const ink = role === "thread" || label.colour === "idle" ? "ink" : "on-colour";
    if (width > 26) this.write(ink, label.name, left + 3, row.top + LEVEL / 2, width - 6);
  }

  outline({ row, start, end }) {
    if (end >= this.timeline.from && start <= this.timeline.to)
      this.pen.strokeRect(this.xOf(start), row.top, Math.max(this.xOf(end) - this.xOf(start), 1), LEVEL - 1);
  }

  // Lines join device work to what launched it.
  paintSelection(selected) {
    const MOST_LINES = 60;
    const isInside = (span) => span?.row.lane === selected.row.lane && span.start >= selected.start && span.end <= selected.end;
    const launched = selected.launch ? [selected] : this.timeline.rows.flatMap((row) => row.spans.filter((span) => isInside(span.launch)));
    const x = (time) => this.gutter + (time - this.timeline.from) * this.scale;
    const { pen } = this;
    pen.strokeStyle = this.colour("ink");
    pen.lineWidth = 2;
    this.outline(selected);
    pen.lineWidth = 1;
    if (selected.launch) this.outline(selected.launch);
    pen.rect(this.gutter, 0, this.width, this.timeline.height);
    pen.clip();
    pen.beginPath();
    for (const work of launched.length > MOST_LINES ? [launched[0], launched.at(-1)] : launched) {
      pen.moveTo(x(Math.min((work.launch.start + work.launch.end) / 2, work.start)), work.launch.row.top + LEVEL - 1);
      pen.lineTo(x(work.start), work.row.top);
    }
    pen.stroke();
  }
}
