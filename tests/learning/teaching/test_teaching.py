"""From corrected documents to claims, and `train reader --schema` on a tiny claim model."""

from collections import Counter
from dataclasses import replace

import pytest

import spanwise
from spanwise import DataError, Detail, Extractor, Reader, Relation, Span, UsageError
from spanwise.formats.schemas import load_schema
from spanwise.learning.teaching.lessons import Lessons
from spanwise.learning.teaching.verdicts import verdicts_of
from spanwise.runtime.claims.settings import ClaimSettings
from spanwise.runtime.folder import open_model

from helpers import marked, save_tiny_deberta, toy_judgements, write_jsonl

BOUGHT = {"says": "{organization} bought {organization}", "details": {"price": "for {money}"}}
SCHEMA = {"relations": {"acquired": BOUGHT}}
TRIO = marked("[0 Nova] bought [1 Acme], a rival of [2 Zeta].", "ORG")


class Credulous:
    settings, tokenizer = ClaimSettings(), open_model("graph-en").tokenizer()

    def judge(self, text, claims, prior=0):
        return dict.fromkeys(claims, 0.9)


def records(document, schema=SCHEMA, *, reviewed=True, own_types=None, notes=None):
    document, schema = replace(document, unlabelled=frozenset()), load_schema(schema)
    verdicts = verdicts_of(document, schema, reviewed=reviewed)
    lessons = Lessons(
        document, verdicts, schema=schema, own_types=own_types or {}, judge=Credulous()
    )
    return lessons.records(Counter() if notes is None else notes)


def claims(document, **options):
    return {claim: holds for r in records(document, **options) for claim, holds in r["claims"]}


def edge(head, tail, review=None, **others):
    return Relation(head, tail, "acquired", score=0.8, review=review, **others)


def test_a_partial_review_teaches_only_what_was_looked_at():
    document = replace(TRIO, relations=[edge(0, 1, "accepted"), edge(1, 2)], rejected=[edge(0, 2)])
    assert claims(document) == {
        "Nova bought Acme": True,
        "X bought Y": True,
        "Nova bought Zeta": False,
    }


def test_a_complete_review_makes_absent_edges_false_and_still_leaves_unreviewed_ones_out():
    taught = claims(replace(TRIO, relations=[edge(0, 1, "added"), edge(1, 2)], complete=True))
    assert [claim for claim, holds in taught.items() if holds] == ["Nova bought Acme", "X bought Y"]
    assert taught["Zeta bought Acme"] is False
    assert "Acme bought Zeta" not in taught


def test_a_file_without_a_review_is_complete_labels_and_a_symmetric_edge_holds_both_ways():
    schema = {"relations": {"acquired": {"says": BOUGHT["says"], "symmetric": True}}}
    taught = claims(replace(TRIO, relations=[edge(0, 1)]), schema=schema, reviewed=False)
    assert taught["Nova bought Acme"]
    assert taught["Acme bought Nova"]
    assert taught["Nova bought Zeta"] is False


def test_a_detail_is_taught_against_the_other_amounts():
    document = marked("[0 Nova], worth $9m, bought [1 Acme] for [2 $5m].", "ORG")
    document.entities[2] = replace(document.entities[2], label="NUM")
    priced = edge(0, 1, "accepted", details={"price": Detail(2)})
    taught = claims(replace(document, relations=[priced]))
    assert (taught["Nova bought Acme for $5m"], taught["Nova bought Acme for $9m"]) == (True, False)


def test_an_edge_that_no_run_could_find_is_counted():
    document = marked("[0 Nova] grew. It rained. Then [1 Acme] fell.", "ORG")
    records(replace(document, relations=[edge(0, 1, "added")]), notes=(notes := Counter()))
    assert list(notes.values()) == [1]


def test_a_passage_outside_an_edges_evidence_is_not_taught_as_stating_it():
    document = marked("[0 Nova] and [1 Acme] rose. It rained. It snowed. The deal is done.", "ORG")
    cited = edge(0, 1, "added", evidence=[Span(42, 59)])
    assert claims(replace(document, relations=[cited]), notes=(notes := Counter())) == {}
    assert list(notes.values()) == [1]


def test_spans_of_own_types_are_taught_only_from_a_text_that_was_read_in_full():
    document = marked("It rained. She took [0 Zorvex].", "drug")
    options = {"schema": {"entities": {"drug": "a medicine"}}, "own_types": {"drug": "a medicine"}}
    assert records(document, **options) == []
    assert records(replace(document, complete=True), **options) == [
        {"text": "She took Zorvex.", "claims": [], "types": {"drug: a medicine": [(9, 15)]}}
    ]


@pytest.mark.filterwarnings("ignore:.*has no ONNX graphs")
def test_teaching_gives_a_reader_that_judges_and_still_answers(tmp_path, capsys):
    toys = write_jsonl(tmp_path / "toys.jsonl", map(toy_judgements, range(4)))
    base, tiny = tmp_path / "base", save_tiny_deberta(tmp_path / "tiny")
    spanwise.train("claims", output=base, train=toys, base=tiny, max_steps=1, export="none")
    corrected = [
        replace(
            marked(f"[0 {buyer}] bought [1 Acme].", "ORG"),
            relations=[edge(0, 1, "accepted")],
            rejected=[edge(1, 0)],
            unlabelled=frozenset(),
        )
        for buyer in ("Nova", "Zeta", "Orbis")
    ]
    data = tmp_path / "corrected.jsonl"
    data.write_text("".join(document.to_json() + "\n" for document in corrected))
    options = {"train": data, "schema": SCHEMA, "base": base, "freeze_layers": 0, "export": "none"}
    scores = spanwise.train("reader", output=tmp_path / "mine", **options)

    assert "claim_f1" in scores
    said = " ".join(capsys.readouterr().err.split())
    assert "from 1 held-out document. That is too few to tell" in said
    taught = Extractor.load(reader=tmp_path / "mine")
    assert taught.extract("Siemens bought Nokia.", schema=SCHEMA, min_score=0).relations
    question = "Who wrote the report?", "The report was written by Ana Berg in 2004."
    ours, bundled = Reader.load(tmp_path / "mine"), Reader.load()  # each checks with its own claims
    assert ours.ask(*question, check=False) == bundled.ask(*question, check=False) != []
    with pytest.raises(UsageError, match="already holds a finished run"):
        spanwise.train("reader", output=tmp_path / "mine", **options)


def test_a_file_with_nothing_to_teach_is_refused_and_so_is_another_task(tmp_path):
    data = tmp_path / "graphs.jsonl"
    data.write_text(replace(TRIO, unlabelled=frozenset(["relations"])).to_json())
    with pytest.raises(DataError, match=r"graphs.jsonl: there is nothing to teach.*acquired"):
        spanwise.train("reader", output=tmp_path / "mine", train=data, schema=SCHEMA)
    with pytest.raises(UsageError, match="A schema teaches a reader"):
        spanwise.train("graph", output=tmp_path / "mine", train=data, schema=SCHEMA)
