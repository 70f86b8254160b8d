// The data types: each one's layout, with the samples that touched its members.

const openTypes = 5;

function fieldRows(field) {
  const name = field.hole ? el("i.faint", `${field.size}-byte hole`) : [el("span.faint", shorten(field.type ?? "")), " ", field.name];
  return [
    field.newLine && el("tr.cache-line", Object.assign(el("td", "cache line " + field.newLine), { colSpan: 5 })),
    el("tr", costCell(field.cost, view.event, "td.cost"), el("td.figure.faint", field.offset), el("td.figure.faint", String(field.size)),
      styled(el("td.member", name), { "--depth": field.depth ?? 0 }), el("td.traffic", field.traffic[view.event])),
  ];
}

// typeDetails makes a type's table when it is first opened.
function typeDetails(type, rank) {
  const details = el("details.type", titled(el("summary",
    el("b.figure", figureText(type.cost)), " ", el("code", shorten(type.name)), el("span.faint", " ", baseName(type.image))), type.name));
  const addTable = () => details.append(el("table.code",
    el("tr", el("th.figure", view.counts ? "n" : "%"), el("th.figure", "offset"), el("th.figure", "size"), el("th", "member"), el("th", "samples")),
    type.fields.map(fieldRows)));
  details.open = rank < openTypes;
  if (details.open) addTable();
  else details.addEventListener("toggle", addTable, { once: true });
  return details;
}

function typesSheet() {
  const { types, typed, untyped, notes } = readData("types");
  return [
    el("h2", "Data types"),
    el("p.faint", `${percentText(typed)} of the samples are on an instruction that touches a known type. `, notes[view.event]),
    types.filter(type => samplesOf(type.cost) > 0).sort((a, b) => percentOf(b.cost) - percentOf(a.cost)).map(typeDetails),
    untyped && [
      el("h2", "Samples with no type"),
      table([{ figure: "Share" }, "Why"], untyped.map(({ cost, reason }) => [figureText(cost), reason])),
    ],
  ];
}
