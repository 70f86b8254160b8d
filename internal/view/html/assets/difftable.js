// A comparison's table of functions, with its filter and its order.

/**
 * @typedef {object} Change
 * @property {[number, number]} period the old cost and the new
 * @property {number} change
 * @property {number} [percent]
 * @property {number} noise
 * @property {boolean} significant
 */

/**
 * @typedef {object} FunctionFields
 * @property {string} name as people read it
 * @property {string} whole
 * @property {string} where
 * @property {string} [reason] why it cannot be opened
 * @property {string} [id] the fragment that opens it
 */

/** @typedef {Change & FunctionFields} ChangedFunction */

/** @typedef {{title: string, compare?: (a: ChangedFunction, b: ChangedFunction) => number, text?: boolean}} ChangeColumn */

class ChangeTable {
  static firstRows = 20;

  filter = /** @type {HTMLInputElement} */ ($("filter"));
  significant = /** @type {HTMLInputElement} */ ($("significant"));
  /** @type {ChangeColumn[]} */
  columns = [
    { title: withUnit("Old"), compare: (a, b) => b.period[0] - a.period[0] },
    { title: withUnit("New"), compare: (a, b) => b.period[1] - a.period[1] },
    { title: withUnit("Change"), compare: (a, b) => Math.abs(b.change) - Math.abs(a.change) },
    { title: "%", compare: (a, b) => (b.percent ?? Number.MAX_VALUE) - (a.percent ?? Number.MAX_VALUE) },
    { title: "Noise" },
    { title: "Slower first", compare: (a, b) => b.change - a.change },
    { title: "Function", compare: (a, b) => a.name.localeCompare(b.name), text: true },
  ];
  order = this.columns[2];
  reversed = false;
  all = false;

  /** @param {ChangedFunction[]} functions the largest change first */
  constructor(functions) {
    this.functions = functions;
    this.filter.oninput = () => this.draw();
    this.significant.onchange = () => this.draw();
    this.filter.onkeydown = event => {
      if (event.key === "Enter") $("functions").querySelector("a")?.click();
    };
    addEventListener("keydown", event => {
      if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
      event.preventDefault();
      this.filter.select();
      this.filter.focus();
    });
    this.draw();
  }

  /** @returns {ChangedFunction[]} those that have every word of the filter, in order */
  matching() {
    const words = this.filter.value.toLowerCase().split(/\s+/);
    const sign = this.reversed ? -1 : 1;
    return this.functions
      .filter(f => f.significant || !this.significant.checked)
      .filter(f => words.every(word => `${f.name} ${f.whole} ${f.where}`.toLowerCase().includes(word)))
      .sort((a, b) => sign * (this.order.compare?.(a, b) ?? 0));
  }

  draw() {
    const matching = this.matching();
    const listed = this.all ? matching : matching.slice(0, ChangeTable.firstRows);
    const more = el("button", `Show all ${matching.length}`);
    more.onclick = () => {
      this.all = true;
      this.draw();
    };
    fill($("functions"),
      el("table", el("thead", el("tr", this.columns.map(column => this.heading(column)))), el("tbody", listed.map(f => this.row(f)))),
      listed.length < matching.length && more,
      listed.length === 0 && el("p.faint", "No function matches."));
  }

  /** @param {ChangeColumn} column */
  heading(column) {
    const heading = el(column.text ? "th" : "th.figure", column.title);
    if (!column.compare) return heading;
    const button = el("button", column.title);
    button.onclick = () => {
      this.reversed = column === this.order && !this.reversed;
      this.order = column;
      this.draw();
      /** @type {HTMLElement | null} */ ($("functions").querySelector("[aria-sort] button"))?.focus();
    };
    if (column === this.order) heading.ariaSort = this.reversed === Boolean(column.text) ? "descending" : "ascending";
    return fill(heading, button);
  }

  /** @param {ChangedFunction} f */
  row(f) {
    const largest = Math.abs(this.functions[0].change) || 1;
    const name = el("code", f.name);
    return el("tr", f.period.map(period => periodCell(period)),
      el(`td.figure.${verdictOf(f)}`, deltaText(f)),
      el(`td.figure.${verdictOf(f)}`, percentText(f)),
      el("td.figure.faint", "±" + amount(f.noise)),
      el("td", styled(el(`div.swing.${verdictOf(f)}`), { "--swing": f.change / largest })),
      titled(el("td", f.id ? link(f.id, name) : name, el("span.faint", " ", f.where, f.reason && " · " + f.reason)), f.whole));
  }
}
