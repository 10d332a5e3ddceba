import codecs
import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spanwise import DataError, SpanwiseWarning
from spanwise.formats.encodings import decode_stream
from spanwise.formats.files import atomic_writer
from spanwise.formats.inputs import InputReader
from spanwise.formats.records import dump_json, parse_records

TEXT = "Zoë Berg left Kraków\u2019s old town.\r\nShe came back.\r\n"
RECORDS = [{"id": "a", "text": TEXT}, {"id": 7, "text": "two\u2028lines", "topic": "x"}]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)
SAVINGS = {
    "utf-8": str.encode,
    "utf-8 with a mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-be with a mark": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "utf-16 with no mark": lambda text: text.encode("utf-16-le"),
    "utf-32": lambda text: text.encode("utf-32"),
    "gzip": lambda text: gzip.compress(text.encode()),
}


def read(folder, name, content, **options):
    (folder / name).write_bytes(content)
    return list(InputReader(**options).read([str(folder / name)]))


@pytest.mark.parametrize("saving", SAVINGS)
def test_a_text_file_loses_its_mark_and_keeps_its_line_ends(tmp_path, saving):
    [document] = read(tmp_path, "a.txt", SAVINGS[saving](TEXT))
    assert (document.id, document.text) == (str(tmp_path / "a.txt"), TEXT)


POLISH = "Lech Wałęsa was born in Popowo. He led a strike in Gdańsk, and later visited Łódź."
ENGLISH = "The union was founded at the shipyard in the summer, and there were strikes. " * 20


@pytest.mark.parametrize(
    ("text", "encoding", "reported"),
    [
        (TEXT, "cp1252", "1252"),
        ("François Mitterrand met Hélène à São Paulo.", "cp1252", "1252"),
        ("She came back. " * 20_000 + "François met Hélène à São Paulo.", "cp1252", "1252"),
        ("id,text\n1,José García met Zoë\n2,The naïve plan\n", "cp1252", "1252"),
        (POLISH, "cp1250", "1250"),
        (ENGLISH + "It was led by Lech Wałęsa.", "cp1250", "1250"),
        (ENGLISH + "It was led by Лев Толстой.", "cp1251", "1251"),
        ("Лев Толстой родился в Ясной Поляне.", "cp1251", "1251"),
        ("夏目漱石は東京で生まれた小説家である。", "cp932", "932"),
    ],
    ids="english french late short polish polish-name russian-name russian japanese".split(),
)
def test_a_windows_code_page_is_read_with_a_warning(tmp_path, text, encoding, reported):
    with pytest.warns(SpanwiseWarning, match=f"a.txt: not UTF-8.*{reported}"):
        assert read(tmp_path, "a.txt", text.encode(encoding))[0].text == text


@pytest.mark.parametrize("encoding", ["iso8859-2", "utf-16-be"])
@pytest.mark.parametrize(
    ("name", "layout"),
    [
        ("a.txt", "{}"),
        ("a.csv", 'id,text\n1,"{}"\n'),
        ("a.jsonl", '{{"text": "{}"}}'),
        ("a.html", '<meta charset="latin1"><p>{}'),
    ],
)
def test_a_stated_encoding_is_used_without_a_warning(tmp_path, encoding, name, layout):
    text = " ".join([POLISH] * 200)  # more than one block
    content = gzip.compress(layout.format(text).encode(encoding))
    assert [document.text for document in read(tmp_path, name, content, encoding=encoding)] == [
        text
    ]


def test_the_commands_take_an_encoding_and_refuse_a_wrong_one(cli, tmp_path):
    (path := tmp_path / "a.txt").write_bytes(POLISH.encode("iso8859-2"))
    assert json.loads(cli("extract", path, "--encoding", "latin2").out)["text"] == POLISH
    unfit, unknown = (cli("extract", path, "--encoding", name) for name in ("ascii", "polish"))
    assert (unfit.status, "a.txt: this is not valid ascii" in unfit.err) == (1, True)
    assert (unknown.status, "no encoding 'polish'" in unknown.err) == (2, True)


