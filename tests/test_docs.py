"""The manual's examples, run in order as a reader would, on toy files.

Only what a test cannot afford is changed: models from the hub and the bases of training are tiny,
training takes one step, and servers listen on free ports of the loopback address.
"""

import dataclasses
import inspect
import json
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
import time
import tomllib
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pytest
from distributed import Client

import spanwise
from spanwise.formats.datasets import DatasetReader
from spanwise.formats.schemas import load_schema

from doc_files import ROOT, write_files
from helpers import (
    run_on_two_processes,
    save_tiny_deberta,
    save_tiny_encoder,
    toy_judgements,
    write_jsonl,
)

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
ENCODERS = ("google-bert/bert-base-cased", "distilbert/distilroberta-base", "spanbert-base-cased")
# One downloads a model and the other needs a Neo4j server.
NOT_RUN = ("python -m spacy download ", "neo4j-admin ")

each_page = pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)


def blocks(path):
    return re.findall(r"^```(\w*)\n(.*?)^```", path.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """Folders in place of the hub's ids."""
    import transformers

    folder = tmp_path_factory.mktemp("hub")
    encoder = save_tiny_encoder(folder / "lm", masked_lm=True, max_position_embeddings=512)
    reader = shutil.copytree(encoder, folder / "qa")
    transformers.AutoModelForQuestionAnswering.from_pretrained(encoder).save_pretrained(reader)
    toys = write_jsonl(folder / "toys.jsonl", map(toy_judgements, range(4)))
    deberta, claims = save_tiny_deberta(folder / "deberta"), folder / "claims"
    spanwise.train("claims", output=claims, train=toys, base=deberta, max_steps=1, export="none")
    others = {"deepset/roberta-base-squad2": str(reader), "reader-en/claims": str(claims)}
    return dict.fromkeys(ENCODERS, str(encoder)) | others


class Shell:
    def __init__(self, cli, tiny, stack):
        self._cli, self._tiny, self._stack, self._port = cli, tiny, stack, free_port()

    def run(self, line):
        line = line.replace("HOST:8786", "127.0.0.1:8000").replace(":8000", f":{self._port}")
        words = [self._tiny.get(word, word) for word in shlex.split(line, comments=True)]
        match words:
            case ["echo", text, "|", "spanwise", *arguments]:
                self._spanwise(arguments, stdin=text.encode())
            case ["spanwise", *arguments, ">", file]:
                Path(file).write_text(self._cli(*arguments).out, "utf-8")
            case ["spanwise", "serve"]:
                self._start([*words, "--port", str(self._port)])
            case ["spanwise", *arguments]:
                self._spanwise(self._shortened(arguments))
            case ["dask", "scheduler", "&"]:
                self._start([*words[:-1], *self._loopback(), "--port", str(self._port)])
            case ["dask", "worker", *_, "&"]:
                self._start([word.replace("auto", "1") for word in words[:-1]] + self._loopback())
                with Client(words[2], set_as_default=False) as client:
                    client.wait_for_workers(1, timeout=60)
            case ["torchrun", "--nproc-per-node", _, "-m", "spanwise", *arguments]:
                run_on_two_processes(["-m", "spanwise", *self._shortened(arguments)])
            case ["curl", *_]:
                reply = subprocess.check_output([*words, "-fsS", "--noproxy", "*"], timeout=60)
                assert spanwise.Document.from_json(reply).entities
            case ["make", target]:  # .ci/run calls make, and installs on a bare machine
                subprocess.run(["make", "--dry-run", target], cwd=ROOT, check=True)
            case ["pip", "install", "."]:  # `make install-check` does this
                pass
            case ["pip", "install", wanted]:
                project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
                assert set(re.findall(r"\w+", wanted)) <= project["optional-dependencies"].keys()
            case _:
                assert not words or line.startswith(NOT_RUN), f"Nothing runs: {line}"

    def _spanwise(self, arguments, **how):
        written = [Path(arguments[n + 1]) for n, word in enumerate(arguments) if word == "-o"]
        for earlier in filter(Path.exists, written):
            os.utime(earlier, (0, 0))
        result = self._cli(*arguments, **how)
        assert result.status == 0, (arguments, result.err)
        assert all(path.stat().st_mtime for path in written)
        assert written or result.out or arguments[0] == "export"

    def _shortened(self, arguments):
        if arguments[0] not in ("train", "pretrain"):
            return arguments
        base = [] if "--base" in arguments else ["--base", self._tiny[ENCODERS[0]]]
        if "--schema" in arguments or arguments[1] == "claims":
            base = ["--base", self._tiny["reader-en/claims"], "--set", "freeze_layers=0"]
        return [*arguments, *base, "--max-steps", "1", "--batch-size", "2", "--set", "export=none"]

    def _loopback(self):
        return ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]

    def _start(self, words):
        process = subprocess.Popen([Path(sys.executable).with_name(words[0]), *words[1:]])
        self._stack.callback(process.wait, timeout=60)
        self._stack.callback(process.terminate)
        for _ in range(600):
            assert process.poll() is None, words
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self._port)) == 0:
                    return
            time.sleep(0.1)
        pytest.fail(f"Nothing listens after: {words}")


