// The commands that correct a document. Each asks what it needs, makes an edit and says so.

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

  /** A second press takes the verdict back, except in a review, which moves on instead. */
  judge(kind) {
    const { relation, review } = this.#app;
    const stands = kind === "accept" ? isConfirmed(relation) : isRejected(relation);
    const edit = { relation: relation.key };
    if (!stands) {
      const verb =
        kind === "accept" ? "Accepted" : relation.review === "added" ? "Removed" : "Rejected";
      this.#apply({ kind, ...edit }, [`${verb} `, ...namedRelation(relation)]);
    } else if (!review.isOn && relation.review !== "added") {
      this.#apply({ kind: "reopen", ...edit }, ["Took back the verdict"]);
    }
    if (review.isOn) review.advance();
  }

  reverse() {
    const { key, head, tail, label } = this.#app.relation;
    this.#state(
      { kind: "reverse", relation: key },
      { head: tail.key, tail: head.key, label },
      "Reversed",
    );
  }

  async relabel() {
    const { key, head, tail, label } = this.#app.relation;
    const chosen = await this.#askRelation(head, tail, label);
    if (!chosen) return;
    const fact = { head: head.key, tail: tail.key, label: chosen.label };
    this.#state({ kind: "relabel", relation: key, ...chosen }, fact, "Relabelled");
  }

  async addRelation() {
    const { entity: head, current, doc } = this.#app;
    const other = await this.#askEntity(["Relate ", quoted(head.name), " to"], [head]);
    const chosen = other && (await this.#askRelation(head, other.entity));
    if (!chosen) return;
    const tails = other.mention ? [other.mention] : other.entity.mentions;
    const evidence = evidenceFor(doc.text, head.mentions, tails, current);
    const fact = { head: head.key, tail: other.entity.key, ...chosen, evidence };
    this.#state({ kind: "add", fact }, fact, "Added");
  }

  cite() {
    const { relation, span } = this.#app;
    this.#apply({ kind: "cite", relation: relation.key, evidence: [span] }, [
      "Changed the evidence",
    ]);
  }

  async setDetail() {
    const { relation, picker } = this.#app;
    const name = await picker.ask({
      title: "Which detail?",
      options: () => VOCABULARY.details.map((value) => ({ nodes: [isolated(value)], value })),
    });
    const value =
      name &&
      (await this.#askEntity(["The ", quoted(name), " is"], [relation.head, relation.tail]));
    if (!value) return;
    this.#apply({ kind: "detail", relation: relation.key, name, value: value.entity.key }, [
      "Set ",
      quoted(name),
    ]);
  }

  async dropDetail() {
    const { relation, picker } = this.#app;
    const options = () =>
      relation.details.map((detail) => ({ nodes: namedDetail(detail), value: detail.name }));
    const name = await picker.ask({ title: "Remove which detail?", options });
    if (name)
      this.#apply({ kind: "detail", relation: relation.key, name, value: null }, [
        "Removed ",
        quoted(name),
      ]);
  }

  async mark() {
    const { doc, picker, span, current } = this.#app;
    const options = placeChoices(doc, current?.start ?? 0);
    const empty = "Type them as they stand in the text, or select them there.";
    const found = span
      ? [span]
      : await picker.ask({ title: "Mark which words?", placeholder: "Words", options, empty });
    if (!found) return;
    const words = spellingOf(doc.text, found[0]);
    const owner = await picker.ask({
      title: [quoted(words), " is"],
      placeholder: "A type or an entity",
      options: ownerChoices(doc, found[0]),
      fromEntity: (entity) => ({ entity }),
    });
    if (!owner) return;
    const spans = found.map(({ start, end }) => ({ start, end, kind: kindOf(words) }));
    this.#assign("mark", spans, owner, ["Marked ", quoted(words)]);
  }

  async split() {
    const { doc, picker, entity, current } = this.#app;
    const parts = partChoices(doc.text, current);
    const title = ["Split from ", quoted(entity.name)];
    const part =
      parts.length > 1 ? await picker.ask({ title, options: () => parts }) : parts[0].value;
    if (!part) return;
    const others = entityChoices(doc, { near: current, except: [entity] });
    const fresh = { nodes: ["A new entity"], value: { label: entity.label } };
    const owner = await picker.ask({
      title: [
        "Move ",
        part.length > 1 ? counted(part.length, "mention") : quoted(spellingOf(doc.text, current)),
        " to",
      ],
      placeholder: "An entity",
      options: (typed) => (typed ? others(typed) : [fresh, ...others(typed)]),
      fromEntity: (other) => other !== entity && { entity: other },
    });
    if (!owner) return;
    const spans = part.map(({ start, end, kind }) => ({ start, end, kind }));
    this.#assign("split", spans, owner, [
      `Split ${counted(spans.length, "mention")} from `,
      quoted(entity.name),
    ]);
  }

  async rename() {
    const { entity, picker } = this.#app;
    const names = [entity.name, ...entity.aliases];
    const options = (typed) =>
      (typed && typed !== entity.name ? [typed] : names).map((value) => ({
        nodes: [isolated(value)],
        value,
      }));
    const name = await picker.ask({
      title: "Rename to",
      placeholder: "A name",
      value: entity.name,
      options,
    });
    if (!name || name === entity.name) return;
    this.#apply({ kind: "rename", entity: entity.key, name }, ["Renamed to ", quoted(name)]);
  }

  async retype() {
    const { entity, picker } = this.#app;
    const options = typeChoices({ except: entity.label });
    const chosen = await picker.ask({
      title: ["The type of ", quoted(entity.name)],
      placeholder: "A type",
      options,
    });
    if (!chosen) return;
    this.#apply({ kind: "retype", entity: entity.key, ...chosen }, [
      "Changed the type to ",
      quoted(chosen.label),
    ]);
  }

  async join() {
    const { entity } = this.#app;
    const other = await this.#askEntity([quoted(entity.name), " is the same as"], [entity]);
    if (!other) return;
    const edit = { kind: "join", from: entity.key, entity: other.entity.key };
    this.#apply(edit, ["Joined with ", quoted(other.entity.name)], { countLosses: true });
  }

  unmark() {
    const { doc, entity, current } = this.#app;
    const edit = {
      kind: "unmark",
      entity: entity.key,
      span: { start: current.start, end: current.end },
    };
    this.#apply(edit, ["Unmarked ", quoted(spellingOf(doc.text, current))], { countLosses: true });
  }

  remove() {
    const { entity } = this.#app;
    this.#apply({ kind: "remove", entity: entity.key }, ["Removed ", quoted(entity.name)], {
      countLosses: true,
    });
  }

  toggleComplete() {
    const complete = !this.#app.doc.complete;
    const note = complete
      ? "Training will take a relation that is not listed as false"
      : "Relations may be missing";
    this.#apply({ kind: "complete", complete }, [note], { focus: focusOf(this.#app) });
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

  #askEntity(title, except) {
    const { doc, picker, current } = this.#app;
    return picker.ask({
      title,
      placeholder: "Type a name, or click the entity",
      options: entityChoices(doc, { near: current ?? except[0].mentions[0], except }),
      fromEntity: (entity, mention) => !except.includes(entity) && { entity, mention },
    });
  }

  #askRelation(head, tail, except) {
    const title = [isolated(head.name), " → ? → ", isolated(tail.name)];
    return this.#app.picker.ask({
      title,
      placeholder: "A relation",
      options: relationChoices(except),
    });
  }

  #assign(kind, spans, { entity, label }, note) {
    const edit = { kind, spans, label, entity: entity?.key ?? this.#app.stored.record.nextEntity };
    this.#apply(edit, note, { focus: { entity: edit.entity, place: spans[0] }, countLosses: true });
  }

  /** Make an edit that states a fact, and select the relation that has it. */
  #state(edit, fact, verb) {
    const { stored } = this.#app;
    this.history.apply(stored, edit);
    this.#app.refresh({
      relation: stored.record.relations.find((each) => sameFact(each, fact)).key,
    });
    this.#report([verb]);
  }

  #apply(edit, note, { focus, countLosses } = {}) {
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
