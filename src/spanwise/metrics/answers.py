"""SQuAD's exact match and F1."""

import re
import string
from collections import Counter
from collections.abc import Iterable

from spanwise.document import Answer, Question
from spanwise.metrics.counts import Counts

_WITHOUT_PUNCTUATION = str.maketrans("", "", string.punctuation)


def answer_tokens(text: str) -> list[str]:
    """Lower case, without ASCII punctuation and articles, as the official script has it."""
    return re.sub(r"\b(a|an|the)\b", " ", text.lower().translate(_WITHOUT_PUNCTUATION)).split()


def part_texts(answer: Answer) -> list[str]:
    return [answer.text, *(part.text for part in answer.parts)]


def gold_answers(question: Question) -> list[list[str]]:
    """The tokens of each right answer; none for a question that has no answer."""
    texts = question.accepted or [" ".join(part_texts(answer)) for answer in question.answers]
    return [tokens for tokens in map(answer_tokens, texts) if tokens]


def answer_scores(question: Question, predicted: str | None) -> tuple[float, float]:
    """Exact match and F1 against the best-fitting gold answer.

    An empty string is no answer, and None is no prediction, which is never right.
    """
    if predicted is None:
        return 0.0, 0.0
    tokens = answer_tokens(predicted)
    golds = gold_answers(question) or [[]]
    exact = 100.0 * (tokens in golds)
    commons = [(Counter(gold) & Counter(tokens)).total() for gold in golds]
    f1s = (Counts(n, len(tokens), n, len(gold)).f1 for n, gold in zip(commons, golds, strict=True))
    return exact, max(exact, *f1s)


def score_answers(pairs: Iterable[tuple[Question, str | None]]) -> dict[str, float]:
    rows = [(bool(q.answers), *answer_scores(q, predicted)) for q, predicted in pairs]
    parts = {
        "exact_match": [exact for _, exact, _ in rows],
        "f1": [f1 for _, _, f1 in rows],
    }
    if len({answerable for answerable, _, _ in rows}) == 2:
        parts["has_answer_f1"] = [f1 for answerable, _, f1 in rows if answerable]
        parts["no_answer_f1"] = [f1 for answerable, _, f1 in rows if not answerable]
    return {name: sum(values) / len(values) for name, values in parts.items() if values}
