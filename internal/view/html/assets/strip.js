// The heat strip: the whole function beside the assembly, with a frame around the part in view.

class Strip {
  static bands = 300;

  constructor(element, list) {
    Object.assign(this, { element, list, window: el("div.window") });
    const drag = event => {
      if (event.buttons !== 1) return;
      element.setPointerCapture(event.pointerId);
      const { top, height } = element.getBoundingClientRect(), { scrollHeight, clientHeight } = list.element;
      list.element.scrollTop = (event.clientY - top) / height * scrollHeight - clientHeight / 2;
    };
    element.addEventListener("pointerdown", drag);
    element.addEventListener("pointermove", drag);
  }

  show(listing) {
    const rows = listing.text.length, perBand = Math.ceil(rows / Strip.bands), bands = new Map();
    for (const [row, { cost, under }] of Object.entries(listing.extra)) {
      const band = Math.floor(row / perBand), samples = samplesOf(cost) + samplesOf(under);
      if (samples > 0) bands.set(band, (bands.get(band) ?? 0) + samples);
    }
    const peak = Math.max(...bands.values());
    // A function that fits the pane is not stretched, so that its marks stand beside their rows.
    const place = row => `min(${100 * row / rows}%, ${row * this.list.rowHeight}px)`;
    fill(this.element, this.window, [...bands].map(([band, samples]) => styled(el("div.mark"),
      { top: place(band * perBand), height: place(perBand), "--heat-level": Math.sqrt(samples / peak) })));
    this.follow();
  }

  follow() {
    const { scrollTop, scrollHeight, clientHeight } = this.list.element;
    this.window.hidden = scrollHeight <= clientHeight;
    styled(this.window, { top: 100 * scrollTop / scrollHeight + "%", height: 100 * clientHeight / scrollHeight + "%" });
  }
}
