// One function with its two builds side by side.

// sourceCells shows a line of one build. A build is only ever given its own text.
function sourceCells(line, side) {
  const source = line[["old", "new"][side]];
  if (!source) return [el("td"), el("td"), el("td")];
  const text = el("td.text", source.source ? colourSource(source.source.trim()) : el("i.faint", source.line ? "text not known" : "code of no line"));
  if (line.match === "edited") text.classList.add(["removed", "added"][side]);
  return [periodCell(line.period[side]), el("td.figure.faint", source.line > 0 && String(source.line)), text];
}

function instructionCells(instruction, mark) {
  if (!instruction) return [el("td"), el("td"), el("td")];
  return [
    periodCell(instruction.period),
    el("td.figure.faint", instruction.address),
    titled(el("td.text" + mark, el("div",
      el("span.cut", colourInstruction(instruction.text)),
      instruction.cause && el("span.chip.cause", "◀ likely cause"),
      instruction.from?.line > 0 && el("span.from.faint.cut", `${instruction.from.line}  ${instruction.from.source ?? ""}`))),
    [instruction.text, instruction.from?.source].filter(Boolean).join(" · ")),
  ];
}

// instructionRows sets the instructions that went beside those that took their place.
function instructionRows(rows) {
  const elements = [];
  let removed = [], added = [];
  const add = (before, after, same) => elements.push(el("tr.instruction",
    instructionCells(before, same ? "" : ".removed"), instructionCells(after, same ? "" : ".added"), el("td")));
  const flush = () => {
    for (let i = 0; i < Math.max(removed.length, added.length); i++) add(removed[i], added[i], false);
    [removed, added] = [[], []];
  };
  for (const row of rows) {
    if (!row.new) removed.push(row.old);
    else if (!row.old) added.push(row.new);
    else {
      flush();
      add(row.old, row.new, true);
    }
  }
  flush();
  return elements;
}

// folded makes rows of items, with a button in place of each run of minor ones.
function folded(items, noun, rowsOf) {
  const runs = [];
  for (const item of items) {
    if (runs.length === 0 || runs.at(-1)[0].minor !== item.minor) runs.push([]);
    runs.at(-1).push(item);
  }
  return runs.map(run => {
    if (!run[0].minor) return rowsOf(run);
    const button = el("button", `Show ${count(run.length, noun)} with little cost`);
    const row = el("tr.more", Object.assign(el("td", button), { colSpan: 7 }));
    button.onclick = () => row.replaceWith(fill(document.createDocumentFragment(), rowsOf(run)));
    return row;
  });
}

const lineRows = line => [
  el("tr.line", sourceCells(line, 0), sourceCells(line, 1), changeCell(line)),
  folded(line.instructions, "instruction", instructionRows),
];

function sectionRows(section) {
  const title = [el("b", section.function), el("span.faint", section.inlined && " inlined", " ", baseName(section.file ?? "no debug information"))];
  return [
    el("tr.section", Object.assign(el("td", title), { colSpan: 6 }), changeCell(section)),
    folded(section.lines, "line", lines => lines.map(lineRows)),
  ];
}

function alignedFunction(f, byAddress, setOrder) {
  const digits = f.code.reduce((most, row) => Math.max(most, (row.new ?? row.old).address.length), 5);
  const headings = ["Old", "New"].map(side => [el("th.figure", units.name), el("th"), el("th", side)]);
  const cold = section => section.lines.every(line => line.minor);
  const orders = ["By line", "By address"].map((title, i) =>
    Object.assign(el("button", title), { ariaPressed: String(Boolean(i) === byAddress), onclick: () => setOrder(Boolean(i)) }));
  return [
    el("header",
      titled(el("h2.cut", f.name), f.whole),
      el("span", withUnit(amount(f.period[0])), " → ", withUnit(amount(f.period[1])), " · ",
        el("b." + verdictOf(f), withUnit(deltaText(f)), relativeText(f)), el("span.faint", " · ", noiseText(f))),
      el("span.grow"), orders, Object.assign(el("button", "↑ Functions"), { onclick: () => $("filter").scrollIntoView() })),
    styled(el(byAddress ? "table.aligned.code.ordered" : "table.aligned.code",
      el("colgroup", [0, 1].map(() => [el("col.cost"), el("col.place"), el("col")]), el("col.change")),
      el("thead", el("tr", headings, el("th.figure", !byAddress && "Change"))),
      el("tbody", byAddress ? folded(f.code, "instruction", instructionRows)
        : folded(f.sections.map(section => ({ ...section, minor: cold(section) })), "inlined function", sections => sections.map(sectionRows)))),
    { "--place-digits": digits }),
  ];
}
