import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spanwise import DataError, Document, Index, update_index
from spanwise.text.excerpts import excerpt_spans
from spanwise.text.segmentation import segment

STORED = Path(__file__).parents[2] / "stored"
TEXTS = {
    "mill.txt": "The mill was built in 1784. " + "Its wheel turns all day. " * 60,
    "ferry.txt": "The ferry leaves at noon.",
    "barn.txt": "The barn has a slate roof, and the mill has none.",
}


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("texts").mkdir()
    for name, text in TEXTS.items():
        Path("texts", name).write_text(text)


def texts_in(path):
    with Index.open(path) as index:
        return {Path(document.id).name: document.text for document in index.documents()}


def test_an_update_reads_only_what_changed_and_ranks_as_a_fresh_index_does():
    assert update_index("texts", output="texts/all.db").read == 3
    Path("texts/ferry.txt").write_text("The ferry to the mill leaves at dawn.")
    Path("texts/barn.txt").unlink()
    Path("texts/well.txt").write_text("The well is beside the mill.")
    update = update_index("texts", output="texts/all.db")
    assert (update.read, update.unchanged, update.forgotten, update.documents) == (2, 1, 1, 3)
    files = [Document(p.read_text(), id=str(p)) for p in Path("texts").glob("*.txt")]
    with Index.open("texts/all.db") as stored, Index.of(files) as fresh:
        assert stored.search("Where is the mill?") == fresh.search("Where is the mill?") != []
        assert stored.search("slate noon") == []


def test_other_flags_read_a_file_again_and_a_move_does_not():
    Path("texts/rows.csv").write_text("text,note\nA cart.,A sledge.\n")
    update_index("texts/rows.csv", output="texts/all.db")
    assert update_index("texts/rows.csv", output="texts/all.db", text_column="note").read == 1
    Path("texts").rename("moved")
    update = update_index("moved/ferry.txt", output="moved/all.db")
    assert (update.read, update.forgotten) == (1, 0)
    assert sorted(texts_in("moved/all.db").values()) == ["A sledge.", TEXTS["ferry.txt"]]


def test_a_bad_file_is_reported_each_time_and_the_others_are_kept(cli):
    Path("texts/scan.pdf").write_bytes(b"%PDF-1.4")
    for summary in ("read: 3; unchanged: 0", "read: 0; unchanged: 3"):
        result = cli("index", "texts", "-o", "all.db")
        assert result.status == 1
        assert "scan.pdf: the PDF is damaged" in result.err
        assert summary in result.err
    assert texts_in("all.db") == TEXTS


def test_a_kill_in_the_middle_of_a_file_leaves_the_index_as_it_was():
    update_index("texts", output="all.db")
    Path("texts/ferry.txt").write_text("The ferry sank. " * 3000)
    program = """if True:
        import os, spanwise
        from spanwise.runtime.retrieval import store
        add = store.add_document
        def add_and_die(connection, *arguments):
            connection.execute("PRAGMA cache_size = 1")  # so that the file itself is written to
            add(connection, *arguments)
            os._exit(9)
        store.add_document = add_and_die
        spanwise.update_index("texts", output="all.db")"""
    before = Path("all.db").read_bytes()
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 9
    assert Path("all.db").read_bytes() != before
    assert texts_in("all.db") == TEXTS
    assert update_index("texts", output="all.db").read == 1


def test_nothing_but_an_index_is_overwritten(cli):
    with closing(sqlite3.connect("theirs.db")) as connection:
        connection.execute("CREATE TABLE files (name)")
    for name in ("theirs.db", "texts/barn.txt"):
        before = Path(name).read_bytes()
        result = cli("index", "texts", "-o", name)
        assert (result.status, Path(name).read_bytes()) == (2, before)
        assert "is not a spanwise index" in result.err


def test_an_empty_folder_makes_no_index(cli):
    Path("empty").mkdir()
    result = cli("index", "empty", "-o", "all.db")
    assert (result.status, Path("all.db").exists()) == (1, False)
    assert "empty: the folder has no files" in result.err


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda data: data[:60] + (2).to_bytes(4) + data[64:], "format 2, which is newer"),
        (lambda data: data[:5000], "the index is damaged"),
        (lambda data: data[:4096] + bytes(len(data) - 4096), "the index is damaged"),
        (lambda data: b"", "not a spanwise index"),
    ],
)
def test_a_damaged_or_newer_index_is_refused_and_left_alone(change, cause):
    update_index("texts", output="all.db")
    Path("all.db").write_bytes(data := change(Path("all.db").read_bytes()))
    with pytest.raises(DataError, match=cause), Index.open("all.db") as index:
        index.search("mill")
    with pytest.raises(ValueError, match=cause):
        update_index("texts", output="all.db")
    assert Path("all.db").read_bytes() == data


_SYNTAX = st.sampled_from(['"', "*", "NEAR(", "AND", "NOT", "title:", "^", "{", "\0", "\ud800"])


@given(st.lists(_SYNTAX | st.text(max_size=4), max_size=6).map(" ".join))
def test_no_word_is_query_syntax_and_any_text_comes_back_whole(noise):
    document = Document(f"The ﬁrst ferry. {noise}", id=noise, pages=(0, 4))
    with Index.of([document]) as index:
        assert index.search(f"{noise} first")[0].document == document


@given(st.lists(st.integers(1, 400), max_size=5))
def test_passages_are_bounded_and_leave_out_no_word(lengths):
    text = " ".join("Word " * n + "ends." for n in lengths)
    spans = list(excerpt_spans(segment(text)))
    assert [(spans[0].start, spans[-1].end)] == [(0, len(text))] if lengths else not spans
    assert all(a.start <= b.start <= a.end + 1 <= b.end for a, b in pairwise(spans))
    assert all(len(text[span.start : span.end].split()) <= 320 for span in spans)


@pytest.mark.parametrize("stored", sorted(STORED.glob("index-*")), ids=lambda path: path.name)
def test_a_stored_index_answers_and_can_be_updated(stored, cli):
    shutil.copy(stored / "texts.db", "old.db")
    [answer] = json.loads(cli("ask", "How much is the rent?", "old.db").out)["answers"]
    assert (answer["source"], answer["page"]) == ("texts/lease.pdf", 2)
    assert answer["evidence"]["text"] == "The rent is 900 pounds a month."
    with Index.open("old.db") as index:
        assert [hit.document.id for hit in index.search("Zoe's ferries")] == [7, "texts/mill.txt"]
    assert update_index("texts", output="old.db").forgotten == 2
    assert texts_in("old.db") == TEXTS
