// Saved files: format 1 as formats/documents.py writes it, and the sheet of formats/exports/sheets.py.

const CSV_HEADER =
  "document,head,head_type,relation,property,tail,tail_type,score,count,evidence,page,details,review";
const LONGEST_CELL = 32_767; // what Excel holds

const escaped = (character, letter, digits) =>
  `\\${letter}${character.charCodeAt(0).toString(16).padStart(digits, "0")}`;

function jsonLine(stored) {
  const { text } = stored.summary;
  const { record, original } = stored;
  const { ids, unlabelled, opening, closing } = stored.kept;
  const { toPoints } = offsetsOf(text);
  const offsets = ({ start, end }) => ({ start: toPoints(start), end: toPoints(end) });
  // Ids that were indices stay indices. Others are the user's own, and new ones follow the highest.
  const shift = ids && ids.reduce((a, b) => Math.max(a, b)) + 1 - original.nextEntity;
  const idOf = new Map(
    record.entities.map(({ key }, at) => [key, ids ? (ids[key] ?? key + shift) : at]),
  );

  const entityFields = ({ key, name, label, mentions }) => ({
    id: idOf.get(key),
    name,
    label,
    mentions: mentions.map((m) => ({
      ...offsets(m),
      text: text.slice(m.start, m.end),
      kind: m.kind,
      score: m.score,
    })),
  });
  const relationFields = (relation) => {
    const { head, tail, label, property, score, evidence, details, review } = relation;
    const named = details.map(({ name, entity, score }) => [
      name,
      { entity: idOf.get(entity), score },
    ]);
    return {
      head: idOf.get(head),
      tail: idOf.get(tail),
      label,
      property,
      score,
      evidence: evidence.map(offsets),
      details: details.length ? Object.fromEntries(named) : undefined,
      review: isConfirmed(relation) ? review : undefined,
    };
  };
  const rejected = record.relations.filter(isRejected);
  const has = (layer) => !unlabelled.includes(layer) || record[layer].length > 0 || record.complete;
  const fields = JSON.stringify({
    text,
    entities: has("entities") ? record.entities.map(entityFields) : undefined,
    relations: has("relations")
      ? record.relations.filter((r) => !isRejected(r)).map(relationFields)
      : undefined,
    rejected: rejected.length ? rejected.map(relationFields) : undefined,
    complete: record.complete || undefined,
  });
  const line = `{${[opening, fields.slice(1, -1), closing].filter(Boolean).join(",")}}\n`;
  // Some programs take these for the end of a line, and UTF-8 has no lone surrogates.
  return line.replace(/[\x7f-\x9f\u2028\u2029\ud800-\udfff]/gu, (character) =>
    escaped(character, "u", 4),
  );
}

/** The relations that are not rejected, a row each. */
function csvRows(stored) {
  const { text, relations, pages, pageAt } = stored.open();
  return relations
    .filter((relation) => !isRejected(relation))
    .map((relation) => {
      const { head, tail, label, property, score, evidence, details, review } = relation;
      const cells = [
        ...[
          stored.summary.id,
          head.name,
          head.label,
          label,
          property,
          tail.name,
          tail.label,
          score,
          1,
        ],
        evidence.map(({ start, end }) => text.slice(start, end)).join(" | "),
        pages.length ? evidence.map(({ start }) => pageAt(start)).join(" | ") : "",
        details.map(({ name, entity }) => `${name}: ${entity.name}`).join(" | "),
        review,
      ];
      return `${cells.map(csvCell).join(",")}\n`;
    });
}

/** Text is quoted and on one line, and is never a formula. */
function csvCell(value) {
  if (typeof value === "number") return value;
  const line = (value ?? "")
    .split(BLANK)
    .filter(Boolean)
    .join(" ")
    .replace(/[\0-\x1f\x7f-\x9f]/g, (character) => escaped(character, "x", 2))
    .replace(/[\ud800-\udfff\ufffe\uffff]/gu, (character) => escaped(character, "u", 4))
    .replace(/^[=+@-]/, "'$&");
  const cut =
    line.length > LONGEST_CELL ? `${line.slice(0, LONGEST_CELL - 6).toWellFormed()} [cut]` : line;
  return `"${cut.replaceAll('"', '""')}"`;
}

function download(name, type, parts) {
  const href = URL.createObjectURL(new Blob(parts, { type }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

const saveJsonLines = (documents) =>
  download("corrected.jsonl", "application/jsonl", documents.map(jsonLine));

// Excel needs the byte-order mark to read a file as UTF-8.
const saveCsv = (documents) =>
  download("corrected.csv", "text/csv", [`\ufeff${CSV_HEADER}\n`, ...documents.flatMap(csvRows)]);
