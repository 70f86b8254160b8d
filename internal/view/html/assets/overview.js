// The pane above the function, which leads from the whole profile to an instruction: findings, flame graph or branches.

/**
 * @typedef {object} OverviewHandlers
 * @property {(target: Target) => void} onOpen
 * @property {(costs: ReturnType<typeof functionCosts> | null) => void} onNarrow given null for all samples
 */

/** The hues of frames, by their owners. */
const frameHues = { user: 18, library: 44, kernel: 205 };

/** @param {Frame} frame */
function frameColour({ name, owner, inlined }) {
  if (!owner) return "var(--rule)";
  // Neighbours are told apart by a shade that each name keeps.
  const shade = hashOf(name) % 14;
  return `color-mix(in srgb, hsl(${frameHues[owner] + shade - 7} 90% 55%) ${(inlined ? 28 : 44) + shade}%, var(--paper))`;
}

/** @param {Frame} frame */
const isInlinedLibrary = frame => Boolean(frame.inlined) && frame.owner === "library";

class Overview {
  /** @type {string | null} */
  tab = null;
  /** The event whose tree is shown or on its way. */
  event = -1;
  /** @type {{tree: Tree, folded: FoldedTree} | null} */
  shown = null;
  libraries = Object.assign(el("button", "Library frames"), { title: "Show the functions that were inlined from libraries" });

  /**
   * @param {Index} index
   * @param {OverviewHandlers} handlers
   */
  constructor(index, handlers) {
    this.index = index;
    this.handlers = handlers;
    this.timeline = new Timeline($("timeline"), () => this.narrow());
    /** @type {FlameGraph} */
    this.flame = new FlameGraph($("graph"), {
      width: ([weight]) => weight,
      colour: (_, frame) => frameColour(frame),
      describe: ({ totals: [weight, samples] }) => `${(100 * weight / this.flame.root.totals[0] || 0).toFixed(2)}% · ${count(samples, "sample")}`,
      onSelect: node => this.open(node),
    });
    this.flame.invert.after(this.libraries);
    this.libraries.onclick = () => {
      this.libraries.ariaPressed = String(this.libraries.ariaPressed !== "true");
      if (this.shown) this.fold(this.shown.tree);
      this.narrow();
    };
    $("widen").onclick = () => this.timeline.clear();

    fill($("findings"), index.findings?.map(finding => findingRow(index, finding)));
    if (index.branches) showBranches(index);
    this.tabs = [index.findings && "findings", "flame", index.branches && "branches"].filter(tab => tab !== undefined);
    for (const tab of this.tabs) $(tab + "-tab").hidden = false;
  }

  /** @param {string | null} tab */
  choose(tab) {
    this.tab = tab;
    $("overview").hidden = tab === null;
    for (const other of this.tabs) {
      $(other).hidden = other !== tab;
      $(other + "-tab").ariaPressed = String(other === tab);
    }
    this.refresh();
  }

  /** next goes through the tabs, and then hides the pane. */
  next() { this.choose(this.tabs[this.tabs.indexOf(this.tab ?? "") + 1] ?? null); }

  /** refresh reads the chosen event's tree, once that is needed. */
  async refresh() {
    if (this.event === view.event || this.tab !== "flame" && !this.shown) return;
    const event = this.event = view.event;
    const tree = /** @type {Tree} */ (await unpack("tree" + event));
    if (event !== this.event) return;
    const owners = new Set(tree.frames.map(frame => frame.owner));
    this.libraries.hidden = !tree.frames.some(isInlinedLibrary);
    this.libraries.ariaPressed ??= String(!owners.has("user"));
    this.fold(tree);
    this.timeline.show(tree);
  }

  /** @param {Tree} tree */
  fold(tree) {
    const hides = this.libraries.ariaPressed === "true" ? () => false : isInlinedLibrary;
    this.shown = { tree, folded: new FoldedTree(tree, chosenSeries(tree, { threads: new Set(), slices: null }), hides) };
  }

  narrow() {
    if (!this.shown) return;
    const { tree, folded } = this.shown;
    const { choice, description } = this.timeline;
    const series = chosenSeries(tree, choice);
    this.flame.show(folded.paths, folded.fold(series));
    $("narrowed").hidden = !description;
    fill($("choice"), el("b", description), ` · ${count(this.flame.root.totals[1], "sample")}. Listings still show all.`);
    this.handlers.onNarrow(description ? functionCosts(this.index, tree, series) : null);
  }

  /** @param {CallNode} node */
  open(node) {
    if (!this.shown || !node.parent) return;
    const { tree, folded } = this.shown;
    const id = folded.origin[node.id];
    let offset = tree.offset[id];
    // Going up, it opens at the call that leads to the box before.
    for (let callee = folded.origin[node.callee]; callee > 0; callee = tree.parent[callee]) {
      if (tree.parent[callee] === id) offset = tree.call[callee];
    }
    const target = { id: tree.function[id], offset, name: this.flame.frameOf(node).name, why: tree.why[tree.frame[id]] };
    this.handlers.onOpen(target);
  }
}
