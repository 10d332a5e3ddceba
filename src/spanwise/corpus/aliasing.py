"""The user's aliases, which overrule the joins that `merge` makes by itself."""

from collections import defaultdict
from collections.abc import Iterable

from spanwise.corpus.joining import Group
from spanwise.corpus.names import Words, name_words, without_legal_form
from spanwise.errors import DataError, warn
from spanwise.formats.aliases import Alias
from spanwise.graph import Node

_Key = tuple[str, Words]  # a type in lower case, or "" for any; and a name's words

_LABELS = {"person": "per", "organization": "org", "organisation": "org", "location": "loc"}


class AliasTable:
    def __init__(self, rows: Iterable[Alias]) -> None:
        self._spellings: dict[_Key, str] = {}
        given: dict[_Key, tuple[_Key, Alias]] = {}
        for row in rows:
            name, alias = ((_type(row.label), name_words(own)) for own in row[:2])
            self._spellings.setdefault(name, row.name)
            if alias != name and (first := given.setdefault(alias, (name, row)))[0] != name:
                raise DataError(
                    f"{row.place}: {row.alias!r} is an alias of both {first[1].name!r} and "
                    f"{row.name!r}. Keep one, or tell them apart in a column `type`."
                )
        self._exact = {key: _last_name(key, given) for key in (*self._spellings, *given)}
        self._loose: defaultdict[_Key, set[_Key]] = defaultdict(set)
        for (label, words), name in self._exact.items():
            self._loose[label, without_legal_form(words)].add(name)

    def regroup(self, groups: list[Group]) -> list[Group]:
        """A group follows the one name that its members have in the table; several split it."""
        chosen: dict[_Key, Group] = {}
        others: list[Group] = []
        for group in groups:
            names = {member: self._name_of(node) for member, node in group.nodes.items()}
            listed, rest = set(filter(None, names.values())), Group()
            for member, name in names.items():
                name = name or (next(iter(listed)) if len(listed) == 1 else None)
                home = chosen.setdefault(name, Group(name=self._spellings[name])) if name else rest
                home.nodes[member] = group.nodes[member]
            others += [rest] if rest.nodes else []
        types = {_type(node.label) for group in groups for node in group.nodes.values()}
        if groups and (absent := sorted({label for label, _ in self._exact} - types - {""})):
            warn(f"The table of aliases has the type {absent[0]!r}, which no entity has.")
        elif self._exact and groups and not chosen:
            warn("No entity has a name or an alias of the table of aliases.")
        return [*chosen.values(), *others]

    def _name_of(self, node: Node) -> _Key | None:
        words = name_words(node.name)
        for label in (_type(node.label), ""):
            if (label, words) in self._exact:
                return self._exact[label, words]
            if len(fitting := self._loose.get((label, without_legal_form(words)), ())) == 1:
                return next(iter(fitting))
        return None


def _type(label: str) -> str:
    """A schema's word for a type will do for the graph model's label."""
    folded = " ".join(name_words(label))
    return _LABELS.get(folded, folded)


def _last_name(key: _Key, given: dict[_Key, tuple[_Key, Alias]]) -> _Key:
    """A name may itself be another row's alias."""
    passed = {key}
    while key in given:
        key, row = given[key]
        if key in passed:
            raise DataError(
                f"{row.place}: {row.name!r} and {row.alias!r} are each the other's alias. Choose "
                "one as the name."
            )
        passed.add(key)
    return key
