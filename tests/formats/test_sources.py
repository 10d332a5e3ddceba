"""Web pages, PDFs, Word files and tables, written by the libraries that people use."""

import csv
import gzip
import io
import json
import textwrap
import zipfile
import zlib
from html import escape

import docx
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reportlab.pdfgen.canvas import Canvas

from spanwise import DataError, read_files
from spanwise.formats.csv_tables import csv_table
from spanwise.formats.datasets import DatasetReader

from saved_files import saved

PARAGRAPHS = [
    "Marie Curie was born in Warsaw in 1867. She studied at the Université de Paris, where she "
    "met the physicist Pierre Curie.",
    "Pierre Curie married her in 1895. He died in Paris in 1906, and she took over his chair at "
    "the university that same year.",
]
TEXT = "\n\n".join(PARAGRAPHS)
PAGE = """<!doctype html><meta charset="latin1"><title>Home</title><script>a = "<p>Oslo"</script>
<nav>Lima</nav><div class="menu"><a href=/>Cork</a></div>{}<p hidden>Graz<footer>Pune</footer>"""


def pdf(*pages, head=None, **options):
    def save(stream):
        canvas = Canvas(stream, **options)
        for number, lines in enumerate(pages, start=1):
            if head:
                canvas.drawString(72, 810, head)
                canvas.drawString(290, 30, str(number))
            for index, line in enumerate(lines):
                canvas.drawString(72, 720 - 14 * index, line)
            if not lines:
                canvas.rect(10, 10, 90, 90, fill=1)
            canvas.showPage()
        canvas.save()

    return saved(save)


def word(paragraphs, rows=()):
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    table = document.add_table(0, 2)
    for row in rows:
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = text
    return saved(document.save)


def workbook(*sheets):
    book = openpyxl.Workbook()
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet() if number else book.active
        for row in rows:
            sheet.append(row)
    return saved(book.save)


def table(rows, separator=","):
    csv.writer(stream := io.StringIO(), delimiter=separator).writerows(rows)
    return stream.getvalue()


def archive(**members):
    def save(stream):
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as packed:
            for name, content in members.items():
                packed.writestr(name.replace("_", "/") + ".xml", content)

    return saved(save)


def read(folder, name, content, **options):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_files(folder / name, **options))


@pytest.mark.filterwarnings("ignore:.*UTF-8")
def test_one_text_in_every_form_gives_one_graph(tmp_path, cli):
    first, second = (textwrap.wrap(paragraph, 60) for paragraph in PARAGRAPHS)
    broken = list(second)
    broken[-2:] = [f"{broken[-2]} {broken[-1][:2]}-", broken[-1][2:]]
    rows = [["Notes of 1906"], [], ["ID", "Shelf", "BODY"], [], [7, "a", TEXT]]
    forms = {
        "a.txt": TEXT.encode(),
        "b.md": TEXT.replace("\n", "\r\n").encode("utf-16"),
        "c.txt": TEXT.encode("cp1252"),
        "d.html": PAGE.format("".join(f"<p>{escape(p)}" for p in PARAGRAPHS)).encode("latin1"),
        "e.pdf": pdf([*first, "", broken[0]], broken[1:]),
        "f.docx": word(PARAGRAPHS),
        "g.csv": table(rows, ";").encode("utf-8-sig"),
        "h.tsv.gz": gzip.compress(table(rows, "\t").encode("utf-16")),
        "i.xlsx": workbook(rows),
        "j.json": json.dumps([{"Text": TEXT}], indent=1).encode(),
        "k.pdf.gz": gzip.compress(pdf([*first, "", *second])),
    }
    for name, content in forms.items():
        (tmp_path / name).write_bytes(content)
    result = cli("extract", tmp_path)
    documents = list(map(json.loads, result.out.splitlines()))
    assert (result.status, len(documents)) == (0, len(forms))
    assert {document["text"].replace("\r", "") for document in documents} == {TEXT}
    facts = [
        [(r["head"], r["label"], r["tail"], r["score"]) for r in d["relations"]] for d in documents
    ]
    assert facts[0]
    assert facts == [facts[0]] * len(forms)


