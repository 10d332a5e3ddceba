"""A pre-training run from start to end: check, stream, train, save."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec
import torch

from spanwise.corpus.prepare.shards import Corpus, Kind
from spanwise.errors import UsageError, warn
from spanwise.formats.files import check_output, write_atomically
from spanwise.learning.pretraining.card import pretraining_card
from spanwise.learning.pretraining.model import CONFIG, OBJECTIVES, PretrainingModel
from spanwise.learning.pretraining.options import PretrainingOptions
from spanwise.learning.pretraining.stream import ShardStream
from spanwise.learning.pretraining.task import Pretraining, Streams
from spanwise.learning.training import checkpoints
from spanwise.learning.training.hardware import accelerated, describe
from spanwise.learning.training.recipe import DataSource, Recipe, parse_options
from spanwise.learning.training.run import check_recipe, claimed_run, find_base
from spanwise.learning.training.schedule import StreamPlan
from spanwise.learning.training.trainer import Trainer
from spanwise.runtime.folder import CARD, RECIPE
from spanwise.view.console import say

DEFAULTS = {"batch_size": 4, "freeze_embeddings": False, "eval_every": 1000, "export": "none"}

_LONGEST_DEFAULT_WINDOW = 512
_UNUSED_KEYS = "dev dev_share dev_half shots data_format min_steps step_pieces".split()


def run_pretraining(
    recipe: Recipe, output: Path, *, data_dir: Path, overwrite: bool
) -> dict[str, float]:
    _refuse_unused_keys(recipe)
    options = resolve_options(parse_options(recipe.model, PretrainingOptions))
    active = [name for name, weight in options.objectives.items() if weight]
    metrics = [metric for name in active for metric in (f"{name}_loss", *OBJECTIVES[name].metrics)]
    check_recipe(recipe, PretrainingOptions, ["loss", *metrics])
    check_output(
        output, unfinished=checkpoints.FOLDER, finished=[CONFIG, RECIPE], overwrite=overwrite
    )
    corpora = [Corpus.open(data_dir / Path(source.path).expanduser()) for source in recipe.train]
    by_kind = _by_kind(corpora, options)
    base = find_base(recipe, output)
    if not isinstance(base, str):
        raise UsageError(
            f"{recipe.base} is a spanwise model, and pre-training needs a Hugging Face masked LM, "
            "such as distilbert/distilroberta-base."
        )

    with accelerated(recipe.device, recipe.precision) as accelerator:
        torch.manual_seed(recipe.seed)
        model = PretrainingModel(base, options, dropout=recipe.encoder_dropout)
        window = options.window or min(model.encoder.max_subwords, _LONGEST_DEFAULT_WINDOW)
        model.encoder.check_window(window)
        model.encoder.prepare(recipe, accelerator.device.type)
        options = msgspec.structs.replace(options, window=window)
        recipe = msgspec.structs.replace(recipe, model=msgspec.to_builtins(options))

        streams = {
            kind: ShardStream(group, "train", recipe.seed) for kind, group in by_kind.items()
        }
        task, dev = Pretraining(model, options, streams.get("text")), _dev(by_kind, options)
        size = max(map(len, streams.values()))
        plan = StreamPlan(size, recipe, processes=accelerator.num_processes)
        # Only the whole step's size matters, so a run may resume on another number of devices.
        identity = {
            k: v for k, v in recipe.identity().items() if k not in ("batch_size", "accumulation")
        }
        identity |= {"data": _checksum(corpora), "steps": plan.total_steps}
        identity["step_size"] = plan.step_size
        saved = checkpoints.Checkpoints(output, identity)

        with claimed_run(saved, accelerator, overwrite=overwrite):
            if accelerator.is_main_process:
                say(
                    f"Pre-training {recipe.base} with {', '.join(model.loss_weights)} on {size:,} "
                    f"records for {plan.total_steps:,} steps ({describe(accelerator)})."
                )
            trainer = Trainer(
                task,
                Streams(streams),
                dev,
                schedule=plan,
                recipe=recipe,
                checkpoints=saved,
                accelerator=accelerator,
                keep_last=not (recipe.select_by or recipe.patience),
            )
            state = trainer.fit(score_first=True)
            scores = trainer.dev_scores(state.best_step) or trainer.score()
            if not accelerator.is_main_process:
                return {}

            card = pretraining_card(output.name, recipe, corpora, state, scores)
            write_atomically(output / CARD, card)
            write_atomically(output / RECIPE, recipe.to_toml())
            model.save(output)
            if trainer.finished:
                saved.clear()
            say(f"Saved the weights of step {state.best_step:,} in {output}.")
            return scores


def resolve_options(options: PretrainingOptions) -> PretrainingOptions:
    """With what the objectives imply: their papers' masking, and the masked-LM loss beside them."""
    weights = options.objectives
    if unknown := sorted(weights.keys() - OBJECTIVES.keys()):
        raise UsageError(
            f"There is no objective {unknown[0]!r}. Choose from: {', '.join(OBJECTIVES)}."
        )
    if not all(map(math.isfinite, weights.values())):
        raise UsageError("The weight of an objective must be a finite number.")
    schemes = [
        kind.masking for name, kind in OBJECTIVES.items() if name in weights and kind.masking
    ]
    weights = ({"mlm": 1.0} if schemes else {}) | weights
    if not any(weights.values()):
        raise UsageError(
            f"Nothing to learn. Give --objective with one of: {', '.join(OBJECTIVES)}."
        )
    return msgspec.structs.replace(
        options,
        objectives={name: weights[name] for name in OBJECTIVES if name in weights},
        masking=options.masking or next(iter(schemes), "piece"),
    )


