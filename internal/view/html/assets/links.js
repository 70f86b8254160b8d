// Links to instructions, and the address bar.

// hashOf is FNV-1a.
function hashOf(text) {
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return hash >>> 0;
}

const keyOf = name => (name.length > 60 ? `${name.slice(0, 40)}~${hashOf(name).toString(36)}` : name).toWellFormed();

const addressText = (key, offset) => key + (offset === undefined ? "" : "+0x" + offset.toString(16));

// fragment addresses an instruction as perf does, by name and offset. The id tells functions of one name apart.
const fragment = (f, offset) => `${addressText(encodeURIComponent(f.key), offset)}&id=${f.tag}`;

const typeFragment = (name, offset) => addressText("/types/" + encodeURIComponent(keyOf(name)), offset);

function parseFragment(address) {
  const [, encoded, offset, rest] = address.match(/^#?([^+&]*)(?:\+0x([\da-f]+))?[^&]*(.*)/i);
  const parameters = new URLSearchParams(rest);
  let key = encoded;
  try {
    key = decodeURIComponent(encoded);
  } catch {
    // A link that was cut in the middle of an escape names nothing.
  }
  return { key, offset: offset && parseInt(offset, 16), tag: parameters.get("id"), event: parameters.get("event") };
}

// nameLinks gives each function a key and a tag. They depend on nothing else that the page holds, so that a link
// works in a page made with other filters.
function nameLinks(index) {
  const all = [...index.functions, ...index.inlined ?? []];
  const taken = new Set();
  for (const f of all) {
    f.key = keyOf(f.symbol ?? f.whole ?? f.name);
    f.tag = hashOf(`${baseName(f.image)} ${f.address ?? ""}`).toString(36);
    while (taken.has(f.key + f.tag)) f.tag += "_";
    taken.add(f.key + f.tag);
  }
  index.byID = new Map(index.functions.map(f => [f.id, f]));
  index.byKey = Map.groupBy(all, f => f.key);
}

// Bookmark keeps the address bar at the selected instruction. It waits for a pause, since browsers stop heeding a
// page that changes its history as fast as a key repeats.
class Bookmark {
  // depth counts the entries of the history that are before this one and in this page.
  depth = history.state?.depth ?? 0;

  constructor(events) { this.events = events; }

  url(fragment) {
    const event = this.events.length > 1 ? "&event=" + encodeURIComponent(this.events[view.event].name) : "";
    return "#" + fragment + event;
  }

  set(fragment) {
    this.cancel();
    this.pending = fragment;
    this.timer = setTimeout(() => this.flush(), 100);
  }

  cancel() {
    clearTimeout(this.timer);
    this.pending = null;
  }

  flush() {
    if (this.pending) history.replaceState({ depth: this.depth }, "", this.url(this.pending));
    this.cancel();
  }

  // push adds to the history. Of the functions that the reader only passes through, the last alone is kept.
  push(fragment, passing) {
    if (!passing || !this.passing) {
      this.flush();
      history.pushState({ depth: ++this.depth }, "", this.url(fragment));
    }
    this.passing = passing;
  }

  // arrive follows a move through the history, or an address that was typed.
  arrive() {
    this.cancel();
    this.passing = false;
    this.depth = history.state?.depth ?? this.depth + 1;
    history.replaceState({ depth: this.depth }, "");
  }

  back() {
    this.flush();
    if (this.depth > 0) history.back();
  }
}
