// Makes, undoes and redoes edits, and shows and says what each did.

const EDIT_NAMES = {
  accept: "accepting a relation",
  reject: "rejecting a relation",
  reopen: "taking back a verdict",
  add: "adding a relation",
  reverse: "reversing a relation",
  relabel: "relabelling a relation",
  cite: "changing the evidence",
  detail: "changing a detail",
  rename: "renaming an entity",
  retype: "changing a type",
  join: "joining entities",
  mark: "marking words",
  split: "splitting an entity",
  unmark: "unmarking words",
  remove: "removing an entity",
  complete: "changing “Nothing is missing”",
};

class Editor {
  history = new History();
  #app;
  #warned = false;

  constructor(app) {
    this.#app = app;
    if (EDITABLE) this.history.restore();
  }

  /** `way` is "undo" or "redo". */
  travel(way) {
    const step = this.history[way]();
    if (!step) return;
    const { edit, stored } = step;
    const relation = edit.fact
      ? stored.record.relations.find((each) => sameFact(each, edit.fact))?.key
      : edit.relation;
    const entity = way === "undo" ? (edit.from ?? edit.entity) : edit.entity;
    this.#app.refresh({ entity, relation, place: edit.span ?? edit.spans?.[0] }, stored);
    notify(`${way === "undo" ? "Undid" : "Redid"} ${EDIT_NAMES[edit.kind]}`);
  }

  /** Make an edit that states a fact, and select the relation that has it. */
  state(edit, fact, verb) {
    const { stored } = this.#app;
    this.history.apply(stored, edit);
    this.#app.refresh({
      relation: stored.record.relations.find((each) => sameFact(each, fact)).key,
    });
    this.#report([verb]);
  }

  /** Make an edit, and say `note`. The selection stays, unless there is another `focus`. */
  apply(edit, note, { focus, countLosses } = {}) {
    const { stored, current } = this.#app;
    const before = stored.record.relations.length;
    this.history.apply(stored, edit);
    const lost = countLosses ? before - stored.record.relations.length : 0;
    this.#app.refresh(
      focus ?? {
        ...focusOf(this.#app),
        entity: edit.entity ?? this.#app.entity?.key,
        place: current,
      },
    );
    this.#report(lost ? [...note, `, and dropped ${counted(lost, "relation")}`] : note);
  }

  #report(note) {
    const warn = !this.history.isKept && !this.#warned;
    this.#warned ||= warn;
    notify(
      ...note,
      warn ? ". The browser cannot keep corrections here, so save before you leave." : "",
    );
  }
}

const focusOf = ({ entity, relation, current }) => ({
  entity: entity?.key,
  relation: relation?.key,
  place: current,
});
