"""Read and check schemas: TOML files, bundled names, dicts and `NAME=WORDING` arguments."""

import os
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from spanwise.errors import DataError, UsageError
from spanwise.formats.files import read_text
from spanwise.formats.records import nearest
from spanwise.schema import DetailType, Field, Schema, SchemaRelation, Slot, Wording
from spanwise.text.patterns import pattern_fault

FORMAT = 1
BUNDLED = Path(__file__).parent.parent / "schemas"
SchemaSource = str | os.PathLike[str] | Mapping[str, Any] | Schema

_LIMITS = {"relations": 200, "types": 200, "fields": 100}
_MOST_WORDINGS, _LONGEST_WORDING = 20, 200  # of one relation or detail; in characters
_MOST_DETAILS = 20  # of one relation
_SLOT = re.compile(r"\{([^{}]*)\}")
_EXAMPLES = {
    "entities": 'drug = "a medicine or its active substance"',
    "pattern": r"invoice = { pattern = 'INV-\d{4}' }",
    "relations": 'sued = "{organization} sued {organization|person}"',
    "details": 'details = { price = "for {money}" }',
    "symmetric": 'allied = { says = "{location} is an ally of {location}", symmetric = true }',
    "fields": 'start = { ask = "When does the lease start?", type = "date" }',
}


def bundled_schemas() -> list[str]:
    return sorted(path.stem for path in BUNDLED.glob("*.toml"))


def bundled_schema_text(name: str) -> str:
    if name not in bundled_schemas():
        choices = ", ".join(bundled_schemas())
        raise UsageError(f"There is no bundled schema {name!r}. Choose from: {choices}.")
    return (BUNDLED / f"{name}.toml").read_text("utf-8")


def load_schema(source: SchemaSource) -> Schema:
    """A bundled name wins over a file of that name, which is then spelled "./name"."""
    if isinstance(source, Schema):
        return source
    if isinstance(source, Mapping):
        return _Parser("The schema").schema(source)
    if source in bundled_schemas():
        source = BUNDLED / f"{source}.toml"
    path = Path(source).expanduser()
    if not os.path.exists(path):  # unlike Path.exists, it accepts a name of any length
        raise UsageError(
            f"There is no schema {os.fspath(source)!r}: it is neither a file nor a bundled schema "
            f"({', '.join(bundled_schemas())})."
        )
    try:
        return _Parser(str(path)).schema(tomllib.loads(read_text(path)))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(
            f"{path}: not valid TOML: {error}. A schema has tables such as [relations], with lines "
            f"such as {_EXAMPLES['relations']}, in straight quotes."
        ) from None
    except DataError as error:
        raise UsageError(str(error)) from None


def wanted_relations(
    source: SchemaSource | None, given: Iterable[str] | None
) -> tuple[Schema | None, list[str] | None]:
    """From `--schema` and `--relation`: the schema, and the model's own relations (None for all).

    A value with braces adds a wording. Another one picks a relation of the schema, if there is one.
    """
    schema = None if source is None else load_schema(source)
    worded: defaultdict[str, list[str]] = defaultdict(list)
    names = []
    for value in [given] if isinstance(given, str) else given or ():
        name, equals, wording = value.partition("=")
        if "{" not in value and "}" not in value:
            names.append(value)
        elif not equals or "{" in name:
            raise UsageError(
                f"The relation {value!r} needs a name before its wording, as in "
                '"sued={organization} sued {organization}".'
            )
        else:
            worded[name.strip()].append(wording)
    if schema is None and not worded:
        return None, None if given is None else names
    parser = _Parser("--relation")
    known = {relation.name: relation for relation in schema.relations} if schema else {}
    if schema and names:
        if unknown := [name for name in names if name not in known]:
            raise UsageError(
                f"The schema has no relation {unknown[0]!r}. It has: {', '.join(known) or 'none'}."
            )
        known, names = {name: known[name] for name in known if name in [*names, *worded]}, []
    for name, wordings in worded.items():
        added = parser.relation(name, wordings, key=name)
        earlier = known.get(name, replace(added, wordings=()))
        known[name] = replace(earlier, wordings=earlier.wordings + added.wordings)
    if schema and not known and not schema.entities:
        raise UsageError(
            "The schema has no [relations] and no [entities], so there is nothing to extract. "
            f"Example, under [relations]: {_EXAMPLES['relations']}"
        )
    return parser.within_limits(replace(schema or Schema(), relations=(*known.values(),))), names


