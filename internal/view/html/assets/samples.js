// The samples of a call tree, narrowed to some threads and a range of time.

/**
 * @typedef {object} Choice
 * @property {Set<number>} threads with none, all
 * @property {[first: number, last: number] | null} slices
 */

/**
 * @param {Tree} tree
 * @param {Choice} choice
 * @returns {Series} the weight and the number of the chosen samples, by node
 */
function chosenSeries({ parent, cells }, { threads, slices }) {
  const weights = new Float64Array(parent.length);
  const samples = new Float64Array(parent.length);
  const [first, last] = slices ?? [0, Infinity];
  cells.node.forEach((node, i) => {
    if (cells.slice[i] < first || cells.slice[i] > last || threads.size > 0 && !threads.has(cells.thread[i])) return;
    weights[node] += cells.weight[i];
    samples[node] += cells.samples[i];
  });
  return [weights, samples];
}

/** A tree without some of its frames, whose samples and callees go to the frames above them. */
class FoldedTree {
  /** @type {number[]} by node, the heaviest of the whole tree's nodes that it stands for */
  origin = [0];

  /**
   * @param {Paths} tree
   * @param {Series} series
   * @param {(frame: Frame) => boolean} hides
   */
  constructor(tree, series, hides) {
    const [weights] = cumulative(tree, series);
    /** @type {Map<number, number>} */
    const known = new Map();
    /** @type {Paths} */
    this.paths = { frames: tree.frames, parent: [0], frame: [0] };
    /** @type {Int32Array} by node of the whole tree */
    this.nodeOf = new Int32Array(tree.parent.length);
    for (let id = 1; id < tree.parent.length; id++) {
      const parent = this.nodeOf[tree.parent[id]];
      const frame = tree.frame[id];
      this.nodeOf[id] = parent;
      if (hides(tree.frames[frame])) continue;
      const key = parent * tree.frames.length + frame;
      const node = known.get(key) ?? this.origin.length;
      known.set(key, node);
      this.nodeOf[id] = node;
      this.paths.parent[node] = parent;
      this.paths.frame[node] = frame;
      if (node === this.origin.length || weights[id] > weights[this.origin[node]]) this.origin[node] = id;
    }
  }

  /** @param {Series} series of the whole tree */
  fold(series) {
    return series.map(self => {
      const folded = new Float64Array(this.origin.length);
      this.nodeOf.forEach((node, id) => folded[node] += self[id]);
      return folded;
    });
  }
}

/**
 * @param {Index} index
 * @param {Tree} tree
 * @param {Series} series
 * @returns {Map<Summary, {cost: Cost, total: Cost}>} the costs of the functions that have any, as shares of the series
 */
function functionCosts(index, tree, [weights, samples]) {
  const identity = (/** @type {Frame} */ { name, whole, image }) => `${whole ?? name}\n${image}`;
  const inlined = new Map(index.inlined?.map(f => [identity(f), f]));
  const inlinedOf = tree.frames.map(frame => inlined.get(identity(frame)));
  /** @type {Map<Summary, Record<"cost" | "total", {samples: number, weight: number, latest: number}>>} */
  const sums = new Map();
  /** @type {(f: Summary, kind: "cost" | "total", id: number) => void} With recursion, a node counts once. */
  const charge = (f, kind, id) => {
    const both = sums.get(f) ?? { cost: { samples: 0, weight: 0, latest: 0 }, total: { samples: 0, weight: 0, latest: 0 } };
    const sum = both[kind];
    sums.set(f, both);
    if (sum.latest === id) return;
    sum.latest = id;
    sum.samples += samples[id];
    sum.weight += weights[id];
  };
  let all = 0;
  for (let id = 1; id < tree.parent.length; id++) {
    all += weights[id];
    let inSampled = true;
    for (let at = id; at > 0 && samples[id] > 0; at = tree.parent[at]) {
      const isInlined = Boolean(tree.frames[tree.frame[at]].inlined);
      const f = isInlined ? inlinedOf[tree.frame[at]] : index.byID.get(tree.function[at]);
      if (f && inSampled) charge(f, "cost", id);
      if (f && !isInlined) charge(f, "total", id);
      inSampled &&= isInlined;
    }
  }
  /** @type {(sum: {samples: number, weight: number}) => Cost} */
  const costOf = sum => index.events.map((_, event) => event === view.event ? [sum.samples, 100 * sum.weight / all] : [0, 0]);
  return new Map([...sums].map(([f, { cost, total }]) => [f, { cost: costOf(cost), total: f.total && costOf(total) }]));
}
