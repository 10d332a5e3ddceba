"""A reader's predictions on labelled records, their scores and their submission files."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from spanwise.decoding.matches import best_threshold
from spanwise.document import Document, Question
from spanwise.errors import warn
from spanwise.formats.records import dump_json
from spanwise.learning.tasks.glue.rows import glue_table
from spanwise.learning.tasks.reader.records import ReaderRecord
from spanwise.learning.training.sharing import Sharing
from spanwise.metrics.answer_sets import score_answer_sets
from spanwise.metrics.answers import answer_scores, part_texts, score_answers
from spanwise.metrics.labels import labelled_spans, score_classes, score_entities
from spanwise.runtime.reading.passage import Passage
from spanwise.runtime.reading.predictor import ReadingPredictor
from spanwise.runtime.reading.results import as_answer, classified, with_entities
from spanwise.runtime.reading.settings import option_query

_FEWEST_TO_FIT = 20
_SET_FORMATS = {"quoref", "multispanqa"}


@dataclass(frozen=True, slots=True)
class Prediction:
    """`document` has the best answer to every question, and `margins` says how sure each is."""

    record: ReaderRecord
    document: Document
    margins: list[float]

    def answered(self, min_margin: float) -> Document:
        questions = [
            question if margin > min_margin else replace(question, answers=[])
            for question, margin in zip(self.document.questions, self.margins, strict=True)
        ]
        return replace(self.document, questions=questions)


def predict_all(
    reader: ReadingPredictor, records: Sequence[ReaderRecord], sharing: Sharing
) -> list[Prediction]:
    return sharing.map(lambda record: _predict(reader, record), records)


def _predict(reader: ReadingPredictor, record: ReaderRecord) -> Prediction:
    gold = record.document
    document = Document(gold.text, id=gold.id, meta=gold.meta, unlabelled=gold.unlabelled)
    passage = Passage.of(document, reader.tokenizer)
    if record.entity_labels:
        matches = reader.entities(passage, record.entity_labels, nested=record.nested)
        document = with_entities(passage, matches, reader.settings)
    if record.class_labels:
        label = classified(reader, passage, record.class_labels).label
        document = replace(document, label=label)

    questions, margins = [], []
    for asked in gold.questions:
        question = Question(asked.question, id=asked.id, options=asked.options)
        margins.append(0.0)
        if asked.options:
            queries = [option_query(asked.question, option) for option in asked.options]
            choice = np.argmax([reader.relevance(passage, query)[0] for query in queries])
            question = replace(question, choice=int(choice))
        else:
            for match in reader.answers(passage, asked.question, top=1):
                answer = as_answer(passage, match, reader.settings)
                question, margins[-1] = replace(question, answers=[answer]), match.margin
        questions.append(question)
    return Prediction(record, replace(document, questions=questions), margins)


def _answerable(predictions: Sequence[Prediction]) -> Counter[bool]:
    """How many gold questions have an answer, and how many have none."""
    gold = (q for prediction in predictions for q in prediction.record.document.questions)
    return Counter(bool(question.answers) for question in gold if not question.options)


def _answered(predictions: Sequence[Prediction], min_margin: float) -> list[Document]:
    """Where every question has an answer, as in SQuAD 1.1, a reader is made to give one.

    A test file does not say so. There the model's own threshold applies, but for Quoref and MRQA.
    """
    records = (prediction.record for prediction in predictions)
    always = all(r.data_format in {*_SET_FORMATS, "mrqa"} and not r.graded for r in records)
    threshold = min_margin if _answerable(predictions)[False] and not always else -np.inf
    return [prediction.answered(threshold) for prediction in predictions]


def can_fit_min_margin(predictions: Sequence[Prediction]) -> bool:
    """A threshold from a handful of questions would be worse than the base model's."""
    answerable = _answerable(predictions)
    return min(answerable[True], answerable[False]) >= _FEWEST_TO_FIT


def fit_min_margin(predictions: Sequence[Prediction]) -> float:
    """The threshold between an answer and none that gives the best F1."""
    rows = [
        (margin, answer_scores(gold, _text(given))[1] - answer_scores(gold, "")[1])
        for p in predictions
        for gold, given, margin in zip(
            p.record.document.questions, p.document.questions, p.margins, strict=True
        )
        if not gold.options
    ]
    return round(best_threshold(*np.array(rows).T), 4)


def score_predictions(predictions: Sequence[Prediction], min_margin: float) -> dict[str, float]:
    records = (prediction.record for prediction in predictions)
    pairs = list(zip(records, _answered(predictions, min_margin), strict=True))
    questions = [
        pair
        for record, given in pairs
        for pair in zip(record.document.questions, given.questions, strict=True)
    ]
    extractive = [(gold, given) for gold, given in questions if not gold.options]
    if _has_parts(predictions):
        scores = score_answer_sets((gold, _parts(given)) for gold, given in extractive)
    else:
        scores = score_answers((gold, _text(given)) for gold, given in extractive)
    if choices := [gold.choice == given.choice for gold, given in questions if gold.options]:
        scores["choice_accuracy"] = 100 * sum(choices) / len(choices)
    if tagged := [(r.document, given) for r, given in pairs if r.entity_labels]:
        scores |= score_entities((labelled_spans(a), labelled_spans(b)) for a, b in tagged)
    if classes := [(r.document.label, d.label) for r, d in pairs if r.document.label is not None]:
        scores |= score_classes(classes)
    return scores


def submission(predictions: Sequence[Prediction], min_margin: float) -> str:
    """SQuAD's {id: answer}, GLUE's TSV, {id: option} for multiple choice, or else documents."""
    formats = {prediction.record.data_format for prediction in predictions}
    documents = _answered(predictions, min_margin)
    if formats <= {*_SET_FORMATS, "squad", "mrqa", "dream", "race", "mctest", "obqa"}:
        questions = [question for document in documents for question in document.questions]
        written = _parts if formats <= _SET_FORMATS else _text
        answers = {n if q.id is None else q.id: written(q) for n, q in enumerate(questions)}
        if lost := len(questions) - len(answers):
            warn(f"Questions that share their id with a later one, whose answer stands: {lost}.")
        return dump_json(answers) + "\n"
    if formats == {"glue"}:
        return _glue_submission(predictions)
    return "".join(document.to_json() + "\n" for document in documents)


def _glue_submission(predictions: Sequence[Prediction]) -> str:
    """With the file's own ids and labels: the reader knows SST-2's "1" only as "positive"."""
    rows = [(p, row) for p in predictions if (row := p.record.glue_row)]
    written = {p.record.document.label: row.label for p, row in rows if p.record.class_labels}
    return glue_table((row.index, str(written.get(p.document.label))) for p, row in rows)


def _text(question: Question) -> str:
    if question.choice is not None:
        return question.options[question.choice]
    return " ".join(_parts(question))


def _parts(question: Question) -> list[str]:
    return part_texts(question.answers[0]) if question.answers else []


def _has_parts(predictions: Sequence[Prediction]) -> bool:
    """Whether Quoref's measure applies, and not SQuAD's."""
    return any(
        record.data_format in _SET_FORMATS
        or any(answer.parts for asked in record.document.questions for answer in asked.answers)
        for record in (prediction.record for prediction in predictions)
    )
