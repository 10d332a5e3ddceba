"""Any Hugging Face encoder, with an embedding of letter case added to its input."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, Self

import transformers
from torch import Tensor, nn

from spanwise.errors import ModelError, UsageError
from spanwise.learning.encoders.batcher import Batcher
from spanwise.learning.encoders.released import OLD_NAMES, read_config, read_tokenizer
from spanwise.learning.training.recipe import Recipe
from spanwise.runtime.hub import split_revision
from spanwise.text.subwords import SubwordTokenizer
from spanwise.text.words import Case

_USUAL_POSITIONS = 512


class Encoder(nn.Module):
    family: ClassVar[Any] = transformers.AutoModel
    batcher: Batcher | None = None

    def __init__(self, transformer: Any) -> None:
        super().__init__()
        if getattr(transformer.base_model, "pooler", None) is not None:
            transformer.base_model.pooler = None
        self.transformer = transformer
        # Starts at zero, so a cased encoder loses nothing by it.
        self.cases = nn.Embedding(len(Case), transformer.get_input_embeddings().weight.shape[1])
        nn.init.zeros_(self.cases.weight)

    @classmethod
    def pretrained(cls, base: str, *, dropout: float) -> tuple[Self, SubwordTokenizer]:
        """Load a hub id or a Hugging Face folder. No weight is left random without an error."""
        transformer, tokenizer, absent = load_pretrained(base, cls.family, dropout=dropout)
        subwords = SubwordTokenizer(tokenizer.backend_tokenizer.to_str())
        if cls.family is not transformers.AutoModel and (absent or subwords.mask_id is None):
            raise ModelError(
                f"The base {base!r} has no masked-LM head or no mask token, so its scores would be "
                "noise. Use one that has, such as google-bert/bert-base-cased."
            )
        return cls(transformer), subwords

    @classmethod
    def from_config(cls, fields: dict[str, Any], *, dropout: float) -> Self:
        """The architecture that `config` describes, with its weights still to be loaded."""
        with quiet():
            config = _with_dropout(transformers.AutoConfig.for_model(**fields), dropout)
            return cls(cls.family.from_config(config, dtype="float32"))

    @property
    def config(self) -> dict[str, Any]:
        fields: dict[str, Any] = json.loads(self.transformer.config.to_json_string(use_diff=False))
        return {key: value for key, value in fields.items() if not key.startswith("_")}

    @property
    def width(self) -> int:
        return int(self.transformer.config.hidden_size)

    @property
    def max_subwords(self) -> int:
        positions = getattr(self.transformer.config, "max_position_embeddings", -1)
        # RoBERTa and its kin count positions from just after the padding id.
        embeddings = getattr(self.transformer.base_model, "embeddings", None)
        padding = getattr(embeddings, "padding_idx", None)
        reserved = 0 if padding is None else padding + 1
        return int(positions - reserved) if positions > 0 else _USUAL_POSITIONS

    def check_window(self, window: int) -> None:
        if window > self.max_subwords:
            raise UsageError(
                f"`model.window` is {window}, but the encoder reads {self.max_subwords}."
            )

    def use_plain_attention(self) -> None:
        """On the CPU it trains faster than the fused kernel, and it exports to simpler graphs."""
        with quiet():
            self.transformer.set_attn_implementation("eager")

    def batch_calls(self, *, half: bool) -> None:
        """For prediction: from now on, single windows from several threads share batches."""
        self.batcher = Batcher(lambda *x: self.run(*x)[0], longest=self.max_subwords, half=half)

    def prepare(self, recipe: Recipe, device_type: str) -> None:
        """Freeze what the recipe says, and choose the faster attention."""
        if recipe.freeze_embeddings:
            self.transformer.get_input_embeddings().requires_grad_(False)
        if recipe.freeze_layers:
            self.freeze_layers(recipe.freeze_layers)
        if device_type == "cpu":
            self.use_plain_attention()

    def freeze_layers(self, count: int) -> None:
        """Fix the lowest layers and all that feeds them, so that no gradient passes through."""
        numbered = {
            weight: int(match[1])
            for name, weight in self.transformer.named_parameters()
            if (match := re.search(r"layers?\.(\d+)\.", name))
        }
        if count > (n_layers := len(set(numbered.values()))):
            raise UsageError(f"`freeze_layers` is {count}, but the encoder has {n_layers} layers.")
        for name, weight in self.named_parameters():
            feeds = "embeddings." in name or name.startswith("cases.")
            if numbered.get(weight, -1 if feeds else count) < count:
                weight.requires_grad_(False)

    def forward(
        self,
        piece_ids: Tensor,
        piece_cases: Tensor,
        mask: Tensor | None = None,
        segments: Tensor | None = None,
    ) -> Tensor:
        """(batch, subword) to (batch, subword, width). `mask` is False on padding."""
        states: Tensor = self.run(self.embed(piece_ids, piece_cases), mask, segments)[0]
        return states

    def embed(self, piece_ids: Tensor, piece_cases: Tensor) -> Tensor:
        embedded: Tensor = self.transformer.get_input_embeddings()(piece_ids) + self.cases(
            piece_cases
        )
        return embedded

    def run(
        self, embedded: Tensor, mask: Tensor | None, segments: Tensor | None = None, **wanted: bool
    ) -> Any:
        """The transformer's whole output. `wanted` asks for more, as `output_attentions` does."""
        if self.batcher and mask is None and len(embedded) == 1 and not any(wanted.values()):
            return (self.batcher(embedded[0], None if segments is None else segments[0])[None],)
        inputs = {"inputs_embeds": embedded, "attention_mask": mask}
        if segments is not None and getattr(self.transformer.config, "type_vocab_size", 0) > 1:
            inputs["token_type_ids"] = segments
        return self.transformer.base_model(**inputs, **wanted)


