// The rows of the assembly pane, and the widths of their columns.

const deepestStripe = 6, mostEventColumns = 3;

const addressOf = (listing, row) => (BigInt("0x" + listing.address) + BigInt(listing.offset[row])).toString(16);

const accessOf = (listing, row) => listing.accesses?.[listing.data[row]];

// briefAccess keeps the type's bare name and the innermost member.
const briefAccess = ({ type, field }) =>
  type.replace(/^(struct|class|union) /, "").replace(/<.*>/, "") + (field ? "." + field.split(".").at(-1) : "");

// eventColumns returns the events that stand side by side: all that have samples, if there is room.
function eventColumns(index) {
  const sampled = [...index.events.keys()].filter(event => index.events[event].samples > 0);
  return sampled.length <= mostEventColumns && innerWidth > 760 ? sampled : [view.event];
}

function layOutAssembly(index, listing) {
  const events = listing.columns = eventColumns(index), several = events.length > 1;
  const names = events.map(event => index.events[event].name);
  styled($("assembly-pane"), {
    "--cost-width": several ? "11ch" : index.hasCalls ? "9ch" : "8ch",
    "--cost-columns": events.length + (index.hasCalls ? 1 : 0),
    "--address-digits": addressOf(listing, listing.text.length - 1).length,
    "--loop-depth": (listing.loops ?? []).reduce((deepest, loop) => Math.min(deepestStripe, Math.max(deepest, loop.depth)), 0),
    "--lanes-width": lanesWidth(listing.arrows ?? []) + "px",
  });
  fill($("columns"),
    names.map(name => titled(el("span.cost.cut", several ? name : view.counts ? "n" : "%"), `${name}, ${index.measure}`)),
    index.hasCalls && titled(el("span.cost.cut", "callees"), `${index.events[view.event].name} under the call`),
    el("span.flow"), "Assembly");
}

function assemblyRow(index, listing, row) {
  const extra = listing.extra[row] ?? {}, loop = listing.loops?.[listing.loop[row]];
  const element = el("div.row",
    listing.columns.map(event => costCell(extra.cost, event)),
    index.hasCalls && costCell(extra.under, view.event, "span.cost.under"),
    el("span.address", extra.gap ? "⋯" : addressOf(listing, row)),
    styled(el("span.loops"), { "--depth": Math.min(deepestStripe, loop?.depth ?? 0) }),
    el("span.lanes"), el("span.flow", extra.flow));
  if (extra.gap) return fill(element, [...element.children], el("i.faint", count(extra.gap, "instruction") + " left out"));

  const [line] = linesOf(listing, row), [before] = linesOf(listing, row - 1), access = accessOf(listing, row);
  return fill(element, [...element.children],
    el("span.cut", instructionText(index, listing, row, shorten)),
    extra.finding && el("span.chip.cause", "◆", el("span", " ", findingAt(index, listing, row).kind.split(" ")[0])),
    extra.cause?.includes(view.event) && el("span.chip.cause", "◀", el("span", " likely cause")),
    loop?.header === row && samplesOf(loop.cost) > 0 && el("span.chip.loop", "loop ", figureText(loop.cost)),
    extra.branch && el("span.chip.branch", extra.branch),
    access && el("span.chip.data", briefAccess(access)),
    line !== before && line && el("span.where", el("span.cut", line.excerpt.inlined ? `${line.excerpt.name}:${line.n}` : position(line))));
}

// instructionText makes the target of a jump or call a link, if it is on the page.
function instructionText(index, listing, row, spell = text => text) {
  const { to, flow } = listing.extra[row] ?? {}, target = to && index.byID.get(to[0]);
  const text = flow || listing.text[row].includes("  # ") ? spell(listing.text[row]) : listing.text[row];
  if (!target) return colourInstruction(text);
  return colourInstruction(text, operands => Object.assign(link(fragment(target, to[1]), operands), { tabIndex: -1 }));
}
