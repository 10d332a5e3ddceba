"""Nouns from a spaCy pipeline, which are CorefBERT's mentions."""

import threading
from collections.abc import Sequence
from functools import cache
from typing import Any

from spanwise.errors import UsageError

DEFAULT_TAGGER = "en_core_web_sm"

_UNNEEDED = ["parser", "senter", "ner", "lemmatizer", "textcat", "entity_linker"]
_PENN_NOUNS, _UNIVERSAL_NOUNS = {"NN", "NNS", "NNP", "NNPS"}, {"NOUN", "PROPN"}
_PASSAGES_PER_CALL = 8
_TAGGING = threading.Lock()  # a Dask worker has threads, and a memory zone is for one at a time


def missing_tagger(name: str) -> str | None:
    """What to tell the user if the pipeline is not installed."""
    import spacy

    if spacy.util.is_package(name) or spacy.util.ensure_path(name).is_dir():
        return None
    return f"The spaCy pipeline {name} is not installed. Run: python -m spacy download {name}"


def noun_spans(texts: Sequence[str], tagger: str) -> list[list[tuple[int, int]]]:
    """The characters of each text's nouns, but for those of one letter."""
    with _TAGGING:
        pipeline = _load(tagger)
        with pipeline.memory_zone():  # or its vocabulary would grow with the corpus
            return [
                [(word.idx, word.idx + len(word)) for word in tagged if _is_noun(word)]
                for tagged in pipeline.pipe(texts, batch_size=_PASSAGES_PER_CALL)
            ]


def _is_noun(word: Any) -> bool:
    is_noun = word.tag_ in _PENN_NOUNS or word.pos_ in _UNIVERSAL_NOUNS
    return is_noun and len(word) > 1 and not word.is_space


@cache
def _load(name: str) -> Any:
    import spacy

    try:
        pipeline = spacy.load(name, exclude=_UNNEEDED)
    except (OSError, ValueError) as error:
        raise UsageError(missing_tagger(name) or f"spaCy cannot load {name}: {error}") from None
    if "tagger" in pipeline.pipe_names and pipeline.lang == "en":  # its Penn tags are enough
        pipeline.select_pipes(disable=[n for n in pipeline.pipe_names if n == "attribute_ruler"])
    return pipeline
