"""The device and the arithmetic that a run uses."""

import ctypes
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

import torch
from accelerate import (
    Accelerator,
    AutocastKwargs,
    DistributedDataParallelKwargs,
    InitProcessGroupKwargs,
)
from accelerate.state import AcceleratorState
from torch import autocast

from spanwise.errors import UsageError

# For the slowest process, which may be preparing a large data set or saving to a slow disk.
_LONGEST_WAIT = timedelta(hours=2)


def choose_device(wanted: str) -> torch.device:
    """The wanted device or an error; never another one in silence."""
    available = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    available["cpu"] = True
    if wanted == "auto":
        return torch.device(next(kind for kind, present in available.items() if present))
    kind, _, index = wanted.partition(":")
    if not available.get(kind) or (index and not index.isdigit()):
        present = ", ".join(kind for kind, present in available.items() if present)
        raise UsageError(f"The device {wanted!r} is not available. This machine has: {present}.")
    return torch.device(wanted)


def batches_windows(device: torch.device) -> bool:
    """Whether prediction joins windows into batches. A CPU gains nothing by it."""
    return device.type != "cpu"


def fp32_on_cpu() -> autocast:
    """For heads whose shapes differ with every window: the CPU compiles a bf16 kernel for each.

    On a GPU they run in half precision, so they must be right in that too.
    """
    return autocast("cpu", enabled=False)


def choose_precision(wanted: str, device: torch.device) -> str:
    """Mixed precision by default wherever the hardware does it natively."""
    if wanted == "fp16" and device.type != "cuda":
        raise UsageError("fp16 needs a CUDA device. Use the precision bf16 or fp32.")
    if wanted != "auto":
        return wanted
    if device.type == "cuda":
        return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    return "bf16" if device.type == "cpu" and _cpu_gains_from_bf16() else "fp32"


def _cpu_gains_from_bf16() -> bool:
    """Intel's AVX-512 instructions for bf16 are slower than its fp32 ones, unlike AMD's."""
    has: dict[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()
    is_intel = "intel" in has.get("cpu_name", "").lower()
    return bool(has.get("amx_bf16") or (has.get("avx512_bf16") and not is_intel))


def describe(accelerator: Accelerator) -> str:
    parts = [accelerator.device.type, accelerator.mixed_precision.replace("no", "fp32")]
    processes = accelerator.num_processes
    return ", ".join(parts + [f"{processes} processes"] * (processes > 1))


def _keep_freed_memory() -> None:
    """Stop glibc from giving the system back what every step has to ask for again."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3  # from malloc.h
        ctypes.CDLL(None).mallopt(trim_threshold, 1 << 30)
        ctypes.CDLL(None).mallopt(mmap_threshold, 32 << 20)


@contextmanager
def accelerated(device: str, precision: str) -> Iterator[Accelerator]:
    chosen = choose_device(device)
    arithmetic = choose_precision(precision, chosen)
    if chosen.type == "cpu":
        _keep_freed_memory()
    accelerator = Accelerator(
        cpu=chosen.type == "cpu",
        mixed_precision="no" if arithmetic == "fp32" else arithmetic,
        kwargs_handlers=[
            # A batch may have no labels for one of the heads.
            DistributedDataParallelKwargs(find_unused_parameters=True),
            # A head that first runs without gradients would be cached without them.
            AutocastKwargs(cache_enabled=False),
            InitProcessGroupKwargs(timeout=_LONGEST_WAIT),
        ],
    )
    try:
        yield accelerator
    finally:
        if "WORLD_SIZE" in os.environ:
            accelerator.end_training()
        # Accelerate's state is global, and would refuse a later run with another precision.
        AcceleratorState._reset_state(reset_partial_state=True)
