import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from spanwise import Document
from spanwise.formats.datasets import DatasetReader

from helpers import write_jsonl

TEXT = "Marie Curie was born in Warsaw in 1867.\r\n"


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_bytes(TEXT.encode("utf-8-sig"))
    write_jsonl(Path("b.jsonl"), [{"id": "x", "text": TEXT, "shelf": 4}, {"id": "y", "text": ""}])


def ids(output):
    return [json.loads(line)["id"] for line in output.splitlines()]


def test_a_pipe_gets_json_lines_in_input_order(cli, extractor):
    result = cli("extract", "b.jsonl", "-", "a.txt", stdin=b"Hello.")
    assert (result.status, result.err) == (0, "")
    first, _, _, last = map(Document.from_json, result.out.splitlines())
    assert ids(result.out) == ["x", "y", "stdin", "a.txt"]
    assert first.meta == {"shelf": 4}
    assert last == extractor.extract(Document(TEXT, id="a.txt"))


def test_records_on_standard_input_are_recognised(cli):
    records = Path("b.jsonl").read_bytes()
    assert ids(cli("extract", "-", stdin=records).out) == ["x", "y"]
    assert ids(cli("extract", "-", "--input-format", "text", stdin=records).out) == ["stdin"]


def test_an_output_can_be_read_again(cli):
    once = cli("extract", "b.jsonl").out
    assert cli("extract", "-", stdin=once.encode()).out == once


def test_json_is_an_object_for_one_text_and_a_list_for_a_collection(cli):
    assert json.loads(cli("extract", "a.txt", "--format", "json").out)["text"] == TEXT
    assert cli("extract", ".", "-o", "all.json").out == ""
    assert cli("extract", ".", "-o", "all.json").status == 0  # and does not read its own output
    assert [d["id"] for d in json.loads(Path("all.json").read_text())] == ["a.txt", "x", "y"]


def test_text_has_names_for_pronouns_and_keeps_its_lines(cli):
    Path("c.txt").write_bytes(b"Marie Curie was born in Warsaw.\r\nShe left in 1891.")
    cli("extract", "c.txt", "a.txt", "-o", "resolved.txt")
    expected = f"Marie Curie was born in Warsaw.\r\nMarie Curie left in 1891.\n\n{TEXT}"
    assert Path("resolved.txt").read_bytes() == expected.encode()


def test_text_cannot_steer_a_terminal(cli, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert cli("extract", "-", "--format", "text", stdin=b"a\x1b[2J\tb\r\n").out == "a\\x1b[2J\tb\n"


@pytest.mark.parametrize(("name", "sizes"), [("a.conll", [3, 3, 0]), ("a.conllu", [3, 3])])
def test_chains_are_written_for_scorers(cli, name, sizes):
    cli("extract", "a.txt", "b.jsonl", "-o", name)
    items = DatasetReader().read(Path(name))
    assert [len(item.document.entities) for item in items] == sizes


def test_the_table_shows_relations_with_their_evidence(cli):
    lines = cli("extract", "a.txt", "--format", "table", "--relation", "P19").out.splitlines()
    assert lines[0] == "a.txt: 3 entities, 1 relation"
    assert any(line.split()[:6] == "Marie Curie place of birth Warsaw".split() for line in lines)
    assert lines[-1].split() == ["[1]", *TEXT.split()]


def test_a_bad_input_is_named_and_the_others_are_written(cli):
    Path("c.pdf").write_bytes(b"%PDF-1.4")
    result = cli("extract", "missing\x1b[2J.txt", "c.pdf", "a.txt", "-o", "out.jsonl")
    assert result.status == 1
    assert ids(Path("out.jsonl").read_text()) == ["a.txt"]
    assert "missing\\x1b[2J.txt: no such file" in result.err
    assert "c.pdf: the PDF is damaged" in result.err

    assert cli("extract", "c.pdf", "-o", "out.jsonl").status == 1
    assert ids(Path("out.jsonl").read_text()) == ["a.txt"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("extract a.txt --model nope", "no model 'nope'"),
        ("extract a.txt --relation bornin", "no relation 'bornin'"),
        ("extract a.txt --min-score 2", "from 0 to 1"),
        ("extract a.txt --format yaml", "yaml"),
        ("extract a.txt -o out.xyz", "give --format"),
        ("extract b.jsonl -o b.jsonl", "is an input too"),
        ("extract . -o b.jsonl", "is an input too"),
        ("train poems --train b.jsonl -o m", "no task 'poems'"),
        ("train graph -o m", "no training data"),
        ("train graph --train b.jsonl -o m --set warmpu=0.1", "Did you mean `warmup`"),
        ("train graph --train b.jsonl -o m --set warmup", "--set takes"),
        ("export graph-en", "is an export already"),
    ],
)
def test_a_wrong_call_exits_with_2_and_one_message(cli, arguments, cause):
    result = cli(*arguments.split())
    assert (result.status, result.out) == (2, "")
    assert cause in result.err


def test_a_corrected_output_trains_the_bundled_model_further(cli, extractor):
    texts = [TEXT, "Niels Bohr was born in Copenhagen.", "Lise Meitner was born in Vienna."]
    documents = [document.to_dict() for document in extractor.extract_many(texts)]
    write_jsonl(Path("mine.jsonl"), documents)
    result = cli(*"train graph --train mine.jsonl -o mine --max-steps 1 --set export=none".split())
    assert result.status == 0
    assert "Dev at step 0: typed_mention_f1 100," in result.err
    assert json.loads(result.out)["mention_f1"] == 100
    assert (
        "E5, by Wang et al. 2022 at Microsoft; MIT; trained on"
        in Path("mine/README.md").read_text()
    )
    assert "Warsaw" in cli("extract", "a.txt", "--model", "mine", "--format", "table").out


def test_the_installed_command_writes_utf8_and_survives_a_closed_pipe():
    write_jsonl(Path("many.jsonl"), [{"text": "Zoë left Kraków."}] * 2000)
    command = [Path(sys.executable).with_name("spanwise"), "extract", "many.jsonl"]
    ascii_locale = os.environ | {"PYTHONIOENCODING": "ascii"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=ascii_locale, **pipes) as process:
        assert "Kraków" in process.stdout.readline().decode()
        process.stdout.close()
        assert process.stderr.read() == b""


def test_output_that_the_shell_puts_in_the_input_folder_is_not_read():
    with open("out.jsonl", "wb") as output:
        command = [sys.executable, "-m", "spanwise", "extract", ".", "--threads", "1"]
        subprocess.run(command, stdout=output, check=True, timeout=60)
    assert ids(Path("out.jsonl").read_text()) == ["a.txt", "x", "y"]


def test_help_imports_no_heavy_library():
    program = "import sys, spanwise.cli.app; print({'numpy', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