def test_a_sentence_crosses_pages_without_their_heads_and_keeps_its_page(tmp_path):
    pages = (
        ["The well-known firm of Ana Berg opened its inter-"],
        ["national and well-", "known shop."],
    )
    [document] = read(tmp_path, "a.pdf", pdf(*pages, head="Annual report"))
    sentence = "The well-known firm of Ana Berg opened its international and well-known shop."
    assert document.text == f"Annual report\n\n{sentence}"
    assert [document.page_at(document.text.index(word)) for word in ("Berg", "shop")] == [1, 2]


@pytest.mark.parametrize(("turn", "drawn"), [(90, 0), (90, 90), (0, 270), (180, 180)])
def test_a_turned_page_reads_like_a_level_one(tmp_path, turn, drawn):
    def save(stream):
        canvas = Canvas(stream, pagesize=(800, 800))
        canvas.setPageRotation(turn)
        canvas.translate(400, 400)
        canvas.rotate(drawn)
        for index, line in enumerate(textwrap.wrap(PARAGRAPHS[1], 40)):
            canvas.drawString(-200, 100 - 14 * index, line)
        canvas.save()

    assert read(tmp_path, "a.pdf", saved(save))[0].text == PARAGRAPHS[1]


def test_no_row_of_a_full_page_passes_for_its_head(tmp_path):
    def save(stream):
        canvas = Canvas(stream)
        for number in range(110):
            canvas.drawString(72, 810 - 14 * (number % 55), f"Order {number}")
            canvas.drawString(300, 810 - 14 * (number % 55), "Oslo")
            if number == 54:
                canvas.showPage()
        canvas.save()

    [document] = read(tmp_path, "a.pdf", saved(save))
    assert document.text.split("\n\n") == [f"Order {n} | Oslo" for n in range(110)]


@pytest.mark.parametrize(
    "page",
    [
        "<title>x</title><article>In 1835<sup>1</sup> she left.</article>",
        "<div><header><h1>In 1835[1] she left.</h1></header></div>",
        "<html><body>In 1835[1]</body></html> she left.",
    ],
)
def test_a_page_keeps_its_content_wherever_that_stands(tmp_path, page):
    assert read(tmp_path, "a.html", page)[0].text == "In 1835[1] she left."


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "1,{}\n2,{}\n"),
        ("a.csv", "{}\n{}\n"),
        (
            "a.csv",
            "Survey,2024\n\nWho,Team,What did you like most about this year?\n1,A,{}\n2,B,{}",
        ),
        ("a.csv", "Date,Kind,Summary\n2020-01-01,Call,{}\n2020-01-02,Note,{}\n"),
        ("a.tsv", 'id\ttext\tremark\n1\t{}\t"Stop," he said\n2\t{}\t"two\nlines"\n'),
    ],
)
def test_no_row_of_data_passes_for_the_header(tmp_path, name, content):
    texts = ["Ada Lovelace was born in London", "Alan Turing was born in Paris"]
    assert [row.text for row in read(tmp_path, name, content.format(*texts))] == texts


@pytest.mark.parametrize("header", ["", "text\n", "Story\n"])
def test_the_commas_of_sentences_make_no_columns(tmp_path, header):
    texts = [
        "Ada Lovelace was born in London, England.",
        "Her heir, Alan Turing, saved 1,000 ships.",
    ]
    assert [row.text for row in read(tmp_path, "a.csv", header + "\n".join(texts))] == texts


def test_an_unclosed_quote_costs_only_its_line():
    records = list(csv_table(['id,text\n1,"Oslo\n2,Lima\n3,Cork\n'], "a", ["text"]).records)
    assert "line 2" in str(records[0])
    assert [(r.number, r.fields["text"]) for r in records[1:]] == [(3, "Lima"), (4, "Cork")]


def test_tables_read_alike_in_word_and_on_the_web(tmp_path):
    rows = [["Name", "Town"], ["Ana Berg", "Oslo"]]
    cells = "".join("<tr>" + "".join(f"<td>{cell}" for cell in row) for row in rows)
    [in_word] = read(tmp_path, "a.docx", word(["Staff"], rows))
    [on_web] = read(tmp_path, "a.htm", f"<h1>Staff</h1><table>{cells}</table>")
    assert in_word.text == on_web.text == "Staff\n\nName | Town\n\nAna Berg | Oslo"


def test_tracked_changes_are_accepted(tmp_path):
    runs = (
        "<r><t>Berg </t></r><del><r><delText>left</delText></r></del><ins><r><t>came</t></r></ins>"
    )
    [document] = read(tmp_path, "a.docx", archive(word_document=f"<body><p>{runs}</p></body>"))
    assert document.text == "Berg came"


