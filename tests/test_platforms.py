"""What differs on Windows, on Intel Macs and on Linux without a GPU."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from spanwise.corpus import workers

ROOT = Path(__file__).parent.parent


@pytest.mark.parametrize(("platform", "size"), [("win32", 61), ("linux", 128)])
def test_a_pool_on_windows_has_no_more_processes_than_it_can_wait_for(platform, size, monkeypatch):
    asked = []
    monkeypatch.setattr(sys, "platform", platform)
    monkeypatch.setattr(workers, "core_count", lambda: 128)
    monkeypatch.setattr(
        workers, "ProcessPoolExecutor", lambda n, *_: asked.append(n) or ThreadPoolExecutor(1)
    )
    with workers.start_workers(None, None) as started:
        assert asked == [started.size] == [size]


@pytest.mark.parametrize(
    "system", ["darwin x86_64", "darwin arm64", "linux x86_64", "win32 AMD64"], ids=str
)
def test_only_intel_macs_get_the_last_onnx_runtime_that_was_built_for_them(system):
    lines = (ROOT / "constraints.txt").read_text("utf-8").splitlines()
    pins = [Requirement(line.split("#")[0]) for line in lines if line.startswith("onnxruntime=")]
    machine = dict(zip(["sys_platform", "platform_machine"], system.split(), strict=True))
    [pin] = [pin for pin in pins if pin.marker.evaluate(machine)]
    assert ("1.23.2" in pin.specifier) == (system == "darwin x86_64")


@pytest.mark.skipif(not shutil.which("make"), reason="install make")
@pytest.mark.parametrize(
    ("variables", "asked"),
    [
        ("SYSTEM=Linux", "torch==2.13.0+cpu"),
        ("SYSTEM=Linux TORCH_INDEX=wheels", "torch==2.13.0+cpu --extra-index-url wheels"),
        ("SYSTEM=Linux TORCH=torch", "torch"),
        ("SYSTEM=Darwin", "torch==2.13.0"),
    ],
)
def test_make_stops_rather_than_take_another_build_of_torch(variables, asked, tmp_path):
    (tmp_path / "pyvenv.cfg").touch()
    (tmp_path / "pip.sh").write_text('echo "$@"; exit 1')
    flags = ["--silent", f"VENV={tmp_path}", f"INSTALL=sh {tmp_path}/pip.sh", *variables.split()]
    done = subprocess.run(
        ["make", *flags, f"{tmp_path}/.dev"],
        cwd=ROOT,
        env={"PATH": os.environ["PATH"]},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout) == (2, f"{asked}\n")
    assert "add TORCH_INDEX=URL" in done.stderr
