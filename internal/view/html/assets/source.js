// The source pane: the function's own lines, then those of each function that was inlined into it.

// linkSource numbers the lines of a listing, and gives it what the panes need to find each other's rows.
function linkSource(listing) {
  listing.lines = [];
  listing.sourceRows = [];
  for (const excerpt of listing.excerpts ?? []) {
    listing.sourceRows.push({ heading: excerpt });
    const indents = excerpt.lines.map(line => line.text?.search(/\S/) ?? -1).filter(indent => indent >= 0);
    excerpt.indent = indents.reduce((a, b) => Math.min(a, b), Infinity);
    excerpt.hasText = indents.length > 0;
    excerpt.lines.forEach((line, i) => {
      if (excerpt.hasText && i > 0 && line.n > excerpt.lines[i - 1].n + 1) listing.sourceRows.push({ gap: true });
      Object.assign(line, { excerpt, row: listing.sourceRows.length });
      listing.sourceRows.push(line);
      listing.lines.push(line);
    });
  }
  for (const [line] of listing.frames ?? []) listing.lines[line].hasCode = true;
}

// linesOf returns the source lines of a row of assembly, innermost first.
function linesOf(listing, row) {
  const lines = [];
  for (let frame = listing.frame[row] ?? -1; frame >= 0; frame = listing.frames[frame][1]) {
    lines.push(listing.lines[listing.frames[frame][0]]);
  }
  return lines;
}

const position = line => `${baseName(line.excerpt.path) || "??"}:${line.n}`;

function sourceRow(row) {
  if (row.gap) return el("div.row", el("span.cost"), el("span.line-number", "⋯"));
  if (row.heading) {
    const { name, path, inlined, cost, hasText } = row.heading;
    return titled(el("div.row.excerpt", costCell(cost), el("b.cut", shorten(name)),
      el("span.faint", inlined && "inlined · ", baseName(path), !hasText && " · no text")), `${name} in ${path}`);
  }
  const text = row.text ? colourSource(row.text.slice(row.excerpt.indent)) : row.n === 0 && el("i.faint", "code of no line");
  return el(row.hasCode ? "div.row" : "div.row.context", costCell(row.cost), el("span.line-number", String(row.n)), el("span", text));
}
