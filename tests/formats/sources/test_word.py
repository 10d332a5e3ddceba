from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from saved_files import RELATIONS, read_with_messages, relations, text_of, zipped

STYLES = """<w:styles xmlns:w="w">
<w:style w:styleId="Hidden"><w:rPr><w:vanish/></w:rPr></w:style>
<w:style w:styleId="Draft"><w:basedOn w:val="Hidden"/></w:style>
<w:style w:styleId="Loop"><w:basedOn w:val="Loop"/></w:style>
<w:style w:styleId="Mark"><w:rPr><w:vertAlign w:val="superscript"/></w:rPr></w:style></w:styles>"""
RAISED = '<w:vertAlign w:val="superscript"/>'


def run(text, look=""):
    return f"<w:r><w:rPr>{look}</w:rPr><w:t>{escape(text)}</w:t></w:r>"


def paragraph(*runs, look=""):
    content = "".join(own if own.startswith("<w:") else run(own) for own in runs)
    return f"<w:p><w:pPr>{look}</w:pPr>{content}</w:p>"


def cell(*texts, look=""):
    return f"<w:tc><w:tcPr>{look}</w:tcPr>{''.join(map(paragraph, texts or ['']))}</w:tc>"


def table(*rows):
    return f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in rows)}</w:tbl>"


def word_file(body, **parts):
    document = f'<w:document xmlns:w="w" xmlns:r="{RELATIONS}"><w:body>{body}</w:body></w:document>'
    return zipped({"word/document.xml": document, "word/styles.xml": STYLES, **parts})


def styled(name):
    return f'<w:rStyle w:val="{name}"/>'


BODIES = {
    **{
        f"hiding is {off}": (
            paragraph("was ", run("not ", f'<w:vanish w:val="{off}"/>'), "born"),
            "was not born",
        )
        for off in ("off", "0", "false")
    },
    "once hidden": (
        paragraph(run("Oslo", "<w:rPrChange><w:rPr><w:vanish/></w:rPr></w:rPrChange>")),
        "Oslo",
    ),
    "hidden by an inherited style": (paragraph("Oslo", run("Lima", styled("Draft"))), "Oslo"),
    "hidden by its paragraph": (
        paragraph("Lima", run("Oslo", '<w:vanish w:val="0"/>'), look='<w:pStyle w:val="Hidden"/>'),
        "Oslo",
    ),
    "style based on itself": (paragraph(run("Oslo", styled("Loop"))), "Oslo"),
    "struck out": (paragraph(run("Lima", "<w:strike/>"), "Oslo"), "Oslo"),
    "footnote marks": (
        paragraph("In 1905", run("1", RAISED), run("2", RAISED), " Oslo", run("3", styled("Mark"))),
        "In 1905[12] Oslo[3]",
    ),
    "mark lifted by hand": (
        paragraph(
            "In 1905", run("1", '<w:position w:val="8"/>'), run(" a", '<w:position w:val="1"/>')
        ),
        "In 1905[1] a",
    ),
    "unfilled field": (
        paragraph(
            "Name: ",
            f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{run('Click here')}"
            f"</w:sdtContent></w:sdt><w:sdt><w:sdtContent>{run('Ida')}</w:sdtContent></w:sdt>",
        ),
        "Name: Ida",
    ),
    "ordinal": (paragraph("the 2", run("nd", RAISED), " day"), "the 2nd day"),
    "aligned tab": (paragraph("Ida Moe", "<w:r><w:ptab/></w:r>", "Oslo"), "Ida Moe | Oslo"),
    "numbered": (paragraph("(ii)", "<w:r><w:tab/></w:r>", "Oslo"), "(ii)\tOslo"),
    "power": (paragraph("9 km", run("2", RAISED)), "9 km²"),
    "tab stop": (paragraph("a", look="<w:tabs><w:tab/></w:tabs>"), "a"),
    "ruby": (
        paragraph(
            f"<w:r><w:ruby><w:rt>{run('sato')}</w:rt><w:rubyBase>{run('Sato')}</w:rubyBase></w:ruby></w:r>"
        ),
        "Sato",
    ),
    "deleted paragraph mark": (
        paragraph("Born in ", look="<w:rPr><w:del/></w:rPr>")
        + paragraph("Oslo.")
        + paragraph("End"),
        "Born in Oslo.\n\nEnd",
    ),
    "line breaks": (paragraph("Ida Moe", "<w:r><w:br/></w:r>", "Per Ek"), "Ida Moe\n\nPer Ek"),
    "paragraphs in a cell": (table(cell("Ida Moe", "Per Ek")), "Ida Moe\n\nPer Ek"),
    "list beside a cell": (
        table(cell("Crew") + cell("Ida Moe", "Per Ek")),
        "Crew | Ida Moe;\nPer Ek",
    ),
    "empty and merged cells": (
        table(
            cell("a") + cell("b") + cell("c"),
            cell("d") + cell() + cell("e"),
            cell("f", look='<w:gridSpan w:val="2"/>') + cell("g"),
            '<w:trPr><w:gridBefore w:val="1"/></w:trPr>' + cell("h") + cell("i"),
        ),
        "a | b | c\n\nd |  | e\n\nf |  | g\n\n| h | i",
    ),
    "text box": (
        paragraph("Ida ", f"<w:r><w:txbxContent>{paragraph('Box')}</w:txbxContent></w:r>", "left."),
        "Ida left.\n\nBox",
    ),
}


