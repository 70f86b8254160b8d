// The rows of the assembly pane, and the widths of their columns.

const deepestStripe = 6, mostEventColumns = 3;

const addressOf = (listing, row) => (BigInt("0x" + listing.address) + BigInt(listing.offset[row])).toString(16);

const accessOf = (listing, row) => listing.accesses?.[listing.data[row]];

// accessLink leads to the member in its type's layout, if the type has samples.
const accessLink = (access, text) => access.table ? link(typeFragment(access.table, access.offset), text) : text;

// eventColumns returns the events that stand side by side: all that have samples, if there is room.
function eventColumns(index) {
  const sampled = [...index.events.keys()].filter(event => index.events[event].samples > 0);
  return sampled.length <= mostEventColumns && innerWidth > 760 ? sampled : [view.event];
}

function layOutAssembly(index, listing) {
  const events = listing.columns = eventColumns(index), several = events.length > 1;
  const names = events.map(event => index.events[event].name);
  styled($("assembly-pane"), {
    "--cost-width": several ? "11ch" : "7.5ch",
    "--cost-columns": events.length + (listing.hasUnder ? 1 : 0),
    "--address-digits": addressOf(listing, listing.text.length - 1).length,
    "--loop-depth": (listing.loops ?? []).reduce((deepest, loop) => Math.min(deepestStripe, Math.max(deepest, loop.depth)), 0),
    "--lanes-width": lanesWidth(listing.arrows ?? []) + "px",
  });
  fill($("columns"),
    names.map(name => titled(el("span.cost.cut", several ? name : view.counts ? "n" : "%"), `${name}, ${index.measure}`)),
    listing.hasUnder && titled(el("span.cost.cut", "calls"), `${index.events[view.event].name} under the call`),
    el("span.flow"), "Assembly");
}

function assemblyRow(index, listing, row) {
  const extra = listing.extra[row] ?? {}, loop = listing.loops?.[listing.loop[row]];
  const element = el("div.row",
    listing.columns.map(event => costCell(extra.cost, event)),
    listing.hasUnder && costCell(extra.under, view.event, "span.cost.under"),
    el(extra.cause?.includes(view.event) ? "span.address.cause" : "span.address", extra.gap ? "⋯" : addressOf(listing, row)),
    styled(el("span.loops"), { "--depth": Math.min(deepestStripe, loop?.depth ?? 0) }),
    el("span.lanes"), el("span.flow", extra.flow));
  if (extra.gap) return fill(element, [...element.children], el("i.faint", count(extra.gap, "instruction") + " left out"));

  const where = positionOf(listing, row);
  fill(element, [...element.children],
    el("span.cut", instructionText(index, listing, row)),
    el("span.beside", remarksOf(index, listing, row).map(({ kind, brief, text, wrap = words => words }) =>
      brief && titled(el("span.chip." + kind, wrap(brief)), text)),
    where !== positionOf(listing, row - 1) && el("span.where", el("span.cut", where))));
  for (const anchor of element.querySelectorAll("a")) anchor.tabIndex = -1;
  return element;
}

// remarksOf returns what there is to say of a row, the most telling first. The row has room for the brief words, if
// there are any, and the bottom panel has the text.
function remarksOf(index, listing, row) {
  const extra = listing.extra[row] ?? {}, loop = listing.loops?.[listing.loop[row]], access = accessOf(listing, row);
  const finding = index.findings?.[extra.finding], latency = extra.latency?.[view.event];
  const targets = extra.indirect ? extra.to ?? [] : [];
  return [
    finding && { kind: "why", brief: "◆ " + finding.kind, text: `◆ ${finding.kind}: ${finding.text} ${finding.advice ?? ""}` },
    extra.cause?.includes(view.event) && { kind: "cause", brief: "◀ likely cause", text: extra.because },
    ...targets.map((target, rank) => {
      const text = `→ ${target.name}${target.share && targets.length > 1 ? ` ${target.share.toFixed(0)}%` : ""}`;
      return { kind: "target", brief: rank < 3 && text, text, wrap: words => targetLink(index, target, words) };
    }),
    extra.mispredicted && { kind: "cause", brief: `${extra.mispredicted.toLocaleString("en")} mispredicted`, text: count(extra.mispredicted, "misprediction") },
    extra.note && { kind: "note", brief: extra.note, text: extra.note },
    access && { kind: "data", brief: access.brief, text: "touches " + access.text, wrap: words => accessLink(access, words) },
    latency && { kind: "data", brief: `latency ${latency}`, text: `mean latency ${latency}` },
    loop && samplesOf(loop.cost) > 0 && {
      kind: "loop",
      brief: loop.header === row && "loop " + figureText(loop.cost),
      text: `in a loop ${loop.depth > 1 ? `${loop.depth} deep ` : ""}with ${percentText(loop.cost)}`,
    },
    extra.branch && { kind: "branch", brief: extra.branch, text: extra.branch },
  ].filter(Boolean);
}

const rowText = (index, listing, row) => [
  listing.text[row],
  ...remarksOf(index, listing, row).flatMap(({ brief, text }) => brief ? [brief, text] : []),
];

// instructionText makes the target of a jump or call a link.
function instructionText(index, listing, row) {
  const { to, indirect } = listing.extra[row] ?? {};
  if (!to || indirect) return colourInstruction(listing.text[row]);
  return colourInstruction(listing.text[row], operands => targetLink(index, to[0], operands));
}
