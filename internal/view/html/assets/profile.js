// A profile's page: which function and instruction it shows, and how the panes follow each other.

class ProfilePage {
  hoveredLines = [];
  selectedLines = [];

  constructor(index) {
    this.index = index;
    this.bookmark = new Bookmark(index.events);
    nameLinks(index);
    view.event = Math.max(0, index.events.findIndex(event => event.samples > 0));
    this.functions = new FunctionList(index, (f, enter) => this.open(f, enter));
    this.overview = new Overview(index, {
      onOpen: target => this.openTarget(target, false),
      onNarrow: costs => {
        this.functions.costs = costs;
        this.functions.update();
      },
    });
    this.source = new List($("source"), 20, {
      row: i => sourceRow(this.listing, this.listing.sourceRows[i]),
      onSelect: (i, how) => this.listing.sourceRows[i].fold && how === "click" ? this.toggleLibraries() : this.selectLine(this.listing.sourceRows[i], i),
      onOpen: i => this.listing.sourceRows[i].fold ? this.toggleLibraries() : this.selectLine(this.listing.sourceRows[i], i, this.assembly.selected),
      onHover: i => this.hover([this.listing.sourceRows[i]].filter(line => line?.hasCode)),
      isLinked: i => this.selectedLines.includes(this.listing.sourceRows[i]),
      isHovered: i => this.hoveredLines.includes(this.listing.sourceRows[i]),
    });
    this.assembly = new List($("assembly"), 20, {
      row: i => assemblyRow(index, this.listing, i),
      onSelect: i => this.selectRow(i),
      onOpen: i => this.follow(i),
      onHover: i => this.hover(linesOf(this.listing, i)),
      isLinked: i => this.comesFrom(i, this.selectedLines[0]),
      isHovered: i => this.comesFrom(i, this.hoveredLines[0]),
      onDraw: () => this.drawBeside(),
    });
    this.strip = new Strip($("strip"), this.assembly);

    document.title = visible(index.title) + " · hotasm";
    fill($("title"), index.title);
    fill($("event"), index.events.map(event => el("option", `${event.name} · ${count(event.samples, "sample")}`)));
    $("types-link").hidden = !index.hasTypes;
    bindControls(this);
    addEventListener("popstate", () => {
      this.bookmark.arrive();
      this.route();
    });
    this.refresh();
    this.overview.choose(index.findings ? "findings" : index.hasCalls ? "flame" : null);
    this.route();
  }

  // route shows what the address asks for. With none, that is the function with most samples of its own.
  async route(address = location.hash) {
    const { index } = this, { key, offset, tag, event } = parseFragment(address), latest = this.latest = {};
    this.bookmark.cancel();
    notify();
    this.chooseEvent(event);
    const [, sheet, type] = key.match(/^\/(summary|types)(?:\/([^]*))?$/) ?? [];
    if (sheet === "types" && index.hasTypes) index.types ??= await unpack("types");
    if (latest !== this.latest) return;
    this.sheet = sheet === "summary" ? summarySheet : sheet && index.hasTypes ? () => typesSheet(index, type, offset) : null;
    document.body.classList.toggle("on-sheet", Boolean(this.sheet));
    $("sheet").hidden = !this.sheet;
    if (this.sheet) {
      this.functions.select(null);
      fill($("sheet"), this.sheet(index)).focus();
      $("sheet").querySelector(".wanted")?.scrollIntoView({ block: "center" });
      return;
    }

    const namesakes = index.byKey.get(key) ?? [], named = namesakes.find(f => f.tag === tag) ?? namesakes[0];
    if (key && !named) notify(`${key} is not on this page, which may have been made with other filters.`);
    else if (tag && named && named.tag !== tag) notify(`The link is to another function or build of ${named.name}, which is not on this page.`);
    const place = named?.hosts?.[0] ?? (named ? { id: named.id, offset } : { id: this.hottest().id });
    const f = index.byID.get(place.id), listing = f === this.function ? this.listing : await unpack("f" + f.id);
    if (latest !== this.latest) return;
    this.show(f, listing, named ?? f);
    this.selectOffset(place.offset);
    if (!document.activeElement.matches("#functions, .graph")) $("assembly").focus();
  }