def wanted_fields(source: SchemaSource | None, given: Iterable[str] = ()) -> Schema:
    """From `--schema` and `--field`, whose values are NAME=QUESTION or NAME:TYPE=QUESTION."""
    schema, parser = Schema() if source is None else load_schema(source), _Parser("--field")
    for value in given:
        head, _, question = value.partition("=")
        name, _, types = (part.strip() for part in head.partition(":"))
        if name in (field.name for field in schema.fields):
            raise UsageError(f"The field {name!r} is given twice. Give each once.")
        added = parser.field(name, {"ask": question, "type": types}, key=name)
        schema = replace(schema, fields=(*schema.fields, added))
    if not schema.fields:
        raise UsageError(
            'There is no field to fill. Give --field "NAME=QUESTION", or a schema with a line '
            f"under [fields] such as: {_EXAMPLES['fields']}"
        )
    return parser.within_limits(schema)


def type_name(written: str) -> str:
    """One spelling for a type, so that `{Side_effect}` is the declared "side effect"."""
    name = " ".join(written.replace("_", " ").split())
    name = name if name.isupper() else name.lower()
    return name.replace("organisation", "organization")


class _Parser:
    def __init__(self, place: str) -> None:
        self._place = place

    def schema(self, fields: Mapping[str, Any]) -> Schema:
        if type(version := fields.get("format", FORMAT)) not in (int, float):
            raise UsageError(
                f"{self._place}: `format` must be a number, as in `format = 1`, not {version!r}."
            )
        if version != FORMAT:
            raise UsageError(
                f"{self._place}: `format` is {version!r}, and this spanwise reads format {FORMAT}. "
                f"Write `format = {FORMAT}`, or upgrade spanwise."
            )
        self._only(fields, ("format", "entities", "relations", "fields"), "", "relations")
        entities, relations, asked = (
            self._table(fields.get(key, {}), key, key)
            for key in ("entities", "relations", "fields")
        )
        declared = {type_name(name): self._description(name, v) for name, v in entities.items()}
        if len(declared) < len(entities):
            raise self._error("entities", "declares one type under two spellings", "entities")
        schema = Schema(
            tuple(declared.items()),
            tuple(self.relation(name, v, key=f"relations.{name}") for name, v in relations.items()),
            tuple(self.field(name, value, key=f"fields.{name}") for name, value in asked.items()),
            tuple(
                (type_name(name), self._pattern(value["pattern"], f"entities.{name}.pattern"))
                for name, value in entities.items()
                if isinstance(value, Mapping) and "pattern" in value
            ),
        )
        return self.within_limits(schema)

    def within_limits(self, schema: Schema) -> Schema:
        for kind, limit in _LIMITS.items():
            if (count := len(getattr(schema, kind))) > limit:
                raise UsageError(
                    f"{self._place}: there are {count} {kind}, and a schema may have {limit}. "
                    "Split it into several."
                )
        return schema

    def relation(self, name: str, value: Any, *, key: str) -> SchemaRelation:
        if not name.strip():
            raise self._error(key, "has no name", "relations")
        if not isinstance(value, Mapping):
            return SchemaRelation(name, self._wordings(value, key, "relations"))
        self._only(value, ("says", "symmetric", "details"), f"{key}.", "symmetric")
        if "says" not in value:
            raise self._error(key, "has no `says`", "symmetric")
        if not isinstance(symmetric := value.get("symmetric", False), bool):
            raise self._error(f"{key}.symmetric", "must be true or false", "symmetric")
        details = self._table(value.get("details", {}), f"{key}.details", "details")
        if len(details) > _MOST_DETAILS:
            cause = f"has {len(details)} details, and may have {_MOST_DETAILS}"
            raise self._error(f"{key}.details", cause, "details")
        return SchemaRelation(
            name,
            self._wordings(value["says"], f"{key}.says", "relations"),
            symmetric,
            tuple(
                DetailType(detail, self._wordings(says, f"{key}.details.{detail}", "details"))
                for detail, says in details.items()
            ),
        )

    def _wordings(self, value: Any, key: str, kind: str) -> tuple[Wording, ...]:
        listed = value if isinstance(value, list | tuple) else [value]
        if not listed or not all(isinstance(wording, str) for wording in listed):
            raise self._error(key, "must be a wording in quotes, or a list of them", kind)
        if len(listed) > _MOST_WORDINGS:
            raise self._error(
                key, f"has {len(listed)} wordings, and may have {_MOST_WORDINGS}", kind
            )
        return tuple(self._wording(wording, key, kind) for wording in listed)

    def _wording(self, written: str, key: str, kind: str) -> Wording:
        parts = _SLOT.split(" ".join(written.split()).removesuffix("."))
        texts, slots, wanted = parts[::2], parts[1::2], 1 if kind == "details" else 2
        if len(written) > _LONGEST_WORDING:
            raise self._error(key, f"is longer than {_LONGEST_WORDING} characters", kind)
        if re.search(r"[{}]", "".join(texts)):
            raise self._error(key, f"has a brace without its partner in {written!r}", kind)
        if len(slots) != wanted:
            needs = "one slot" if wanted == 1 else "two slots, the head and the tail,"
            raise self._error(
                key, f"needs {needs} in braces, and {written!r} has {len(slots)}", kind
            )
        if not re.search(r"\w", "".join(texts)):
            raise self._error(key, f"has no words beside its slots in {written!r}", kind)
        return Wording(tuple(texts), tuple(self._slot(slot, key, kind) for slot in slots))

    def _slot(self, written: str, key: str, kind: str) -> Slot:
        names = [type_name(name) for name in written.split("|")]
        if not all(re.search(r"\w", name) for name in names):
            raise self._error(key, f"names no type in {{{written}}}", kind)
        return tuple(dict.fromkeys(names))

    def _description(self, name: str, value: Any) -> str:
        if isinstance(value, Mapping):
            self._only(value, ("description", "pattern"), f"entities.{name}.", "pattern")
            value = value.get("description", "")
        if not isinstance(value, str) or len(name + value) > _LONGEST_WORDING:
            cause = f"must be a description in quotes, of at most {_LONGEST_WORDING} characters"
            raise self._error(f"entities.{name}", cause, "entities")
        if len(self._slot(name, f"entities.{name}", "entities")) > 1:
            raise self._error(f"entities.{name}", "has a | in its name", "entities")
        return " ".join(value.split())

    def _pattern(self, value: Any, key: str) -> str:
        if fault := pattern_fault(value) if isinstance(value, str) else "must be in quotes":
            raise self._error(key, fault, "pattern")
        return str(value)

    def field(self, name: str, value: Any, *, key: str) -> Field:
        if not name.strip():
            raise self._error(key or "=", "has no name", "fields")
        table = value if isinstance(value, Mapping) else {"ask": value}
        self._only(table, ("ask", "type", "many"), f"{key}.", "fields")
        ask, types, many = table.get("ask"), table.get("type", ""), table.get("many", False)
        if not isinstance(ask, str) or not re.search(r"\w", ask):
            where = "" if self._place == "--field" else " under `ask`"
            raise self._error(key, f"has no question{where}", "fields")
        if not isinstance(types, str) or not isinstance(many, bool):
            raise self._error(key, "needs a `type` in quotes and `many` true or false", "fields")
        return Field(name, ask, self._slot(types, key, "fields") if types else (), many)

    def _table(self, value: Any, key: str, kind: str) -> Mapping[str, Any]:
        if not isinstance(value, Mapping) or not all(isinstance(n, str) and n for n in value):
            raise self._error(key, "must be a table with a name on each line", kind)
        return value

    def _only(self, table: Mapping[str, Any], keys: tuple[str, ...], path: str, kind: str) -> None:
        for key in map(str, table):
            if key not in keys:
                meant = nearest(key, keys)
                hint = f"did you mean `{meant}`?" if meant else f"the keys are {', '.join(keys)}"
                raise self._error(f"{path}{key}", f"is unknown ({hint})", kind)

    def _error(self, key: str, cause: str, kind: str) -> UsageError:
        table = "relations" if kind in ("details", "symmetric") else kind
        table = "entities" if kind == "pattern" else table
        example = f"Example, under [{table}]: {_EXAMPLES[kind]}"
        if self._place == "--relation":
            example = 'Example: --relation "sued={organization} sued {organization|person}"'
        elif self._place == "--field":
            example = 'Example: --field "start:date=When does the lease start?"'
        elif kind == "details":
            example = f"Example, beside `says`: {_EXAMPLES[kind]}"
        return UsageError(f"{self._place}: `{key}` {cause}. {example}")
