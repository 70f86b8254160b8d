// Wording a change, which has a period for each recording, their difference, and whether that is more than noise.

// units is set once, from the totals, so that all costs can be compared at a glance.
const units = { name: "", scale: 1 };

function chooseUnits(diff) {
  const largest = Math.max(...diff.total.period);
  const [name, scale] = diff.timer ? ["ms", 1e6]
    : [["G", 1e9], ["M", 1e6], ["k", 1e3]].find(([, scale]) => largest >= 100 * scale) ?? ["", 1];
  Object.assign(units, { name, scale });
}

const amount = period => (period / units.scale).toFixed(units.scale > 1 ? 1 : 0);

const withUnit = text => `${text} ${units.name}`.trim();

const signed = (value, text) => (value < 0 ? "−" : "+") + text.replace("-", "");

const verdictOf = change => !change.significant ? "noise" : change.change < 0 ? "better" : "worse";

const deltaText = change => (change.significant ? "" : "~ ") + signed(change.change, amount(change.change));

const percentText = change => change.percent === undefined ? "" : signed(change.percent, change.percent.toFixed(1)) + "%";

const relativeText = change => percentText(change) && ` (${percentText(change)})`;

const noiseText = change => `noise is ±${withUnit(amount(change.noise))}`;

const periodCell = period => el("td.figure", period > 0 && amount(period));

function changeCell(change) {
  const cell = el("td.figure." + verdictOf(change), change.period.some(Boolean) && [deltaText(change), relativeText(change)]);
  return titled(cell, noiseText(change));
}
