"""Fixtures. Torch is imported only by those that train, so it cannot leak into the others."""

import gc
import io
import os
import shutil
import sys
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

import spanwise
from spanwise.cli.app import main
from spanwise.runtime import backend

from helpers import TINY_HEADS, save_tiny_encoder, toy_document, write_jsonl

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
gc.set_threshold(50_000)  # imports and exports make millions of objects that live on
os.environ.setdefault("OMP_NUM_THREADS", "1")  # tiny models only lose by more threads


@pytest.fixture(scope="session", autouse=True)
def bundled_graphs_load_once():
    """A session holds no state, and loading it is most of a short command's time."""
    bundled, load = str(Path(spanwise.__file__).parent), backend.onnx_session
    once = cache(load)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            backend,
            "onnx_session",
            lambda graph: (once if str(graph).startswith(bundled) else load)(graph),
        )
        yield


@pytest.fixture(scope="session")
def extractor():
    return spanwise.Extractor.load()


@pytest.fixture(scope="session")
def public_data():
    if "SPANWISE_DATA" not in os.environ:
        pytest.skip("set SPANWISE_DATA to the folder of public data sets")
    return Path(os.environ["SPANWISE_DATA"])


@pytest.fixture(scope="session")
def toy_recipe(tmp_path_factory):
    """Arguments of `spanwise.train` for a tiny encoder on toy data."""
    folder = tmp_path_factory.mktemp("toy")
    return {
        "train": write_jsonl(folder / "train.jsonl", map(toy_document, range(60))),
        "dev": write_jsonl(folder / "dev.jsonl", map(toy_document, range(100, 108))),
        "base": save_tiny_encoder(folder / "encoder"),
        "model": TINY_HEADS,
        "encoder_lr": 3e-3,
        "head_lr": 5e-3,
        "batch_size": 4,
        "freeze_embeddings": False,
        "device": "cpu",
        "precision": "fp32",
        "export": "none",
    }


@pytest.fixture(scope="session")
def toy_model(toy_recipe, tmp_path_factory):
    """The folder of a tiny model that has learned the toy data, with its int8 export."""
    folder = tmp_path_factory.mktemp("trained") / "toy"
    spanwise.train("graph", output=folder, **toy_recipe | {"epochs": 20, "export": "int8"})
    return folder


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs the command in this process."""

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=ended.value.code, out=out, err=err)

    return run


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("install Chromium to test the pages")
    from playwright.sync_api import sync_playwright

    flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=flags)


@pytest.fixture
def page(browser):
    """A tab in which any error, or a refusal by the security policy, fails the test."""
    tab, faults = browser.new_page(viewport={"width": 1300, "height": 800}), []
    tab.on("pageerror", faults.append)
    tab.on("console", lambda note: note.type == "error" and faults.append(note.text))
    yield tab
    tab.close()
    assert not [fault for fault in faults if "status of 4" not in str(fault)]
