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
    s: () => choose({ source: !view.source }),
    t: () => choose({ counts: !view.counts }),
    e: () => choose({ event: (view.event + 1) % page.index.events.length }),
    d: toggleTheme,
    "?": () => $("help").showModal(),
    Backspace: () => history.back(),
    Escape: () => focus("assembly"),
  };
  addEventListener("keydown", event => {
    const typing = event.target.matches("input, select") && event.key !== "Escape";
    const shortcut = event.metaKey || (event.ctrlKey || event.altKey) && !event.getModifierState("AltGraph");
    if (typing || shortcut || $("help").open || !Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    actions[event.key]();
  });

  $("unit").onclick = actions.t;
  $("theme").onclick = actions.d;
  $("help-button").onclick = actions["?"];
  $("menu").onclick = () => document.body.classList.toggle("menu");
  $("name").onclick = () => page.showName(!$("name").classList.contains("whole"));
  $("event").onchange = () => choose({ event: $("event").selectedIndex });
  $("find").oninput = () => page.find(0);
  $("find").onkeydown = event => {
    if (event.key === "Enter") focus("assembly");
  };
}
