// A time line for each thread. A click on a name chooses that thread, and a drag chooses a range of time.

class Timeline {
  /** @type {Choice} */
  choice = { threads: new Set(), slices: null };
  /** @type {HTMLElement[]} */
  labels = [];
  threadNames = [""];
  slices = 1;
  seconds = 0;

  /**
   * @param {HTMLElement} element
   * @param {() => void} onChange
   */
  constructor(element, onChange) {
    this.element = element;
    this.onChange = onChange;
  }

  /** @param {Tree} tree */
  show({ threads, slices, seconds, cells }) {
    const heights = threads.map(() => new Float64Array(slices));
    cells.weight.forEach((weight, i) => heights[cells.thread[i]][cells.slice[i]] += weight);
    const peak = Math.max(...heights.map(row => Math.max(...row)));
    const sums = heights.map(row => row.reduce((sum, weight) => sum + weight, 0));
    const all = sums.reduce((sum, weight) => sum + weight, 0);
    this.threadNames = threads.map(thread => thread.name);
    this.slices = slices;
    this.seconds = seconds;
    this.labels = threads.map(({ name }, thread) => Object.assign(
      titled(el("button.thread", el("span.cut", name), el("span.faint", (100 * sums[thread] / all).toFixed(1) + "%")), name),
      { onclick: () => this.toggle(thread) }));
    const ticks = slices > 1 && [0, 1, 2, 3, 4].map(quarter => el("span", this.timeText(slices * quarter / 4)));
    fill(this.element,
      ticks && [el("span.faint.hint", "Click a thread, or drag a range"), el("div.axis.faint", ticks)],
      threads.map((_, thread) => [this.labels[thread], this.track(heights[thread], peak)]));
    this.element.hidden = threads.length <= 1 && slices === 1;
    this.clear();
  }

  /**
   * @param {Float64Array} heights
   * @param {number} peak
   */
  track(heights, peak) {
    const picture = svg("svg", "");
    const area = svg("path", "");
    picture.setAttribute("viewBox", `0 0 ${heights.length} 1`);
    picture.setAttribute("preserveAspectRatio", "none");
    area.setAttribute("d", `M0 1 ${[...heights].map(height => `V${height > 0 ? 0.9 - 0.9 * height / peak : 1} h1`).join(" ")} V1`);
    picture.append(area);
    const track = el("div.track", picture);
    track.onpointerdown = start => this.drag(track, start);
    return track;
  }

  /**
   * drag follows a press on a track. One that goes nowhere chooses all of the time.
   * @param {HTMLElement} track
   * @param {PointerEvent} start
   */
  drag(track, start) {
    const { left, width } = track.getBoundingClientRect();
    const sliceAt = (/** @type {number} */ x) => Math.max(0, Math.min(this.slices - 1, Math.floor((x - left) / width * this.slices)));
    const follow = (/** @type {PointerEvent} */ { clientX }) => {
      const ends = [sliceAt(start.clientX), sliceAt(clientX)];
      this.choice.slices = Math.abs(clientX - start.clientX) > 2 && this.slices > 1 ? [Math.min(...ends), Math.max(...ends)] : null;
      this.mark();
    };
    track.setPointerCapture(start.pointerId);
    track.onpointermove = follow;
    track.onpointerup = event => {
      track.onpointermove = track.onpointerup = null;
      follow(event);
      this.onChange();
    };
  }

  /** @param {number} thread */
  toggle(thread) {
    if (!this.choice.threads.delete(thread)) this.choice.threads.add(thread);
    this.mark();
    this.onChange();
  }

  clear() {
    this.choice = { threads: new Set(), slices: null };
    this.mark();
    this.onChange();
  }

  mark() {
    const { threads, slices } = this.choice;
    const [first, last] = slices ?? [0, this.slices - 1];
    this.labels.forEach((label, thread) => label.ariaPressed = String(threads.has(thread)));
    this.element.classList.toggle("by-thread", threads.size > 0);
    this.element.classList.toggle("by-time", slices !== null);
    styled(this.element, { "--from": 100 * first / this.slices + "%", "--to": 100 * (last + 1) / this.slices + "%" });
  }

  /** @param {number} slice */
  timeText(slice) {
    const digits = Math.max(0, Math.ceil(-Math.log10(this.seconds)));
    return (slice * this.seconds).toFixed(digits) + " s";
  }

  /** @returns {string} the choice in words, or "" if it is everything */
  get description() {
    const { threads, slices } = this.choice;
    const who = threads.size > 1 ? count(threads.size, "thread") : this.threadNames[[...threads][0]];
    return [who, slices && `${this.timeText(slices[0])} to ${this.timeText(slices[1] + 1)}`].filter(Boolean).join(", ");
  }
}
