// A comparison's page: the verdict, the table of functions, and those that were aligned.

const firstRows = 20;

function functionRow(f, largest) {
  const name = el("code", shorten(f.name));
  return el("tr", f.period.map(periodCell), changeCell(f),
    el("td", styled(el("div.swing." + verdictOf(f)), { "--swing": f.change / largest })),
    titled(el("td", f.sections ? link(f.id, name) : name,
      el("span.faint", " ", baseName(f.image), f.file && ", " + baseName(f.file), f.reason && " · " + f.reason)), f.name));
}

function showFunctions(diff, all) {
  const want = $("filter").value.toLowerCase();
  const matching = diff.functions.filter(f => f.name.toLowerCase().includes(want));
  const listed = all ? matching : matching.slice(0, firstRows), largest = Math.abs(diff.functions[0].change) || 1;
  fill($("functions"),
    el("table", el("tr", ["Old", "New", "Change"].map(title => el("th.figure", withUnit(title))), el("th"), el("th", "Function")),
      listed.map(f => functionRow(f, largest))),
    listed.length < matching.length && Object.assign(el("button", `Show all ${matching.length}`), { onclick: () => showFunctions(diff, true) }));
}

addEventListener("DOMContentLoaded", () => {
  const diff = readData("diff"), { total } = diff, title = diff.recordings.map(baseName).join(" → ");
  chooseUnits(diff);
  diff.functions.forEach((f, i) => f.id = "function-" + (i + 1));
  const aligned = diff.functions.filter(f => f.sections);
  const hasSource = aligned.some(f => f.sections.some(section => section.lines.some(line => line.old?.source || line.new?.source)));

  document.title = visible(title) + " · hotasm";
  fill($("title"), title);
  fill($("contents"), hasSource && "contains source");
  fill($("verdict"), withUnit(amount(total.period[0])), " → ", withUnit(amount(total.period[1])),
    el("span." + verdictOf(total), relativeText(total), !total.significant && " within noise"));
  fill($("totals"), `${[...new Set(diff.events)].join(" against ")}, from ${total.samples[0].toLocaleString("en")} and ${count(total.samples[1], "sample")}; ${noiseText(total)}. `,
    "~ marks a change that is within it.");
  fill($("notes"), diff.notes?.map(note => el("p.warning", note)));
  showFunctions(diff, false);
  fill($("aligned"), aligned.map(alignedFunction));
  $("filter").oninput = () => showFunctions(diff, false);
  $("theme").onclick = toggleTheme;
});
