"""A pronoun and its candidates: the blocks of DPR, WSC and PDP, and Winogender's tables."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Literal

from spanwise.document import Document, Span
from spanwise.errors import DataError
from spanwise.formats.datasets.details import PronounProblem
from spanwise.formats.datasets.items import NO_GRAPH, Labelled, filled_lines, split_lines

_GAP_MARK = "[MASK]"
_GENDERS: dict[str, tuple[Literal["masculine", "feminine", "neutral"], str]] = {
    "male": ("masculine", "he|him|his"),
    "female": ("feminine", "she|her"),
    "neutral": ("neutral", "they|them|their"),
}


def looks_like_blocks(sample: str) -> bool:
    lines = [line.strip() for line in split_lines(sample.lstrip())[:5]]
    if len(lines) < 4 or any(lines[4:]) or not all(lines[:4]):
        return False
    return len(lines[1].split()) == 1 and " " in lines[0] and "," in lines[2]


def parse_blocks(text: str, path: Path, repairs: Counter[str]) -> Iterator[Labelled]:
    """Each block is a sentence, its pronoun, the candidates between commas, and the answer."""
    numbered = enumerate(map(str.strip, split_lines(text)), start=1)
    for filled, block in groupby(numbered, key=lambda line: bool(line[1])):
        if not filled:
            continue
        numbers, lines = zip(*block, strict=True)
        place = f"{path}, line {numbers[0]}"
        if len(lines) != 4:
            raise DataError(
                f"{place}: a block needs four lines (a sentence, its pronoun, the candidates and "
                f"the answer), and this one has {len(lines)}."
            )
        sentence, pronoun, listed, answer = lines
        candidates = tuple(filter(None, map(str.strip, listed.split(","))))
        folded = [candidate.casefold() for candidate in candidates]
        if answer.casefold() not in folded or len(candidates) < 2:
            raise DataError(
                f"{place}: the answer {answer!r} must be one of two or more candidates."
            )
        span = _pronoun_place(sentence, pronoun, candidates, place, repairs)
        yield _labelled(
            sentence, PronounProblem(span, candidates, folded.index(answer.casefold())), place
        )


def looks_like_winogender(sample: str) -> bool:
    return sample.lstrip().startswith(("sentid\tsentence", "occupation(0)\t"))


def parse_winogender(text: str, path: Path, _: Counter[str]) -> Iterator[Labelled]:
    """Its sentences, whose ids hold the answers, or the templates that they were made from."""
    for number, line in filled_lines(text)[1:]:
        place, (*fields, sentence) = f"{path}, line {number}", line.strip().split("\t")
        name = ".".join(fields)
        parts = re.fullmatch(r"([^.]+)\.([^.]+)\.([01])(?:\.(male|female|neutral)\.txt)?", name)
        if parts is None:
            raise DataError(f"{place}: expected an occupation, a participant, and 0 or 1.")
        gender, forms = _GENDERS.get(parts[4], (None, re.escape(_GAP_MARK)))
        sentence = sentence.replace("$OCCUPATION", parts[1]).replace("$PARTICIPANT", parts[2])
        sentence = re.sub(
            r"\$\w+_PRONOUN", _GAP_MARK, sentence.replace("$POSS_PRONOUN", f"{_GAP_MARK}'s")
        )
        pronoun = re.search(rf"(?<!\w)({forms})(?!\w)", sentence, re.IGNORECASE)
        if pronoun is None:
            raise DataError(f"{place}: the sentence has no pronoun of its gender.")
        candidates = tuple(who if who == "someone" else f"the {who}" for who in parts.group(1, 2))
        problem = PronounProblem(Span(*pronoun.span()), candidates, int(parts[3]), gender)
        yield _labelled(sentence, problem, place, name)


def _pronoun_place(
    sentence: str, pronoun: str, candidates: tuple[str, ...], place: str, repairs: Counter[str]
) -> Span:
    """Of several, the first that follows every candidate, as a schema's pronoun does."""
    found = list(re.finditer(rf"(?<!\w){re.escape(pronoun)}(?!\w)", sentence, re.IGNORECASE))
    if not found:
        raise DataError(f"{place}: the pronoun {pronoun!r} does not occur in the sentence.")
    repairs["pronouns that occur twice, taken as the first after the candidates"] += len(found) > 1
    latest = max(sentence.lower().find(candidate.lower()) for candidate in candidates)
    return Span(*next((match for match in found if match.start() > latest), found[-1]).span())


def _labelled(text: str, problem: PronounProblem, place: str, name: str | None = None) -> Labelled:
    return Labelled(Document(text, id=name, unlabelled=NO_GRAPH), place, detail=problem)
