// A profile's page: which function and instruction it shows, and how the panes follow each other.

class ProfilePage {
  bookmark = new Bookmark();
  hoveredLines = [];
  selectedLines = [];

  constructor(index) {
    this.index = index;
    nameLinks(index);
    view.event = Math.max(0, index.events.findIndex(event => event.samples > 0));
    this.functions = new FunctionList(index.functions, (f, enter) => this.open(f, enter));
    this.source = new List($("source"), 20, {
      row: i => sourceRow(this.listing.sourceRows[i]),
      onSelect: i => this.selectLine(this.listing.sourceRows[i], i),
      onOpen: i => this.selectLine(this.listing.sourceRows[i], i, this.assembly.selected),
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
    if (index.findings?.some(Boolean)) $("side").prepend(findingsPanel(index));
    bindControls(this);
    addEventListener("hashchange", () => this.route());
    this.refresh();
    this.route();
  }

  // route shows what the address asks for, or else the hottest function.
  route(address = location.hash) {
    this.bookmark.cancel();
    const [, key, offset] = address.match(/^#?([^+]*)(?:\+0x([\da-f]+))?/i);
    this.sheet = key === "/summary" ? summarySheet : key === "/types" && this.index.hasTypes ? typesSheet : null;
    $("function").hidden = Boolean(this.sheet);
    $("sheet").hidden = !this.sheet;
    if (this.sheet) {
      this.functions.select(null);
      fill($("sheet"), this.sheet(this.index)).focus();
      return;
    }
    let f;
    try {
      f = this.index.byKey.get(decodeURIComponent(key));
    } catch {
      // A link that was cut in the middle of an escape names nothing.
    }
    this.show(f ?? this.functions.shown[0] ?? this.index.functions[0]);
    if (f && offset) this.selectRow(this.listing.offset.findLastIndex(start => start <= parseInt(offset, 16)));
    else this.selectByHeat(0);
    if (document.activeElement !== $("functions")) $("assembly").focus();
  }

  // open shows a function. Unless it is entered, the reader is running through the list and leaves no history.
  open(f, enter, offset) {
    if (!f) return;
    if (enter) {
      document.body.classList.remove("menu");
      $("functions").blur();
      this.bookmark.push(fragment(f, offset));
    }
    this.route(fragment(f, offset));
  }

  show(f) {
    this.functions.select(f);
    if (f === this.function) return;
    this.function = f;
    this.listing = readData("f" + f.id);
    linkSource(this.listing);
    this.showName(false);
    fill($("warnings"), this.listing.warnings?.map(warning => el("div.warning", warning)));
    this.layOut();
    this.source.reset(this.listing.sourceRows.length);
    this.assembly.reset(this.listing.text.length);
  }

  showName(whole) {
    const { name } = this.function;
    titled(fill($("name"), whole ? name : shorten(name)), name).classList.toggle("whole", whole);
  }

  layOut() {
    const { index, listing, function: f } = this;
    $("function").classList.toggle("no-source", !view.source || listing.lines.length === 0);
    $("function").classList.toggle("no-text", !listing.excerpts?.some(excerpt => excerpt.hasText && !excerpt.inlined));
    fill($("facts"), el("b", percentText(f.cost)), " of all · ", count(samplesOf(f.cost), "sample"),
      f.total && ` · ${percentText(f.total)} with callees`, " · ", count(listing.instructions, "instruction"),
      " · ", titled(el("span", baseName(f.image)), f.image));
    layOutAssembly(index, listing);
    this.strip.show(listing);
  }

  // refresh draws everything again after a change to the view.
  refresh() {
    const { index } = this;
    $("event").selectedIndex = view.event;
    fill($("unit"), view.counts ? "n" : "%");
    fill($("coverage"), percentOf(index.shown).toFixed(1) + "%", el("span", " of samples", index.hasSource && " · contains source"));
    this.functions.update();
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

  // selectRow moves to an instruction, and the source to one of its lines: by default the innermost.
  selectRow(row, line) {
    if (this.sheet) return;
    const lines = linesOf(this.listing, row);
    this.selectedLines = line ? [line, ...lines] : lines;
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
    if (this.sheet) return;
    const rows = Object.keys(this.listing.extra).map(Number).filter(row => this.heat(row) > 0).sort((a, b) => this.heat(b) - this.heat(a));
    this.selectRow(rows.at(step && (rows.indexOf(this.assembly.selected) + step) % rows.length) ?? 0);
  }

  follow(row) {
    const [id, offset] = this.listing.extra[row]?.to ?? [];
    this.open(this.index.byID.get(id), true, offset);
  }

  // find moves to the next row that has the text or the address in the search box. A step of zero may stay put.
  find(step) {
    const want = $("find").value.toLowerCase();
    if (this.sheet) return;
    const { listing } = this, rows = listing.text.length;
    for (let tried = 0; tried < rows; tried++) {
      const row = (this.assembly.selected + step + (step || 1) * tried + 2 * rows) % rows;
      if (listing.text[row].toLowerCase().includes(want) || addressOf(listing, row) === want.replace("0x", "")) {
        $("find").classList.remove("missing");
        return this.selectRow(row);
      }
    }
    $("find").classList.add("missing");
  }
}

addEventListener("DOMContentLoaded", () => new ProfilePage(readData("index")));
