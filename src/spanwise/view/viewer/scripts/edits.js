// The corrections. Each takes a record, an edit and the text, and returns a new record.
//
// An edit is plain JSON with a `kind`. Browsers keep lists of them and replay them after a reload,
// so a change to what one means needs a new STORAGE_VERSION in history.js.

const withKey = (items, key) => items.find((item) => item.key === key);
const changed = (items, key, change) =>
  items.map((item) => (item.key === key ? { ...item, ...change } : item));
const sameFact = (a, b) => a.head === b.head && a.tail === b.tail && a.label === b.label;
const sameSpan = (a, b) => a.start === b.start && a.end === b.end;
const overlap = (a, b) => a.start < b.end && b.start < a.end;

const withRelation = (record, key, change) => ({
  ...record,
  relations: changed(record.relations, key, change),
});
const withEntity = (record, key, change) => ({
  ...record,
  entities: changed(record.entities, key, change),
});

const EDITS = {
  accept: (record, { relation }) => withRelation(record, relation, { review: "accepted" }),
  reject: (record, { relation }) => rejected(record, relation),
  reopen: (record, { relation }) => withRelation(record, relation, { review: null }),
  add: (record, { fact }) => stated(record, { details: [], ...fact }),
  reverse(record, { relation }) {
    const old = withKey(record.relations, relation);
    return stated(rejected(record, relation), { ...old, head: old.tail, tail: old.head });
  },
  relabel(record, { relation, label, property }) {
    return stated(rejected(record, relation), {
      ...withKey(record.relations, relation),
      label,
      property,
    });
  },
  cite: (record, { relation, evidence }) => withRelation(record, relation, { evidence }),
  detail(record, { relation, name, value }) {
    const others = withKey(record.relations, relation).details.filter((each) => each.name !== name);
    const own = value === null ? [] : [{ name, entity: value, score: null }];
    return withRelation(record, relation, { details: [...others, ...own] });
  },
  rename: (record, { entity, name }) => withEntity(record, entity, { name }),
  retype: (record, { entity, label }) => withEntity(record, entity, { label }),
  join: (record, { from, entity }) => joined(record, from, entity),
  mark: assigned,
  split: assigned,
  unmark(record, { entity, span }, text) {
    const left = withoutMentions(withKey(record.entities, entity), [span], text);
    return left.mentions.length ? withEntity(record, entity, left) : removed(record, entity);
  },
  remove: (record, { entity }) => removed(record, entity),
  complete: (record, { complete }) => ({ ...record, complete }),
};

/** What a person added and takes back leaves no trace, since no model has to unlearn it. */
function rejected(record, key) {
  if (withKey(record.relations, key).review !== "added")
    return withRelation(record, key, { review: "rejected" });
  return { ...record, relations: record.relations.filter((relation) => relation.key !== key) };
}

/** A fact that the document has already is accepted, and any other is added. */
function stated(record, fact) {
  const known = record.relations.find((relation) => sameFact(relation, fact));
  if (known)
    return isConfirmed(known) ? record : withRelation(record, known.key, { review: "accepted" });
  const added = { ...fact, key: record.nextRelation, score: null, review: "added" };
  return {
    ...record,
    relations: [...record.relations, added],
    nextRelation: record.nextRelation + 1,
  };
}

function removed(record, key) {
  const relations = record.relations
    .filter(({ head, tail }) => head !== key && tail !== key)
    .map((relation) => ({
      ...relation,
      details: relation.details.filter(({ entity }) => entity !== key),
    }));
  return { ...record, entities: record.entities.filter((entity) => entity.key !== key), relations };
}

function joined(record, from, into) {
  const mentions = [from, into]
    .flatMap((key) => withKey(record.entities, key).mentions)
    .sort(inTextOrder);
  return removed(
    repointed(withEntity(record, into, { mentions }), from, into, () => true),
    from,
  );
}

/** Relations that `follow` pass from one entity to another. Of two that become one, the better known stays. */
function repointed(record, from, to, follows) {
  const moved = (key) => (key === from ? to : key);
  const standing = (relation) =>
    isConfirmed(relation) ? 3 : isRejected(relation) ? 2 : (relation.score ?? 1);
  const facts = new Map();
  for (let relation of record.relations) {
    if (follows(relation)) {
      const details = relation.details.map((detail) => ({
        ...detail,
        entity: moved(detail.entity),
      }));
      relation = { ...relation, head: moved(relation.head), tail: moved(relation.tail), details };
    }
    const { head, tail, label, key } = relation;
    const fact = head === to || tail === to ? `${head} ${tail} ${label}` : key;
    const isBest = !facts.has(fact) || standing(relation) > standing(facts.get(fact));
    if (head !== tail && isBest) facts.set(fact, relation);
  }
  return { ...record, relations: [...facts.values()] };
}

/**
 * The `spans` become mentions of `entity`, or of a new one if the edit has a `label`. They leave any
 * other entity, and replace the mentions of their own that they overlap, which corrects a boundary.
 */
function assigned(record, { spans, entity: key, label }, text) {
  const among = (mention) => spans.some((span) => sameSpan(span, mention));
  const mentions = spans.map((span) => ({ ...span, score: null }));
  if (label !== undefined) {
    const entity = { key, name: bestName(mentions, text), label, mentions: [] };
    record = { ...record, entities: [...record.entities, entity], nextEntity: key + 1 };
  }
  for (const source of record.entities.filter(
    (each) => each.key !== key && each.mentions.some(among),
  )) {
    const left = withoutMentions(source, spans, text);
    const cites = ({ evidence }, own) =>
      own.some((mention) => evidence.some((span) => overlap(span, mention)));
    // A model's relation goes with its evidence. A person judged theirs by the names that it had.
    const follows = (relation) =>
      !left.mentions.length ||
      (!relation.review && cites(relation, source.mentions) && !cites(relation, left.mentions));
    record = repointed(withEntity(record, source.key, left), source.key, key, follows);
    if (!left.mentions.length) record = removed(record, source.key);
  }
  const target = withKey(record.entities, key);
  const replaced = target.mentions.filter((mention) =>
    spans.some((span) => overlap(span, mention)),
  );
  const grown = {
    ...target,
    mentions: [...target.mentions.filter((m) => !among(m)), ...mentions].sort(inTextOrder),
  };
  return withEntity(
    record,
    key,
    withoutMentions(
      grown,
      replaced.filter((m) => !among(m)),
      text,
    ),
  );
}

/** An entity that loses the mention it was named after takes a new name. */
function withoutMentions(entity, spans, text) {
  const mentions = entity.mentions.filter(
    (mention) => !spans.some((span) => sameSpan(span, mention)),
  );
  const isNamedBy = (own) => own.some((mention) => spellingOf(text, mention) === entity.name);
  const renamed = mentions.length > 0 && isNamedBy(entity.mentions) && !isNamedBy(mentions);
  return { mentions, name: renamed ? bestName(mentions, text) : entity.name };
}

/** The fullest name; failing that the first nominal, or the first pronoun. */
function bestName(mentions, text) {
  const rank = (mention) =>
    mention.kind === "name"
      ? 1 + spellingOf(text, mention).split(" ").length
      : Number(mention.kind === "nominal");
  return spellingOf(
    text,
    mentions.reduce((best, other) => (rank(other) > rank(best) ? other : best)),
  );
}