def test_the_text_column_is_guessed_or_asked_for(tmp_path):
    [row] = read(tmp_path, "a.csv", table([["Id", "Story", "Year"], ["x", TEXT, 1906]]))
    assert (row.id, row.text, row.meta) == ("x", TEXT, {"Year": "1906"})
    two = table([["Before", "After"], PARAGRAPHS])
    with pytest.raises(DataError, match=r"--text-column.*'Before', 'After'"):
        read(tmp_path, "b.csv", two)
    assert read(tmp_path, "b.csv", two, text_column="after")[0].text == PARAGRAPHS[1]


CELLS = st.text(st.sampled_from('ab ,;\t|"\n'), max_size=12).map(lambda cell: f"x{cell}y")


@given(
    st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=4),
    st.sampled_from(",;\t|"),
    st.booleans(),
)
def test_any_table_comes_back_as_it_was_written(rows, separator, titled):
    written = table([["A title"], []] * titled + [["ID", "Text"], *rows], separator)
    blocks = [written[start : start + 7] for start in range(0, len(written), 7)]
    assert [tuple(r.fields.values()) for r in csv_table(blocks, "a", ["text"]).records] == rows


def test_training_tables_get_the_same_tolerance(tmp_path):
    rows = [["Reviews, 2020"], [], ["Review", "LABEL"], ["It was a good stay.", "praise"], []]
    (tmp_path / "a.csv").write_text(table(rows, ";"), "utf-16")
    (tmp_path / "b.xlsx").write_bytes(workbook(rows))
    found = [(i.document.text, i.document.label) for i in DatasetReader().read(tmp_path)]
    assert found == [("It was a good stay.", "praise")] * 2
    (tmp_path / "c.bio").write_text("The\tO\nclass\tO\ntext\tO\nof\tO\nOslo\tB-LOC\n")
    assert DatasetReader().read_format(tmp_path / "c.bio") == "columns"


def pdf_bomb():
    packer = zlib.compressobj(1)
    stream = b"".join(packer.compress(b" " * 10**7) for _ in range(40)) + packer.flush()
    return (
        b"%%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
        b"2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]/Contents 4 0 R>>endobj\n"
        b"4 0 obj<</Length %d/Filter/FlateDecode>>stream\n%b\nendstream endobj\n"
        b"trailer<</Root 1 0 R>>\n%%%%EOF" % (len(stream), stream)
    )


REFUSALS = {
    "scan.pdf": (lambda: pdf([]), "run OCR"),
    "locked.pdf": (lambda: pdf(["Oslo"], encrypt="secret"), "is encrypted"),
    "cut.pdf": (lambda: pdf(["Oslo"])[:300], "damaged or cut off"),
    "long.pdf": (lambda: pdf(["Oslo " * 15] * 30), "--max-characters"),
    "bomb.pdf": (pdf_bomb, "--max-unpacked-mb"),
    "download.pdf": (lambda: b"<html>Sign in", "no PDF file"),
    "cut.docx": (lambda: word(PARAGRAPHS)[:-99], "damaged or cut off"),
    "locked.docx": (lambda: b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(999), "encrypted"),
    "bomb.docx": (lambda: archive(word_document=" " * 3_000_000), "--max-unpacked-mb"),
    "laughs.docx": (
        lambda: archive(word_document='<!DOCTYPE a [<!ENTITY b "c">]><a/>'),
        "entities",
    ),
    "broken.xlsx": (lambda: archive(xl_workbook="<"), "damaged or cut off"),
    "slides.pptx": (lambda: archive(ppt_presentation=""), "damaged or cut off"),
    "tags.html": (lambda: b"<" * 1_100_000, "too many tags"),
    "wide.csv": (lambda: b"id,text\n" + b"," * 1_900_000, "separators"),
    "quote.csv": (lambda: b'id,text\n1,"never closed\n', "line 2: not valid CSV"),
    "commas.csv": (lambda: b"id,text\n1,Oslo\n2,Lima, Peru\n", "line 3: it has 3 cells"),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_a_refusal_names_the_file_and_the_cause(tmp_path, name):
    make, cause = REFUSALS[name]
    with pytest.raises(DataError, match=f"{name}.*{cause}"):
        read(tmp_path, name, make(), max_characters=1000, max_unpacked_mb=2)
