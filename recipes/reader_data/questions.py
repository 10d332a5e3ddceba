"""Questions: real ones, whole and cropped; ones from relations; and ones made unanswerable."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import sources
from records import Offsets, Record, record, sentence_spans, some
from reserved import reserved_articles
from vocabulary import TABLES, listed

from spanwise import Document, Reader
from spanwise.runtime.threads import ordered_map, thread_count
from spanwise.view.progress import tracked

TEACHER = "deepset/roberta-base-squad2"
TUNING_ARTICLES = {"Harvard_University", "1973_oil_crisis"}
_TUNING_TYDI = 150
_NAME = re.compile(r"(?<=\w )(?:[A-Z][a-z]+(?: [A-Z][a-z]+)*|\d{2,4})\b")
_AUXILIARY = re.compile(r"\b(is|are|was|were|does|do|did|has|have)\b")
_PAIRS = "first last, most least, before after, largest smallest, begin end, increase decrease"
_PAIRS += ", more less, highest lowest, win lose, won lost, north south, east west, born killed"
_PAIRS += ", oldest newest, start stop, support oppose, many few, major minor, open close"
_OPPOSITES = {a: b for pair in listed(_PAIRS) for a, b in (pair.split(), pair.split()[::-1])}


@dataclass(frozen=True)
class Asked:
    text: str
    question: str
    answer: Offsets | None

    def as_record(self) -> Record:
        return record(self.text, [(self.question, [self.answer] if self.answer else [])])


def question_records(data: Path, rng: random.Random) -> Iterator[Record]:
    squad = [item for document in _squad_1(data) for item in _asked(document)]
    natural = [item for d in _tydi(data)[_TUNING_TYDI:] for item in _asked(d)]
    quoref = sources.documents(data / "qa/quoref/quoref-dev-v0.1.json.gz")
    whole_answers = [
        replace(d, questions=[q for q in d.questions if not q.answers[0].parts]) for d in quoref
    ]
    impossible = [
        item
        for document in _squad_dev(data, "dev-v2.0-half", tuning=False)
        for item in _asked(document)
        if not item.answer
    ]
    real = list(dict.fromkeys(squad + natural + impossible))
    items = [item if rng.random() < 0.55 else _cropped(item, rng) for item in real]
    items += [_cropped(item, rng) for item in real + impossible]
    short = [item for d in whole_answers for item in _asked(d) if len(item.text) < 1600]
    items += some(short, 400, rng) + some(_from_relations(data, rng), 2500, rng)
    return (item.as_record() for item in items if len(item.question) < 300)


def unanswerable_records(data: Path, rng: random.Random) -> Iterator[Record]:
    """Questions that were changed or given another passage, where the teacher finds no answer."""
    passages = _squad_1(data)
    squad = [_cropped(item, rng) for document in passages for item in _asked(document)]
    drafts = [draft for item in some(squad, 4200, rng) if (draft := _changed(item, rng))]
    drafts += some(_mismatched(passages, rng), 1200, rng)
    natural = [_cropped(item, rng) for d in _tydi(data)[_TUNING_TYDI:] for item in _asked(d)]
    for pool, count in ((natural, 300), (_from_relations(data, rng), 1200)):
        for item, other in zip(some(pool, count, rng), some(pool, count, rng), strict=True):
            name, own = _NAME.search(other.question), _NAME.search(item.question)
            question = other.question.replace(name[0], own[0]) if name and own else other.question
            drafts.append(Asked(item.text, question, None))

    teacher = Reader.load(TEACHER, threads=1)
    drafts = [draft for draft in drafts if len(draft.question) < 300]
    replies = ordered_map(
        lambda draft: teacher.ask(draft.question, draft.text), drafts, threads=thread_count(None)
    )
    for draft, answers in zip(tracked(drafts, "Asking the teacher"), replies, strict=True):
        if not answers:
            yield draft.as_record()


def tuning_records(data: Path, _: random.Random) -> Iterator[Record]:
    held_out = _squad_dev(data, "dev-v2.0-half", tuning=True) + _tydi(data)[:_TUNING_TYDI]
    return (document.to_dict() for document in held_out)


def _squad_dev(data: Path, name: str, *, tuning: bool) -> list[Document]:
    reserved = reserved_articles(data)
    paragraphs = sources.documents(data / f"qa/squad/{name}.json.gz")
    return [d for d in paragraphs if d.id not in reserved and (d.id in TUNING_ARTICLES) == tuning]


def _squad_1(data: Path) -> list[Document]:
    few_shot = sources.documents(data / "qa/mrqa-few-shot/squad")
    return few_shot + _squad_dev(data, "dev-v1.1", tuning=False)


def _tydi(data: Path) -> list[Document]:
    """A document for each passage, in a fixed random order."""
    by_text = defaultdict(list)
    for document in sources.documents(data / "qa/tydiqa"):
        by_text[document.text] += document.questions
    passages = [Document(text, questions=questions) for text, questions in by_text.items()]
    return some(passages, len(passages), random.Random(0))


def _asked(document: Document) -> Iterator[Asked]:
    """Of several annotators' answers, the commonest."""
    for question in document.questions:
        votes = Counter((answer.start, answer.end) for answer in question.answers)
        yield Asked(document.text, question.question, votes.most_common(1)[0][0] if votes else None)


