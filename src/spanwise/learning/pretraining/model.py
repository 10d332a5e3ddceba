"""An encoder under several objectives, and the Hugging Face folder that it becomes."""

import os
import tempfile
from pathlib import Path
from typing import Any

import transformers
from torch import Tensor, nn

from spanwise.errors import ModelError, UsageError, warn
from spanwise.learning.encoders.encoder import load_pretrained, quiet
from spanwise.learning.encoders.masked_lm import MaskedLmEncoder
from spanwise.learning.encoders.released import read_config, saved_weights
from spanwise.learning.pretraining.mlm import MaskedLanguageModel
from spanwise.learning.pretraining.mrp import MentionReference
from spanwise.learning.pretraining.objective import Batch, Objective
from spanwise.learning.pretraining.options import PretrainingOptions
from spanwise.learning.pretraining.sbo import SpanBoundary
from spanwise.learning.pretraining.wae import AnchorExtraction
from spanwise.learning.task import TaskModel
from spanwise.text.subwords import SubwordTokenizer

CONFIG = "config.json"
OBJECTIVES: dict[str, type[Objective]] = {
    "mlm": MaskedLanguageModel,
    "sbo": SpanBoundary,
    "mrp": MentionReference,
    "wae": AnchorExtraction,
}


class PretrainingModel(TaskModel):
    """An objective of weight 0 has no head and no loss. It only sets how subwords are masked."""

    encoder: MaskedLmEncoder

    def __init__(self, base: str, options: PretrainingOptions, *, dropout: float) -> None:
        super().__init__()
        self.loss_weights = {name: weight for name, weight in options.objectives.items() if weight}
        reads_text = any(OBJECTIVES[name].corpus == "text" for name in options.objectives)
        kind = transformers.AutoModelForMaskedLM if reads_text else transformers.AutoModel
        transformer, self._tokenizer, missing = load_pretrained(base, kind, dropout=dropout)
        self.tokenizer = SubwordTokenizer(self._tokenizer.backend_tokenizer.to_str())
        if reads_text and self.tokenizer.mask_id is None:
            raise ModelError(f"The base {base!r} has no mask token, so it is no masked LM.")
        if missing and "mlm" in self.loss_weights:
            warn(f"The base {base!r} has no masked-LM head, so a new one starts from random.")
        with quiet():  # the output keeps the base's dropout, whatever this run uses
            self._config = read_config(base)

        self.encoder = MaskedLmEncoder(transformer)
        self.encoder.cases.requires_grad_(False)  # a Hugging Face folder has no place for it
        self.objectives = {
            name: OBJECTIVES[name](self.encoder, options) for name in self.loss_weights
        }
        self.heads = nn.ModuleDict(self.objectives)
        for name, objective in self.objectives.items():
            _continue_head(name, objective, base)

    def states(self, batch: Batch) -> Tensor:
        ids = batch["piece_ids"]
        states: Tensor = self.encoder(ids, 0 * ids, batch["mask"], batch.get("piece_segments"))
        return states

    def forward(self, batches: dict[str, Any]) -> dict[str, Tensor]:
        kinds = dict.fromkeys(objective.corpus for objective in self.objectives.values())
        states = {kind: self.states(batches[kind]) for kind in kinds}
        return {
            name: objective.loss(self.encoder, states[objective.corpus], batches[objective.corpus])
            for name, objective in self.objectives.items()
        }

    def save(self, output: Path) -> None:
        """The heads lie beside the encoder's weights, where `AutoModel` passes them over."""
        transformer = self.encoder.transformer
        weights = transformer.state_dict()
        for objective in self.objectives.values():
            weights |= objective.head.state_dict(prefix=objective.saved_under)
        with tempfile.TemporaryDirectory(dir=output, prefix=".") as scratch, quiet():
            transformer.save_pretrained(scratch, state_dict=weights, max_shard_size="1000GB")
            self._tokenizer.save_pretrained(scratch)
            self._config.update({"architectures": [type(transformer).__name__], "dtype": "float32"})
            self._config.save_pretrained(scratch)
            mode = Path(scratch, CONFIG).stat().st_mode
            for name in sorted(os.listdir(scratch), key=lambda name: name == CONFIG):
                Path(scratch, name).chmod(mode)
                Path(scratch, name).replace(output / name)


def _continue_head(name: str, objective: Objective, base: str) -> None:
    """Start from the base's own head for this objective, if it has one."""
    keys = {objective.saved_under + key: key for key in objective.head.state_dict()}
    saved = saved_weights(base, tuple(keys)) if keys else {}
    if not saved:
        return
    try:
        objective.head.load_state_dict(
            {keys[key]: saved[key] for key in keys.keys() & saved.keys()}
        )
    except RuntimeError:
        raise UsageError(
            f"The base {base!r} has a head for {name} of another shape than the recipe's. Use the "
            "[model] settings that it was trained with."
        ) from None
