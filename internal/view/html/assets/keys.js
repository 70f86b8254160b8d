// The keys that work anywhere on the page, and its buttons. The lists handle their own cursor keys.

function bindControls(page) {
  const choose = choice => {
    Object.assign(view, choice);
    page.refresh();
  };
  const focus = id => {
    document.body.classList.toggle("menu", id === "filter");
    $(id).focus();
    $(id).select?.();
  };
  const actions = {
    H: () => page.selectByHeat(0),
    "]": () => page.selectByHeat(1),
    "[": () => page.selectByHeat(-1),
    ">": () => page.open(page.functions.neighbour(1), true),
    "<": () => page.open(page.functions.neighbour(-1), true),
    "/": () => focus("filter"),
    f: () => focus("find"),
    n: () => page.find(1),
    N: () => page.find(-1),
    g: () => page.showOverview(() => page.overview.next()),
    s: () => choose({ source: !view.source }),
    t: () => choose({ counts: !view.counts }),
    e: () => choose({ event: (view.event + 1) % page.index.events.length }),
    d: toggleTheme,
    "?": () => $("help").showModal(),
    Backspace: () => page.bookmark.back(),
    Escape: () => focus("assembly"),
  };
  addEventListener("keydown", event => {
    const typing = event.target.matches("input, select") && event.key !== "Escape";
    const shortcut = event.metaKey || (event.ctrlKey || event.altKey) && !event.getModifierState("AltGraph");
    if (shortcut || $("help").open || event.defaultPrevented) return;
    if (!typing && Object.hasOwn(actions, event.key)) {
      event.preventDefault();
      actions[event.key]();
    } else if (!page.sheet && (!typing || event.target === $("find") && /^(ArrowUp|ArrowDown|Page)/.test(event.key))) {
      // Whatever was clicked last, the cursor keys that it has no use for move through the assembly.
      page.assembly.key(event);
      if (event.defaultPrevented) $("assembly").focus();
    }
  });
  addEventListener("paste", event => {
    if (event.target.closest?.("input") || page.sheet) return;
    $("find").value = event.clipboardData.getData("text").trim().split("\n")[0];
    page.find(0);
  });
  // Back is to return to the row whose link was clicked.
  addEventListener("click", event => {
    const anchor = event.target.closest("a");
    if (!anchor || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    if ($("assembly").contains(anchor)) page.selectRow(page.assembly.rowAt(event));
    page.go(anchor.hash.slice(1));
  });

  for (const tab of page.overview.tabs) {
    $(tab + "-tab").onclick = () => page.showOverview(() => page.overview.choose(page.overview.tab === tab && !page.sheet ? null : tab));
  }
  makeResizable($("side"), "right", "--side-width");
  makeResizable($("calls-pane"), "top", "--calls-height");
  makeResizable($("overview"), "bottom", "--overview-height");
  makeResizable($("source-pane"), "right", "--source-width");
  makeResizable($("detail-pane"), "top", "--detail-height");

  $("unit").onclick = actions.t;
  $("theme").onclick = actions.d;
  $("help-button").onclick = actions["?"];
  $("menu").onclick = () => document.body.classList.toggle("menu");
  $("name").onclick = () => page.showName(!$("name").classList.contains("whole"));
  $("event").onchange = () => {
    choose({ event: $("event").selectedIndex });
    $("event").blur();
  };
  $("find").oninput = () => page.find(0);
  $("find").onkeydown = event => {
    if (event.key === "Enter") focus("assembly");
  };
}
