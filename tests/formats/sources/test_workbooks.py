import datetime
import time

import openpyxl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from saved_files import members_of, read_with_messages, saved, text_of, zipped


def workbook(rows, change=lambda sheet: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    change(book.active)
    return saved(book.save)


def test_a_strict_workbook_reads_like_another(tmp_path):
    usual, strict = b"schemas.openxmlformats.org/%b/2006/", b"purl.oclc.org/ooxml/%b/"
    members = members_of(workbook([["text"], ["Oslo"]]))
    for family in (b"spreadsheetml", b"officeDocument"):
        members = {n: xml.replace(usual % family, strict % family) for n, xml in members.items()}
    assert text_of(tmp_path, "a.xlsx", zipped(members)) == "Oslo"


def test_formatted_empty_cells_far_to_the_right_take_no_time(tmp_path):
    def paint(sheet):
        for row in range(1, 1500):
            sheet.cell(row, 16_384).number_format = "0.0"

    content, started = workbook([["text"], ["Oslo"]], paint), time.process_time()
    assert text_of(tmp_path, "a.xlsx", content) == "Oslo"
    assert time.process_time() - started < 2  # padding each row takes 9


@pytest.mark.parametrize("epoch", [datetime.datetime(1899, 12, 30), datetime.datetime(1904, 1, 1)])
def test_cells_keep_their_kinds(tmp_path, epoch):
    day, moment = datetime.date(2024, 3, 1), datetime.datetime(2024, 3, 1, 9, 30)
    rows = [["text", *"abcdef"], ["Oslo", 0, 2.5, True, day, moment, datetime.timedelta(hours=2)]]
    content = workbook(rows, lambda sheet: setattr(sheet.parent, "epoch", epoch))
    [document], _ = read_with_messages(tmp_path, "a.xlsx", content)
    assert list(document.meta.values()) == [0, 2.5, True, str(day), str(moment), "2:00:00"]


def test_a_formula_with_no_saved_value_is_named_in_any_column(tmp_path):
    content = workbook([["text", "sum"], ["Oslo", "=1+1"], ["Lima", "=2+2"]])
    documents, [warning] = read_with_messages(tmp_path, "a.xlsx", content)
    assert [document.text for document in documents] == ["Oslo", "Lima"]
    assert "no saved value are read as empty, as B2: 2" in warning


TEXTS = st.lists(
    st.sampled_from(["a", "Å😀", "\x0b", "\r", "\n", "<&", " _x000A_ ", " "]), max_size=5
)


@settings(max_examples=25)
@given(
    st.lists(TEXTS.map(lambda parts: f"x{''.join(parts)}"), min_size=1, max_size=3), st.booleans()
)
def test_any_text_comes_back_as_it_was_typed(tmp_path_factory, texts, inline):
    def save(stream):
        with xlsxwriter.Workbook(stream, {"constant_memory": inline}) as book:
            book.add_worksheet().write_column(2, 3, ["text", *texts])

    documents, _ = read_with_messages(tmp_path_factory.getbasetemp(), "a.xlsx", saved(save))
    assert [document.text for document in documents] == texts
