"""Join documents' graphs into one. A wrong join harms more than a missed one, so it is cautious."""

import hashlib
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from spanwise.document import UNTYPED, Document
from spanwise.errors import warn
from spanwise.graph import Edge, Graph, Node, graph_of
from spanwise.text.english.pronouns import PERSON_LABELS

_PEOPLE = {*PERSON_LABELS, "people", UNTYPED.lower()}
_THINGS = {"loc", "location", "gpe", "org", "organization", "organisation", "misc"}
_TIMES, _NUMBERS = {"time", "date"}, {"num", "number", "value"}
_TITLES = frozenset(
    "mr mrs ms miss mx dr doctor prof professor sir dame lord lady madam madame president senator "
    "governor mayor judge justice general colonel major captain lieutenant sergeant rev reverend "
    "father sister king queen prince princess aunt uncle st saint sen gov rep gen col capt "
    "lt sgt hon officer detective inspector agent coach prime minister vice secretary chief "
    "chairman chancellor admiral commander bishop rabbi imam nurse brother herr frau monsieur "
    "mme señor señora signor baron count countess duke duchess earl".split()
)
# With these a name is still only a surname: "van Gogh", "Smith Jr".
_PARTICLES = frozenset(
    "van von de der den da di del della du la le al el bin ibn jr sr o d".split()
)
_LEGAL_FORMS = frozenset("inc incorporated ltd limited llc plc gmbh corp corporation co".split())

Key = tuple[str, tuple[str, ...]]  # a label and the words of a name


@dataclass(slots=True)
class _Group:
    nodes: list[Node] = field(default_factory=list)
    members: list[tuple[int, int]] = field(default_factory=list)  # a document's number, an id


def merge(documents: Iterable[Document]) -> Graph:
    """One graph from many. Entities join if their type and full name agree, never by a surname.

    A document that is given twice counts once.
    """
    named: defaultdict[Key, _Group] = defaultdict(_Group)
    apart: list[_Group] = []
    edges: list[tuple[int, Edge]] = []
    seen: Counter[bytes] = Counter()
    for number, document in enumerate(documents):
        digest = hashlib.sha256(document.to_json().encode()).digest()
        seen[digest] += 1
        if seen[digest] > 1:
            continue
        graph = graph_of(document if document.id is not None else replace(document, id=number))
        edges += ((number, edge) for edge in graph.relations)
        taken = set()  # what one document tells apart stays apart
        for entity, node in zip(document.entities, graph.entities, strict=True):
            key, has_name = (
                _key(node.label, node.name),
                any(m.kind == "name" for m in entity.mentions),
            )
            if has_name and key not in taken and _identifies(key):
                taken.add(key)
                group = named[key]
            else:
                apart.append(group := _Group())
            group.nodes.append(node)
            group.members.append((number, node.id))
    if again := seen.total() - len(seen):
        warn(f"Documents that were given more than once, and count once: {again}.")
    apart += _split_surnames(named)
    _join_aliases(named)
    return _assemble([*named.values(), *apart], edges)


def _key(label: str, name: str) -> Key:
    """Case, accents, full stops, "the" and "Inc." make no difference."""
    letters = "".join(
        c for c in unicodedata.normalize("NFKD", name) if not "\u0300" <= c <= "\u036f"
    )
    folded = re.sub(r"['\u2019]s$|(?<=\b\w)\.(?=\w\b)", "", letters.casefold()).replace(
        "&", " and "
    )
    if label.lower() not in _THINGS:  # Lloyd-Jones is one surname
        folded = folded.replace("-", "")
    words = re.findall(r"[^\s.,'\u2019\"()\u2013-]+", folded)
    words = words[words[:1] == ["the"] and len(words) > 1 :]
    if len(words) > 1 and words[-1] in _LEGAL_FORMS and label.lower() not in _PEOPLE:
        words.pop()
    return label, tuple(words)


