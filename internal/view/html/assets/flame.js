// A flame graph, with its root at the top. It zooms, searches and inverts, and its owner says what the boxes mean.

/**
 * @typedef {object} FlameHandlers
 * @property {(totals: number[]) => number} width what a box's width stands for
 * @property {(node: CallNode, frame: Frame) => string} colour a CSS colour
 * @property {(node: CallNode) => string} describe the figures of a box, in words
 * @property {(node: CallNode) => void} [onSelect] told of a click, and of a move by the cursor keys
 */

/** @typedef {{node: CallNode, left: number, width: number}} FlameBox Places run from 0 to 1. */

/**
 * hasScope reports whether a name starts with a namespace or a type, and so says most at its end.
 * @param {string} name
 */
const hasScope = name => /::|\)\./.test(name);

class FlameGraph {
  static rowHeight = 18;
  /** In pixels: what is narrower is not drawn, or has no name on it. */
  static narrowest = { box: 1.5, name: 24 };

  search = Object.assign(el("input"), { type: "search", placeholder: "Search frames", ariaLabel: "Search frames", spellcheck: false });
  invert = Object.assign(el("button", "Invert"), { ariaPressed: "false", title: "Start from the sampled functions" });
  reset = Object.assign(el("button", "Zoom out"), { hidden: true });
  matches = el("span.matches.faint");
  status = el("span.status.cut");
  tools = el("div.tools", this.search, this.invert, this.reset, this.matches, this.status);
  boxes = el("div.boxes");
  graph = Object.assign(el("div.graph", this.boxes), { tabIndex: 0, role: "group", ariaLabel: "Flame graph" });

  /** @type {Paths} */
  paths = { frames: [{ name: "" }], parent: [0], frame: [0] };
  /** @type {Series} */
  series = [];
  root = topDown(this.paths, this.series);
  zoomed = this.root;
  /** @type {CallNode | null} */
  selected = null;
  /** @type {boolean[] | null} by frame, while there is a search */
  found = null;
  /** @type {FlameBox[][]} */
  rows = [];
  /** @type {Map<EventTarget | null, CallNode>} */
  drawn = new Map();

  /**
   * @param {HTMLElement} element which it fills, and which must be given a height
   * @param {FlameHandlers} handlers
   */
  constructor(element, handlers) {
    this.handlers = handlers;
    fill(element, this.tools, this.graph).classList.add("flame");
    this.search.oninput = () => this.find();
    this.reset.onclick = () => this.zoom(this.root);
    this.invert.onclick = () => {
      this.invert.ariaPressed = String(!this.inverted);
      this.zoomed = this.root;
      this.selected = null;
      this.show(this.paths, this.series);
    };
    this.graph.onclick = event => this.select(this.drawn.get(event.target));
    this.graph.ondblclick = () => this.zoom(this.selected ?? this.root);
    this.graph.onmouseover = event => this.tell(this.drawn.get(event.target) ?? this.selected);
    this.graph.onmouseleave = () => this.tell(this.selected);
    this.graph.onkeydown = event => this.key(event);
    this.graph.onscroll = () => this.draw();
    new ResizeObserver(() => this.layOut()).observe(this.graph);
  }

  get inverted() { return this.invert.ariaPressed === "true"; }

  /** @param {CallNode} node */
  frameOf(node) { return this.paths.frames[this.paths.frame[node.id]]; }

  /** @param {CallNode} node */
  widthOf(node) { return this.handlers.width(node.totals); }

  /**
   * show draws a tree, zoomed as far along the present path as that tree goes.
   * @param {Paths} paths
   * @param {Series} series
   */
  show(paths, series) {
    const frames = this.zoomed.path.slice(1).map(node => this.frameOf(node));
    this.paths = paths;
    this.series = series;
    this.root = (this.inverted ? bottomUp : topDown)(paths, series);
    this.selected = null;
    let zoomed = this.root;
    for (const frame of frames) {
      const child = zoomed.children.find(node => this.frameOf(node) === frame && this.widthOf(node) > 0);
      if (!child) break;
      zoomed = child;
    }
    this.zoom(zoomed);
    this.find();
    this.tell(null);
  }

  /** @param {CallNode} node */
  zoom(node) {
    this.zoomed = node;
    this.reset.hidden = node === this.root;
    this.layOut();
  }

