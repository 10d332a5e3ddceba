"""Which entities of many documents are one. A wrong join harms more than a missed one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from spanwise.corpus.names import (
    ORGANIZATIONS,
    THINGS,
    TIMES,
    Key,
    Words,
    identifies,
    name_key,
    name_words,
    without_legal_form,
)
from spanwise.graph import Node

Member = tuple[int, int]  # a document's number, and an entity's id in it

# Alone, these name no company, though many a company's name begins with them.
_COMMON_WORDS = frozenset(
    "air american army bank british central church city congress council court daily democratic "
    "department eastern european federal first general global government house international "
    "ministry national new north northern office parliament party police royal senate south "
    "southern standard state united university west western world".split()
)
# After a name, these make another body: Ford is not the Ford Foundation.
_OTHER_BODIES = frozenset(
    "of for in on academy agency army assembly association authority board bureau capital center "
    "centre club college commission committee council court department division foundation fund "
    "government hospital institute league ministry museum office parliament police school "
    "society stadium trust union university africa america asia australia canada china europe "
    "france germany india japan uk us usa".split()
)
_OF_ANY_COMPANY = frozenset(
    "and bank companies enterprises group holding holdings industries international services "
    "systems technologies worldwide".split()
)
# What a company's name may end in to say its trade.
_TRADES = frozenset(
    "aerospace airlines airways brands chemical chemicals communications computer electronics "
    "energy engineering financial foods insurance laboratories labs logistics manufacturing mining "
    "motor motors networks pharma pharmaceutical pharmaceuticals publishing recordings records "
    "robotics semiconductor software solutions steel stores technology therapeutics".split()
)
_UNSPOKEN = frozenset("of and for the on in".split())  # initials leave them out
_FEWEST_INITIALS = 4  # three fit some name by chance: CNN is not Cumann na nGaedheal


@dataclass(slots=True)
class Group:
    """`name` is set where the user has chosen one."""

    nodes: dict[Member, Node] = field(default_factory=dict)
    name: str | None = None

    def names(self) -> set[Key]:
        names = ((n.label, name) for n in self.nodes.values() for name in (n.name, *n.aliases))
        return {name_key(label, name) for label, name in set(names)}

    def shares_a_document(self, other: Group) -> bool:
        return not {number for number, _ in self.nodes}.isdisjoint(n for n, _ in other.nodes)


def grouped(entities: Iterable[tuple[Member, Node, bool]]) -> list[Group]:
    """Each entity comes with whether it has a name."""
    named: defaultdict[Key, Group] = defaultdict(Group)
    apart: list[Group] = []
    taken: set[tuple[int, Key]] = set()  # what one document tells apart stays apart
    for member, node, has_name in entities:
        key = name_key(node.label, node.name)
        if has_name and (member[0], key) not in taken and identifies(key):
            taken.add((member[0], key))
            named[key].nodes[member] = node
        else:
            apart.append(Group({member: node}))
    apart += _split_surnames(named)
    _join_aliases(named)
    _join_short_names(named)
    return [*named.values(), *apart]


def _split_surnames(named: dict[Key, Group]) -> list[Group]:
    """A user's own type may be people, so a word that ends a longer name of it stays apart."""
    ends = {(label, words[-1:]) for label, words in named if len(words) > 1}
    doubtful = [key for key in named if key in ends and key[0].lower() not in THINGS | TIMES]
    return [Group(dict([one])) for key in doubtful for one in named.pop(key).nodes.items()]


def _join_aliases(named: dict[Key, Group]) -> None:
    """A name joins the one entity that has it as an acronym or as an alias of several words."""
    owners: defaultdict[Key, set[Key]] = defaultdict(set)
    for key, group in named.items():
        for alias in (alias for node in group.nodes.values() for alias in node.aliases):
            other = name_key(key[0], alias)
            if other != key and (len(other[1]) > 1 or alias.isupper()):
                owners[other].add(key)
    homes: dict[Key, Key] = {}
    for key in sorted(owners.keys() & named.keys()):
        if len(owners[key]) == 1:
            _join(named, homes, key, owners[key])


def _join_short_names(named: dict[Key, Group]) -> None:
    """An organisation joins the company whose name begins with its own, or has it as initials."""
    fitting: defaultdict[Key, set[Key]] = defaultdict(set)
    called: defaultdict[Key, set[Key]] = defaultdict(set)  # others that a text gives this name
    for key, group in named.items():
        if key[0].lower() in ORGANIZATIONS:
            for alias in group.names() - {key}:
                called[alias].add(key)
            for short in _short_forms(key[1]):
                fitting[key[0], short].add(key)
    others = {words for label, words in named if label.lower() not in ORGANIZATIONS}
    homes: dict[Key, Key] = {}
    # The longest first, so that "Acme Mills" and "Acme Mills Group" are one by the turn of "Acme".
    for key in sorted(fitting.keys() & named.keys(), key=lambda key: (-len(key[1]), key)):
        words, names = key[1], {node.name for node in named[key].nodes.values()}
        if words in others or _COMMON_WORDS.issuperset(words):
            continue
        if any(name_words(name) != words for name in names):  # with "Inc.", a name is whole
            continue
        longer = {long for long in fitting[key] if long[1][: len(words)] == words}
        if any(_names_another_body(long[len(words) :]) for _, long in longer):
            continue
        unattested = (longer - called[key]) & named.keys()
        if not all(_is_a_company(long, named[long]) for long in unattested):
            continue
        if candidates := fitting[key] if all(map(str.isupper, names)) else longer:
            _join(named, homes, key, candidates | called[key])


def _names_another_body(rest: Words) -> bool:
    """A short name drops a word such as "Sachs" or "Motors". More than that names a division."""
    return bool(_OTHER_BODIES.intersection(rest)) or len(set(rest) - _OF_ANY_COMPANY) > 1


def _is_a_company(key: Key, group: Group) -> bool:
    """By its type or its name's end. Of other names, as "Red Sox Nation", the start is no name."""
    names = [name_words(node.name) for node in group.nodes.values()]
    has_legal_form = any(without_legal_form(words) != words for words in names)
    return has_legal_form or key[0].lower() == "company" or key[1][-1] in _TRADES | _OF_ANY_COMPANY


def _short_forms(words: Words) -> Iterator[Words]:
    yield from (words[:length] for length in range(1, len(words)))
    initials = "".join(word[0] for word in words if word not in _UNSPOKEN)
    if len(initials) >= _FEWEST_INITIALS:
        yield (initials,)


def _join(named: dict[Key, Group], homes: dict[Key, Key], key: Key, fitting: set[Key]) -> None:
    """Only if one entity fits, no document tells them apart, and no fuller name contradicts."""

    def home(owner: Key) -> Key:
        while owner in homes:
            owner = homes[owner]
        return owner

    if len(owners := set(map(home, fitting))) != 1:
        return
    group, owner = named[key], owners.pop()
    fuller = {own for own in group.names() if len(own[1]) > len(key[1])}
    if (
        owner != key
        and not group.shares_a_document(named[owner])
        and fuller <= named[owner].names()
    ):
        named[owner].nodes |= named.pop(key).nodes
        homes[key] = owner
