"""The one training loop. A task supplies batches, losses and dev scores; never a loop."""

import time
from collections import Counter
from collections.abc import Sequence
from contextlib import closing, nullcontext
from typing import Any, Protocol

import msgspec
import numpy as np
import torch
from accelerate import Accelerator
from accelerate.utils import broadcast, broadcast_object_list, send_to_device

from spanwise.errors import UsageError
from spanwise.learning.task import TaskModel, Trainable
from spanwise.learning.training.checkpoints import Checkpoints, RunState
from spanwise.learning.training.hardware import batches_windows
from spanwise.learning.training.journal import Journal
from spanwise.learning.training.recipe import Recipe
from spanwise.learning.training.schedule import Plan, Step
from spanwise.learning.training.sharing import Sharing
from spanwise.runtime.threads import thread_count


class Examples(Protocol):
    def __getitem__(self, index: int, /) -> Any: ...


class Trainer:
    """Trains `task.model` in place and leaves it with the weights that were best on dev.

    With `keep_last`, dev is scored but chooses nothing.
    """

    def __init__(
        self,
        task: Trainable[Any, Any],
        examples: Examples,
        dev: Sequence[Any],
        *,
        schedule: Plan,
        recipe: Recipe,
        checkpoints: Checkpoints,
        accelerator: Accelerator,
        keep_last: bool = False,
    ) -> None:
        self._task, self._examples, self._dev = task, examples, dev
        self._schedule, self._recipe, self._keep_last = schedule, recipe, keep_last
        self._checkpoints, self._accelerator = checkpoints, accelerator
        optimizer = _optimizer(task.model.to(accelerator.device), recipe)
        self._model, self._optimizer = accelerator.prepare(task.model, optimizer)
        self._peak_rates = [group["lr"] for group in optimizer.param_groups]
        self._last_scores: tuple[int, dict[str, float]] = -1, {}
        self.state = checkpoints.restore(task.model, optimizer)
        if accelerator.scaler and self.state.scaler:
            accelerator.scaler.load_state_dict(self.state.scaler)
        self._journal = Journal(
            checkpoints.output,
            total_steps=schedule.total_steps,
            resumed_at=self.state.step,
            tensorboard=recipe.tensorboard,
            silent=not accelerator.is_main_process,
        )

    @property
    def finished(self) -> bool:
        """False if the run could go on, as after its time budget ran out."""
        patience = self._recipe.patience
        stalled = patience is not None and self.state.evaluations_since_best >= patience
        return stalled or self.state.step == self._schedule.total_steps

    def fit(self, *, score_first: bool) -> RunState:
        """`score_first` records the dev scores of the starting weights."""
        state, journal = self.state, self._journal
        with closing(journal):
            if state.step:
                journal.say(f"Resuming after step {state.step:,}.")
            elif score_first:
                state.scores_before = self._validate()
            self._run_steps()
            chosen = state.best_step
            if not self.finished:
                journal.say("The time budget is spent. Raise --max-minutes to go on from here.")
                if state.step < self._schedule.warmup_steps:
                    journal.say(
                        f"The learning rate rises until step {self._schedule.warmup_steps:,}, so "
                        "little is learned yet. For a run of this length, give --max-steps."
                    )
                # This look at dev stays out of the run's state, or it would alter a resumed run.
                if state.best_score is None or self._selection_score() >= state.best_score:
                    chosen = state.step
            elif state.step < self._schedule.total_steps:
                journal.say(f"Stopped early: dev has not improved since step {state.best_step}.")
        self._accelerator.wait_for_everyone()
        if chosen is not None and chosen != state.step:
            if self._accelerator.is_main_process:
                self._checkpoints.load_best(self._task.model, chosen)
            for weight in self._task.model.state_dict().values():
                broadcast(weight)  # in place; the other processes may not see the file
        self._accelerator.unwrap_model(self._model, keep_fp32_wrapper=False)
        return msgspec.structs.replace(state, best_step=chosen)

    def score(self) -> dict[str, float]:
        """The dev scores of the current weights. Every process takes a share of the records."""
        accelerator, task = self._accelerator, self._task
        device, threads = accelerator.device.type, 1
        if batches_windows(accelerator.device):
            threads = thread_count(None, "gpu")
            for encoder in task.model.encoders:
                encoder.batch_calls(half=device == "cuda" and accelerator.mixed_precision != "no")
        task.sharing = Sharing(threads, accelerator.process_index, accelerator.num_processes)
        try:
            [scores] = broadcast_object_list([task.validate(self._dev)])
        finally:
            task.sharing = Sharing()
            for encoder in task.model.encoders:
                encoder.batcher = None
        return dict(scores)

    def dev_scores(self, step: int | None) -> dict[str, float] | None:
        """Those of that step, if it is the last that this run has scored."""
        return self._last_scores[1] if self._last_scores[0] == step else None

    def _run_steps(self) -> None:
        state, recipe = self.state, self._recipe
        if self.finished or self._out_of_time():
            return
        started = time.monotonic() - state.seconds
        recent: list[dict[str, float]] = []
        interval = self._schedule.evaluation_interval
        for step in self._schedule.steps(after=state.step):
            recent.append(self._update(step))
            state.step, state.seconds = step.number, time.monotonic() - started
            self._journal.advance(recent[-1]["loss"])

            due = step.number % interval == 0 if interval else step.ends_epoch
            due = due or step.number == self._schedule.total_steps
            out_of_time = self._out_of_time()
            if due or out_of_time or step.number % recipe.log_every == 0:
                means = {name: float(np.mean([r[name] for r in recent])) for name in recent[0]}
                rate = self._schedule.rate(step.number)
                where = {"epoch": step.epoch, "seconds": state.seconds, "rate": rate}
                self._journal.record("train", step.number, where | means)
                recent.clear()
            if due:
                self._keep_if_best(self._selection_score())
            if due or out_of_time or step.number % recipe.checkpoint_every == 0:
                self._save()
            if out_of_time or self.finished:
                return

    def _update(self, step: Step) -> dict[str, float]:
        """One optimizer step. Each loss is divided by its count over all batches and processes."""
        accelerator, model = self._accelerator, self._task.model
        batches = self._batches(step)
        names = list(model.loss_weights)
        counts: Counter[str] = Counter()
        for batch in batches:
            counts.update(batch["counts"])
        local = torch.tensor([float(counts[name]) for name in names], device=accelerator.device)
        divisors = accelerator.reduce(local, "sum").clamp(min=1)
        weights = torch.tensor(list(model.loss_weights.values()), device=accelerator.device)

        self._model.train()
        means = torch.zeros_like(divisors)
        for batch in batches:
            with nullcontext() if batch is batches[-1] else accelerator.no_sync(self._model):
                sums = self._model(send_to_device(batch, accelerator.device))
                shares = torch.stack([sums[name] for name in names]) / divisors
                # Processes average their gradients, and the shares must add up instead.
                accelerator.backward(shares @ weights * accelerator.num_processes)
            means += shares.detach()
        means = accelerator.reduce(means, "sum")

        norm = accelerator.clip_grad_norm_(model.parameters(), self._recipe.clip)
        if not accelerator.scaler and not torch.isfinite(norm):
            raise UsageError(
                f"Training diverged at step {step.number}. Lower --encoder-lr and --head-lr."
            )
        for group, peak in zip(self._optimizer.param_groups, self._peak_rates, strict=True):
            group["lr"] = peak * self._schedule.rate(step.number)
        self._optimizer.step()
        self._optimizer.zero_grad()
        losses = {f"{name}_loss": mean for name, mean in zip(names, means.tolist(), strict=True)}
        return {"loss": float(means @ weights), **losses}

    def _batches(self, step: Step) -> list[dict[str, Any]]:
        """This process's share. Every random draw is seeded by the step, so none is ever saved."""
        rank, processes = self._accelerator.process_index, self._accelerator.num_processes
        seed, size = self._recipe.seed, self._recipe.batch_size
        torch.manual_seed(int(np.random.default_rng([seed, step.number, 0, rank]).integers(2**62)))
        augmented = [
            self._task.augment(
                self._examples[index], np.random.default_rng([seed, step.number, 1, i])
            )
            for i, index in list(enumerate(step.examples))[rank::processes]
        ]
        return [self._task.collate(augmented[i : i + size]) for i in range(0, len(augmented), size)]

    def _validate(self) -> dict[str, float]:
        scores = self.score()
        self._last_scores = self.state.step, dict(scores)
        self._journal.record("dev", self.state.step, scores)
        shown = [name for name in self._task.headline_metrics if name in scores]
        summary = ", ".join(f"{name} {scores[name]:.3g}" for name in shown)
        self._journal.say(f"Dev at step {self.state.step:,}: {summary}")
        return dict(scores)

    def _selection_score(self) -> float:
        score = self._task.selection_score(self._validate(), self._recipe.select_by)
        return self.state.step if self._keep_last else score

    def _keep_if_best(self, score: float) -> None:
        state = self.state
        improved = state.best_score is None or score > state.best_score
        state.evaluations_since_best = 0 if improved else state.evaluations_since_best + 1
        if improved or score == state.best_score:  # on a tie, as at zero, more training wins
            state.best_score, state.best_step = score, state.step
            if self._accelerator.is_main_process:
                self._checkpoints.save_best(self._task.model, state.step)

    def _out_of_time(self) -> bool:
        budget = self._recipe.max_minutes
        if budget is None:
            return False
        spent = torch.tensor(float(self.state.seconds >= 60 * budget))
        return bool(self._accelerator.reduce(spent.to(self._accelerator.device), "sum"))

    def _save(self) -> None:
        if self._accelerator.scaler:
            self.state.scaler = self._accelerator.scaler.state_dict()
        if self._accelerator.is_main_process:
            self._checkpoints.save(self._task.model, self._optimizer, self.state)


def _optimizer(model: TaskModel, recipe: Recipe) -> torch.optim.Optimizer:
    """AdamW with a learning rate for pre-trained weights and one for the rest. Matrices decay."""
    pretrained = {p for encoder in model.encoders for p in encoder.transformer.parameters()}
    trainable = [parameter for parameter in model.parameters() if parameter.requires_grad]
    groups = [
        {
            "params": [
                p for p in trainable if (p in pretrained, p.ndim > 1) == (in_encoder, matrix)
            ],
            "lr": recipe.encoder_lr if in_encoder else recipe.head_lr,
            "weight_decay": recipe.weight_decay if matrix else 0.0,
        }
        for in_encoder in (True, False)
        for matrix in (True, False)
    ]
    return torch.optim.AdamW(groups, fused=True)
