// The summary: what the page holds, and where the rest of the samples went.

function table(headings, rows) {
  const cell = (tag, content, column) => el(headings[column].figure ? tag + ".figure" : tag, content);
  return el("table",
    el("tr", headings.map((heading, column) => cell("th", heading.figure ?? heading, column))),
    rows.map(row => el("tr", row.map((content, column) => cell("td", content, column)))));
}

function summarySheet(index) {
  const events = index.events.map(({ name }) => ({ figure: name }));
  const figures = cost => events.map((_, event) => [samplesOf(cost, event).toLocaleString("en"), el("span.faint", " · ", percentText(cost, event))]);
  const { name, timer, precise } = index.events[view.event];
  return [
    el("h2", "What this page holds"),
    table(["Samples", ...events], [
      [`In the ${count(index.functions.length, "function")} on this page`, ...figures(index.shown)],
      ["In functions that were left out", ...figures(index.leftOut)],
      ["Not annotated", ...figures(index.missed)],
      [el("b", "All"), ...index.events.map(({ samples }) => el("b", samples.toLocaleString("en")))],
    ]),
    (index.trimmed || index.dropped) && el("p.warning", "To keep the page small enough to send, ",
      [index.trimmed && `${count(index.trimmed, "function")} show only the code around their samples`,
        index.dropped && `${count(index.dropped, "function")} that would have been on it are left out`].filter(Boolean).join(", and "), "."),
    el("p", el("code", "--html-cover 100"), " leaves out no code for being cold, whatever the size. The percentages beside code are of the kind ", el("code", index.measure.replace(" ", "-")), "."),
    el("p", index.hasSource
      ? [el("b", "This page contains source code"), ": the lines of these functions, and a few around them. ", el("code", "--no-source"), " makes one without."]
      : `This page contains machine code and names${index.hasTypes ? ", and the layouts of data types" : ""}, but no source text.`),
    el("p", timer ? `${name} is a timer: a sample is recorded at the instruction after the one that took the time.`
      : precise ? `${name} is precise: a sample is recorded at the instruction that caused it.`
        : `${name} is not precise: a sample is recorded some way after the instruction that caused it.`),
    index.misses && [
      el("h2", "Samples that are not annotated"),
      table(["Binary", "Why", ...events], index.misses.map(miss => [
        el("code", miss.image),
        [miss.reason, miss.functions?.map(f => el("div.faint", el("code", f.name), " ", figureText(f.cost))),
          miss.more && el("div.faint", "and " + count(miss.more, "colder function"))],
        ...figures(miss.cost),
      ])),
      index.moreMisses && el("p.faint", `and ${index.moreMisses} more, with fewer samples`),
    ],
    index.notes && [el("h2", "Warnings"), index.notes.map(note => el("p.warning", note)),
      index.moreNotes && el("p.faint", `and ${index.moreNotes} more`)],
  ];
}
