// Call trees, from the root down or from the sampled functions up.

/**
 * @typedef {object} Frame A function, or the inlined copies of one.
 * @property {string} name as people read it
 * @property {string} [whole] the whole name, if that is longer
 * @property {string} [image]
 * @property {boolean} [inlined]
 * @property {"user" | "library" | "kernel"} [owner] missing where there is no function
 */

/**
 * @typedef {object} Paths A tree by column. Node 0 is the root, and every other comes after its parent.
 * @property {Frame[]} frames
 * @property {number[]} parent
 * @property {number[]} frame an index in frames
 */

/**
 * @typedef {ArrayLike<number>[]} Series Things that were measured, each with what it counted in every node itself.
 */

/** A box of a flame graph. Its children are worked out when they are first needed. */
class CallNode {
  /** In a tree that goes up, the node of the paths that this one called, or 0. */
  callee = 0;
  /** @type {CallNode[] | undefined} */
  #children;
  #expand;

  /**
   * @param {CallNode | null} parent
   * @param {number} id the node of the paths that it stands for, or the heaviest of them
   * @param {number[]} totals of each series, with all that is under the node
   * @param {(node: CallNode) => CallNode[]} expand
   */
  constructor(parent, id, totals, expand) {
    this.parent = parent;
    this.id = id;
    this.totals = totals;
    this.#expand = expand;
  }

  get children() {
    this.#children ??= this.#expand(this);
    return this.#children;
  }

  /** @returns {CallNode[]} the nodes from the root to this one */
  get path() {
    const path = [];
    for (let node = /** @type {CallNode | null} */ (this); node; node = node.parent) path.push(node);
    return path.reverse();
  }
}

/**
 * @param {Paths} paths
 * @param {Series} series
 * @returns {Series} what each counted in or under every node
 */
function cumulative({ parent }, series) {
  return series.map(self => {
    const total = Float64Array.from(self);
    for (let id = parent.length - 1; id > 0; id--) total[parent[id]] += total[id];
    return total;
  });
}

/**
 * @param {Paths} paths
 * @param {Series} series
 * @returns {CallNode} the root, whose children are the outermost callers
 */
function topDown(paths, series) {
  const { parent } = paths;
  const totals = cumulative(paths, series);
  const firstChild = new Int32Array(parent.length);
  const sibling = new Int32Array(parent.length);
  for (let id = parent.length - 1; id > 0; id--) {
    sibling[id] = firstChild[parent[id]];
    firstChild[parent[id]] = id;
  }
  /** @type {(above: CallNode | null, id: number) => CallNode} */
  const make = (above, id) => new CallNode(above, id, totals.map(total => total[id]), node => {
    const children = [];
    for (let child = firstChild[id]; child > 0; child = sibling[child]) children.push(make(node, child));
    return children;
  });
  return make(null, 0);
}

/**
 * @param {Paths} paths
 * @param {Series} series
 * @returns {CallNode} the root, whose children are the sampled functions, and theirs the callers
 */
function bottomUp({ parent, frame }, series) {
  /** @typedef {{sampled: number, last: number, next: number}} Climb a way from a sampled node to the root */
  /** @type {(above: CallNode | null, id: number, climbs: Climb[]) => CallNode} */
  const make = (above, id, climbs) => {
    const totals = series.map(self => climbs.reduce((sum, climb) => sum + self[climb.sampled], 0));
    return new CallNode(above, id, totals, node => {
      const groups = Map.groupBy(climbs.filter(climb => climb.next > 0), climb => frame[climb.next]);
      return [...groups.values()].map(group => {
        const heaviest = group.reduce((a, b) => series[0][b.sampled] > series[0][a.sampled] ? b : a);
        const caller = make(node, heaviest.next, group.map(({ sampled, next }) => ({ sampled, last: next, next: parent[next] })));
        caller.callee = heaviest.last;
        return caller;
      });
    });
  };
  const sampled = [...parent.keys()].filter(id => series.some(self => self[id] > 0));
  return make(null, 0, sampled.map(id => ({ sampled: id, last: 0, next: id })));
}

/**
 * @param {Paths} paths
 * @param {Series} series
 * @param {boolean[]} chosen by frame
 * @returns {number[]} what each series counted in or under the chosen frames, each sample once
 */
function totalsUnder({ parent, frame }, series, chosen) {
  const under = new Uint8Array(parent.length);
  const totals = series.map(() => 0);
  for (let id = 1; id < parent.length; id++) {
    if (!under[parent[id]] && !chosen[frame[id]]) continue;
    under[id] = 1;
    series.forEach((self, i) => totals[i] += self[id]);
  }
  return totals;
}
