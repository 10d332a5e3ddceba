// Buttons and keys, and the theme.

function bindControls(app) {
  const { graph, documentTable } = app;
  const search = byId("search");
  const help = byId("help");

  const buttons = {
    next: [() => app.step(1), "n"],
    previous: [() => app.step(-1), "p"],
    clear: [() => app.clear(), "Escape"],
    "next-document": [() => documentTable.step(1), "]"],
    "previous-document": [() => documentTable.step(-1), "["],
    "zoom-in": [() => graph.zoom(1.4), "+", "="],
    "zoom-out": [() => graph.zoom(1 / 1.4), "-"],
    fit: [() => graph.fit(), "0"],
    enlarge: [() => app.enlarge(), "g"],
    theme: [() => setTheme(document.documentElement.dataset.theme !== "dark"), "t"],
    "show-help": [() => help.showModal(), "?"],
    "close-help": [() => help.close()],
  };
  const anywhere = { "/": () => (search.focus(), search.select()) };
  for (const [id, [action, ...keys]] of Object.entries(buttons)) {
    byId(id).onclick = action;
    for (const key of keys) anywhere[key] = action;
  }
  const within = {
    text: { ArrowRight: () => app.walk(1), ArrowLeft: () => app.walk(-1) },
    graph: {
      ArrowLeft: () => graph.pan(60, 0),
      ArrowRight: () => graph.pan(-60, 0),
      ArrowUp: () => graph.pan(0, 60),
      ArrowDown: () => graph.pan(0, -60),
    },
    search: {
      Enter: ({ shiftKey }) => app.searchFor(search.value) || app.step(shiftKey ? -1 : 1),
      Escape: () => (app.searchFor((search.value = "")), byId("text").focus()),
    },
  };
  document.addEventListener("keydown", (event) => {
    // Some keyboards need AltGr, which reports as Ctrl with Alt, for the brackets.
    if (help.open || event.isComposing || event.metaKey || (event.ctrlKey && !event.altKey)) return;
    if (event.altKey && event.key.length > 1) return;
    const action =
      within[event.target.id]?.[event.key] ?? (event.target !== search && anywhere[event.key]);
    if (!action) return;
    event.preventDefault();
    action(event);
  });

  let typing;
  search.oninput = () => {
    clearTimeout(typing);
    typing = setTimeout(() => app.searchFor(search.value), 150);
  };
  byId("score").oninput = ({ target }) => app.setMinScore(target.valueAsNumber);
  for (const tab of byId("tabs").children) tab.onclick = () => app.showTab(tab.dataset.tab);

  function setTheme(dark) {
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    graph.restyle();
  }
  const system = matchMedia("(prefers-color-scheme: dark)");
  system.onchange = () => setTheme(system.matches);
  setTheme(system.matches);
}
