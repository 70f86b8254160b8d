// A comparison's flame graph, coloured by change.

/**
 * @typedef {object} ChangeColumns What a tree has for each node.
 * @property {[number[], number[]]} self the old costs and the new
 * @property {number[]} noise
 * @property {boolean[]} significant
 */

/** @typedef {Paths & ChangeColumns} ChangedTree */

class ChangeFlame {
  widths = Object.assign(el("select", ["Width: both", "Width: old", "Width: new"].map(title => el("option", title))), { ariaLabel: "What widths stand for" });
  invert = Object.assign(el("button", "Invert"), { ariaPressed: "false", title: "Start from the sampled functions" });
  open = Object.assign(link("", "Open"), { className: "button", hidden: true });

  /**
   * @param {[ChangedTree, ChangedTree]} trees from the roots down, and from the sampled functions up
   * @param {ChangedFunction[]} functions
   */
  constructor(trees, functions) {
    this.trees = trees;
    this.tree = trees[0];
    this.ids = new Map(functions.toReversed().filter(f => f.id).map(f => [f.whole, f.id]));
    $("calls").hidden = false;
    this.graph = new FlameGraph($("flame"), {
      width: ([before, after]) => [before + after, before, after][this.widths.selectedIndex],
      colour: node => this.colour(this.changeOf(node)),
      describe: node => this.describe(this.changeOf(node)),
      onSelect: node => this.offer(node),
    });
    // The graph would invert the tree itself, and so lose the noise.
    this.graph.invert.replaceWith(this.invert, this.widths, this.open);
    this.invert.onclick = () => {
      const inverted = this.tree === trees[0];
      this.invert.ariaPressed = String(inverted);
      this.show(trees[Number(inverted)]);
    };
    this.widths.onchange = () => this.show(this.tree);
    this.show(this.tree);
  }

  /** @param {ChangedTree} tree */
  show(tree) {
    this.tree = tree;
    this.open.hidden = true;
    this.graph.show(tree, tree.self);
    styled($("flame"), { "--rows": this.graph.rows.length });
  }

  /**
   * @param {CallNode} node
   * @returns {Change}
   */
  changeOf({ id, totals: [before, after] }) {
    const change = after - before;
    const percent = before > 0 ? 100 * change / before : undefined;
    return { period: [before, after], change, percent, noise: this.tree.noise[id], significant: this.tree.significant[id] };
  }

  /**
   * colour is the deeper the larger a part of the cost came or went.
   * @param {Change} change
   */
  colour({ period, change, significant }) {
    if (!significant) return "color-mix(in srgb, var(--line) 30%, var(--paper))";
    const depth = 18 + 42 * Math.abs(change) / Math.max(...period);
    return `color-mix(in srgb, var(${change < 0 ? "--good" : "--heat"}) ${depth}%, var(--paper))`;
  }

  /** @param {Change} change */
  describe(change) {
    return `${amount(change.period[0])} → ${withUnit(amount(change.period[1]))}, ${deltaText(change)}${relativeText(change)}`;
  }

  /**
   * offer shows a link to a frame's function, if the page has its code.
   * @param {CallNode} node
   */
  offer(node) {
    const id = this.ids.get(this.graph.frameOf(node).whole ?? "");
    this.open.hidden = !id;
    this.open.href = `#${id}`;
  }
}
