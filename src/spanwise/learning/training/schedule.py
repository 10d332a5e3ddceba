"""Which examples each optimizer step sees: a function of the seed and the step alone.

So a checkpoint needs no data position, and a resumed run cannot drift from an unbroken one.
"""

import math
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice

import numpy as np

from spanwise.arrays import Ints
from spanwise.errors import UsageError
from spanwise.learning.training.recipe import Recipe

_FEWEST_EPOCHS, _MOST_EPOCHS = 3, 10  # for a recipe that sets no length
_STEPS_PER_POOL = 50  # sorting in pools saves most padding and keeps the batches varied


@dataclass(frozen=True, slots=True)
class Step:
    number: int  # from 1
    epoch: int  # from 1
    examples: Ints
    ends_epoch: bool


class Plan(ABC):
    total_steps: int
    epoch_steps: int  # of the first

    def __init__(self, recipe: Recipe, processes: int) -> None:
        self._recipe = recipe
        self.step_size = recipe.step_size or recipe.batch_size * recipe.accumulation * processes
        if self.step_size < processes:
            raise UsageError(
                f"`step_size` is {self.step_size}, which leaves some of the {processes} processes "
                "without an example. Raise it, or start fewer."
            )

    @abstractmethod
    def steps(self, *, after: int = 0) -> Iterator[Step]: ...

    @property
    def warmup_steps(self) -> int:
        return int(self._recipe.warmup * self.total_steps)

    @property
    def evaluation_interval(self) -> int | None:
        every = self._recipe.eval_every
        return max(round(every * self.epoch_steps), 1) if isinstance(every, float) else every

    def rate(self, step: int) -> float:
        """The share of the peak learning rate: linear warm-up, then linear decay towards zero."""
        warmup = self.warmup_steps
        if step <= warmup:
            return step / warmup
        return (self.total_steps - step + 1) / (self.total_steps - warmup)


class StreamPlan(Plan):
    """Steps that take the next places of an endless stream, which does its own shuffling."""

    def __init__(self, epoch_size: int, recipe: Recipe, *, processes: int = 1) -> None:
        super().__init__(recipe, processes)
        self._epoch_size = epoch_size
        self.epoch_steps = math.ceil(epoch_size / self.step_size)
        by_epochs = math.ceil((recipe.epochs or 1) * epoch_size / self.step_size)
        self.total_steps = recipe.max_steps or by_epochs
        if recipe.epochs:
            self.total_steps = min(self.total_steps, by_epochs)

    def steps(self, *, after: int = 0) -> Iterator[Step]:
        for number in range(after + 1, self.total_steps + 1):
            start, end = (number - 1) * self.step_size, number * self.step_size
            epoch = start // self._epoch_size + 1
            yield Step(number, epoch, np.arange(start, end), end >= epoch * self._epoch_size)


class Schedule(Plan):
    """`lengths` and `sources` give each example's length and its index in `recipe.train`.

    Where the recipe sets no length, `enough_steps` shortens a run on larger data.
    """

    def __init__(
        self,
        lengths: Sequence[int],
        sources: Sequence[int],
        recipe: Recipe,
        *,
        processes: int = 1,
        enough_steps: int | None = None,
    ) -> None:
        super().__init__(recipe, processes)
        self._lengths, self._sources = np.array(lengths), np.array(sources)
        self._processes = processes
        self.epoch_steps = len(self._epoch(1))
        epochs = recipe.epochs or (None if recipe.max_steps else self._usual_epochs(enough_steps))
        self.total_steps = 0
        most = recipe.max_steps or sys.maxsize
        for epoch in islice(count(1), epochs):
            self.total_steps += len(self._epoch(epoch))
            if self.total_steps >= most:
                break
        self.total_steps = min(max(self.total_steps, recipe.min_steps or 0), most)

    def steps(self, *, after: int = 0) -> Iterator[Step]:
        return islice(self._endless(), after, self.total_steps)

    def _usual_epochs(self, enough_steps: int | None) -> int:
        if enough_steps is None:
            return _MOST_EPOCHS
        epochs = round(enough_steps / self.epoch_steps)
        return min(max(epochs, _FEWEST_EPOCHS), _MOST_EPOCHS)

    def _members(self, epoch: int) -> Ints:
        repeats = [s.repeat * (epoch <= (s.last_epoch or epoch)) for s in self._recipe.train]
        shares = np.array([source.share for source in self._recipe.train])[self._sources]
        # Each example has a place on a circle, and the epochs take one arc after another.
        places = np.random.default_rng(self._recipe.seed).random(len(shares))
        drawn = (places - (epoch - 1) * shares) % 1 <= shares
        members = np.repeat(np.arange(len(shares)), np.array(repeats)[self._sources] * drawn)
        if not len(members):
            raise UsageError(
                f"No training data is left for epoch {epoch}. Check `last_epoch` and `share`."
            )
        return members

    def _epoch(self, epoch: int) -> list[Ints]:
        random = np.random.default_rng([self._recipe.seed, epoch])
        members = random.permutation(self._members(epoch))
        pools = np.arange(len(members)) // (_STEPS_PER_POOL * self.step_size)
        members = members[np.lexsort((self._lengths[members], pools))]
        steps = np.split(members, self._step_ends(self._lengths[members].tolist()))
        return [steps[index] for index in random.permutation(len(steps))]

    def _step_ends(self, lengths: list[int]) -> list[int]:
        most_subwords = self._recipe.step_pieces or math.inf
        ends, size, longest = [], 0, 0
        for index, length in enumerate(lengths):
            longest = max(longest, length)
            if size == self.step_size or (size and (size + 1) * longest > most_subwords):
                ends.append(index)
                size, longest = 0, length
            size += 1
        return ends

    def _endless(self) -> Iterator[Step]:
        numbers = count(1)
        for epoch in count(1):
            steps = self._epoch(epoch)
            for index, examples in enumerate(steps, start=1):
                if len(examples) < self._processes:  # no process may sit a step out
                    examples = np.resize(examples, self._processes)
                yield Step(next(numbers), epoch, examples, ends_epoch=index == len(steps))
