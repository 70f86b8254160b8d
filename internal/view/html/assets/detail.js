// The panel under the listing, which says all that is known of one instruction.

function showDetail(index, listing, row, showLine) {
  const extra = listing.extra[row] ?? {}, loop = listing.loops?.[listing.loop[row]];
  const amount = (cost, event) => `${count(samplesOf(cost, event), "sample")} (${percentText(cost, event)})`;
  const finding = findingAt(index, listing, row);
  const remarks = [
    finding && `${finding.kind}: ${finding.text} ${finding.advice}`,
    ...index.events.map(({ name }, event) => samplesOf(extra.cost, event) > 0 && `${amount(extra.cost, event)} of ${name}`),
    samplesOf(extra.blamed) > 0 && `likely caused ${amount(extra.blamed)}, since samples land one instruction late`,
    samplesOf(extra.under) > 0 && `${amount(extra.under)} under this call`,
    loop && `in a loop ${loop.depth > 1 ? `${loop.depth} deep ` : ""}with ${percentText(loop.cost)}`,
    accessOf(listing, row) && `touches ${shorten(accessOf(listing, row).text)}`,
    extra.branch,
  ];
  fill($("detail"),
    el("div.code.instruction", el("span.faint", addressOf(listing, row), " "), instructionText(index, listing, row)),
    el("div.remarks", remarks.filter(Boolean).join(" · ") || "no samples"),
    linesOf(listing, row).map((line, depth) => Object.assign(el("div.code.frame",
      el("span.cut", el("span.faint", depth > 0 && "inlined in "), shorten(line.excerpt.name), el("span.faint", " ", position(line))),
      el("span.cut", colourSource(line.text?.trim() ?? ""))), { onclick: () => showLine(line) })));
}