@pytest.mark.parametrize("name", BODIES)
def test_a_word_file_reads_as_word_shows_it(tmp_path, name):
    body, text = BODIES[name]
    assert text_of(tmp_path, "a.docx", word_file(body)) == text


def with_embedded(name, content, times=1):
    parts = {"word/_rels/document.xml.rels": relations(c=("aFChunk", f"/word/{name}"))}
    body = paragraph("Cover") + '<w:altChunk r:id="c"/>' * times + paragraph("End")
    return word_file(body, **parts, **{f"word/{name}": content})


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("part.html", "<p>Oslo"),
        ("part.txt", "Oslo"),
        ("part.docx", word_file(paragraph("Oslo"))),
        (
            "part.mht",
            "Content-Type: text/html\nContent-Transfer-Encoding: quoted-printable\n\nO=73lo",
        ),
    ],
    ids=["html", "text", "docx", "mht"],
)
def test_an_embedded_part_is_read_in_its_place(tmp_path, name, content):
    assert text_of(tmp_path, "a.docx", with_embedded(name, content)) == "Cover\n\nOslo\n\nEnd"


def test_an_embedded_part_that_is_not_read_is_named(tmp_path):
    [document], [warning] = read_with_messages(tmp_path, "a.docx", with_embedded("b.rtf", "{"))
    assert (document.text, "word/b.rtf is not read" in warning) == ("Cover\n\nEnd", True)


def test_a_part_counts_each_time_that_it_is_embedded(tmp_path):
    content = with_embedded("b.html", " " * 400_000 + "Oslo", times=3)
    [error], _ = read_with_messages(tmp_path, "a.docx", content, max_unpacked_mb=1)
    assert "--max-unpacked-mb" in str(error)


RUNS = st.tuples(st.text(st.sampled_from("aÅ<&😀"), min_size=1, max_size=4), st.integers(0, 4))


@given(st.lists(st.lists(RUNS, max_size=4), max_size=4))
def test_the_text_is_that_of_the_runs_that_are_shown(tmp_path_factory, paragraphs):
    def written(text, way):
        looks = ["", '<w:vanish w:val="off"/>', "<w:vanish/>", styled("Draft")]
        return run(text, looks[way]) if way < 4 else f"<w:moveFrom>{run(text)}</w:moveFrom>"

    body = "".join(paragraph(*(written(*own) for own in runs)) for runs in paragraphs)
    shown = ("".join(text for text, way in runs if way < 2) for runs in paragraphs)
    [document], _ = read_with_messages(tmp_path_factory.getbasetemp(), "a.docx", word_file(body))
    assert document.text == "\n\n".join(filter(None, shown))


@pytest.fixture
def names_in_a_document(tmp_path, extractor):
    born = paragraph(
        "Niels Bohr was born in 1885", run("4", RAISED), " in Denmark", run("5", RAISED)
    )
    listed = paragraph("Ada Lovelace", "<w:r><w:ptab/></w:r>", "London")
    text = text_of(
        tmp_path, "a.docx", word_file(born + listed + table(cell("Max Born", "Otto Hahn")))
    )
    return {entity.name for entity in extractor.extract(text, check=False).entities}


def test_marks_tabs_and_lines_keep_names_apart_for_the_model(names_in_a_document):
    assert names_in_a_document - {"Max Born"} == {
        *("Niels Bohr", "1885", "Denmark", "Ada Lovelace", "London", "Otto Hahn")
    }


@pytest.mark.xfail(reason='graph-en misses "Max Born" in this cell.')
def test_a_name_of_common_words_is_found_in_a_cell(names_in_a_document):
    assert "Max Born" in names_in_a_document
