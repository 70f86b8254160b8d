// Links to instructions, and the address bar.

// fragment addresses an instruction as perf does, by name and offset.
const fragment = (f, offset) => encodeURIComponent(f.key) + (offset === undefined ? "" : "+0x" + offset.toString(16));

// nameLinks gives each function a key: its name, cut short and numbered if it is long or taken.
function nameLinks(index) {
  index.byID = new Map();
  index.byKey = new Map();
  for (const f of index.functions) {
    f.key = f.name.length > 60 || index.byKey.has(f.name) ? `${f.name.slice(0, 40).toWellFormed()}~${f.id}` : f.name;
    index.byID.set(f.id, f);
    index.byKey.set(f.key, f);
  }
}

// Bookmark keeps the address bar at the selected instruction. It waits for a pause, since browsers stop heeding a
// page that changes its history as fast as a key repeats.
class Bookmark {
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
    if (this.pending) history.replaceState(null, "", "#" + this.pending);
    this.cancel();
  }

  push(fragment) {
    this.flush();
    history.pushState(null, "", "#" + fragment);
  }
}
