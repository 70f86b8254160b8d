// The table of recorded branches, which can be ranked by any of its figures.

/** @type {{title: string, key: "mispredicted" | "rate" | "taken" | "cycles" | "ipc" | "targets", digits: number}[]} */
const branchColumns = [
  { title: "Mispredicted", key: "mispredicted", digits: 0 },
  { title: "Rate %", key: "rate", digits: 1 },
  { title: "Taken", key: "taken", digits: 0 },
  { title: "Cycles", key: "cycles", digits: 1 },
  { title: "IPC", key: "ipc", digits: 2 },
  { title: "Targets", key: "targets", digits: 0 },
];

/**
 * @param {Index} index
 * @param {(typeof branchColumns)[number]} [chosen] by default, the first column that has a figure
 */
function showBranches(index, chosen) {
  const { branches = [], branchCount = 0 } = index;
  const columns = branchColumns.filter(({ key }) => branches.some(branch => branch[key]));
  const order = chosen ?? columns[0];
  const heading = (/** @type {typeof order} */ column) => Object.assign(el("th.figure",
    Object.assign(el("button", column.title, column === order && " ▾"), { onclick: () => showBranches(index, column) })),
  { ariaSort: column === order ? "descending" : null });
  fill($("branches"),
    el("table", el("tr", columns.map(heading), el("th", "Branch"), el("th", "Function")),
      branches.toSorted((a, b) => (b[order.key] ?? 0) - (a[order.key] ?? 0)).map(branch => el("tr",
        columns.map(({ key, digits }) => el("td.figure",
          branch[key]?.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits }))),
        el("td", el("code", targetLink(index, branch.at, branch.text))),
        el("td", el("code", branch.at.name), " ", el("span.faint", branch.at.where))))),
    branchCount > branches.length && el("p.faint",
      `These are the ${branches.length} most mispredicted and most taken of ${branchCount.toLocaleString("en")} on this page.`));
}
