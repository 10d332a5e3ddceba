"""A reader says once what it chose, and asks where two choices are plausible."""

import csv
import json

import pytest

from spanwise import DataError, UsageError
from spanwise.formats.labels import read_labels
from spanwise.formats.schemas import load_schema
from spanwise.learning.training.recipe import load_recipe

from saved_files import read_with_messages

SENTENCES = ["The bread was stale and the tea was cold.", "We queued for an hour and then left."]
STREETS = ["14 Quay Road Hull HU1 2AB", "3 Kirk Lane Perth PH1 5EZ"]
PHRASES = ["Kind staff", "Stale bread"]


def table(**columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    return "".join(",".join(row) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("columns", "chosen"),
    [
        ({"Address": STREETS, "Comments": PHRASES}, "Comments"),
        ({"Where": STREETS, "Your feedback": ["Good", "Bad"]}, "Your feedback"),
        ({"Where": STREETS * 50, "Why": [""] * 98 + SENTENCES}, "Why"),
        ({"Address": STREETS * 600, "comment": [""] * 1198 + PHRASES}, "comment"),
        ({"review_id": ["a", "b"], "reviewTitle": PHRASES, "reviewBody": SENTENCES}, "reviewBody"),
        ({"Notes": ["", ""], "Comment count": ["1", "2"], "Story": SENTENCES}, "Story"),
    ],
)
def test_a_guessed_column_is_named_once(tmp_path, columns, chosen):
    documents, messages = read_with_messages(tmp_path, "a.csv", table(**columns))
    assert [document.text for document in documents] == columns[chosen]
    assert sum(f"from the column {chosen!r}" in message for message in messages) == 1


@pytest.mark.parametrize(
    "columns",
    [
        {"Address": STREETS, "Verdict": PHRASES},
        {"Product": SENTENCES, "Comment": PHRASES},
        {"Job title": ["Head of sales for the north", "Aide to the manager"], "Why": PHRASES},
        {"Description": SENTENCES, "Review": PHRASES},
        {"Address": STREETS * 600, "Why": [""] * 1198 + PHRASES},
    ],
)
def test_two_plausible_columns_ask_for_the_flag(tmp_path, columns):
    [error], _ = read_with_messages(tmp_path, "a.csv", table(**columns))
    assert "It may be {!r} or {!r}. Name it with --text-column".format(*columns) in str(error)


@pytest.mark.parametrize("layout", ["Lovely\n{}\n{}\n", "Ida,Kind staff\nPer,{}\nLiv,{}\n"])
def test_a_short_first_row_is_named_and_the_flag_makes_it_data(tmp_path, layout):
    content = layout.format(*SENTENCES)
    _, [warning, *_] = read_with_messages(tmp_path, "a.csv", content)
    assert "is taken to be the header. If it is data, give --no-header" in warning
    assert len(read_with_messages(tmp_path, "a.csv", content, header=False)[0]) == 3


def test_a_first_row_whose_cell_comes_again_is_data_unless_the_flag_says_otherwise(tmp_path):
    content = "good,Lovely\nbad,{}\ngood,{}\n".format(*SENTENCES)
    documents, [note, _] = read_with_messages(tmp_path, "a.csv", content)
    assert (len(documents), "give --header" in note) == (3, True)
    assert len(read_with_messages(tmp_path, "a.csv", content, header=True)[0]) == 2


def test_a_table_pasted_with_its_markdown_fence_has_no_further_row(tmp_path):
    documents, _ = read_with_messages(tmp_path, "a.csv", f"```csv\n{table(text=PHRASES)}```\n")
    assert [document.text for document in documents] == PHRASES


def test_a_plain_table_needs_no_word(tmp_path):
    assert read_with_messages(tmp_path, "a.csv", table(Town=STREETS, Text=PHRASES))[1] == []


@pytest.mark.parametrize(
    ("separator", "keys"), [("\t", "123"), ("\t", ["good", "bad", "bad"]), (",", "789")]
)
def test_two_stray_quotes_fuse_no_rows(tmp_path, separator, keys):
    texts = ['"Fine bread said Ida', "The tea was cold.", 'The cake was 9"']
    rows = [("key", "text"), *zip(keys, texts, strict=True)]
    content = "".join(f"{key}{separator}{text}\n" for key, text in rows)
    documents, [note] = read_with_messages(tmp_path, "a.csv", content)
    assert ([document.text for document in documents], "line 2" in note) == (texts, True)


@pytest.mark.parametrize("separator", "\t,")
def test_stray_quotes_fuse_no_rows_that_have_neither_ids_nor_sentences(tmp_path, separator):
    texts = ['"Fine', "cold", 'Only 9"']
    content = "".join(f"{text}{separator}label\n" for text in ["text", *texts])
    documents, [note] = read_with_messages(tmp_path, "a.csv", content)
    assert ([document.text for document in documents], "line 2" in note) == (texts, True)


def test_a_cell_of_several_lines_with_commas_stays_one(tmp_path):
    content = 'id,text\n1,"Dear Ida,\nIn 2020, we left"\n'
    assert len(read_with_messages(tmp_path, "a.csv", content)[0]) == 1


def test_the_encoding_of_records_is_guessed_once_for_all(tmp_path):
    texts = ["Łódź", "Jan Matějka žil v Plzni a později v Českých Budějovicích.", "Gdańsk"]
    lines = "".join(json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in texts)
    documents, [warning] = read_with_messages(tmp_path, "a.jsonl", lines.encode("cp1250"))
    assert ([document.text for document in documents], "1250" in warning) == (texts, True)


def test_a_table_that_mixes_encodings_gets_a_warning(tmp_path):
    content = "text\nSøren Bø på Ås\n".encode() + "Inés\n".encode("latin1")
    assert "mixes encodings" in read_with_messages(tmp_path, "a.csv", content)[1][0]


def test_classify_names_its_column_and_writes_the_others(cli, tmp_path):
    columns = {"Score": ["5", "1"], "=A1": ["a", "b"], "Comment": SENTENCES}
    (path := tmp_path / "a.csv").write_text(table(**columns))
    for _ in range(2):  # the second run replaces its own sheet
        result = cli("classify", tmp_path, "--label", "a", "--label", "b", "-o", tmp_path / "b.csv")
        assert result.status == 0
        assert result.err.count(f"Note: {path}: the text is taken from the column 'Comment'") == 1
    rows = csv.DictReader((tmp_path / "b.csv").read_text("utf-8-sig").splitlines())
    found = [(row["Score (input)"], row["'=A1"], row["text"]) for row in rows]
    assert found == list(zip(*columns.values(), strict=True))


@pytest.mark.parametrize("separator", ["=", ": ", "\t", " - ", " = "])
def test_a_labels_file_parts_names_from_descriptions(tmp_path, separator):
    (path := tmp_path / "labels.txt").write_text(
        f"sea port{separator}a town: with ships\nLOC:city\n"
    )
    assert read_labels(path) == {"sea port": "a town: with ships", "LOC:city": ""}


def test_a_label_that_runs_on_is_refused(tmp_path):
    (path := tmp_path / "labels.txt").write_text("ship\nport,a town with ships\n")
    with pytest.raises(DataError, match="line 2: it is not plain where the name ends"):
        read_labels(path)


def test_a_format_in_quotes_is_no_reason_to_upgrade(tmp_path):
    (path := tmp_path / "a.toml").write_text('format = "1"\n')
    with pytest.raises(UsageError, match="`format` must be a number"):
        load_schema(path)
    with pytest.raises(UsageError, match="`format` must be a number"):
        load_recipe("graph", path, {})
