// A scrolling list with a cursor. Only the rows in view exist, so its length costs nothing.

class List {
  length = 0;
  selected = -1;

  // Of the handlers, only row is needed: it makes row i. onSelect, onOpen and onHover are given a row's index, and
  // onDraw the range of rows that was drawn.
  constructor(element, rowHeight, handlers) {
    Object.assign(this, handlers, { element, rowHeight, spacer: el("div"), rows: el("div.rows") });
    fill(styled(element, { "--row-height": rowHeight + "px" }), this.spacer, this.rows);
    element.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(element);
    element.addEventListener("keydown", event => this.key(event));
    element.addEventListener("click", event => {
      const i = this.rowAt(event);
      if (i >= 0 && !event.target.closest("a, .absent") && getSelection().isCollapsed) this.onSelect?.(i, "click");
    });
    element.addEventListener("mouseover", event => this.onHover?.(this.rowAt(event)));
    element.addEventListener("mouseleave", () => this.onHover?.(-1));
  }

  rowAt(event) { return event.target.closest(".row")?.index ?? -1; }

  get pageRows() { return Math.max(1, Math.floor(this.element.clientHeight / this.rowHeight)); }

  reset(length) {
    this.length = length;
    this.selected = -1;
    this.spacer.style.height = length * this.rowHeight + "px";
    fill(this.rows);
    this.element.scrollTo(0, 0);
    this.redraw();
  }

  redraw() {
    this.drawn = new Map();
    this.draw();
  }

  // draw keeps the rows that stay in view, and a margin of them for the scrolling that runs ahead of scripts.
  draw() {
    if (!this.drawn) return;
    const margin = 12, top = Math.floor(this.element.scrollTop / this.rowHeight);
    const first = Math.max(0, top - margin), end = Math.min(this.length, top + this.pageRows + margin);
    const drawn = new Map();
    for (let i = first; i < end; i++) {
      drawn.set(i, this.drawn.get(i) ?? Object.assign(this.row(i), { index: i, id: `${this.element.id}-${i}`, role: "option" }));
    }
    for (const row of [...this.rows.querySelectorAll(".row")]) {
      if (drawn.get(row.index) !== row) row.remove();
    }
    const firstKept = this.rows.querySelector(".row");
    for (const [i, row] of drawn) {
      if (!row.isConnected) this.rows.insertBefore(row, i < firstKept?.index ? firstKept : null);
    }
    Object.assign(this, { drawn, first, end });
    this.rows.style.top = first * this.rowHeight + "px";
    this.mark();
  }

  // mark brings the highlights up to date.
  mark() {
    if (!this.drawn) return;
    for (const [i, row] of this.drawn) {
      row.classList.toggle("selected", i === this.selected);
      row.ariaSelected = i === this.selected;
      row.classList.toggle("linked", this.isLinked?.(i) ?? false);
      row.classList.toggle("hovered", this.isHovered?.(i) ?? false);
    }
    this.element.setAttribute("aria-activedescendant", this.drawn.get(this.selected)?.id ?? "");
    this.onDraw?.(this.first, this.end);
  }

  // select moves the cursor. A row just out of view is scrolled in, and a farther one is centred, as is the first
  // to be selected unless it is well in view.
  select(i) {
    const slack = this.selected < 0 && i > this.pageRows * 0.75 ? -Infinity : this.rowHeight;
    this.selected = i;
    const { scrollTop, clientHeight } = this.element, y = i * this.rowHeight;
    const above = scrollTop - y, below = y + this.rowHeight - scrollTop - clientHeight;
    if (i >= 0 && Math.max(above, below) > slack) this.element.scrollTop = y - clientHeight / 2;
    else if (i >= 0 && above > 0) this.element.scrollTop -= above;
    else if (below > 0) this.element.scrollTop += below;
    this.draw();
  }

  key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || this.length === 0) return;
    const step = {
      ArrowDown: 1, j: 1, ArrowUp: -1, k: -1,
      PageDown: this.pageRows, PageUp: -this.pageRows, End: this.length, Home: -this.length,
    }[event.key];
    if (step) this.onSelect(Math.max(0, Math.min(this.length - 1, this.selected + step)), "key");
    else if (event.key === "Enter" && event.target === this.element) this.onOpen(Math.max(0, this.selected));
    else return;
    event.preventDefault();
  }
}