def load_pretrained(base: str, kind: Any, *, dropout: float) -> tuple[Any, Any, list[str]]:
    """The model as that Auto class builds it, its tokenizer, and the head's missing weights."""
    try:
        with quiet():
            config = read_config(base)
            _require_encoder(base, config)
            tokenizer = read_tokenizer(base, config)
            backend = tokenizer.backend_tokenizer
            name, revision = split_revision(base)
            model, report = kind.from_pretrained(
                name,
                revision=revision,
                config=_with_dropout(config, dropout),
                dtype="float32",
                key_mapping=OLD_NAMES,
                output_loading_info=True,
            )
    except (ModelError, UsageError):
        raise
    except Exception as error:  # transformers, the hub client and safetensors each have theirs
        cause = str(error).strip().partition("\n")[0]
        raise ModelError(
            f"The base {base!r} cannot be loaded: {cause} It must be a bundled model, a model "
            "folder, or a Hugging Face encoder with a fast tokenizer."
        ) from None
    prefix = "" if model.base_model is model else f"{model.base_model_prefix}."
    absent = sorted(key for key in report["missing_keys"] if "pooler" not in key)
    if missing := [key for key in absent if key.startswith(prefix)]:
        raise ModelError(
            f"The base {base!r} lacks {len(missing)} of its encoder's weights, such as "
            f"{missing[0]}. Check that its config.json belongs to its weights."
        )
    if backend.get_vocab_size() <= len(backend.get_added_tokens_decoder()):
        raise ModelError(f"The base {base!r} has no vocabulary. Add its tokenizer files.")
    return model, tokenizer, absent


def _require_encoder(base: str, config: Any) -> None:
    causal = any(name.endswith(("CausalLM", "LMHeadModel")) for name in config.architectures or [])
    if causal or getattr(config, "is_encoder_decoder", False):
        raise ModelError(
            f"The base {base!r} is a {config.model_type} model that generates text. Use an encoder "
            "such as BERT, RoBERTa, DeBERTa or MiniLM."
        )


def _with_dropout(config: Any, dropout: float) -> Any:
    for name, value in config.to_dict().items():
        if "dropout" in name and type(value) in (int, float):
            setattr(config, name, dropout)
    return config


@contextmanager
def quiet() -> Iterator[None]:
    """Hide transformers' reports of unused task heads, and leave its settings as they were."""
    logging = transformers.utils.logging
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
