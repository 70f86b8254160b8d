// The callers and callees beside a function.

/**
 * @param {Index} index
 * @param {string} title
 * @param {Target[]} targets
 * @param {number} [more] how many colder ones the page does not hold
 */
function callList(index, title, targets, more = 0) {
  const most = 50;
  const sampled = targets.filter(target => samplesOf(target.cost) > 0).sort((a, b) => percentOf(b.cost) - percentOf(a.cost));
  const unlisted = more + Math.max(0, sampled.length - most);
  return el("section", el("h2", title),
    sampled.slice(0, most).map(target => el("div.call",
      el("span.figure", figureText(target.cost)), el(hasScope(target.name) ? "code.cut.ending" : "code.cut", el("bdi", targetLink(index, target))), el("span.faint.cut", target.where))),
    sampled.length === 0 && el("div.faint", "none in any sample"),
    unlisted > 0 && el("div.faint", `and ${count(unlisted, "colder call")}`));
}

/**
 * showCalls lists each call to and from a function, or for an inlined one the functions that hold it.
 * @param {Index} index
 * @param {Summary} chosen
 * @param {Listing} listing
 */
function showCalls(index, chosen, listing) {
  $("calls-pane").hidden = !index.hasCalls && !chosen.hosts;
  if (chosen.hosts) {
    fill($("calls"), callList(index, "Inlined into", chosen.hosts));
    return;
  }
  const callees = Object.entries(listing.extra).flatMap(([row, { to = [] }]) =>
    to.map(target => ({ ...target, where: positionOf(listing, Number(row)) })));
  fill($("calls"), callList(index, "Callers", listing.callers ?? [], listing.moreCallers), callList(index, "Callees", callees));
}
