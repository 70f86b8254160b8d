// Panes that are resized by dragging an edge.

/**
 * makeResizable gives a pane a handle, which keeps its size in a CSS property. A double click brings back the default.
 * @param {HTMLElement} pane
 * @param {"top" | "right" | "bottom"} edge
 * @param {string} property
 */
function makeResizable(pane, edge, property) {
  const handle = titled(el("div.handle." + edge), "Drag to resize");
  const { style } = document.body;
  handle.onpointerdown = start => {
    const { top, bottom, left } = pane.getBoundingClientRect();
    start.preventDefault();
    handle.setPointerCapture(start.pointerId);
    handle.onpointermove = ({ clientX, clientY }) => {
      const size = { top: bottom - clientY, right: clientX - left, bottom: clientY - top }[edge];
      style.setProperty(property, Math.max(40, size) + "px");
    };
  };
  handle.onlostpointercapture = () => handle.onpointermove = null;
  handle.ondblclick = () => style.removeProperty(property);
  pane.append(handle);
}
