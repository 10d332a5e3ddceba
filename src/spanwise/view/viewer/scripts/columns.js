// What the three tables show.

const namedEntity = (entity) => [swatch(entity.look), isolated(entity.name)];

const namedRelation = ({ head, label, tail }) => [
  isolated(head.name),
  " → ",
  isolated(label),
  " → ",
  isolated(tail.name),
];

const REVIEW_SIGNS = { accepted: "✓", added: "+", rejected: "✕" };

const namedDetail = ({ name, entity }) => [
  element("span", { className: "quiet" }, isolated(name), ": "),
  isolated(entity.name),
];

function entityColumns(doc, filter) {
  const count = (title, key) => ({
    title,
    key,
    cell: (entity) => formatNumber(key(entity)),
    className: "number count-column",
    largestFirst: true,
  });
  const longestType = doc.entities.reduce((most, { tag }) => Math.max(most, tag.length), 0);
  return [
    { title: "Entity", key: ({ name }) => name, cell: namedEntity, className: "named" },
    {
      title: doc.untyped ? "Chain" : "Type",
      key: ({ key, label }) => (doc.untyped ? key : label),
      cell: ({ tag, label }) => (doc.untyped ? tag : isolated(label)),
      className: longestType > 6 ? "quiet" : "quiet type-column",
    },
    doc.entities.some(({ aliases }) => aliases.length) && {
      title: "Also as",
      key: ({ aliases }) => aliases[0] ?? null,
      cell: ({ aliases }) => isolated(aliases.join(", ")),
      className: "quiet excerpt wide-only",
    },
    doc.mentions.length < doc.entities.length
      ? count("Relations", ({ relations }) => relations.filter(filter.keepsRelation).length)
      : count("Mentions", ({ mentions }) => mentions.filter(filter.keepsMention).length),
  ].filter(Boolean);
}

function relationColumns(doc, filter) {
  const page = ({ evidence }) => (evidence.length ? doc.pageAt(evidence[0].start) : null);
  return [
    {
      title: "Head",
      key: ({ head }) => head.name,
      cell: ({ head }) => namedEntity(head),
      className: "named",
    },
    {
      title: "Relation",
      key: ({ label }) => label,
      cell: ({ label }) => isolated(label),
      hint: ({ label, property }) => printable(property ? `${label} (${property})` : label),
    },
    {
      title: "Tail",
      key: ({ tail }) => tail.name,
      cell: ({ tail }) => namedEntity(tail),
      className: "named",
    },
    doc.relations.some(({ details }) => details.length) && {
      title: "Details",
      key: (relation) => filter.detailsOf(relation)[0]?.entity.name ?? null,
      cell: (relation) =>
        filter
          .detailsOf(relation)
          .flatMap((d) => [", ", ...namedDetail(d)])
          .slice(1),
      className: "details-column wide-only",
    },
    doc.pages.length && {
      title: "Page",
      key: page,
      cell: (relation) => page(relation) || "",
      className: "number quiet wide-only",
    },
    doc.relations.some(({ score }) => score !== null) && {
      title: "Score",
      key: ({ score }) => score,
      cell: ({ score }) => score?.toFixed(2) ?? "",
      className: "number",
      largestFirst: true,
    },
    EDITABLE && {
      title: "✓",
      name: "Review",
      key: ({ review }) => review,
      cell: ({ review }) =>
        review
          ? element(
              "span",
              { className: `sign ${review}`, role: "img", ariaLabel: review },
              REVIEW_SIGNS[review],
            )
          : "",
      hint: ({ review }) => review ?? "not reviewed",
      className: "review-column",
    },
  ].filter(Boolean);
}

function documentColumns(filter) {
  /** The first match in its context, or else what the document holds. */
  function detail({ summary: { text }, record: { entities, relations } }) {
    const match = filter.pattern?.exec(text);
    if (match) return inContext(text, { start: match.index, end: match.index + match[0].length });
    const proposed = relations.filter(({ review }) => review !== "added");
    const reviewed = proposed.filter(({ review }) => review).length;
    if (reviewed) return [`${formatNumber(reviewed)} of ${formatNumber(proposed.length)} reviewed`];
    const found = counted(entities.length, "entity", "entities");
    return [relations.length ? `${found}, ${counted(relations.length, "relation")}` : found];
  }
  const done = () =>
    element("span", { className: "sign accepted", title: "Nothing is missing" }, "✓");
  const cell = (stored) => [
    element(
      "div",
      {},
      stored.record.complete ? done() : "",
      element("bdi", {}, ...breakable(stored.title)),
    ),
    element("div", { className: filter.pattern ? "quiet excerpt" : "quiet" }, ...detail(stored)),
  ];
  return [{ title: "Document", cell, hint: ({ title }) => printable(title) }];
}
