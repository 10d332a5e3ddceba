"""Predicted chains and entities in a data set's own format: writing them, and scoring a file."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import accumulate
from pathlib import Path

from spanwise.document import Document, Span
from spanwise.errors import DataError, warn
from spanwise.formats.datasets import DatasetReader, Labelled
from spanwise.formats.datasets.annotation.files import linked_tools
from spanwise.formats.datasets.chains import TokenSheet, mention_owners
from spanwise.formats.datasets.conll import write_conll
from spanwise.formats.datasets.corefud import write_corefud
from spanwise.metrics.coreference import Chains, score_chains
from spanwise.metrics.labels import labelled_spans, score_entities

_CHAIN_FORMATS = ("conll", "corefud", "docred", "dwie", "dygie", "spanwise")


def read_chains(path: Path, reader: DatasetReader) -> list[Labelled]:
    items = reader.read(path)
    formats = {*_CHAIN_FORMATS, *linked_tools(items)}
    for item in items:
        if item.data_format not in formats:
            raise DataError(
                f"{item.place}: {item.data_format} data has no whole coreference chains. Give "
                "CoNLL-2012, CorefUD or spanwise documents."
            )
        if "entities" in item.document.unlabelled:
            raise DataError(
                f"{item.place}: the record has no `entities`. Give it its chains, as an empty "
                "list if it has none."
            )
    return items


def chains_of(document: Document, sheet: TokenSheet | None, *, singletons: bool = True) -> Chains:
    """Mentions as tokens of the sheet, or without one as characters. Each has one chain."""
    chains: dict[int, set[Hashable]] = {}
    for place, owner in mention_owners(document, sheet).items():
        chains.setdefault(owner, set()).add(place)
    return [chain for chain in chains.values() if singletons or len(chain) > 1]


def chain_submission(items: Sequence[Labelled], predicted: Iterable[Document]) -> str:
    """In the items' own lines if all came from CoNLL-2012 or all from CorefUD; else documents."""
    formats = {item.data_format for item in items}
    pairs = zip(predicted, (item.sheet for item in items), strict=True)
    if formats == {"conll"}:
        return "".join(write_conll(document, sheet) for document, sheet in pairs)
    if formats == {"corefud"}:
        return "".join(write_corefud(pairs))
    return "".join(document.to_json() + "\n" for document, _ in pairs)


def score_coreference(
    gold: Path, predictions: Path, reader: DatasetReader, *, singletons: bool = True
) -> dict[str, float]:
    pairs = _paired(read_chains(gold, reader), read_chains(predictions, reader), predictions)
    return score_chains(_comparable(key, response, singletons) for key, response in pairs)


def score_tagging(gold: Path, predictions: Path, reader: DatasetReader) -> dict[str, float]:
    """Exact span and label. The two files may have different formats, and differ in spaces."""
    pairs = []
    for key, response in _paired(reader.read(gold), reader.read(predictions), predictions):
        wanted = key.document
        given = response.document if response else Document(wanted.text)
        if "entities" in wanted.unlabelled:
            raise DataError(f"{key.place}: the record has no entities to score against.")
        if response and "".join(wanted.text.split()) != "".join(given.text.split()):
            raise DataError(
                f"{response.place}: its text is not that of the gold one at {key.place}."
            )
        pairs.append((_spans_in_letters(wanted), _spans_in_letters(given)))
    return score_entities(pairs)


def _spans_in_letters(document: Document) -> set[tuple[Hashable, str]]:
    before = [0, *accumulate(not character.isspace() for character in document.text)]
    return {
        ((before[start], before[end]), label) for (start, end), label in labelled_spans(document)
    }


def _paired(
    gold: list[Labelled], predicted: list[Labelled], path: Path
) -> Iterator[tuple[Labelled, Labelled | None]]:
    """By id where ids tell the documents apart and the sides share some; otherwise in order."""
    keys, responses = ({item.document.id: item for item in side} for side in (gold, predicted))
    distinct = (len(keys), len(responses)) == (len(gold), len(predicted))
    if not distinct or keys.keys().isdisjoint(responses):
        if len(gold) != len(predicted):
            raise DataError(
                f"{path}: it has {len(predicted)} documents and the gold data {len(gold)}, and "
                "their ids do not say which belong together."
            )
        yield from zip(gold, predicted, strict=True)
        return
    if extra := [item for name, item in responses.items() if name not in keys]:
        raise DataError(f"{extra[0].place}: the gold data has no {extra[0].document.id!r}.")
    if missing := [name for name in keys if name not in responses]:
        warn(f"{path}: gold documents that count as all missed, as {missing[0]!r}: {len(missing)}.")
    yield from ((item, responses.get(name)) for name, item in keys.items())


def _comparable(
    key: Labelled, response: Labelled | None, singletons: bool
) -> tuple[Chains, Chains]:
    """Two files of tokens are compared by position, since a response may leave out the words."""
    if response is None:
        return chains_of(key.document, key.sheet, singletons=singletons), []
    if key.document.text == response.document.text:
        sheets = (key.sheet or response.sheet,) * 2
    elif key.sheet and response.sheet and len(key.sheet.rows) == len(response.sheet.rows):
        sheets = key.sheet, response.sheet
    elif "".join(key.document.text.split()) == "".join(response.document.text.split()):
        sheets = _letters(key.document.text), _letters(response.document.text)
    else:
        raise DataError(
            f"{response.place}: this document has neither the text nor the number of tokens of "
            f"the gold one at {key.place}. `spanwise predict` writes predictions that fit."
        )
    return (
        chains_of(key.document, sheets[0], singletons=singletons),
        chains_of(response.document, sheets[1], singletons=singletons),
    )


def _letters(text: str) -> TokenSheet:
    """Each visible character as a token, for two texts that differ only in their spaces."""
    return TokenSheet([], [], [Span(i, i + 1) for i, c in enumerate(text) if not c.isspace()])
