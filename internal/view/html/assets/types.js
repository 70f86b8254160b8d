// The data types: each one's layout, with the samples that touched its members.

const openTypes = 5;

// siteRows lists the instructions that touch a member, under a row that opens.
function siteRows(index, field, open) {
  const sites = field.sites?.filter(site => samplesOf(site.cost) > 0) ?? [];
  const more = field.moreSites ? `, and ${field.moreSites} colder` : "";
  return sites.length > 0 && Object.assign(el("details.sites",
    el("summary.cut", [...new Set(sites.map(site => site.name))].join(", "), more),
    sites.map(site => el("div.cut", el("span.figure", figureText(site.cost)), " ", targetLink(index, site, `${site.name}+0x${site.offset.toString(16)}`)))), { open });
}

function fieldRows(index, field, wanted) {
  const name = field.hole ? el("i.faint", `${field.size}-byte hole`) : [el("span.faint", field.type), " ", field.name];
  return [
    field.newLine && el("tr.cache-line", Object.assign(el("td", "cache line " + field.newLine), { colSpan: 6 })),
    el(wanted ? "tr.wanted" : "tr", costCell(field.cost, view.event, "td.cost"), el("td.figure.faint", field.offset), el("td.figure.faint", String(field.size)),
      styled(el("td.member", name), { "--depth": field.depth ?? 0 }), el("td.traffic", field.traffic[view.event]), el("td", siteRows(index, field, wanted))),
  ];
}

// typeDetails makes a type's table when it is first opened.
function typeDetails(index, type, open, offset) {
  const wanted = type.fields.findLast(field => offset >= Number(field.offset) && offset < Number(field.offset) + field.size);
  const details = el("details.type", titled(el("summary",
    el("b.figure", figureText(type.cost)), " ", el("code", type.name), el("span.faint", " ", baseName(type.image))), type.whole ?? type.name));
  const addTable = () => details.append(el("table.code",
    el("tr", el("th.figure", view.counts ? "n" : "%"), el("th.figure", "offset"), el("th.figure", "size"), el("th", "member"), el("th", "samples"), el("th", "touched by")),
    type.fields.map(field => fieldRows(index, field, field === wanted))));
  details.open = open;
  if (details.open) addTable();
  else details.addEventListener("toggle", addTable, { once: true });
  return details;
}

// typesSheet opens the hottest types, or the one that a link names, at the member that holds an offset.
function typesSheet(index, key, offset) {
  const { types, typed, untyped, notes, more } = index.types;
  const wanted = types.find(type => keyOf(type.whole ?? type.name) === key);
  if (key && !wanted) notify(`The type ${key} is not on this page.`);
  return [
    el("h2", "Data types"),
    el("p.faint", `${percentText(typed)} of the samples are on an instruction that touches a known type. `, notes[view.event]),
    types.filter(type => samplesOf(type.cost) > 0 || type === wanted).sort((a, b) => percentOf(b.cost) - percentOf(a.cost))
      .map((type, rank) => type === wanted ? typeDetails(index, type, true, offset ?? 0) : typeDetails(index, type, !wanted && rank < openTypes)),
    more && el("p.faint", `${count(more, "colder type")} did not fit the page.`),
    untyped && [
      el("h2", "Samples with no type"),
      table([{ figure: "Share" }, "Why"], untyped.map(({ cost, reason }) => [figureText(cost), reason])),
    ],
  ];
}
