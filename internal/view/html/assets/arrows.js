// Jump arrows, drawn over the rows that are in view.

const laneWidth = 7, tipWidth = 10;

const lanesWidth = arrows => arrows.reduce((width, a) => Math.max(width, (a.lane + 1) * laneWidth + tipWidth), 0);

function svg(tag, className) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  element.setAttribute("class", className);
  return element;
}

// drawArrows returns a picture whose top is that of the list's first drawn row.
function drawArrows(arrows, { first, end, rowHeight, selected }) {
  const picture = svg("svg", "arrows"), right = lanesWidth(arrows) - 3;
  const y = row => (row - first + 0.5) * rowHeight + 0.5;
  for (const { to, from, lane } of arrows) {
    const top = Math.min(to, from[0]), bottom = Math.max(to, from.at(-1));
    if (bottom < first || top >= end) continue;
    const x = right - tipWidth + 0.5 - lane * laneWidth + 2;
    const outline = `M${right} ${y(top)} H${x + 4} q-4 0 -4 4 V${y(bottom) - 4} q0 4 4 4 H${right}`;
    const stubs = [to, ...from].filter(row => row > top && row < bottom).map(row => `M${x} ${y(row)} H${right}`);
    const active = to === selected || from.includes(selected);
    const path = svg("path", active ? "active" : bottom > to ? "back" : "");
    path.setAttribute("d", `${outline} ${stubs.join(" ")} M${right - 4} ${y(to) - 3} l4 3 l-4 3`);
    if (active) picture.append(path);
    else picture.prepend(path);
  }
  return picture;
}
