// The commands that correct entities and their mentions.

async function markWords(app) {
  const { doc, picker, span, current } = app;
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
  assignSpans(app, "mark", spans, owner, ["Marked ", quoted(words)]);
}

async function splitEntity(app) {
  const { doc, picker, entity, current } = app;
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
  assignSpans(app, "split", spans, owner, [
    `Split ${counted(spans.length, "mention")} from `,
    quoted(entity.name),
  ]);
}

async function renameEntity(app) {
  const { entity, picker } = app;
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
  app.editor.apply({ kind: "rename", entity: entity.key, name }, ["Renamed to ", quoted(name)]);
}

async function retypeEntity(app) {
  const { entity, picker } = app;
  const options = typeChoices({ except: entity.label });
  const chosen = await picker.ask({
    title: ["The type of ", quoted(entity.name)],
    placeholder: "A type",
    options,
  });
  if (!chosen) return;
  app.editor.apply({ kind: "retype", entity: entity.key, ...chosen }, [
    "Changed the type to ",
    quoted(chosen.label),
  ]);
}

async function joinEntity(app) {
  const { entity } = app;
  const other = await askEntity(app, [quoted(entity.name), " is the same as"], [entity]);
  if (!other) return;
  const edit = { kind: "join", from: entity.key, entity: other.entity.key };
  app.editor.apply(edit, ["Joined with ", quoted(other.entity.name)], { countLosses: true });
}

function unmarkMention(app) {
  const { doc, entity, current } = app;
  const edit = {
    kind: "unmark",
    entity: entity.key,
    span: { start: current.start, end: current.end },
  };
  app.editor.apply(edit, ["Unmarked ", quoted(spellingOf(doc.text, current))], {
    countLosses: true,
  });
}

function removeEntity(app) {
  const { entity } = app;
  app.editor.apply({ kind: "remove", entity: entity.key }, ["Removed ", quoted(entity.name)], {
    countLosses: true,
  });
}

function askEntity(app, title, except) {
  const { doc, picker, current } = app;
  return picker.ask({
    title,
    placeholder: "Type a name, or click the entity",
    options: entityChoices(doc, { near: current ?? except[0].mentions[0], except }),
    fromEntity: (entity, mention) => !except.includes(entity) && { entity, mention },
  });
}

function assignSpans(app, kind, spans, { entity, label }, note) {
  const edit = { kind, spans, label, entity: entity?.key ?? app.stored.record.nextEntity };
  app.editor.apply(edit, note, {
    focus: { entity: edit.entity, place: spans[0] },
    countLosses: true,
  });
}
