// Making elements. All text from a recording reaches the page through here, as text nodes.

const $ = id => document.getElementById(id);

// visible spells out the characters that could hide or reorder their neighbours.
const visible = text => text.replace(/[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu,
  c => "\\u" + c.codePointAt(0).toString(16).padStart(4, "0"));

// fill replaces an element's children. Arrays are flattened, and what is false or missing is skipped.
function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child) element.append(typeof child === "string" ? visible(child) : child);
  }
  return element;
}

// el makes an element from a description such as "span.cost.hot".
function el(description, ...children) {
  const [tag, ...classes] = description.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  return fill(element, children);
}

// styled sets CSS properties, which the page's policy allows to scripts but not to markup.
function styled(element, properties) {
  for (const [name, value] of Object.entries(properties)) element.style.setProperty(name, value);
  return element;
}

const titled = (element, title) => Object.assign(element, { title: visible(title) });

const link = (fragment, ...children) => Object.assign(el("a", children), { href: "#" + fragment });

const baseName = path => path.slice(path.lastIndexOf("/") + 1);

const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
