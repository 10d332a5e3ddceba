// Buttons and keys, and the theme.

function bindControls(app) {
  const { graph, documentTable, relationTable, editor, review, picker } = app;
  const search = byId("search");
  const help = byId("help");
  const stepRelation = (by) => (review.isOn ? review : relationTable).step(by);

  const buttons = {
    next: [() => app.step(1), "n"],
    previous: [() => app.step(-1), "p"],
    clear: [() => app.clear(), "Escape"],
    "next-relation": [() => stepRelation(1), "j"],
    "previous-relation": [() => stepRelation(-1), "k"],
    "next-document": [() => documentTable.step(1), "]"],
    "previous-document": [() => documentTable.step(-1), "["],
    "zoom-in": [() => graph.zoom(1.4), "+", "="],
    "zoom-out": [() => graph.zoom(1 / 1.4), "-"],
    fit: [() => graph.fit(), "0"],
    enlarge: [() => app.panes.enlarge(), "g"],
    theme: [() => setTheme(document.documentElement.dataset.theme !== "dark"), "t"],
    "show-help": [() => help.showModal(), "?"],
    "close-help": [() => help.close()],
    ...(EDITABLE && {
      review: [() => review.toggle(), "v"],
      undo: [() => editor.travel("undo"), "z"],
      redo: [() => editor.travel("redo"), "y"],
      save: [() => offerToSave(app), "w"],
    }),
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

  function withControl({ key, shiftKey, target }) {
    const way = { z: shiftKey ? "redo" : "undo", y: "redo" }[key.toLowerCase()];
    if (way) return target !== search && (() => editor.travel(way));
    return key === "s" && (() => saveDocuments(editor));
  }

  function actionFor(event) {
    const { key, target, ctrlKey, metaKey, altKey } = event;
    // Some keyboards need AltGr, which reports as Ctrl with Alt, for the brackets.
    if (metaKey || (ctrlKey && !altKey)) return EDITABLE && withControl(event);
    if (altKey && key.length > 1) return null;
    const own = within[target.id]?.[key];
    if (own || target === search) return own;
    app.followSelection();
    // A key that is held down must not judge one relation after another.
    const pressed = key === "Backspace" ? "Delete" : key;
    return (
      anywhere[key] ?? (!event.repeat && actionsFor(app).find((each) => each.key === pressed)?.run)
    );
  }

  document.addEventListener("keydown", (event) => {
    if (help.open || event.isComposing) return;
    if (picker.isOpen) return picker.onKey(event);
    const action = actionFor(event);
    if (!action) return;
    event.preventDefault();
    action(event);
  });

  document.addEventListener("pointerdown", () => notify());

  let typing, selecting;
  search.oninput = () => {
    clearTimeout(typing);
    typing = setTimeout(() => app.searchFor(search.value), 150);
  };
  // The delay also lets a tap on a button arrive before the selection that it clears is gone.
  document.addEventListener("selectionchange", () => {
    clearTimeout(selecting);
    selecting = setTimeout(() => app.followSelection(), 200);
  });
  byId("score").oninput = ({ target }) => app.setMinScore(target.valueAsNumber);
  for (const tab of byId("tabs").children) {
    tab.onclick = () => {
      app.panes.showTab(tab.dataset.tab);
      if (app.current) app.text.reveal();
    };
  }
  for (const node of document.querySelectorAll(".editing")) node.hidden = !EDITABLE;

  window.addEventListener("storage", ({ key }) => {
    if (key !== STORAGE_KEY) return;
    editor.history.restore();
    app.refresh(focusOf(app));
  });
  window.addEventListener("beforeunload", (event) => {
    if (window.parent === window && !editor.history.isKept && editor.history.unsaved)
      event.preventDefault();
  });

  function setTheme(dark) {
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    graph.restyle();
  }
  const system = matchMedia("(prefers-color-scheme: dark)");
  system.onchange = () => setTheme(system.matches);
  setTheme(system.matches);
}