def _refuse_unused_keys(recipe: Recipe) -> None:
    usual = Recipe(task=recipe.task)
    unused = [key for key in _UNUSED_KEYS if getattr(recipe, key) != getattr(usual, key)]
    unused += ["export"] * (recipe.export != "none")
    if unused:
        raise UsageError(f"`{unused[0]}` has no meaning in pre-training. Leave it out.")
    if any(s != DataSource(path=s.path, credit=s.credit) for s in recipe.train):
        raise UsageError("In pre-training, a [[train]] table takes only `path` and `credit`.")


def _by_kind(corpora: Sequence[Corpus], options: PretrainingOptions) -> dict[Kind, list[Corpus]]:
    wanted = {
        OBJECTIVES[name].corpus: name for name, weight in options.objectives.items() if weight
    }
    found = defaultdict(list)
    for corpus in corpora:
        found[corpus.manifest.kind].append(corpus)
    for kind, name in wanted.items():
        if kind not in found:
            raise UsageError(
                f"The objective {name} needs a corpus from `spanwise prepare {kind}`, and --data "
                "names none."
            )
    for kind in found.keys() - wanted.keys():
        warn(f"No objective reads {kind}, so {found[kind][0].path} is not used.")
    mentions = sum(corpus.manifest.counts.get("repeated_mentions", 0) for corpus in corpora)
    if "mrp" in options.objectives and not mentions:
        raise UsageError(
            "The objective mrp needs repeated nouns or chains, and the corpus has none. Prepare "
            "it again after: python -m spacy download en_core_web_sm"
        )
    return {kind: found[kind] for kind in wanted}


def _dev(
    by_kind: Mapping[Kind, list[Corpus]], options: PretrainingOptions
) -> list[tuple[Kind, bytes]]:
    records = []
    for kind, corpora in by_kind.items():
        stream = ShardStream(corpora, "dev", seed=0)
        if not stream:
            warn(f"{corpora[0].path} holds nothing out, so the dev scores are on training data.")
            stream = ShardStream(corpora, "train", seed=0)
        records += [(kind, line) for line in stream.first(options.dev_records)]
    return records


def _checksum(corpora: Sequence[Corpus]) -> str:
    digests = (shard.sha256 for corpus in corpora for shard in corpus.manifest.shards)
    return hashlib.sha256("".join(digests).encode()).hexdigest()
