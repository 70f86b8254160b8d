// Showing costs. A cost has [samples, percent] for each event, and may be cut short or missing where it is zero.

// view holds the reader's choices.
const view = { event: 0, counts: false, source: true, libraries: false };

const samplesOf = (cost, event = view.event) => cost?.[event]?.[0] ?? 0;

const percentOf = (cost, event = view.event) => cost?.[event]?.[1] ?? 0;

const percentText = (cost, event) => percentOf(cost, event).toFixed(2) + "%";

const figureText = (cost, event) => view.counts ? String(samplesOf(cost, event)) : percentText(cost, event);

// heatLevel takes a percentage to the range 0 to 1. The root keeps small costs in sight.
const heatLevel = percent => Math.min(1, Math.sqrt(percent / 50));

function costCell(cost, event = view.event, description = "span.cost") {
  if (samplesOf(cost, event) === 0) return el(description);
  const percent = percentOf(cost, event);
  const cell = el(description + ".heat", view.counts ? String(samplesOf(cost, event)) : percent.toFixed(2));
  if (percent >= 5 || percent <= 0.5) cell.classList.add(percent >= 5 ? "hot" : "cold");
  return styled(cell, { "--heat-level": heatLevel(percent) });
}
