// The panel under the listing, which says all that is known of one instruction.

function showDetail(index, listing, row, showLine) {
  const extra = listing.extra[row] ?? {}, [target] = extra.to ?? [];
  const amount = (cost, event) => `${count(samplesOf(cost, event), "sample")} (${percentText(cost, event)})`;
  const remarks = [
    ...index.events.map(({ name }, event) => samplesOf(extra.cost, event) > 0 && `${amount(extra.cost, event)} of ${name}${extra.gap ? " among them" : ""}`),
    samplesOf(extra.blamed) > 0 && `likely caused ${amount(extra.blamed)}`,
    samplesOf(extra.under) > 0 && `${amount(extra.under)} under ${extra.gap ? "their calls" : "this call"}`,
    target && !extra.indirect && !index.byID.has(target.id) && whyAbsent(target),
    ...remarksOf(index, listing, row).map(({ kind, text, wrap = words => words }) => el("span." + kind, wrap(text))),
  ].filter(Boolean);
  const [ownLine, ...otherLines] = frameRows(listing, linesOf(listing, row), showLine) ?? [];
  fill($("detail"),
    extra.gap ? el("div.instruction", `${count(extra.gap, "instruction")} left out, from ${addressOf(listing, row)} on`)
      : el("div.code.instruction", el("span.faint", addressOf(listing, row), " "), instructionText(index, listing, row)),
    ownLine,
    el("div.remarks", remarks.length > 0 ? remarks.map((remark, i) => [i > 0 && " · ", remark]) : "no samples"),
    otherLines);
}

// frameRows puts the user's own line first, and folds each run of library frames into a row that opens.
function frameRows(listing, lines, showLine) {
  const leading = leadingLine(listing, lines), inner = lines.slice(0, lines.indexOf(leading));
  const frameRow = (line, relation) => Object.assign(el("div.code.frame",
    el("span.cut", el("span.faint", relation), line.excerpt.name, el("span.faint", " ", position(line))),
    el("span.cut", colourSource(line.text?.trim() ?? ""))), { onclick: () => showLine(line) });
  const folded = (run, relation) => run.length <= 1 ? run.map(line => frameRow(line, relation)) : el("details.code",
    el("summary.cut.faint", `${relation}${run[0].excerpt.name} and ${run.length - 1} more`), run.map(line => frameRow(line, relation)));
  const runs = [];
  for (const line of lines.slice(inner.length + 1)) {
    const last = runs.at(-1);
    if (last && isAside(listing, last[0].excerpt) && isAside(listing, line.excerpt)) last.push(line);
    else runs.push([line]);
  }
  return leading && [frameRow(leading, ""), folded(inner.reverse(), "calls "), runs.map(run => folded(run, "inlined in "))];
}
