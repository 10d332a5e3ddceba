"""Many texts: on processes, on a cluster, and across a kill."""

import os
import signal
import subprocess
import sys
import time
from itertools import islice

import pytest

from spanwise import Extractor, ModelError, UsageError, extract_corpus, read_files
from spanwise.corpus import extraction
from spanwise.corpus.journal import journal_for

from helpers import toy_document, write_jsonl

COUNT = 30


@pytest.fixture
def texts(tmp_path, monkeypatch):
    monkeypatch.setattr(extraction, "_BATCH_CHARACTERS", 200)
    records = [{"id": n % 25, "text": toy_document(n % 25)["text"], "n": 1} for n in range(COUNT)]
    return write_jsonl(tmp_path / "texts.jsonl", records)


def test_processes_give_what_threads_give_and_a_bad_file_costs_only_itself(cli, texts, tmp_path):
    (tmp_path / "a.pdf").write_bytes(b"%PDF-1.4")
    (tmp_path / "b.txt").write_text(
        "Der Zug nach Berlin ist heute nicht gefahren, und wir warten. " * 9
    )
    on_threads, on_processes = (
        cli("extract", tmp_path, flag, 2) for flag in ("--threads", "--processes")
    )
    assert on_processes == on_threads
    assert (on_threads.status, len(on_threads.out.splitlines())) == (1, COUNT + 1)
    assert ("a.pdf" in on_threads.err, "English" in on_threads.err) == (True, True)


def test_killing_a_dask_worker_loses_nothing(cli, texts, monkeypatch):
    from distributed import LocalCluster

    expected = cli("extract", texts).out
    shape = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(host="127.0.0.1", **shape) as cluster:
        victims = [cluster.workers[0].pid]

        def kill(*_):
            while victims:
                os.kill(victims.pop(), signal.SIGKILL)

        monkeypatch.setattr("spanwise.view.progress.Bar.advance", kill)
        assert cli("extract", texts, "--scheduler", cluster.scheduler_address).out == expected
    assert not victims


def test_a_worker_with_another_model_is_an_error():
    job = extraction.Extraction(
        "graph-en", "reader-en", "0" * 64, None, "cpu", extraction.Options()
    )
    with pytest.raises(ModelError, match="another model under the name graph-en"):
        job([])


def test_resuming_after_a_kill_reads_each_text_once(cli, texts, tmp_path, monkeypatch):
    output, journal = tmp_path / "out.jsonl", tmp_path / ".out.jsonl.unfinished"
    expected, lines = cli("extract", texts).out, texts.read_bytes().splitlines(keepends=True)
    command = [sys.executable, "-m", "spanwise", "extract", "-", "--threads", "1", "-o", output]
    with subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0) as run:
        run.stdin.write(b"".join(lines[:12]))
        while run.poll() is None and not (
            journal.exists() and journal.read_bytes().count(b"\n") > 12
        ):
            time.sleep(0.05)
        assert "Another run is writing" in cli("extract", texts, "-o", output).err
        run.kill()
    assert not output.exists()
    journal.write_bytes(journal.read_bytes()[:-20])  # as if the kill had come in mid-write

    read, real = [], Extractor._extract
    monkeypatch.setattr(
        Extractor,
        "_extract",
        lambda own, text, *rest: read.append(text.id) or real(own, text, *rest),
    )
    assert cli("extract", texts, "-o", output, "--resume").status == 0
    assert output.read_text() == expected
    assert sorted(read) == list(range(11, 25))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.jsonl", "texts.jsonl"]


def test_results_of_other_settings_are_never_reused(cli, texts, tmp_path, monkeypatch):
    output = tmp_path / "out.jsonl"
    with monkeypatch.context() as patch:
        patch.setattr("spanwise.formats.files.os.fsync", lambda _: os.close(-1))
        assert cli("extract", texts, "-o", output, "--min-score", 1).status == 1
    assert "All was read afresh" in cli("extract", texts, "-o", output, "--resume").err
    assert output.read_text() == cli("extract", texts).out
    assert "--resume needs" in cli("extract", texts, "--resume").err


def test_the_journal_knows_the_schema(cli, tmp_path, monkeypatch):
    text, schema, output = tmp_path / "a.txt", tmp_path / "s.toml", tmp_path / "out.jsonl"
    text.write_text("Siemens bought Varian.")
    wording = '[relations]\n{} = "{{organization}} bought {{organization}}"'
    schema.write_text(wording.format("old"))
    with monkeypatch.context() as patch:
        patch.setattr("spanwise.formats.files.os.fsync", lambda _: os.close(-1))
        assert cli("extract", text, "--schema", schema, "-o", output).status == 1
    schema.write_text(wording.format("new"))
    assert "read afresh" in cli("extract", text, "--schema", schema, "-o", output, "--resume").err
    assert '"label":"new"' in output.read_text().replace(" ", "")


def test_python_writes_what_the_command_writes_and_resumes(cli, texts, tmp_path, capsys):
    output, expected = tmp_path / "out.jsonl", cli("extract", texts, "--min-score", 0.2).out

    def interrupted():
        yield from islice(read_files(texts), 5)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        extract_corpus(interrupted(), output, min_score=0.2, threads=1)
    assert not output.exists()
    extract_corpus(read_files(texts), output, min_score=0.2, resume=True)
    assert "Resuming from an unfinished run of 5" in capsys.readouterr().err
    assert output.read_text() == expected


def test_python_takes_strings_and_refuses_a_wrong_call(tmp_path):
    found = []
    extract_corpus(["Ada Lovelace wrote."], None, write=found.extend)
    assert [entity.name for entity in found[0].entities] == ["Ada Lovelace"]
    with pytest.raises(TypeError, match="read_files"):
        extract_corpus("reports/", tmp_path / "a.jsonl")
    with pytest.raises(UsageError, match="processes"):
        extract_corpus([], tmp_path / "a.jsonl", processes=0)
    with pytest.raises(UsageError, match="suffix"):
        extract_corpus([], tmp_path / "a.xyz")
    assert list(tmp_path.iterdir()) == []


def test_a_journal_of_a_newer_format_is_kept(tmp_path):
    (tmp_path / ".a.unfinished").write_text("spanwise journal, format 2\n")
    with (
        pytest.raises(ValueError, match="newer spanwise"),
        journal_for(tmp_path / "a", "", resume=True),
    ):
        pass
    assert (tmp_path / ".a.unfinished").exists()
