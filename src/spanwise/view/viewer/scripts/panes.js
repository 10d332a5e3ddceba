// Which panes a document has, which of them a narrow window shows, and the legend of types.

class Panes {
  tab = "graph";
  #root = byId("panes");

  arrange({ text, relations }) {
    const noRelations = !relations.length;
    const noText = !text && !noRelations;
    byId("graph-pane").hidden = byId("relations-pane").hidden = noRelations;
    byId("text-pane").hidden = noText;
    this.#root.classList.toggle("no-relations", noRelations);
    this.#root.classList.toggle("no-text", noText);
    if (noRelations) this.enlarge(false);
    for (const tab of byId("tabs").children) tab.hidden = byId(`${tab.dataset.tab}-pane`).hidden;
    this.showTab(this.tab);
  }

  enlarge(on = !this.#root.classList.contains("enlarged")) {
    const enlarged = on && !byId("graph-pane").hidden;
    byId("enlarge").ariaPressed = this.#root.classList.toggle("enlarged", enlarged);
  }

  showTab(name) {
    this.tab = byId(`${name}-pane`).hidden ? "entities" : name;
    this.#root.classList.toggle("only-text", this.tab === "text");
    for (const button of byId("tabs").children) {
      const chosen = button.dataset.tab === this.tab;
      button.ariaPressed = byId(`${button.dataset.tab}-pane`).classList.toggle("chosen", chosen);
    }
  }
}

function drawLegend(doc, hiddenLabels, onChange) {
  const used = new Set(doc.entities.map(({ label }) => label));
  const labels = doc.untyped ? [] : [...LOOKS.keys()].filter((label) => used.has(label));
  const buttons = labels.map((label) => {
    const button = element("button", {}, swatch(LOOKS.get(label)), isolated(label));
    button.title = `Show or hide ${printable(label)}`;
    button.ariaPressed = !hiddenLabels.has(label);
    button.onclick = () => {
      if (!hiddenLabels.delete(label)) hiddenLabels.add(label);
      button.ariaPressed = !hiddenLabels.has(label);
      onChange();
    };
    return button;
  });
  byId("legend").replaceChildren(...buttons);
}
