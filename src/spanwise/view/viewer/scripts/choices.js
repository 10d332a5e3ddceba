// The lists that corrections choose from. Each is a function from what is typed to its options.

// Training refuses labels that differ only in case or spacing, so none is offered as a new one.
const sameLabel = (a, b) => {
  const [first, second] = [a, b].map((label) =>
    label.normalize("NFKC").toLowerCase().replace(/\s/g, ""),
  );
  return first === second;
};

/** The items whose names match: equal ones first, then those with a word that begins so. */
function matching(items, typed, namesOf) {
  const pattern = patternOf(typed);
  if (!pattern) return items;
  const rankOf = (name) => {
    if (sameLabel(name, typed)) return 0;
    const at = name.search(pattern);
    return at < 0 ? Infinity : at === 0 ? 1 : /[\s_]/.test(name[at - 1]) ? 2 : 3;
  };
  const ranked = items.map((item) => [Math.min(...namesOf(item).map(rankOf)), item]);
  return ranked
    .filter(([rank]) => rank < Infinity)
    .sort(([a], [b]) => a - b)
    .map(([, item]) => item);
}

const isNew = (typed, labels) => typed !== "" && !labels.some((label) => sameLabel(label, typed));

function relationChoices(except) {
  const known = knownRelations();
  const labels = [...known.keys()];
  return (typed) => [
    ...matching(
      labels.filter((label) => label !== except),
      typed,
      (label) => [label],
    ).map((label) => {
      const property = known.get(label);
      return {
        nodes: [isolated(label)],
        note: printable(property ?? ""),
        value: { label, property },
      };
    }),
    ...(isNew(typed, labels)
      ? [
          {
            nodes: [isolated(typed)],
            note: "new relation",
            value: { label: typed, property: null },
          },
        ]
      : []),
  ];
}

function typeChoices({ except, note = "" } = {}) {
  const labels = knownTypes();
  return (typed) => [
    ...matching(
      labels.filter((label) => label !== except),
      typed,
      (label) => [label],
    ).map((label) => ({
      nodes: [swatch(lookOf(label)), isolated(label)],
      note,
      value: { label },
    })),
    ...(isNew(typed, labels)
      ? [{ nodes: [isolated(typed)], note: "new type", value: { label: typed } }]
      : []),
  ];
}

/** The document's entities, from the one that is mentioned closest to `near`. */
function entityChoices(doc, { near, except = [] }) {
  const distance = ({ mentions }) =>
    mentions.reduce(
      (least, { start, end }) => Math.min(least, Math.max(start - near.end, near.start - end)),
      Infinity,
    );
  const entities = doc.entities
    .filter((entity) => !except.includes(entity))
    .map((entity) => [distance(entity), entity])
    .sort(([a], [b]) => a - b)
    .map(([, entity]) => entity);
  return (typed) =>
    matching(entities, typed, ({ name, aliases }) => [name, ...aliases]).map((entity) => ({
      nodes: namedEntity(entity),
      note: entity.tag,
      value: { entity },
    }));
}

/** What marked words may be: a new entity of some type, or a mention of an entity. */
function ownerChoices(doc, span) {
  const words = spellingOf(doc.text, span);
  const [types, entities] = [
    typeChoices({ note: "new entity" }),
    entityChoices(doc, { near: span }),
  ];
  const isLikely = ({ value: { entity } }) =>
    kindOf(words) !== "name" ||
    entity.mentions.some(
      (mention) => overlap(mention, span) || sameLabel(spellingOf(doc.text, mention), words),
    );
  return (typed) => {
    const known = entities(typed).map((option) => ({ ...option, note: "same entity" }));
    const fresh = types(typed);
    const invented = isNew(typed, knownTypes()) ? [fresh.pop()] : [];
    return [
      ...known.filter(isLikely),
      ...fresh,
      ...known.filter((option) => !isLikely(option)),
      ...invented,
    ];
  };
}

/** The places where the typed words stand, from `from` on, and all of them at once. */
function placeChoices(doc, from) {
  return (typed) => {
    const pattern = patternOf(typed);
    if (!pattern || typed.length < 2) return [];
    const matches = matchesOf(pattern, doc.text).slice(0, 5000);
    const whole = matches.map((match) => wholeWords(doc.text, match));
    const exact = matches.filter((match, at) => whole[at] && sameSpan(match, whole[at]));
    const spans = exact.length ? exact : whole.filter(Boolean);
    const at = firstIndex(spans, ({ start }) => start >= from);
    const options = [...spans.slice(at), ...spans.slice(0, at)].map((span, rank) => ({
      nodes: rank < MOST_OPTIONS ? inContext(doc.text, span, 24) : [],
      className: "excerpt",
      value: [span],
    }));
    if (exact.length > 1)
      options.splice(1, 0, { nodes: [`All ${formatNumber(exact.length)} places`], value: exact });
    return options;
  };
}

/** The parts of a chain that may leave it, around one of its mentions. */
function partChoices(text, mention) {
  const { mentions } = mention.entity;
  const words = spellingOf(text, mention);
  const alike = mentions.filter((each) => spellingOf(text, each) === words);
  const rest = mentions.slice(mentions.indexOf(mention));
  const isPart = ({ length }) => length > 1 && length < mentions.length;
  return [
    { nodes: ["Only this mention"], value: [mention] },
    isPart(alike) && {
      nodes: [`All ${formatNumber(alike.length)} that read `, quoted(words)],
      value: alike,
    },
    isPart(rest) && {
      nodes: [`This mention and the ${formatNumber(rest.length - 1)} after it`],
      value: rest,
    },
  ].filter(Boolean);
}
