// What stands under the text: the selection in words, its details, and a passing note.

const NOTE_SECONDS = 3;
let noteTimer;

function notify(...nodes) {
  const note = byId("note");
  note.replaceChildren(...nodes);
  clearTimeout(noteTimer);
  noteTimer = setTimeout(
    () => note.replaceChildren(),
    1000 * NOTE_SECONDS + 40 * note.textContent.length,
  );
}

function drawStatus(app) {
  const { relation, filter, places, lit, span } = app;
  byId("subject").replaceChildren(...subjectOf(app));
  byId("verdict").replaceChildren(...(relation && !span ? verdictOf(relation) : []));
  byId("position").textContent = span ? "" : positionOf(app);
  byId("status").classList.toggle(
    "idle",
    app.noun === "place" && !places.length && !span && !app.review.isOn,
  );
  byId("stepper").hidden = !lit.size && !filter.pattern && !span && places.length < 2;
  byId("next").hidden = byId("previous").hidden =
    Boolean(span) || (places.length < 2 && !app.stepsAcross);

  const items = (relation ? filter.detailsOf(relation) : []).map((detail) => {
    const score = element("span", { className: "quiet" }, ` ${detail.score?.toFixed(2) ?? ""}`);
    return element("li", {}, swatch(detail.entity.look), ...namedDetail(detail), score);
  });
  byId("details").replaceChildren(...items);
  byId("details").hidden = !items.length;
}

function subjectOf({ doc, entity, relation, span, noun, places, outside }) {
  if (span) return [quoted(spellingOf(doc.text, span))];
  if (relation) return namedRelation(relation);
  if (entity) return namedEntity(entity);
  return noun === "place" && places.length ? [isolated(outside.label)] : [];
}

function verdictOf({ score, review }) {
  const badge = review ? [element("span", { className: `badge ${review}` }, review)] : [];
  return score === null ? badge : [`score ${score.toFixed(2)}`, ...badge];
}

function positionOf(app) {
  const { doc, places, current, noun, relation, documentTable } = app;
  if (noun === "place" && !places.length) return invitation(app);
  const count = formatNumber(places.length);
  const parts = relation && noun !== "evidence" ? ["no evidence"] : [];
  if (!places.length) parts.push(`no ${noun} in the text`);
  else if (!current) parts.push(`${count} in the text`);
  else if (noun !== "place" || places.length > 1)
    parts.push(`${noun} ${formatNumber(places.indexOf(current) + 1)} of ${count}`);
  if (current && doc.pages.length) parts.push(`page ${doc.pageAt(current.start)}`);
  if (app.stepsAcross) parts.push(`document ${documentTable.position}`);
  return parts.join(", ");
}

function invitation({ doc, review }) {
  if (!review.isOn) {
    return `Click a mention for its chain${doc.relations.length ? ", or an edge for its evidence" : ""}.`;
  }
  const { done, total } = review.progress;
  if (done < total)
    return `${counted(total - done, "relation has", "relations have")} no verdict yet.`;
  if (doc.complete) return "This document is done.";
  return "Is a relation missing? Click its first entity to add it.";
}
