"""How a model of the task `glue` gives a text one of the classes that it was trained on."""

from collections.abc import Mapping

import numpy as np

from spanwise.decoding.matches import Match
from spanwise.formats.datasets.details import GlueMetric
from spanwise.runtime.reading.passage import Passage
from spanwise.runtime.reading.settings import Ability, ReaderSettings
from spanwise.runtime.reading.span_predictor import SpanPredictor
from spanwise.runtime.threads import ordered_map
from spanwise.text.windows import Window, Windowing

CLASS_STAGE = "classify"


class GlueSettings(ReaderSettings, frozen=True, kw_only=True):
    """`written` spells each of the `class_labels` as the data does. A regression has none."""

    written: list[str]
    n_texts: int
    metric: GlueMetric
    bounds: tuple[float, float] | None = None  # of the numbers that a regression was trained on

    @property
    def stages(self) -> list[str]:
        return [CLASS_STAGE]

    @property
    def abilities(self) -> tuple[Ability, ...]:
        return () if self.n_texts > 1 or self.bounds else ("classify",)

    @property
    def takes_new_classes(self) -> bool:
        return False


class ClassPredictor(SpanPredictor):
    def class_logits(
        self, passage: Passage, labels: Mapping[str, str]
    ) -> dict[str, tuple[float, Match | None]]:
        """The windows' logits, averaged by their words. No span explains them."""
        windowing = Windowing(self.tokenizer, self.settings.window, 0, 1)
        subwords = self.tokenizer.split(passage.words, leading_space=False)  # as in training
        windows = list(windowing.plan(passage.words, subwords))

        def read(window: Window) -> list[float]:
            inputs = windowing.inputs(subwords, window)
            inputs["piece_segments"] = 0 * inputs["piece_ids"]
            return list(self.backend.run(CLASS_STAGE, inputs)["class_logits"])

        logits = ordered_map(read, windows, threads=self.threads if len(windows) > 1 else 1)
        means = np.average(list(logits), axis=0, weights=[w.end - w.start for w in windows])
        known = zip(self.settings.class_labels, means.tolist(), strict=True)
        return {name: (logit, None) for name, logit in known if name in labels}
