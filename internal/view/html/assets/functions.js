// The list of functions, with its filter.

class FunctionList {
  // costs takes the place of the functions' own while the reader has chosen threads or a time.
  costs = null;

  constructor(index, open) {
    this.all = [...index.functions, ...index.inlined ?? []];
    this.byTotal = index.byTotal;
    this.list = new List($("functions"), 42, {
      row: i => this.row(this.shown[i]),
      onSelect: (i, how) => open(this.shown[i], how === "click"),
      onOpen: i => open(this.shown[i], true),
    });
    $("filter").addEventListener("input", () => this.update());
    $("filter").addEventListener("keydown", event => {
      if (this.shown.length === 0 || event.key !== "Enter" && event.key !== "ArrowDown") return;
      event.preventDefault();
      $("functions").focus();
      open(this.shown[0], event.key === "Enter");
    });
  }

  costsOf(f) { return this.costs ? this.costs.get(f) ?? {} : f; }

  rankedCost(f) {
    const { cost, total } = this.costsOf(f);
    return this.byTotal && total || cost;
  }

  // update keeps the functions that have every word of the filter, hottest first by the chosen event. Those inlined
  // from libraries are so many that they come only to a filter.
  update() {
    const words = $("filter").value.toLowerCase().split(/\s+/).filter(Boolean);
    const weight = f => percentOf(this.rankedCost(f));
    this.shown = this.all
      .filter(f => (!f.hosts || f.own || words.length > 0) && (!this.costs || this.costs.has(f)))
      .filter(f => words.every(word => `${f.name} ${f.whole ?? ""} ${baseName(f.image)}`.toLowerCase().includes(word)))
      .sort((a, b) => weight(b) - weight(a));
    this.peak = this.all.reduce((peak, f) => Math.max(peak, weight(f)), 0.01);
    this.list.reset(this.shown.length);
    this.select(this.current);
  }

  select(f) {
    this.current = f;
    this.list.select(this.shown.indexOf(f));
  }

  neighbour(step) { return this.shown[this.shown.indexOf(this.current) + step]; }

  row(f) {
    const cost = this.rankedCost(f), { cost: self, total } = this.costsOf(f);
    // A long name's scope goes on the second line, so that the function itself stays in sight.
    const scope = f.name.length > 20 ? f.scope ?? "" : "", name = f.name.slice(scope.length);
    return titled(el(f.hosts ? "div.row.inlined" : "div.row",
      el("span.figure", figureText(cost)),
      el("span.name.cut", name),
      styled(el("span.meter"), { "--share": percentOf(cost) / this.peak }),
      el("span.faint.cut", f.hosts && "inlined · ", scope && scope.replace(/(::|\.)$/, "") + " · ",
        samplesOf(total) > samplesOf(self) && (this.byTotal ? `self ${figureText(self)} · ` : `${figureText(total)} total · `),
        baseName(f.image))), f.whole ?? f.name);
  }
}
