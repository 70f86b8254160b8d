// Links to instructions that may not be on the page, and the notice that says so.

/** @param {...Child} words nothing hides the notice */
function notify(...words) {
  fill($("notice"), words).hidden = words.length === 0;
}

/** @param {Pick<Target, "name" | "why">} target */
const whyAbsent = ({ name, why }) => `${name} is not on this page: ${why ?? "it is too cold for the page's size (--html-cover 100 keeps it)"}.`;

/**
 * @param {Index} index
 * @param {Target} target
 * @param {...Child} children by default, its name
 * @returns {HTMLElement} a link, or text that says why there is none when it is pointed at or clicked
 */
function targetLink(index, target, ...children) {
  const f = index.byID.get(target.id);
  const words = children.length > 0 ? children : target.name;
  if (f) return titled(link(fragment(f, target.offset), words), f.whole ?? f.name);
  return Object.assign(titled(el("span.absent", words), whyAbsent(target)), { onclick: () => notify(whyAbsent(target)) });
}
