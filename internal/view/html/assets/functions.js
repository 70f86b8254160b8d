// The list of functions, with its filter.

class FunctionList {
  constructor(functions, open) {
    this.all = functions;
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

  // update keeps the functions that have every word of the filter, hottest first by the chosen event.
  update() {
    const words = $("filter").value.toLowerCase().split(/\s+/);
    const weight = f => percentOf(f.total ?? f.cost);
    this.shown = this.all
      .filter(f => words.every(word => `${f.name} ${baseName(f.image)}`.toLowerCase().includes(word)))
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
    const cost = f.total ?? f.cost, short = shorten(f.name);
    // A long name's scope goes on the second line, so that the function itself stays in sight.
    const [, scope, name] = short.length > 24 && short.match(/^((?:[^<]|<…>)*)::([^]+)/) || [, "", short];
    return titled(el("div.row",
      el("span.figure", figureText(cost)),
      el("span.name.cut", name),
      styled(el("span.meter"), { "--share": percentOf(cost) / this.peak }),
      el("span.faint.cut", f.total && `self ${figureText(f.cost)} · `, scope && scope + " · ", baseName(f.image))), f.name);
  }
}
