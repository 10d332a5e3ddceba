"""What one call does to a text: the predictor's pass, then steps, under one progress count."""

from collections.abc import Callable
from dataclasses import dataclass

from spanwise.document import Document
from spanwise.runtime.extraction.predictor import Report, Selection, Step
from spanwise.runtime.extraction.windows import Progress

Predict = Callable[[Document, Selection, Progress | None], Document]


@dataclass(frozen=True, slots=True)
class Plan:
    """A call's checked options: what the predictor keeps, and the steps that follow it."""

    selection: Selection
    steps: tuple[Step, ...] = ()

    def run(self, predict: Predict, source: Document, progress: Progress | None) -> Document:
        if not self.steps:
            return predict(source, self.selection, progress)
        meter = _Meter(progress, len(source.text), phases=1 + len(self.steps))
        document = predict(source, self.selection, meter.read)
        for phase, step in enumerate(self.steps, start=1):
            document = step(document, meter.reporter(phase))
        meter.reporter(len(self.steps))(1.0)
        return document


class _Meter:
    """Each phase stands for an equal share of the text's characters."""

    def __init__(self, progress: Progress | None, characters: int, *, phases: int) -> None:
        self._progress, self._characters, self._phases = progress, characters, phases
        self._read = self._told = 0

    def read(self, characters: int) -> None:
        self._read += characters
        self.reporter(0)(self._read / max(self._characters, 1))

    def reporter(self, phase: int) -> Report:
        def report(share: float) -> None:
            reached = round(self._characters * (phase + share) / self._phases)
            if self._progress:  # even with nothing new, since the call may stop the work
                self._progress(reached - self._told)
            self._told = reached

        return report
