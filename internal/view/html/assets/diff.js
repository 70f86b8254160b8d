// A comparison's page: the verdict, the table of functions, and those that were aligned.

function showFindings(findings) {
  fill($("findings"), findings && [
    el("h2", "Causes that came or went"),
    el("table", findings.map(f => el("tr",
      el("td.figure." + (f.came ? "worse" : "better"), f.came ? "came" : "went"),
      el("td.figure", withUnit(amount(Math.abs(f.change)))),
      el("td", el("b", f.kind), " ", el("code", f.place), el("div.faint", f.text))))),
  ]);
}

async function openFunction(diff) {
  const { hash } = location, chosen = diff.functions.find(f => f.id && "#" + f.id === hash);
  const f = chosen ?? diff.functions.find(f => f.id && f.id === diff.first);
  const code = f && await unpack("code-of-" + f.id);
  if (!f || location.hash !== hash) return;
  const show = byAddress => fill($("aligned"), alignedFunction({ ...f, ...code }, byAddress, order => {
    diff.byAddress = order;
    show(order).querySelector("[aria-pressed=true]").focus({ preventScroll: true });
    $("aligned").scrollIntoView();
  }));
  show(Boolean(diff.byAddress));
  if (chosen) $("aligned").scrollIntoView();
}

addEventListener("DOMContentLoaded", async () => {
  const diff = await unpack("diff"), { total } = diff, title = diff.recordings.map(baseName).join(" → ");
  chooseUnits(diff);

  document.title = visible(title) + " · hotasm";
  fill($("title"), title);
  fill($("contents"), diff.hasSource && "contains source");
  fill($("verdict"), withUnit(amount(total.period[0])), " → ", withUnit(amount(total.period[1])),
    el("span." + verdictOf(total), relativeText(total), !total.significant && " within noise"));
  fill($("totals"), el("p", `Old: ${diff.measured[0]}. New: ${diff.measured[1]}.`), el("p", `The total's ${noiseText(total)}. `, diff.legend.join(" ")));
  fill($("notes"), diff.notes?.map(note => el("p.warning", note)));
  showFindings(diff.findings);
  new ChangeTable(diff.functions);
  $("theme").onclick = toggleTheme;
  addEventListener("hashchange", () => openFunction(diff));
  addEventListener("click", event => event.target.closest("a")?.hash === location.hash && $("aligned").scrollIntoView());
  if ($("trees")) new ChangeFlame(await unpack("trees"), diff.functions);
  await openFunction(diff);
});
