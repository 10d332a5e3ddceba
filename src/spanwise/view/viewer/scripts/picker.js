// One question at a time, answered from a list that typing narrows. It leaves the page in reach,
// so that an entity can also be chosen by a click on it.

const MOST_OPTIONS = 120;

class Picker {
  #root = byId("picker");
  #input = byId("picker-input");
  #list = byId("picker-options");
  #question = null;
  #options = [];
  #at = 0;
  #settle;
  #opener;

  constructor() {
    this.#input.oninput = () => this.#fill();
    byId("picker-close").onclick = () => this.close();
    document.addEventListener("pointerdown", ({ target }) => {
      const panes = this.#question?.fromEntity ? ", #text, #graph, #entities-pane, #tabs" : "";
      if (!target.closest(`#picker${panes}`)) this.close();
    });
    window.addEventListener("resize", () => this.isOpen && this.#place());
  }

  get isOpen() {
    return this.#question !== null;
  }

  /**
   * Resolves to the chosen option's `value`, or to null. The question has a `title` and `options`,
   * a function from what is typed to a list of { nodes, note, value }. It may have a `placeholder`,
   * without which it is a menu, a `value` to start from, a note for an `empty` list, an element to
   * stand `beside`, and `fromEntity`, which turns a clicked entity and mention into a value.
   */
  ask(question) {
    this.close();
    this.#question = question;
    this.#opener = document.activeElement;
    byId("picker-title").replaceChildren(...[question.title].flat());
    this.#input.hidden = !question.placeholder;
    this.#input.placeholder = question.placeholder ?? "";
    this.#input.value = question.value ?? "";
    this.#root.hidden = false;
    this.#fill();
    this.#place();
    // On a phone, the keyboard would cover a list that a finger can choose from.
    const byTouch = matchMedia("(pointer: coarse)").matches && this.#options.length > 1;
    if (this.#input.hidden || byTouch) this.#list.focus({ preventScroll: true });
    else (this.#input.focus({ preventScroll: true }), this.#input.select());
    return new Promise((settle) => (this.#settle = settle));
  }

  close(value = null) {
    if (!this.isOpen) return;
    this.#question = null;
    this.#root.hidden = true;
    (this.#opener?.isConnected ? this.#opener : byId("text")).focus({ preventScroll: true });
    this.#settle(value);
  }

  /** Returns whether the click on an entity was meant as the answer. */
  offer(entity, mention) {
    if (!this.#question?.fromEntity) return false;
    const value = this.#question.fromEntity(entity, mention);
    if (value) this.close(value);
    return true;
  }

  onKey(event) {
    const count = this.#options.length;
    const onClose = event.target.id === "picker-close";
    const action = {
      Escape: () => this.close(),
      Enter: !onClose && (() => count && this.close(this.#options[this.#at].value)),
      ArrowDown: () => this.#highlight((this.#at + 1) % count),
      ArrowUp: () => this.#highlight((this.#at + count - 1) % count),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  #fill() {
    const all = this.#question.options(this.#input.value.trim().replace(/\s+/g, " "));
    this.#options = all.slice(0, MOST_OPTIONS);
    const items = this.#options.map(({ nodes, note = "", value, className = "" }, at) => {
      const parts = [
        element("span", { className }, ...nodes),
        element("span", { className: "quiet" }, note),
      ];
      const item = element("li", { id: `option-${at}`, role: "option" }, ...parts);
      item.onclick = () => this.close(value);
      return item;
    });
    const more = all.length - items.length;
    const note = more
      ? `Type to find the other ${formatNumber(more)}.`
      : items.length
        ? ""
        : this.#question.empty;
    byId("picker-note").textContent = note ?? "Nothing matches.";
    this.#list.replaceChildren(...items);
    this.#list.scrollTop = 0;
    this.#highlight(0);
  }

  #highlight(at) {
    const items = [...this.#list.children];
    this.#at = at;
    items.forEach((item, each) => (item.ariaSelected = each === at));
    for (const owner of [this.#input, this.#list])
      owner.setAttribute("aria-activedescendant", items[at]?.id ?? "");
    if (items[at]) scrollWithin(this.#list, items[at]);
  }

  /** Under what it belongs to if there is room; else to its right, clear of the text; else above. */
  #place() {
    const { top, bottom, left, right } = (
      this.#question.beside ?? byId("actions")
    ).getBoundingClientRect();
    const { style, offsetWidth } = this.#root;
    const below = innerHeight - bottom >= Math.min(240, top);
    const aside = !below && innerWidth - right >= offsetWidth + 16;
    const floor = aside ? bottom : top;
    style.left = `${Math.max(8, Math.min((aside ? right : left) + 8, innerWidth - offsetWidth - 8))}px`;
    style.top = below ? `${bottom + 4}px` : "auto";
    style.bottom = below ? "auto" : `${innerHeight - floor + 6}px`;
    style.maxHeight = `${Math.min(380, (below ? innerHeight - bottom : floor) - 12)}px`;
  }
}
