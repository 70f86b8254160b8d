// The reasons why the hot code is slow, as hotasm explain gives them.

/**
 * @param {Index} index
 * @param {Finding} finding
 */
function findingRow(index, { kind, percent, origin, source, text, advice, evidence = [] }) {
  return el("div.finding",
    el("b.figure", percent.toFixed(1) + "%"),
    el("div",
      el("div.cut", el("span.chip.why", kind), " ", targetLink(index, origin, el("code", origin.name), origin.where && ", " + origin.where),
        source && el("code.quoted", colourSource(source))),
      el("div", text, " ", el("span.advice", advice)),
      el("div.evidence", evidence.map(target => el("code", targetLink(index, target))))));
}
