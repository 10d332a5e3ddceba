import json

import numpy as np
import pytest
from scipy import stats

from spanwise import Answer, Document, Question
from spanwise.formats.documents import joined_answer
from spanwise.metrics.answer_sets import set_scores
from spanwise.metrics.claims import Verdict, score_claims
from spanwise.metrics.glue import score_glue_classes, score_similarities

from helpers import write_jsonl


@pytest.mark.parametrize(
    ("gold", "given", "scores"),
    [
        (["Ana Berg", "Lund"], ["the lund", "Ana-Berg."], (100, 100)),
        (["Ana Berg", "Lund"], ["Berg"], (0, 33)),
        (["Lund"], ["Lund", "Lund"], (0, 50)),
        (["3 men"], ["3.0 men"], (100, 100)),
        (["3 men"], ["4 men"], (0, 0)),
        (["Lund"], [], (0, 0)),
    ],
)
def test_quorefs_worked_examples(gold, given, scores):
    question = Question("?", [joined_answer([Answer(0, 1, text) for text in gold])])
    assert set_scores(question, given) == pytest.approx(scores)


def test_glues_measures_equal_scipys():
    gold, predicted = np.random.default_rng(0).integers(0, 2, (2, 50))
    scores = score_glue_classes(list(map(str, gold)), list(map(str, predicted)))
    assert scores["matthews"] == pytest.approx(100 * stats.pearsonr(gold, predicted)[0])
    assert scores["f1"] == pytest.approx(200 * (gold & predicted).sum() / (gold + predicted).sum())
    a, b = np.random.default_rng(1).integers(0, 6, (2, 50)).astype(float)
    assert score_similarities(a, b)["spearman"] == pytest.approx(100 * stats.spearmanr(a, b)[0])
    assert score_similarities(a, 0 * b) == {"pearson": 0, "spearman": 0}


def test_the_fever_score_needs_a_whole_group_among_five():
    groups = [{"a", "b"}, {"c"}]
    cited = ["ab", "c", "a", "vwxyzc"]
    verdicts = [Verdict("REFUTES", groups, "REFUTES", evidence) for evidence in cited]
    scores = score_claims([*verdicts, Verdict("NOT ENOUGH INFO", [], "NOT ENOUGH INFO", "")])
    assert (scores["fever_score"], scores["accuracy"]) == (60, 100)
    assert (scores["evidence_precision"], scores["evidence_recall"]) == (75, 50)


def test_a_missing_prediction_is_wrong_even_without_an_answer(cli, tmp_path):
    asked = [{"id": n, "question": "?", "answers": ["Oslo"] * (n == 0)} for n in range(3)]
    gold = write_jsonl(tmp_path / "gold.jsonl", [{"text": "In Oslo.", "questions": asked}])
    replies = [{"id": 0, "answers": [{"text": "oslo"}]}, {"id": 1, "answers": []}]
    result = cli("score", "squad", gold, write_jsonl(tmp_path / "ask.jsonl", replies))
    assert json.loads(result.out)["exact_match"] == pytest.approx(200 / 3)
    assert "without a prediction, which score 0: 1" in result.err


def test_gap_is_scored_by_gender(cli, tmp_path):
    header = "ID Text Pronoun Pronoun-offset A A-offset A-coref B B-offset B-coref".split()
    rows = [
        [str(n), f"A B {p}", p, "4", "A", "0", "TRUE", "B", "2", "FALSE"]
        for n, p in enumerate(["he", "she", "her", "she"])
    ]
    (tmp_path / "gap.tsv").write_text("\n".join(map("\t".join, [header, *rows])))
    (tmp_path / "out.tsv").write_text("0\tTRUE\tFALSE\r\n1\ttrue\ttrue\r\n2\tFALSE\tFALSE\r\n")
    scores = json.loads(cli("score", "gap", tmp_path / "gap.tsv", tmp_path / "out.tsv").out)
    assert scores["masculine_f1"] == 100
    assert scores["feminine_f1"] == scores["bias"] == 33.3333


def test_entities_are_scored_across_formats(cli, tmp_path):
    (tmp_path / "gold.txt").write_text("Ana B-PER\nBerg I-PER\n, O\nOslo B-LOC\n")
    entities = [
        {"label": "PER", "mentions": [{"start": a, "end": b}]} for a, b in [(0, 8), (11, 15)]
    ]
    found = write_jsonl(
        tmp_path / "found.jsonl", [{"text": "Ana Berg , Oslo", "entities": entities}]
    )
    assert json.loads(cli("score", "ner", tmp_path / "gold.txt", found).out)["entity_f1"] == 50


def test_the_parts_of_an_answer_survive_json():
    asked = {"question": "Who?", "answers": [["Ana", "Ivo"], "Ana and Ivo"]}
    document = Document.from_json(json.dumps({"text": "Ana and Ivo", "questions": [asked]}))
    assert document.questions[0].answers[0] == Answer(0, 3, "Ana", parts=(Answer(8, 11, "Ivo"),))
    assert Document.from_json(document.to_json()) == document
