// The documents that payload.py packed into the page, each parsed when it is first needed.

const UNTYPED = "ENTITY"; // the label of coreference chains that have no type
const LOOKS = looksOf(JSON.parse(document.querySelector("script.labels").textContent));

// Search leaves the usual labels out, or "per" would find every person.
const isOwnType = (label) => label !== UNTYPED && !USUAL_LABELS.includes(label);

const inTextOrder = (a, b) => a.start - b.start || b.end - a.end;

class StoredDocument {
  #block;
  #summary;

  constructor(block, index) {
    this.#block = block;
    this.index = index;
  }

  get summary() {
    return (this.#summary ??= JSON.parse(this.#block.textContent.split("\n", 1)[0]));
  }

  get title() {
    return this.summary.id ?? `Document ${formatNumber(this.index + 1)}`;
  }

  matches(pattern) {
    const { text, names, predicates } = this.summary;
    if ([this.title, text, ...names, ...predicates].some((string) => pattern.test(string))) return true;
    const types = [...LOOKS.keys()].filter((label) => isOwnType(label) && pattern.test(label));
    return types.length > 0 && this.#packed().entities.some(([label]) => types.includes(label));
  }

  #packed() {
    return JSON.parse(this.#block.textContent.split("\n")[1]);
  }

  /** The whole document, with objects in place of indices. */
  open() {
    const { text, names } = this.summary;
    const packed = this.#packed();
    // Without types, colours and tags tell the chains apart instead.
    const untyped = packed.entities.every(([label]) => label === UNTYPED);
    const entities = packed.entities.map(([label, spans], index) => {
      const entity = { index, name: names[index], label, relations: [] };
      entity.look = untyped ? lookAt(index) : LOOKS.get(label);
      entity.tag = untyped ? String(index + 1) : printable(label, 16);
      entity.mentions = spans
        .map(([start, end, kind, score]) => ({ start, end, kind, score, entity }))
        .sort(inTextOrder);
      const spellings = entity.mentions.map(({ start, end }) => text.slice(start, end));
      entity.aliases = [...new Set(spellings.map((spelling) => spelling.replace(/\s+/g, " ")))]
        .filter((spelling) => spelling !== entity.name);
      return entity;
    });
    const relations = packed.relations.map((fields, index) => {
      const [from, to, label, property, score, spans, ...given] = fields;
      const [head, tail] = [entities[from], entities[to]];
      const evidence = spans.map(([start, end]) => ({ start, end })).sort(inTextOrder);
      const details = given.map(([name, at, score]) => ({ name, entity: entities[at], score }));
      const members = new Set([head, tail, ...details.map(({ entity }) => entity)]);
      const relation = { index, head, tail, label, property, score, evidence, details, members };
      for (const member of members) member.relations.push(relation);
      return relation;
    });
    const mentions = entities.flatMap((entity) => entity.mentions).sort(inTextOrder);
    const { pages } = packed;
    const pageAt = (offset) => firstIndex(pages, (start) => start > offset);
    return { text, entities, relations, mentions, pages, pageAt, untyped };
  }
}

const DOCUMENTS = Array.from(
  document.querySelectorAll("script.document"),
  (block, index) => new StoredDocument(block, index),
);