def _cropped(item: Asked, rng: random.Random) -> Asked:
    """The sentence with the answer, the one most like the question, and some beside them."""
    spans = sentence_spans(item.text)
    words = set(re.findall(r"\w{4,}", item.question.lower()))
    shared = [len(words & set(re.findall(r"\w{4,}", item.text[a:b].lower()))) for a, b in spans]
    kept = [shared.index(max(shared))]
    if item.answer:
        kept += [i for i, (a, b) in enumerate(spans) if a < item.answer[1] and item.answer[0] < b]
    start = spans[max(min(kept) - rng.randint(0, 1), 0)][0]
    end = spans[min(max(kept) + (rng.random() < 0.3), len(spans) - 1)][1]
    if item.answer is None:
        return replace(item, text=item.text[start:end])
    answer = max(item.answer[0], start) - start, min(item.answer[1], end) - start
    return Asked(item.text[start:end], item.question, answer)


def _changed(item: Asked, rng: random.Random) -> Asked | None:
    """The question with another name or number, an opposite, or a denial."""
    question, drafts = item.question, []
    for name in _NAME.findall(question):
        others = [
            other
            for other in _NAME.findall(item.text)
            if other not in question and other.isdigit() == name.isdigit()
        ]
        if name.isdigit():
            others.append(str(int(name) + rng.choice([-10, -3, 2, 7, 100])))
        drafts += [question.replace(name, other) for other in some(others, 1, rng)]
    for word in sorted(_OPPOSITES.keys() & set(question.split())):
        if f"ow {word}" not in question:
            drafts += [question.replace(f" {word} ", f" {_OPPOSITES[word]} ")] * 2
    if rng.random() < 0.25 and " not " not in question:
        drafts.append(_AUXILIARY.sub(rng.choice([r"\1 not", r"\1n't", r"\1 never"]), question, 1))
    drafts = [draft for draft in drafts if draft != question]
    return Asked(item.text, rng.choice(drafts), None) if drafts else None


def _mismatched(passages: Sequence[Document], rng: random.Random) -> Iterator[Asked]:
    """A question against another paragraph of its article."""
    articles = defaultdict(list)
    for passage in passages:
        if passage.id is not None:
            articles[passage.id].append(passage)
    for paragraphs in articles.values():
        for item in (item for paragraph in paragraphs for item in _asked(paragraph)):
            other = rng.choice(paragraphs).text
            if item.answer and item.text[slice(*item.answer)] not in other:
                yield _cropped(Asked(other, item.question, None), rng)


def _from_relations(data: Path, rng: random.Random) -> list[Asked]:
    by_relation = defaultdict(list)
    for relation, text, head, tail in sources.fewrel(data):
        by_relation[relation].append((text, text[slice(*head)], tail))
    for document in sources.docred(data):
        entities = {entity.id: entity for entity in document.entities}
        tails = Counter((r.head, r.property) for r in document.relations)
        for relation in document.relations:
            if tails[relation.head, relation.property] > 1 or not relation.evidence:
                continue
            start = min(span.start for span in relation.evidence)
            end = max(span.end for span in relation.evidence)
            head, tail = (
                next((m for m in entities[e].mentions if start <= m.start and m.end <= end), None)
                for e in (relation.head, relation.tail)
            )
            if head and tail and end - start < 350:
                row = document.text[start:end], head.text, (tail.start - start, tail.end - start)
                by_relation[relation.property].append(row)
    return [
        Asked(text, rng.choice(listed(templates)).format(head), tail)
        for relation, templates in TABLES["questions"].items()
        for text, head, tail in some(by_relation[relation], 110, rng)
    ]