def _identifies(key: Key) -> bool:
    """Whether the name would mean the same in another document."""
    kind, words = key[0].lower(), key[1]
    if kind in _TIMES:
        return any(re.fullmatch(r"\d{4}s?", word) for word in words)
    if kind in _THINGS or kind in _NUMBERS:
        return bool(words) and kind in _THINGS
    proper = [word for word in words if word not in _TITLES and word not in _PARTICLES]
    if kind in _PEOPLE:  # initials identify nobody either
        return sum(len(word) > 1 or not word.isascii() for word in proper) > 1
    return len(proper) > 1 or len(proper) == len(words) == 1


def _split_surnames(named: dict[Key, _Group]) -> list[_Group]:
    """A user's own type may be people, so a word that ends a longer name of it stays apart."""
    ends = {(label, words[-1:]) for label, words in named if len(words) > 1}
    doubtful = [key for key in named if key in ends and key[0].lower() not in _THINGS | _TIMES]
    return [
        _Group([node], [member])
        for group in map(named.pop, doubtful)
        for node, member in zip(group.nodes, group.members, strict=True)
    ]


def _join_aliases(named: dict[Key, _Group]) -> None:
    """A name joins the one entity that has it as an acronym or as an alias of several words."""
    owners: defaultdict[Key, set[Key]] = defaultdict(set)
    for key, group in named.items():
        for alias in (alias for node in group.nodes for alias in node.aliases):
            other = _key(key[0], alias)
            if other != key and (len(other[1]) > 1 or alias.isupper()):
                owners[other].add(key)
    homes: dict[Key, Key] = {}
    for key in sorted(owners.keys() & named.keys()):
        if len(owners[key]) > 1:
            continue
        [owner] = owners[key]
        while owner in homes:
            owner = homes[owner]
        documents = [{number for number, _ in named[own].members} for own in (key, owner)]
        fuller = {own for own in _names(named[key]) if len(own[1]) > len(key[1])}
        if documents[0].isdisjoint(documents[1]) and fuller <= _names(named[owner]):
            group, homes[key] = named.pop(key), owner
            named[owner].nodes += group.nodes
            named[owner].members += group.members


def _names(group: _Group) -> set[Key]:
    return {_key(node.label, name) for node in group.nodes for name in (node.name, *node.aliases)}


def _assemble(groups: list[_Group], edges: list[tuple[int, Edge]]) -> Graph:
    groups.sort(key=lambda group: min(group.members))
    ids = {member: index for index, group in enumerate(groups) for member in group.members}
    facts: defaultdict[tuple[int, int, str], dict[int, Edge]] = defaultdict(dict)
    for number, edge in edges:
        own = facts[ids[number, edge.head], ids[number, edge.tail], edge.label]
        own.setdefault(number, _with_new_ids(edge, number, ids))
    relations = [_edge(head, tail, list(own.values())) for (head, tail, _), own in facts.items()]
    relations.sort(key=lambda edge: (-len(edge.sources), -(edge.score or 0)))
    return Graph([_node(index, group.nodes) for index, group in enumerate(groups)], relations)


def _with_new_ids(edge: Edge, number: int, ids: dict[tuple[int, int], int]) -> Edge:
    """The edge of one document, whose details point at the merged nodes."""
    [source] = edge.sources
    if not source.details:
        return edge
    details = {name: replace(d, entity=ids[number, d.entity]) for name, d in source.details.items()}
    return replace(edge, sources=[replace(source, details=details)])


def _node(index: int, nodes: list[Node]) -> Node:
    """It gets the fullest of its sources' names, and of those the commonest."""
    counts = Counter(node.name for node in nodes)
    name = max(sorted(counts), key=lambda name: (len(_key("", name)[1]), counts[name]))
    aliases = {alias for node in nodes for alias in (node.name, *node.aliases)} - {name}
    sources = [source for node in nodes for source in node.sources]
    return Node(index, name, nodes[0].label, sorted(aliases), sources)


def _edge(head: int, tail: int, edges: list[Edge]) -> Edge:
    score = max((edge.score for edge in edges if edge.score is not None), default=None)
    sources = [source for edge in edges for source in edge.sources]
    return replace(edges[0], head=head, tail=tail, score=score, sources=sources)
