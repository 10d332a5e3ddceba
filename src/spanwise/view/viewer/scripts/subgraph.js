// Which relations to draw when there are too many to read, and how they become edges.

const MAX_NODES = 70;
const MAX_RELATIONS = 140;

const endsOf = (relations) => new Set(relations.flatMap(({ head, tail }) => [head, tail]));

const fitsGraph = (relations) =>
  relations.length <= MAX_RELATIONS && endsOf(relations).size <= MAX_NODES;

/** The best-connected entities, each with a link, and then the surest relations among them. */
function chooseRelations(relations, required) {
  if (fitsGraph(relations)) return relations;
  const surestFirst = relations.toSorted((a, b) => (b.score ?? 1) - (a.score ?? 1));
  const links = new Map();
  for (const relation of surestFirst) {
    for (const end of [relation.head, relation.tail]) {
      if (!links.has(end)) links.set(end, []);
      links.get(end).push(relation);
    }
  }
  const chosen = new Set(required ? [required] : []);
  const nodes = endsOf([...chosen]);
  for (const [entity, own] of [...links].sort(([, a], [, b]) => b.length - a.length)) {
    if (nodes.has(entity)) continue;
    const joining = own.find(({ head, tail }) => nodes.has(head) || nodes.has(tail));
    if (nodes.size + (joining ? 1 : 2) > MAX_NODES) break;
    const relation = joining ?? own[0];
    chosen.add(relation);
    nodes.add(relation.head).add(relation.tail);
  }
  for (const relation of surestFirst) {
    if (chosen.size >= MAX_RELATIONS) break;
    if (nodes.has(relation.head) && nodes.has(relation.tail)) chosen.add(relation);
  }
  return [...chosen].sort((a, b) => a.key - b.key);
}

/** A relation and its converse of the same label, such as "spouse", share one edge. */
function groupIntoEdges(relations) {
  const edges = new Map();
  for (const relation of relations) {
    const ends = [relation.head.key, relation.tail.key].sort((a, b) => a - b);
    const key = `${ends} ${relation.label}`;
    edges.set(key, [...(edges.get(key) ?? []), relation]);
  }
  return [...edges.values()];
}

function graphNote(shown, listed, which) {
  const all = `${counted(listed.length, "relation")}${which}`;
  if (shown.length === listed.length) return `Showing ${all}.`;
  return (
    `Showing ${formatNumber(shown.length)} of ${all}, among the best-connected entities. ` +
    "Select or search to see others."
  );
}