@each_page
@pytest.mark.filterwarnings("ignore::spanwise.SpanwiseWarning")
def test_the_examples_run(path, tiny, cli, tmp_path, monkeypatch):
    if "curl " in path.read_text("utf-8") and not shutil.which("curl"):
        pytest.skip("install curl")
    write_files(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SPANWISE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    short = partial(spanwise.train, base=tiny[ENCODERS[0]], max_steps=1, export="none")
    monkeypatch.setattr(spanwise, "train", short)
    with ExitStack() as stack:
        shell = Shell(cli, tiny, stack)
        for language, code in blocks(path):
            if language == "python":
                exec(compile(code, path.name, "exec"), {})
            elif language == "json":
                for record in re.split(r"\n(?=\{)", code):
                    if "claims" in json.loads(record):
                        Path("shown.jsonl").write_text(record.replace("\n", ""), "utf-8")
                        assert DatasetReader().read(Path("shown.jsonl"))[0].detail.claims
                    elif "text" in json.loads(record):
                        assert spanwise.Document.from_json(record).entities
            elif language == "toml":
                schema = load_schema(tomllib.loads(code))
                assert schema.relations or schema.entities or schema.fields
            elif language == "text":
                assert_is_the_demos_output(code)
            else:
                assert language == "sh"
                for line in code.replace("\\\n", "").splitlines():
                    shell.run(line)


def assert_is_the_demos_output(table):
    """Only its sure rows, since scores differ a little between processors."""
    rows = [re.split(r" {2,}", line) for line in table.splitlines()]
    sure = {tuple(row[:3]) for row in rows if len(row) > 4 and re.fullmatch(r"0\.[89]\d", row[-2])}
    story = (ROOT / "examples/takeover.txt").read_text("utf-8")
    assert sure
    assert sure <= set(spanwise.Extractor.load().extract(story, schema="business").triples())


@each_page
def test_links_and_named_files_exist(path):
    text = path.read_text("utf-8")
    for target, anchor in re.findall(r"\]\(([^)#]*)(?:#([^)]+))?\)", text):
        linked = path.parent / target if target else path
        assert linked.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
    for name in re.findall(r"(?<![\w/])(?:benchmarks|recipes|tests)/[\w/.*-]*[\w/]", text):
        assert (ROOT / name).exists() or list(ROOT.glob(name)), name


def test_the_python_page_has_every_public_name_and_field():
    text = (ROOT / "docs/python.md").read_text("utf-8")
    for name in spanwise.__all__:
        public = getattr(spanwise, name)
        [row] = re.findall(rf"^\| `{name}\b.*", text, re.MULTILINE)
        if dataclasses.is_dataclass(public):
            assert all(f"`{field.name}`" in row for field in dataclasses.fields(public)), name
        members = [(name, public)] if inspect.isfunction(public) else vars(public).items()
        for member, _ in members:
            function = public if member == name else getattr(public, member)
            if not member.startswith("_") and inspect.isroutine(function):
                own = [p for p in inspect.signature(function).parameters if p != "self"]
                written = re.findall(rf"`{member}\((.*?)\)`", text)
                assert own in [re.findall(r"\w+", arguments) for arguments in written], member
