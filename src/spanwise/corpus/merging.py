"""Join documents' graphs into one."""

import hashlib
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from spanwise.corpus.aliasing import AliasTable
from spanwise.corpus.joining import Group, Member, grouped
from spanwise.corpus.names import name_key
from spanwise.document import Document, Entity, Relation
from spanwise.errors import warn
from spanwise.formats.aliases import Alias, read_aliases
from spanwise.formats.records import nearest
from spanwise.graph import Edge, Graph, Node, graph_of
from spanwise.runtime.texts import checked_score


def merge(
    documents: Iterable[Document],
    *,
    min_score: float | None = None,
    relations: Iterable[str] | None = None,
    aliases: str | os.PathLike[str] | Mapping[str, str] | None = None,
    isolated: bool = True,
    unnamed: bool = False,
) -> Graph:
    """One graph from many. Entities join if their type and full name agree, never by a surname.

    `min_score` and `relations` (labels or Wikidata ids) choose the edges. `aliases` is a table's
    path, or {alias: name}. Entities with no edge stay unless `isolated` is false, and those with no
    name only if `unnamed` is true. A document that is given twice counts once.
    """
    wanted, table = _Choice(checked_score(min_score), relations), _alias_table(aliases)
    entities: list[tuple[Member, Node, bool]] = []
    edges: list[tuple[int, Edge]] = []
    of_unnamed = 0
    for number, document in _distinct(documents):
        named = {entity.id for entity in document.entities if _has_name(entity)}
        chosen = list(filter(wanted.takes, document.relations))
        kept = [r for r in chosen if unnamed or {r.head, r.tail} <= named]
        of_unnamed += len(chosen) - len(kept)
        staying = named | {detail.entity for r in kept for detail in r.details.values()}
        graph = graph_of(replace(document, relations=kept))
        entities += (
            ((number, node.id), node, node.id in named)
            for node in graph.entities
            if unnamed or node.id in staying
        )
        edges += ((number, edge) for edge in graph.relations)
    wanted.warn_of_absent()
    if of_unnamed:
        warn(
            'Relations of unnamed phrases such as "the company", which are left out without '
            f"--unnamed: {of_unnamed}."
        )
    return _assemble(table.regroup(grouped(entities)), edges, isolated=isolated)


class _Choice:
    def __init__(self, min_score: float | None, names: Iterable[str] | None) -> None:
        names = [names] if isinstance(names, str) else names
        self._names = None if names is None else {_folded(name): name for name in names}
        self._min_score, self._seen = min_score or 0, set[str]()

    def takes(self, relation: Relation) -> bool:
        """A person's word counts for more than a score."""
        own = [name for name in (relation.label, relation.property) if name]
        self._seen.update(own)
        is_sure = relation.review or relation.score is None or relation.score >= self._min_score
        return bool(is_sure) and (
            self._names is None or any(_folded(n) in self._names for n in own)
        )

    def warn_of_absent(self) -> None:
        seen = set(map(_folded, self._seen))
        for name in (name for key, name in (self._names or {}).items() if key not in seen):
            meant = nearest(name, self._seen)
            warn(
                f"No document has the relation {name!r}."
                + f" Did you mean {meant!r}?" * bool(meant)
            )


def _folded(label: str) -> str:
    return label.strip().casefold().replace("_", " ")


def _alias_table(aliases: str | os.PathLike[str] | Mapping[str, str] | None) -> AliasTable:
    if isinstance(aliases, str | os.PathLike):
        return AliasTable(read_aliases(Path(aliases).expanduser()))
    return AliasTable(Alias(name, alias) for alias, name in (aliases or {}).items())


def _distinct(documents: Iterable[Document]) -> Iterator[tuple[int, Document]]:
    seen: Counter[bytes] = Counter()
    for number, document in enumerate(documents):
        digest = hashlib.sha256(document.to_json().encode()).digest()
        seen[digest] += 1
        if seen[digest] == 1:
            yield number, document if document.id is not None else replace(document, id=number)
    if again := seen.total() - len(seen):
        warn(f"Documents that were given more than once, and count once: {again}.")


def _has_name(entity: Entity) -> bool:
    """In the text, or from a person who renamed it."""
    words = entity.name.casefold().split()
    is_renamed = all(mention.text.casefold().split() != words for mention in entity.mentions)
    return is_renamed or any(mention.kind == "name" for mention in entity.mentions)


def _assemble(groups: list[Group], edges: list[tuple[int, Edge]], *, isolated: bool) -> Graph:
    groups.sort(key=lambda group: min(group.nodes))
    ids = _numbered(groups)
    between = [(n, edge) for n, edge in edges if ids[n, edge.head] != ids[n, edge.tail]]
    if loops := len(edges) - len(between):
        warn(f"Relations between two aliases of one entity, which are left out: {loops}.")
    if not isolated:
        used = {ids[number, end] for number, edge in between for end in _entities_of(edge)}
        groups = [group for index, group in enumerate(groups) if index in used]
        ids = _numbered(groups)
    facts: defaultdict[tuple[int, int, str], dict[int, Edge]] = defaultdict(dict)
    for number, edge in between:
        own = facts[ids[number, edge.head], ids[number, edge.tail], edge.label]
        edge = _with_new_ids(edge, number, ids)
        own[number] = _as_one(own[number], edge) if number in own else edge
    relations = [_edge(head, tail, list(own.values())) for (head, tail, _), own in facts.items()]
    relations.sort(key=lambda edge: (-len(edge.sources), -(edge.score or 0)))
    return Graph([_node(index, group) for index, group in enumerate(groups)], relations)


def _numbered(groups: list[Group]) -> dict[Member, int]:
    return {member: index for index, group in enumerate(groups) for member in group.nodes}


def _entities_of(edge: Edge) -> list[int]:
    return [edge.head, edge.tail, *(d.entity for s in edge.sources for d in s.details.values())]


def _with_new_ids(edge: Edge, number: int, ids: dict[Member, int]) -> Edge:
    """The edge of one document, whose details point at the merged nodes."""
    [source] = edge.sources
    if not source.details:
        return edge
    details = {name: replace(d, entity=ids[number, d.entity]) for name, d in source.details.items()}
    return replace(edge, sources=[replace(source, details=details)])


def _as_one(first: Edge, second: Edge) -> Edge:
    """A document that states a fact under two aliases is still one source."""
    both = _edge(first.head, first.tail, [first, second])
    a, b = both.sources
    evidence = tuple(dict.fromkeys(a.evidence + b.evidence))
    return replace(both, sources=[replace(a, evidence=evidence, details=b.details | a.details)])


def _node(index: int, group: Group) -> Node:
    """It gets the user's name, or the fullest of its sources' and of those the commonest."""
    nodes = [group.nodes[member] for member in sorted(group.nodes)]
    names, labels = Counter(node.name for node in nodes), Counter(node.label for node in nodes)
    name = group.name or max(sorted(names), key=lambda n: (len(name_key("", n)[1]), names[n]))
    aliases = {alias for node in nodes for alias in (node.name, *node.aliases)} - {name}
    sources = [source for node in nodes for source in node.sources]
    return Node(index, name, max(sorted(labels), key=labels.__getitem__), sorted(aliases), sources)


def _edge(head: int, tail: int, edges: list[Edge]) -> Edge:
    score = max((edge.score for edge in edges if edge.score is not None), default=None)
    sources = [source for edge in edges for source in edge.sources]
    return replace(edges[0], head=head, tail=tail, score=score, sources=sources)