  /** @param {CallNode} [node] */
  select(node) {
    if (!node) return;
    this.selected = node;
    const top = (node.path.length - 1) * FlameGraph.rowHeight;
    const least = top + FlameGraph.rowHeight - this.graph.clientHeight;
    this.graph.scrollTop = Math.min(top, Math.max(least, this.graph.scrollTop));
    this.mark();
    this.tell(node);
    this.handlers.onSelect?.(node);
  }

  /** @param {CallNode | null} node */
  tell(node) {
    if (!node) {
      fill(this.status, el("span.faint", "Double-click a frame to zoom."));
      return;
    }
    const { name, image, inlined } = this.frameOf(node);
    fill(this.status, el("b", this.handlers.describe(node)), " ", el("code", name), el("span.faint", inlined && " inlined", image && " · " + baseName(image)));
  }

  find() {
    const want = this.search.value.trim().toLowerCase();
    this.found = want ? this.paths.frames.map(frame => `${frame.name}\n${frame.whole ?? ""}`.toLowerCase().includes(want)) : null;
    const matched = this.found && this.handlers.width(totalsUnder(this.paths, this.series, this.found));
    fill(this.matches, matched !== null && `${(100 * matched / this.widthOf(this.root) || 0).toFixed(2)}% matched`);
    this.mark();
  }

  /** layOut places the boxes that are wide enough to see, the widest on the left. */
  layOut() {
    const whole = this.widthOf(this.zoomed);
    const narrowest = FlameGraph.narrowest.box / this.graph.clientWidth;
    /** @type {(box: FlameBox) => FlameBox[]} */
    const under = ({ node, left }) => {
      const boxes = node.children.map(child => ({ node: child, left, width: this.widthOf(child) / whole }))
        .filter(box => box.width >= narrowest)
        .sort((a, b) => b.width - a.width);
      for (let i = 1; i < boxes.length; i++) boxes[i].left = boxes[i - 1].left + boxes[i - 1].width;
      return boxes;
    };
    this.rows = this.zoomed.path.map(node => [{ node, left: 0, width: 1 }]);
    for (let row = under({ node: this.zoomed, left: 0, width: 1 }); row.length > 0; row = row.flatMap(under)) this.rows.push(row);
    this.boxes.style.height = this.rows.length * FlameGraph.rowHeight + "px";
    this.draw();
  }

  /** draw makes the rows that are in view. */
  draw() {
    const margin = 6;
    const { scrollTop, clientHeight, clientWidth } = this.graph;
    const first = Math.max(0, Math.floor(scrollTop / FlameGraph.rowHeight) - margin);
    const end = Math.ceil((scrollTop + clientHeight) / FlameGraph.rowHeight) + margin;
    this.drawn.clear();
    fill(this.boxes, this.rows.slice(first, end).map((row, i) => row.map(({ node, left, width }) => {
      const frame = this.frameOf(node);
      const box = el(frame.inlined ? "div.box.inlined" : "div.box", width * clientWidth >= FlameGraph.narrowest.name && el("bdi", frame.name));
      box.classList.toggle("ending", hasScope(frame.name));
      this.drawn.set(box, node);
      return styled(titled(box, frame.whole ?? frame.name), {
        top: (first + i) * FlameGraph.rowHeight + "px",
        left: 100 * left + "%",
        width: 100 * width + "%",
        "--colour": this.handlers.colour(node, frame),
      });
    })));
    this.mark();
  }

  /** mark brings the highlights up to date. */
  mark() {
    const above = new Set(this.zoomed.parent?.path);
    this.graph.classList.toggle("searching", this.found !== null);
    for (const [box, node] of this.drawn) {
      const { classList } = /** @type {HTMLElement} */ (box);
      classList.toggle("selected", node === this.selected);
      classList.toggle("above", above.has(node));
      classList.toggle("found", node !== this.root && Boolean(this.found?.[this.paths.frame[node.id]]));
    }
  }

  /** @param {KeyboardEvent} event */
  key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const node = this.selected ?? this.zoomed;
    const depth = node.path.length - 1;
    const row = this.rows[depth] ?? [];
    const column = row.findIndex(box => box.node === node);
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowUp: () => this.select(node.parent ?? node),
      ArrowDown: () => this.select(this.rows[depth + 1]?.find(box => box.node.parent === node)?.node),
      ArrowLeft: () => this.select(row[column - 1]?.node),
      ArrowRight: () => this.select(row[column + 1]?.node),
      Enter: () => this.zoom(node === this.zoomed ? this.root : node),
    };
    if (!Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    actions[event.key]();
  }
}
