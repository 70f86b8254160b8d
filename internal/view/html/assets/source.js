// The source pane: the function's own lines, then those of each function that was inlined into it.

// linkSource numbers the lines of a listing, and gives it what the panes need to find each other's rows.
function linkSource(listing) {
  listing.excerpts ??= [];
  listing.lines = listing.excerpts.flatMap(excerpt => excerpt.lines.map(line => Object.assign(line, { excerpt })));
  for (const excerpt of listing.excerpts) {
    const indents = excerpt.lines.map(line => line.text?.search(/\S/) ?? -1).filter(indent => indent >= 0);
    excerpt.indent = indents.reduce((a, b) => Math.min(a, b), Infinity);
    excerpt.hasText = indents.length > 0;
  }
  for (const [line] of listing.frames ?? []) listing.lines[line].hasCode = true;
  listing.hasOwn = listing.excerpts.some(excerpt => excerpt.own && excerpt.hasText);
  arrangeSource(listing);
}

// isAside says which functions fold away: those of libraries if the user has code here, and those with no text.
const isAside = (listing, excerpt) => !excerpt.hasText || listing.hasOwn && !excerpt.own;

// arrangeSource makes the rows. The functions that are aside come last, under one row that opens them.
function arrangeSource(listing) {
  const rows = listing.sourceRows = [], aside = listing.excerpts.filter(excerpt => isAside(listing, excerpt));
  const add = excerpt => {
    rows.push({ heading: excerpt });
    excerpt.lines.forEach((line, i) => {
      if (excerpt.hasText && i > 0 && line.n > excerpt.lines[i - 1].n + 1) rows.push({ gap: true });
      if (excerpt.hasText) rows.push(line);
      line.row = rows.length - 1;
    });
  };
  for (const line of listing.lines) line.row = undefined;
  listing.excerpts.filter(excerpt => !isAside(listing, excerpt)).forEach(add);
  if (aside.length > 0) rows.push({ fold: `${view.libraries ? "▾" : "▸"} ${count(aside.length, "function")} ${listing.hasOwn ? "from libraries" : "with no text"}` });
  if (view.libraries) aside.forEach(add);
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

// leadingLine picks from an instruction's lines the innermost that is the user's own, or else that has text.
const leadingLine = (listing, lines) => lines.find(line => !isAside(listing, line.excerpt)) ?? lines[0];

function positionOf(listing, row) {
  const line = leadingLine(listing, linesOf(listing, row));
  return line ? position(line) : "";
}

const sourceText = (listing, row) => linesOf(listing, row).flatMap(line => [position(line), line.text ?? ""]);

function sourceRow(listing, row) {
  const costs = ({ cost, under }) => [costCell(cost), listing.hasUnder && costCell(under, view.event, "span.cost.under")];
  if (row.fold) return el("div.row.excerpt.fold", costs({}), el("span.faint", row.fold));
  if (row.gap) return el("div.row", costs({}), el("span.line-number", "⋯"));
  if (row.heading) {
    const { name, path, inlined, hasText } = row.heading;
    return titled(el("div.row.excerpt", costs(row.heading), el("b.cut", name),
      el("span.faint", inlined && "inlined · ", baseName(path), !hasText && " · no text")), `${name} in ${path}`);
  }
  const text = row.text ? colourSource(row.text.slice(row.excerpt.indent)) : row.n === 0 && el("i.faint", "code of no line");
  return el(row.hasCode ? "div.row" : "div.row.context", costs(row), el("span.line-number", String(row.n)), el("span", text));
}
