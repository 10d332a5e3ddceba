import bz2
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spanwise import Answer, DataError, Document, Question, SpanwiseWarning
from spanwise.formats.datasets import DatasetReader
from spanwise.formats.datasets.columns import tag_spans
from spanwise.formats.labels import read_labels


def read(folder, files, encoding="utf-8"):
    for name, content in files.items():
        text = content if isinstance(content, str) else json.dumps(content)
        (folder / name).write_bytes(text.encode(encoding))
    return [item.document for item in DatasetReader().read(folder)]


def spans(document):
    return {(m.text, entity.label) for entity in document.entities for m in entity.mentions}


def query(label, starts, ends):
    fields = {"context": "Ana Berg left Oslo .", "entity_label": label, "query": "?"}
    return fields | {"start_position": starts, "end_position": ends}


BIO = "Ana\tB-PER\nBerg\tI-PER\nleft\tO\nOslo\tB-LOC\n.\tO\n"
ENTITY_FILES = {
    "bio": {"a.conll": BIO},
    "crlf and spaces": {"a.txt": "\r\n" + BIO.replace("\t", "  ").replace("\n", " \r\n")},
    "io": {"a.txt": BIO.replace("B-", "").replace("I-", "")},
    "bilou": {"a.txt": BIO.replace("I-", "L-").replace("B-LOC", "U-LOC")},
    "indexed": {"a": "".join(f"{n}\t{x}\n" for n, x in enumerate(BIO.splitlines()))},
    "conll-2003": {"a": "-DOCSTART- -X- O O\n\n" + BIO.replace("\t", " NNP B-NP ")},
    "mrc-ner": {"a.train": [query("PER", [0], [1]), query("LOC", [3], [3]), query("X", [], [])]},
    "brat": {
        "a.txt": "Ana Berg left Oslo.",
        "a.ann": "T1\tPER 0 8\tAna Berg\r\nT2\tLOC 14 18\tOslo",
    },
    "tokens": {
        "a.jsonl": {
            "tokens": ["Ana", "Berg", "left", "Oslo", "."],
            "entity_mentions": [
                {"start": 0, "end": 2, "entity_type": "PER"},
                {"start": 3, "end": 4, "entity_type": "LOC"},
            ],
        }
    },
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ENTITY_FILES)
def test_entities_read_alike_in_every_format(tmp_path, name, encoding):
    [document] = read(tmp_path, ENTITY_FILES[name], encoding)
    assert document.text == "Ana Berg left Oslo."
    assert spans(document) == {("Ana Berg", "PER"), ("Oslo", "LOC")}


def test_several_columns_of_tags_are_nested_layers(tmp_path):
    [document] = read(tmp_path, {"a.tsv": "Oslo\tB-ORG\tB-LOC\t\nBank\tI-ORG\tO\t\n"})
    assert spans(document) == {("Oslo Bank", "ORG"), ("Oslo", "LOC")}


@given(st.lists(st.tuples(st.integers(1, 3), st.sampled_from(["O", "A", "B"]))))
def test_spans_survive_bio_tags(runs):
    tags, expected = [], []
    for length, label in runs:
        expected += [] if label == "O" else [(len(tags), len(tags) + length, label)]
        tags += ["O"] * length if label == "O" else [f"B-{label}", *[f"I-{label}"] * (length - 1)]
    assert tag_spans(tags) == expected


def squad(start, text="Oslo"):
    asked = {"id": "q", "question": "Where?", "answers": [{"text": text, "answer_start": start}]}
    return {"data": [{"paragraphs": [{"context": "Oslo, not Oslo.", "qas": [asked]}]}]}


def test_a_wrong_answer_offset_is_moved_and_counted(tmp_path):
    with pytest.warns(SpanwiseWarning, match="nearest occurrence: 1"):
        [document] = read(tmp_path, {"a.json": squad(9)})
    assert document.questions == [Question("Where?", [Answer(10, 14, "Oslo")], "q")]


def test_mrqa_ends_are_inclusive(tmp_path):
    asked = {
        "qid": "q",
        "question": "?",
        "answers": ["oslo"],
        "detected_answers": [{"char_spans": [[3, 6]]}],
    }
    lines = '{"header": {}}\n' + json.dumps({"context": "In Oslo.", "qas": [asked]})
    [document] = read(tmp_path, {"a.jsonl": lines})
    assert document.questions == [Question("?", [Answer(3, 7, "Oslo")], "q", ["oslo"])]


def test_own_questions_and_classes_survive_json(tmp_path):
    questions = [
        {"question": "Where?", "answers": ["Oslo"]},
        {"question": "When?", "answers": []},
        {"question": "Which?", "options": ["a", "b"], "choice": 1},
    ]
    [document] = read(
        tmp_path, {"a.jsonl": {"text": "In Oslo.", "label": "x", "questions": questions}}
    )
    assert document.questions[0].answers == [Answer(3, 7, "Oslo")]
    assert Document.from_json(document.to_json()) == document