  hottest() { return this.index.functions.reduce((a, b) => percentOf(b.cost) > percentOf(a.cost) ? b : a); }

  chooseEvent(name) {
    const event = this.index.events.findIndex(event => event.name === name);
    if (name && event < 0) notify(`The link is for the event ${name}, which is not on this page.`);
    if (event < 0 || this.index.events[view.event].name === name) return;
    view.event = event;
    this.refresh();
  }

  selectOffset(offset) {
    const { listing } = this, row = listing.offset.findLastIndex(start => start <= offset);
    if (offset >= listing.size) notify(`${this.function.name} has no offset 0x${offset.toString(16)}.`);
    if (row < 0 || offset >= listing.size) return this.selectByHeat(0);
    if (listing.extra[row]?.gap && offset > listing.offset[row]) notify(`The instruction at +0x${offset.toString(16)} is among those that this page leaves out.`);
    this.selectRow(row);
  }

  // go follows a link. One that is passed is on the reader's way through a list.
  go(address, passing = false) {
    this.bookmark.push(address, passing);
    this.route(address);
  }

  // open shows a function. Unless it is entered, the reader is running through the list.
  open(f, enter, offset) {
    if (!f) return;
    if (enter) {
      document.body.classList.remove("menu");
      $("functions").blur();
    }
    this.functions.select(f);
    this.go(fragment(f, offset), !enter);
  }

  openTarget(target, enter) {
    const f = this.index.byID.get(target.id);
    if (f) this.open(f, enter, target.offset);
    else notify(whyAbsent(target));
  }

  // showOverview makes a change to the overview, and leaves any sheet that hides it.
  showOverview(change) {
    change();
    if (this.sheet) this.go(this.function ? fragment(this.function, this.listing.offset[this.assembly.selected]) : "");
    else for (const list of [this.assembly, this.source]) list.select(list.selected);
  }

  // show draws a function's listing. chosen is that function, or one that was inlined into it.
  show(f, listing, chosen) {
    this.chosen = chosen;
    this.functions.select(chosen);
    if (f === this.function) return showCalls(this.index, chosen, listing);
    this.function = f;
    this.listing = listing;
    linkSource(listing);
    this.showName(false);
    fill($("warnings"), listing.warnings?.map(warning => el("div.warning", warning)));
    fill($("matches"));
    this.layOut();
    this.source.reset(listing.sourceRows.length);
    this.assembly.reset(listing.text.length);
  }

  toggleLibraries() {
    view.libraries = !view.libraries;
    arrangeSource(this.listing);
    this.source.reset(this.listing.sourceRows.length);
    this.source.select(this.listing.sourceRows.findIndex(row => row.fold));
  }

  showName(whole) {
    const { name, whole: full = name } = this.function;
    titled(fill($("name"), whole ? full : name), full).classList.toggle("whole", whole);
  }

  layOut() {
    const { index, listing, function: f } = this;
    listing.hasUnder = Object.values(listing.extra).some(extra => samplesOf(extra.under) > 0);
    $("function").classList.toggle("no-source", !view.source || !listing.excerpts.some(excerpt => excerpt.hasText));
    fill($("source-columns"), el("span.cost", view.counts ? "n" : "%"), listing.hasUnder && el("span.cost", "calls"), el("span.flow"), "Source");
    showCalls(index, this.chosen, listing);
    fill($("facts"), el("b", percentText(f.cost)), " of all · ", count(samplesOf(f.cost), "sample"),
      samplesOf(f.total) > samplesOf(f.cost) && ` · ${percentText(f.total)} with callees`, " · ", count(listing.instructions, "instruction"),
      listing.trimmed && ", shown only around samples",
      " · ", titled(el("span", baseName(f.image)), f.image));
    layOutAssembly(index, listing);
    this.strip.show(listing);
  }

