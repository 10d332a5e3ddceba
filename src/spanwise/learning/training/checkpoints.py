"""A run's saved state. Each file is replaced atomically, so a kill leaves the last whole one."""

import json
import shutil
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from spanwise.errors import ModelError, UsageError
from spanwise.formats.files import atomic_path

FORMAT = 1
FOLDER = "spanwise-checkpoint"


class RunState(msgspec.Struct, kw_only=True):
    step: int = 0
    seconds: float = 0.0
    best_step: int | None = None
    best_score: float | None = None
    evaluations_since_best: int = 0
    scores_before: dict[str, float] | None = None
    scaler: dict[str, Any] | None = None  # fp16's loss scale


def save_tensors(
    tensors: dict[str, Tensor], path: Path, metadata: dict[str, str] | None = None
) -> None:
    # Copies, because safetensors refuses tied weights that share their memory.
    copies = {name: tensor.detach().cpu().contiguous().clone() for name, tensor in tensors.items()}
    with atomic_path(path) as scratch:
        try:
            save_file(copies, scratch, metadata)
        except SafetensorError as error:
            raise OSError(f"{path} cannot be written ({error}). Check the free space") from None


@dataclass(frozen=True, slots=True)
class Checkpoints:
    """`identity` describes the run; a checkpoint of any other run is refused."""

    output: Path
    identity: dict[str, Any]

    @property
    def _latest(self) -> Path:
        return self.output / FOLDER / "latest.safetensors"

    def _best(self, step: int) -> Path:
        return self.output / FOLDER / f"best-{step}.safetensors"

    def save_best(self, model: nn.Module, step: int) -> None:
        save_tensors(model.state_dict(), self._best(step))

    def load_best(self, model: nn.Module, step: int) -> None:
        try:
            model.load_state_dict(load_file(self._best(step)))
        except (SafetensorError, OSError, RuntimeError) as error:
            raise _damaged(self._best(step), error) from None

    def save(self, model: nn.Module, optimizer: torch.optim.Optimizer, state: RunState) -> None:
        tensors = {f"model/{name}": tensor for name, tensor in model.state_dict().items()}
        for index, slots in optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer/{index}/{slot}": tensor for slot, tensor in slots.items()}
        metadata = {
            "format": str(FORMAT),
            "identity": json.dumps(self.identity),
            "state": msgspec.json.encode(state).decode(),
        }
        save_tensors(tensors, self._latest, metadata)
        # Older best weights go only now that no checkpoint points at them.
        for path in self._latest.parent.iterdir():
            if path not in (self._latest, self._best(state.best_step or 0)):
                path.unlink()

    def restore(self, model: nn.Module, optimizer: torch.optim.Optimizer) -> RunState:
        """Load the latest checkpoint into the model and optimizer, if there is one."""
        if not self._latest.exists():
            return RunState()
        weights: dict[str, Tensor] = {}
        slots: defaultdict[int, dict[str, Tensor]] = defaultdict(dict)
        try:
            with safe_open(self._latest, framework="pt") as saved:
                metadata = saved.metadata() or {}
                self._check(metadata)
                for key in saved.keys():  # noqa: SIM118 - not a mapping
                    match key.split("/"):
                        case ["model", name]:
                            weights[name] = saved.get_tensor(key)
                        case ["optimizer", index, slot]:
                            slots[int(index)][slot] = saved.get_tensor(key).clone()
            model.load_state_dict(weights)
            optimizer.load_state_dict(optimizer.state_dict() | {"state": dict(slots)})
            return msgspec.json.decode(metadata["state"], type=RunState)
        except (SafetensorError, OSError, KeyError, RuntimeError, msgspec.DecodeError) as error:
            raise _damaged(self._latest, error) from None

    def resumable(self) -> bool:
        """Whether there is a readable checkpoint of this very run."""
        try:
            with safe_open(self._latest, framework="pt") as saved:
                self._check(saved.metadata() or {})
        except (SafetensorError, OSError, KeyError, ModelError, UsageError):
            return False
        return True

    def clear(self) -> None:
        shutil.rmtree(self.output / FOLDER, ignore_errors=True)

    def _check(self, metadata: dict[str, str]) -> None:
        if metadata["format"] != str(FORMAT):
            raise ModelError(
                f"The checkpoint {self._latest} has format {metadata['format']}, and this "
                f"spanwise reads format {FORMAT}. Upgrade spanwise."
            )
        saved, current = json.loads(metadata["identity"]), json.loads(json.dumps(self.identity))
        # Only saved keys are compared, so a release that adds a recipe key still resumes.
        if changed := [key for key in saved if not _same(saved[key], current.get(key))]:
            raise UsageError(
                f"{self.output} holds an unfinished run that differs in: {', '.join(changed)}. "
                "Repeat that run's command to resume it, or start afresh with --overwrite."
            )


def _same(saved: Any, current: Any) -> bool:
    if isinstance(saved, dict) and isinstance(current, dict):
        return all(_same(value, current.get(key)) for key, value in saved.items())
    if isinstance(saved, list) and isinstance(current, list) and len(saved) == len(current):
        return all(map(_same, saved, current))
    return bool(saved == current)


def _damaged(path: Path, error: Exception) -> ModelError:
    cause = str(error).partition("\n")[0]
    return ModelError(f"The checkpoint {path} is damaged ({cause}). Start afresh with --overwrite.")