OPTIONS = ["a", "b", "c", "d"]
CHOICE_FILES = {
    "dream": {"a.json": [[["Story"], [{"question": "Q", "choice": OPTIONS, "answer": "c"}], "x"]]},
    "race": {
        "a.txt": {
            "article": "Story",
            "questions": ["Q"],
            "options": [OPTIONS],
            "answers": ["C"],
            "id": "x",
        }
    },
    "obqa": {
        "a.jsonl": {
            "id": "x",
            "question": {
                "stem": "Q",
                "choices": [{"text": o, "label": o.upper()} for o in OPTIONS],
            },
            "answerKey": "C",
            "fact1": "Story",
        }
    },
    "mctest": {
        "a.tsv": "x\tAuthor: 1\tStory" + "\tone: Q\ta\tb\tc\td" * 4 + "\r\n",
        "a.ans": "C\tA\tA\tA\r\n",
    },
}


@pytest.mark.parametrize("name", CHOICE_FILES)
def test_multiple_choice_reads_alike_in_every_format(tmp_path, name):
    [document] = read(tmp_path, CHOICE_FILES[name])
    assert document.text == "Story"
    assert document.questions[0] == Question("Q", id="x-0", options=OPTIONS, choice=2)


def test_packed_mctest_stories_find_their_answers(tmp_path):
    files = CHOICE_FILES["mctest"]
    (tmp_path / "a.tsv.bz2").write_bytes(bz2.compress(files["a.tsv"].encode()))
    [document] = read(tmp_path, {"a.ans": files["a.ans"]})
    assert document.questions[0].choice == 2


def test_a_column_of_claims_is_read_under_any_spelling_that_is_recognised(tmp_path):
    [document] = read(tmp_path, {"a.csv": "Claim_,Evidence\nOslo is a city.,Oslo is a capital.\n"})
    assert document.text == "Oslo is a city."


@pytest.mark.parametrize(
    ("content", "text", "label"),
    [
        ('text\tlabel\n"so good \t1\n', '"so good', "1"),
        (
            'id,text,label\r\n1,"Late, ""again"".",complaint\r\n,,\r\n',
            'Late, "again".',
            "complaint",
        ),
        ('Label;Text\nspam;"Win\nnow"', "Win\nnow", "spam"),
        ("Text\tLabel\r\nLate again.\tcomplaint\r\n", "Late again.", "complaint"),
        ("gj04\t0\t*\tHim go home.", "Him go home.", "unacceptable"),
        (
            "index\tsentence1\tsentence2\tlabel\n0\tA.\tB.\tentailment",
            "Hypothesis: B.\nPremise: A.",
            "entailment",
        ),
    ],
)
def test_classes_come_from_tables(tmp_path, content, text, label):
    [document] = read(tmp_path, {"a": content})
    assert (document.text, document.label) == (text, label)


def test_digits_are_not_taken_for_sentiment_in_silence(tmp_path):
    with pytest.warns(SpanwiseWarning, match="SST-2's negative and positive"):
        [document] = read(tmp_path, {"a.tsv": "sentence\tlabel\nso good\t1\n"})
    assert document.label == "positive"


def test_an_answer_given_as_a_string_is_placed_on_whole_words(tmp_path):
    asked = [{"question": "What?", "answers": ["art"]}]
    [document] = read(tmp_path, {"a.jsonl": {"text": "A party for art.", "questions": asked}})
    assert document.questions[0].answers == [Answer(12, 15, "art")]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.txt": BIO + "Lima\n"}, r"a\.txt, line 6: expected a token and its tag"),
        ({"a.txt": BIO.replace("I-", "I_")}, "line 2: the tag 'I_PER' is neither O nor prefixed"),
        ({"a.csv": "text,label\nLate, again,bad"}, r"a\.csv, line 2: .*Put quotes around"),
        ({"a.jsonl": {"text": "x", "lable": "a"}}, "line 1: .*Did you mean 'label'"),
        ({"a.txt": "Just some prose."}, r"a\.txt: .*no known data format"),
        ({"a.json": squad(0, "Lima")}, "article 1, paragraph 1: the answer 'Lima' does not occur"),
        ({"a.json": [query("PER", [4], [5])]}, "record 1: .*not inside the sentence"),
        ({"a.txt": "Ana", "a.ann": "T1\tPER 0 2\tAna"}, r"a\.ann, line 1: the text at 0 2"),
        ({"a.tsv": "sentence\tlabel\nfine\t1\nbroken\n"}, r"a\.tsv, line 3: expected 2 columns"),
        (
            {"a.jsonl": {"text": "x", "questions": [{"question": "Q"}]}},
            "line 1: 'Q' needs `answers`",
        ),
    ],
)
def test_a_fault_is_refused_with_its_place(tmp_path, files, cause):
    with pytest.raises(DataError, match=cause):
        read(tmp_path, files)


@pytest.mark.parametrize(
    "content", ["# mine\r\nship = a vessel\r\nport\r\n", '{"ship": "a vessel", "port": ""}']
)
def test_descriptions_come_from_lines_or_json(tmp_path, content):
    (tmp_path / "labels").write_bytes(content.encode("utf-8-sig"))
    assert read_labels(tmp_path / "labels") == {"ship": "a vessel", "port": ""}