  // refresh draws everything again after a change to the view.
  refresh() {
    const { index } = this;
    $("event").selectedIndex = view.event;
    fill($("unit"), view.counts ? "n" : "%");
    fill($("coverage"), percentOf(index.shown).toFixed(1) + "%", el("span.roomy", " of samples"), el("span", index.hasSource && " · contains source"));
    this.functions.update();
    this.overview.refresh();
    if (this.sheet) {
      fill($("sheet"), this.sheet(index));
    }
    if (this.listing) {
      this.layOut();
      this.source.redraw();
      this.assembly.redraw();
      this.selectRow(this.assembly.selected);
    }
  }

  drawBeside() {
    this.arrows?.remove();
    this.arrows = drawArrows(this.listing.arrows ?? [], this.assembly);
    this.assembly.rows.append(this.arrows);
    this.strip.follow();
  }

  comesFrom(row, line) { return line !== undefined && linesOf(this.listing, row).includes(line); }

  hover(lines) {
    this.hoveredLines = lines;
    this.source.mark();
    this.assembly.mark();
  }

  // selectRow moves to an instruction, and the source to one of its lines: by default the user's innermost.
  selectRow(row, line) {
    if (this.sheet) return;
    const lines = linesOf(this.listing, row);
    if (line && line.row === undefined) this.toggleLibraries();
    this.selectedLines = lines.length > 0 ? [line ?? leadingLine(this.listing, lines), ...lines] : [];
    showDetail(this.index, this.listing, row, caller => this.selectRow(row, caller));
    this.assembly.select(row);
    this.source.select(this.selectedLines[0]?.row ?? -1);
    this.bookmark.set(fragment(this.function, this.listing.offset[row]));
  }

  // selectLine moves to a line and to its hottest instruction, or to the next one after a row.
  selectLine(line, sourceRow, after) {
    const rows = line.hasCode ? [...this.listing.text.keys()].filter(row => this.comesFrom(row, line)) : [];
    if (rows.length === 0) return this.source.select(sourceRow);
    const hottest = rows.reduce((a, b) => this.heat(b) > this.heat(a) ? b : a);
    this.selectRow(after === undefined ? hottest : rows.find(row => row > after) ?? rows[0], line);
  }

  heat(row) {
    const { cost, under, gap } = this.listing.extra[row] ?? {};
    return gap ? 0 : samplesOf(cost) + samplesOf(under);
  }

  // selectByHeat steps through the sampled instructions from hot to cold. A step of zero goes to the hottest.
  selectByHeat(step) {
    if (this.sheet || !this.listing) return;
    const rows = Object.keys(this.listing.extra).map(Number).filter(row => this.heat(row) > 0).sort((a, b) => this.heat(b) - this.heat(a));
    this.selectRow(rows.at(step && (rows.indexOf(this.assembly.selected) + step) % rows.length) ?? 0);
  }

  follow(row) {
    const { to, indirect } = this.listing.extra[row] ?? {};
    if (to) this.openTarget(to[0], true);
    else if (indirect) notify("No sample shows where this leads.", !this.index.hasCalls && " Record with -g to see that.");
  }

  // find moves to the next row that matches the search box. A step of zero may stay put.
  find(step) {
    if (this.sheet || !this.listing) return;
    const want = $("find").value.trim(), rows = findRows(this.index, this.listing, want), { selected } = this.assembly;
    const row = step < 0 ? rows.findLast(row => row < selected) ?? rows.at(-1) : rows.find(row => row >= selected + step) ?? rows[0];
    $("find").classList.toggle("missing", rows.length === 0 && want !== "");
    fill($("matches"), want && (rows.length > 0 ? `${rows.indexOf(row) + 1} of ${rows.length}` : "no match"));
    if (rows.length > 0) this.selectRow(row);
  }
}

addEventListener("DOMContentLoaded", async () => new ProfilePage(await unpack("index")));
