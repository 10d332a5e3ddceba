// The documents that payload.py packed into the page, each parsed when it is first needed.
//
// A `record` is a document's entities and relations as plain values, which name each other by
// `key`. It is never changed: a correction makes a new one. A relation's `review` is null,
// "accepted", "added" or "rejected".

const inTextOrder = (a, b) => a.start - b.start || b.end - a.end;
const isRejected = ({ review }) => review === "rejected";
const isConfirmed = ({ review }) => review === "accepted" || review === "added";
const spellingOf = (text, { start, end }) => text.slice(start, end).replace(/\s+/g, " ");

class StoredDocument {
  #block;
  #summary;
  #original;
  #record;

  constructor(block, index) {
    this.#block = block;
    this.key = index;
  }

  #line(number) {
    return JSON.parse(this.#block.textContent.split("\n", number + 1)[number]);
  }

  get summary() {
    return (this.#summary ??= this.#line(0));
  }

  /** What a saved file needs and the page does not show. */
  get kept() {
    return this.#line(2);
  }

  get title() {
    return this.summary.id ?? `Document ${formatNumber(this.key + 1)}`;
  }

  get original() {
    return (this.#original ??= recordOf(this.#line(1), this.summary.names));
  }

  get record() {
    return this.#record ?? this.original;
  }

  set record(record) {
    this.#record = record;
  }

  get edited() {
    return Boolean(this.#record) && this.#record !== this.original;
  }

  matches(pattern) {
    const { text, names, predicates } = this.summary;
    const words = this.edited ? wordsOf(this.record) : [...names, ...predicates];
    if ([this.title, text, ...words].some((string) => pattern.test(string))) return true;
    const types = [...LOOKS.keys()].filter((label) => isOwnType(label) && pattern.test(label));
    return types.length > 0 && this.record.entities.some(({ label }) => types.includes(label));
  }

  /** The document for the views, with objects in place of keys. */
  open() {
    const { text } = this.summary;
    const { record } = this;
    // Without types, colours and tags tell the chains apart instead.
    const untyped = record.entities.every(({ label }) => label === UNTYPED);
    const entities = record.entities.map(({ key, name, label, mentions }) => {
      const entity = { key, name, label, relations: [] };
      entity.look = untyped ? lookAt(key) : lookOf(label);
      entity.tag = untyped ? String(key + 1) : printable(label, 40);
      entity.mentions = mentions.map(({ start, end, kind, score }) => ({
        start,
        end,
        kind,
        score,
        entity,
      }));
      const spellings = new Set(mentions.map((mention) => spellingOf(text, mention)));
      entity.aliases = [...spellings].filter((spelling) => spelling !== name);
      return entity;
    });
    const byKey = new Map(entities.map((entity) => [entity.key, entity]));
    const relations = record.relations.map((own) => {
      const [head, tail] = [byKey.get(own.head), byKey.get(own.tail)];
      const details = own.details.map((detail) => ({
        ...detail,
        entity: byKey.get(detail.entity),
      }));
      const members = new Set([head, tail, ...details.map(({ entity }) => entity)]);
      const { key, label, property, score, review, evidence } = own;
      const relation = {
        key,
        head,
        tail,
        label,
        property,
        score,
        review,
        evidence,
        details,
        members,
      };
      for (const member of members) member.relations.push(relation);
      return relation;
    });
    const mentions = entities.flatMap((entity) => entity.mentions).sort(inTextOrder);
    const { pages, complete } = record;
    const pageAt = (offset) => firstIndex(pages, (start) => start > offset);
    return { text, entities, relations, mentions, pages, pageAt, untyped, complete };
  }
}

function recordOf(packed, names) {
  const entities = packed.entities.map(([label, spans], key) => {
    const mentions = spans.map(([start, end, kind, score]) => ({ start, end, kind, score }));
    return { key, name: names[key], label, mentions: mentions.sort(inTextOrder) };
  });
  const relations = packed.relations.map((fields, key) => {
    const [head, tail, label, property, score, review, spans, ...given] = fields;
    const evidence = spans.map(([start, end]) => ({ start, end })).sort(inTextOrder);
    const details = given.map(([name, entity, score]) => ({ name, entity, score }));
    return { key, head, tail, label, property, score, review, evidence, details };
  });
  const { pages, complete } = packed;
  return {
    entities,
    relations,
    pages,
    complete,
    nextEntity: entities.length,
    nextRelation: relations.length,
  };
}

const wordsOf = ({ entities, relations }) => [
  ...entities.map(({ name }) => name),
  ...relations.flatMap(({ label, details }) => [label, ...details.map(({ name }) => name)]),
];

const DOCUMENTS = Array.from(
  document.querySelectorAll("script.document"),
  (block, index) => new StoredDocument(block, index),
);
