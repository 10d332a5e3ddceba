// What the three tables show.

const namedEntity = (entity) => [swatch(entity.look), isolated(entity.name)];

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
  return [
    { title: "Entity", key: ({ name }) => name, cell: namedEntity },
    {
      title: doc.untyped ? "Chain" : "Type",
      key: ({ index, label }) => (doc.untyped ? index : label),
      cell: ({ tag, label }) => (doc.untyped ? tag : isolated(label)),
      className: "quiet type-column",
    },
    doc.entities.some(({ aliases }) => aliases.length) && {
      title: "Also as",
      key: ({ aliases }) => aliases[0] ?? null,
      cell: ({ aliases }) => isolated(aliases.join(", ")),
      className: "quiet",
    },
    doc.mentions.length < doc.entities.length
      ? count("Relations", ({ relations }) => relations.filter(filter.keepsRelation).length)
      : count("Mentions", ({ mentions }) => mentions.filter(filter.keepsMention).length),
  ].filter(Boolean);
}

function relationColumns(doc, filter) {
  const page = ({ evidence }) => (evidence.length ? doc.pageAt(evidence[0].start) : null);
  return [
    { title: "Head", key: ({ head }) => head.name, cell: ({ head }) => namedEntity(head) },
    {
      title: "Relation",
      key: ({ label }) => label,
      cell: ({ label }) => isolated(label),
      hint: ({ label, property }) => printable(property ? `${label} (${property})` : label),
    },
    { title: "Tail", key: ({ tail }) => tail.name, cell: ({ tail }) => namedEntity(tail) },
    doc.relations.some(({ details }) => details.length) && {
      title: "Details",
      key: (relation) => filter.detailsOf(relation)[0]?.entity.name ?? null,
      cell: (relation) => filter.detailsOf(relation).flatMap((d) => [", ", ...namedDetail(d)]).slice(1),
      className: "details-column",
    },
    doc.pages.length && {
      title: "Page",
      key: page,
      cell: (relation) => page(relation) || "",
      className: "number quiet",
    },
    doc.relations.some(({ score }) => score !== null) && {
      title: "Score",
      key: ({ score }) => score,
      cell: ({ score }) => score?.toFixed(2) ?? "",
      className: "number",
      largestFirst: true,
    },
  ].filter(Boolean);
}

function documentColumns(filter) {
  /** The first match in its context, or else what the document holds. */
  function detail({ text, names, relationCount }) {
    const match = filter.pattern?.exec(text);
    if (!match) {
      const entities = counted(names.length, "entity", "entities");
      return [relationCount ? `${entities}, ${counted(relationCount, "relation")}` : entities];
    }
    const end = match.index + match[0].length;
    const context = (part) => part.toWellFormed().replace(/\s+/g, " ").replace(UNSAFE, escapeOf);
    const before = text.slice(Math.max(0, match.index - 14), match.index);
    return [
      context(match.index > 14 ? `…${before.replace(/^\S*\s/, "")}` : before),
      element("span", { className: "match" }, context(match[0])),
      context(text.slice(end, end + 120)),
    ];
  }
  const cell = ({ title, summary }) => [
    element("div", {}, isolated(title)),
    element("div", { className: "quiet" }, ...detail(summary)),
  ];
  return [{ title: "Document", cell, hint: ({ title }) => printable(title) }];
}
