// The commands that correct relations. Each asks what it needs, and hands an edit to the editor.

/** A second press takes the verdict back, except in a review, which moves on instead. */
function judgeRelation(app, kind) {
  const { relation, review } = app;
  const stands = kind === "accept" ? isConfirmed(relation) : isRejected(relation);
  const edit = { relation: relation.key };
  if (!stands) {
    const verb =
      kind === "accept" ? "Accepted" : relation.review === "added" ? "Removed" : "Rejected";
    app.editor.apply({ kind, ...edit }, [`${verb} `, ...namedRelation(relation)]);
  } else if (!review.isOn && relation.review !== "added") {
    app.editor.apply({ kind: "reopen", ...edit }, ["Took back the verdict"]);
  }
  if (review.isOn) review.advance();
}

function reverseRelation(app) {
  const { key, head, tail, label } = app.relation;
  app.editor.state(
    { kind: "reverse", relation: key },
    { head: tail.key, tail: head.key, label },
    "Reversed",
  );
}

async function relabelRelation(app) {
  const { key, head, tail, label } = app.relation;
  const chosen = await askRelation(app, head, tail, label);
  if (!chosen) return;
  const fact = { head: head.key, tail: tail.key, label: chosen.label };
  app.editor.state({ kind: "relabel", relation: key, ...chosen }, fact, "Relabelled");
}

async function addRelation(app) {
  const { entity: head, current, doc } = app;
  const other = await askEntity(app, ["Relate ", quoted(head.name), " to"], [head]);
  const chosen = other && (await askRelation(app, head, other.entity));
  if (!chosen) return;
  const tails = other.mention ? [other.mention] : other.entity.mentions;
  const evidence = evidenceFor(doc.text, head.mentions, tails, current);
  const fact = { head: head.key, tail: other.entity.key, ...chosen, evidence };
  app.editor.state({ kind: "add", fact }, fact, "Added");
}

function citeSelection(app) {
  const { relation, span } = app;
  app.editor.apply({ kind: "cite", relation: relation.key, evidence: [span] }, [
    "Changed the evidence",
  ]);
}

async function setDetail(app) {
  const { relation, picker } = app;
  const name = await picker.ask({
    title: "Which detail?",
    options: () => VOCABULARY.details.map((value) => ({ nodes: [isolated(value)], value })),
  });
  const value =
    name && (await askEntity(app, ["The ", quoted(name), " is"], [relation.head, relation.tail]));
  if (!value) return;
  app.editor.apply({ kind: "detail", relation: relation.key, name, value: value.entity.key }, [
    "Set ",
    quoted(name),
  ]);
}

async function dropDetail(app) {
  const { relation, picker } = app;
  const options = () =>
    relation.details.map((detail) => ({ nodes: namedDetail(detail), value: detail.name }));
  const name = await picker.ask({ title: "Remove which detail?", options });
  if (name)
    app.editor.apply({ kind: "detail", relation: relation.key, name, value: null }, [
      "Removed ",
      quoted(name),
    ]);
}

function toggleComplete(app) {
  const complete = !app.doc.complete;
  const note = complete
    ? "Training will take a relation that is not listed as false"
    : "Relations may be missing";
  app.editor.apply({ kind: "complete", complete }, [note], { focus: focusOf(app) });
}

function askRelation(app, head, tail, except) {
  const title = [isolated(head.name), " → ? → ", isolated(tail.name)];
  return app.picker.ask({
    title,
    placeholder: "A relation",
    options: relationChoices(except),
  });
}
