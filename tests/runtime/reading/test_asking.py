"""The bundled reader on many texts."""

import csv
import json

import pytest

from spanwise import Document, Index, Question, Reader
from spanwise.runtime.reading.span_predictor import SpanPredictor

from helpers import write_jsonl

FILLER = "The sea was calm and the sky was clear. " * 40
DEAL = "Ines Brandt is the chief executive of Corvin."
TEXTS = [
    Document("Paul Ostrander is the chief executive of Halden Foods.", id="halden"),
    Document(f"{FILLER}{DEAL} {FILLER}", id="corvin", pages=(0, 100, len(FILLER) + 500)),
    Document("The tour took Lena Voss through France, Spain and Italy.", id="tour"),
]
QUESTION = "Who is the chief executive of Corvin?"


@pytest.fixture(scope="module")
def reader():
    return Reader.load()


def test_an_answer_has_its_sentence_source_and_page_however_it_is_found(reader):
    [answer] = reader.ask(QUESTION, TEXTS)
    assert (answer.source, answer.page, answer.evidence.text) == ("corvin", 2, DEAL)
    assert TEXTS[1].text[answer.start : answer.end] == answer.text == "Ines Brandt"
    assert TEXTS[1].text[answer.evidence.start : answer.evidence.end] == DEAL
    assert reader.ask(QUESTION, Index.of(TEXTS)) == [answer]
    assert reader.ask(QUESTION, TEXTS, exhaustive=True)[0].evidence == answer.evidence
    labelled = Document(TEXTS[1].text, questions=[Question(QUESTION, [answer])])
    assert Document.from_json(labelled.to_json()) == labelled


def test_only_a_few_passages_are_read_unless_all_are_wanted(reader, monkeypatch):
    read = []
    monkeypatch.setattr(SpanPredictor, "answers", lambda _, p, *__, top: read.append(p) or [])
    reader.ask(QUESTION, [DEAL] * 20)
    assert len(read) == 4
    reader.ask(QUESTION, [DEAL] * 20, exhaustive=True)
    assert len(read) == 24


def test_a_question_about_someone_absent_is_declined(reader):
    for texts in (TEXTS, DEAL):
        assert reader.ask("Who is the chief executive of Microsoft?", texts) == []
    assert reader.ask("Who sells zithers?", TEXTS, always_answer=True) != []


def test_a_list_is_one_answer_with_parts(reader):
    [answer] = reader.ask("Which countries did Lena Voss tour?", TEXTS[2], top=3)
    assert [span.text for span in (answer, *answer.parts)] == ["France", "Spain", "Italy"]


def test_the_command_shows_evidence_in_every_format(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_jsonl(tmp_path / "a.jsonl", [{"id": d.id, "text": d.text} for d in TEXTS])
    write_jsonl(tmp_path / "asked.jsonl", [{"id": 1, "question": QUESTION}])
    (tmp_path / "b.txt").write_text("Nothing happened.")
    cli("index", "a.jsonl", "-o", "a.db")
    [row] = csv.DictReader(cli("ask", QUESTION, "a.db", "--format", "csv").out.splitlines())
    assert (row["answer"], row["source"], row["evidence"]) == ("Ines Brandt", "corvin", DEAL)
    cli("ask", QUESTION, "a.db", "b.txt", "--format", "table", "-o", "table.txt")
    assert DEAL in (tmp_path / "table.txt").read_text()
    [answer] = json.loads(cli("ask", "--questions", "asked.jsonl", "a.db").out)["answers"]
    assert answer["evidence"]["text"] == DEAL
