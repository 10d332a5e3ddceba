"""What a folder holds besides texts: formats that are not read, and spanwise's own outputs."""

import lzma
import warnings
from pathlib import Path

import pytest

import spanwise
from spanwise.corpus.journal import journal_for
from spanwise.document import Document, Entity, Mention, Relation
from spanwise.errors import SpanwiseNote
from spanwise.formats.exports.table import exports_of
from spanwise.formats.inputs import InputReader

from saved_files import read_with_messages, text_of, zipped

OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500)
FOREIGN = {
    "a.doc": (OLD_OFFICE, "old Word file"),
    "a.msg": (OLD_OFFICE, "Outlook message"),
    "a.xls": ("a\tb\n", "old Excel file"),
    "a.odt": (zipped({"content.xml": ""}), "OpenDocument text"),
    "a.zip": (zipped({"a.txt": "Oslo"}), "ZIP archive"),
    "b.xlsx": (zipped({"xl/workbook.bin": ""}), "XLSB"),
    "a.txt": ("{\\rtf1 Oslo}", "RTF"),
    "b.txt": (lzma.compress(b"Oslo"), "xz"),
    "a.ps": ("%!PS-Adobe-3.0", "PostScript"),
    "feed": ('<?xml version="1.0"?><rss/>', "XML"),
    "a.svg": ('<?xml version="1.0"?><svg/>', "SVG"),
    "a.ipynb": ('{"cells": []}', "Jupyter notebook"),
    "a.ics": ("BEGIN:VCALENDAR\n", "iCalendar"),
}


@pytest.mark.parametrize("name", FOREIGN)
def test_a_known_format_that_is_not_read_is_refused_by_name(tmp_path, name):
    content, called = FOREIGN[name]
    [error], _ = read_with_messages(tmp_path, name, content)
    assert isinstance(error, spanwise.DataError)
    assert called in str(error)


def test_markup_is_read_as_text_on_request_and_a_name_alone_refuses_no_page(tmp_path):
    assert read_with_messages(tmp_path, "a.xml", "<a/>", input_format="text")[0][0].text == "<a/>"
    assert text_of(tmp_path, "a.doc", "<html><p>Oslo") == "Oslo"


@pytest.fixture
def results(tmp_path):
    """A folder with every export that has a mark of its own."""
    entities = [
        Entity(0, "Ida", "PER", [Mention(0, 3, "Ida")]),
        Entity(1, "Oslo", "LOC", [Mention(9, 13, "Oslo")]),
    ]
    text = 'Ida left Oslo. "Why?"' + " " * 5000
    document = Document(text, entities=entities, relations=[Relation(0, 1, "left")], id="a.txt")
    for name in {"json", "jsonl", *exports_of("extract")} - {"text"}:
        spanwise.save([document], tmp_path / name, format=name)
    for name in ("json", "csv", "html"):
        spanwise.save(spanwise.merge([document]), tmp_path / f"merged.{name}")
    return tmp_path


def test_a_folder_run_passes_over_earlier_outputs_with_one_note(results):
    (results / "a.txt").write_text("Ida left.")
    (results / "b.jsonl").write_text('{"text": "Per", "entities": []}\n')
    (results / "c.jsonl").write_text('{"format": 1, "id": 3, "text": "Liv"}\n')
    with warnings.catch_warnings(record=True, action="always") as caught:
        assert [own.text for own in spanwise.read_files(results)] == ["Ida left.", "Per", "Liv"]
    assert ["outputs are passed over" in str(own.message) for own in caught] == [True]


def test_results_are_read_when_they_are_named_or_alone(results):
    assert len(list(spanwise.read_files(results / "jsonl"))) == 1
    assert len(list(spanwise.read_files(results / "brat"))) == 1
    with pytest.raises(spanwise.DataError, match="only spanwise's own exports"):
        list(spanwise.read_files(results / "neo4j"))


def test_merging_a_folder_passes_over_what_holds_no_documents(results):
    with pytest.warns(spanwise.SpanwiseWarning, match="unreviewed"):
        found = list(InputReader().read_results([str(results)]))
    assert [own.text[:3] for own in found] == ["Ida"] * 5  # JSON, its lines and three tools


def test_the_next_run_clears_what_a_killed_one_left_in_a_folder(tmp_path):
    (output := tmp_path / "import").mkdir()
    for name in (".nodes.csv.0123abcd.part", ".relationships.csv.4567cdef.part", "mine.part"):
        (output / name).touch()
    (output / ".k3x_9a1b.part").mkdir()
    with journal_for(output, "", resume=True):
        assert [path.name for path in output.iterdir()] == ["mine.part"]


def test_tables_and_resolved_text_are_passed_over_until_the_text_is_edited(cli, tmp_path):
    (text := tmp_path / "a.txt").write_text("Ida Moe was born in Oslo. She left it.")
    for name, command in {
        "graph": ["extract", "--no-check"],
        "found": ["find", "--label", "city"],
        "answer": ["ask", "Where was Ida Moe born?"],
        "class": ["classify", "--label", "life", "--label", "recipe"],
    }.items():
        assert cli(*command, text, "--format", "table", "-o", tmp_path / f"{name}.txt").status == 0
    for _ in range(2):  # the second run replaces the first one's result
        assert cli("extract", tmp_path, "--no-check", "-o", tmp_path / "b.txt").status == 0

    def names():
        with pytest.warns(SpanwiseNote, match="passed over"):
            return [Path(own.id).name for own in spanwise.read_files(tmp_path)]

    assert names() == ["a.txt"]
    (tmp_path / "b.txt").write_text("Our audit: 3 entities\n\nAll are in Oslo.\n")
    assert names() == ["a.txt", "b.txt"]