def test_a_stream_is_utf_8_wherever_its_blocks_are_cut():
    data = TEXT.encode()
    for cut in range(1, len(data)):
        assert "".join(decode_stream([data[:cut], data[cut:]], data[:cut], "a.csv")) == TEXT


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize(
    "layout",
    [
        LINES,
        "\n\n" + LINES.replace("}\n", "}\r\n\r\n").rstrip(),
        LINES.replace("}\n", "}\r"),
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
        "\n".join(json.dumps(record, indent=2) for record in RECORDS),
        LINES.replace('"text"', '"Text"').replace('"id"', '"ID"'),
    ],
    ids=["lines", "crlf", "cr", "list", "indented list", "indented objects", "capitals"],
)
@pytest.mark.parametrize("name", ["a.jsonl", "no-suffix"])
def test_records_read_alike_however_they_are_saved(tmp_path, saving, layout, name):
    found = [(d.id, d.text, d.meta) for d in read(tmp_path, name, SAVINGS[saving](layout))]
    assert found == [("a", TEXT, {}), (7, "two\u2028lines", {"topic": "x"})]


def test_a_cut_off_first_line_costs_only_itself(tmp_path):
    error, document = read(
        tmp_path, "a.jsonl", b'{"id": "a",\n{"id": 2.0, "text": "b", "n": 1e999}'
    )
    assert "line 1: the JSON stops" in str(error)
    assert document.to_json().endswith(
        '"id": 2, "text": "b", "entities": [], "relations": [], "meta": {"n": null}}'
    )


def test_a_bad_line_costs_only_itself(tmp_path):
    lines = b'{"text": "a"}\n{"text": oops}\n{"body": "c"}\n[3]\n{"text": "e"}\n{"text": "f'
    found = read(tmp_path, "a.jsonl", lines)
    assert [isinstance(item, DataError) for item in found] == [False, True, True, True, False, True]
    assert "a.jsonl, line 2, column 10" in str(found[1])
    assert "line 3: a record needs a string `text`" in str(found[2])
    assert "line 4" in str(found[3])
    assert found[4].id.endswith("a.jsonl:5")
    assert "line 6: the JSON stops before its end" in str(found[5])


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (b"%PDF-1.7\n", {}, "PDF is damaged"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\1\0", {}, "an image"),
        (gzip.compress(b"words " * 999)[:-9], {}, "cut off"),
        ("Zoë and Zoë and ë".encode()[:-1], {}, "byte 18 is not valid UTF-8"),
        (gzip.compress(b"a" * 2_000_000), {"max_unpacked_mb": 1}, "--max-unpacked-mb"),
        (b"a" * 11, {"max_characters": 10}, "--max-characters"),
        (b"a" * 999, {"max_characters": 10}, "--max-characters"),
    ],
    ids=["pdf", "png", "cut gzip", "cut utf-8", "bomb", "long", "very long"],
)
def test_a_refusal_names_the_file_and_the_cause(tmp_path, content, options, cause):
    [error] = read(tmp_path, "a.txt", content, **options)
    assert isinstance(error, DataError)
    assert "a.txt" in str(error)
    assert cause in str(error)


def test_a_folder_is_read_in_natural_order_without_hidden_files_or_the_output(tmp_path):
    names = ["ch10.txt", "ch2.txt", "sub/a.md", ".git/x", ".DS_Store", "Thumbs.db", "out.jsonl"]
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    (tmp_path / "sub" / "loop").symlink_to(tmp_path)
    found = InputReader(skip=(tmp_path / "out.jsonl").stat()).read([str(tmp_path)])
    assert [document.text for document in found] == ["ch2.txt", "ch10.txt", "sub/a.md"]


@given(st.text(st.characters(exclude_categories=("Cs",)) | st.just("\ud800")))
def test_json_stays_on_one_harmless_line_and_reads_back(text):
    line = dump_json({"text": text})
    assert len(line.encode().decode().splitlines()) == 1
    assert not any(c < " " or "\x7f" <= c <= "\x9f" for c in line)
    assert [record.fields for record in parse_records(line, "x")] == [{"text": text}]


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "out.json"
    path.write_text("old")

    def write_and_fail():
        with atomic_writer(path) as stream:
            stream.write(b"new")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_and_fail()
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("out.json", "old")]
