// What vocabulary.py packed into the page: the labels on offer, and whether it can be corrected.

const dataBlock = (name) => JSON.parse(document.querySelector(`script.${name}`).textContent);

const UNTYPED = "ENTITY"; // the label of coreference chains that have no type
const VOCABULARY = dataBlock("vocabulary");
const EDITABLE = VOCABULARY.editable;
const LOOKS = looksOf(VOCABULARY.types);

// Search leaves the usual labels out, or "per" would find every person.
const isOwnType = (label) => label !== UNTYPED && !USUAL_LABELS.includes(label);

/** A type that a correction brings in takes the next free look. */
function lookOf(label) {
  if (!LOOKS.has(label)) LOOKS.set(label, looksOf([...LOOKS.keys(), label]).get(label));
  return LOOKS.get(label);
}

const correctedRecords = () => DOCUMENTS.filter(({ edited }) => edited).map(({ record }) => record);

function knownTypes() {
  const { types } = VOCABULARY;
  const usual = !types.length || types.some((label) => USUAL_LABELS.includes(label));
  const added = correctedRecords().flatMap(({ entities }) => entities.map(({ label }) => label));
  return [...new Set([...(usual ? USUAL_LABELS : []), ...types, ...added])];
}

/** Each label with its Wikidata id. Those that corrections brought in come first. */
function knownRelations() {
  const given = new Map(VOCABULARY.relations);
  const used = correctedRecords().flatMap(({ relations }) => relations);
  const added = used.filter(({ label }) => !given.has(label));
  return new Map([...added.map(({ label, property }) => [label, property]), ...given]);
}
