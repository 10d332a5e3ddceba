"""Quoref's exact match and F1, for answers of several spans."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from spanwise.document import Question
from spanwise.metrics.answers import answer_tokens, part_texts
from spanwise.metrics.counts import Counts


def set_scores(question: Question, predicted: Sequence[str] | None) -> tuple[float, float]:
    """Exact match and F1, each against the gold answer that suits it best."""
    if predicted is None:
        return 0.0, 0.0
    given = [_tokens(text) for text in predicted or [""]]
    golds = [part_texts(answer) for answer in question.answers] or [[""]]
    exact, f1 = zip(*(_scores([*map(_tokens, gold)], given) for gold in golds), strict=True)
    return max(exact), max(f1)


def score_answer_sets(pairs: Iterable[tuple[Question, Sequence[str] | None]]) -> dict[str, float]:
    rows = [(any(a.parts for a in q.answers), *set_scores(q, given)) for q, given in pairs]
    parts = {
        "exact_match": [exact for _, exact, _ in rows],
        "f1": [f1 for _, _, f1 in rows],
        "multi_span_f1": [f1 for several, _, f1 in rows if several],
    }
    return {name: sum(values) / len(values) for name, values in parts.items() if values}


def _scores(gold: list[tuple[str, ...]], given: list[tuple[str, ...]]) -> tuple[float, float]:
    exact = set(gold) == set(given) and len(gold) == len(given)
    pairs = np.array([[_f1(set(a), set(b)) for b in given] for a in gold])
    matched = pairs[linear_sum_assignment(pairs, maximize=True)].sum() / max(pairs.shape)
    return 100.0 * exact, 100 * round(float(matched), 2)


def _f1(gold: set[str], given: set[str]) -> float:
    numbers = set(filter(_is_number, gold))
    if numbers and numbers.isdisjoint(given):
        return 0.0
    return Counts.of_sets(gold, given).f1 / 100 if gold or given else 1.0


def _tokens(text: str) -> tuple[str, ...]:
    """As SQuAD's, but cut at hyphens too, and with each number spelled as a float."""
    words = (
        word
        for token in re.split("[ -]", text)
        for word in ([token] if _is_number(token) else answer_tokens(token))
    )
    return tuple(str(float(word)) if _is_number(word) else word for word in words)


def _is_number(token: str) -> bool:
    try:
        float(token)
    except ValueError:
        return False
    return True
