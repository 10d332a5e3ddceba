"""Examples to batches: fresh noise, then the tensors that the encoder takes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from spanwise.learning.tasks.graph.examples import GraphExample
from spanwise.learning.tasks.graph.options import GraphOptions
from spanwise.learning.tasks.graph.targets import loss_counts, relation_groups, true_labels
from spanwise.learning.training.padding import as_tensors, masked_pieces, padded_subwords
from spanwise.runtime.extraction.graph_settings import GraphSettings
from spanwise.text.subwords import Frame
from spanwise.text.windows import split_inputs
from spanwise.text.words import Case


def add_noise(
    example: GraphExample,
    random: np.random.Generator,
    *,
    options: GraphOptions,
    mask_id: int | None,
    n_labels: int,
) -> GraphExample:
    """Hide some subwords, now and then the letter case, and give some names a wrong label."""
    inputs = masked_pieces(example.inputs, random, share=options.piece_masking, mask_id=mask_id)
    cases = inputs["piece_cases"]
    if random.random() < options.case_noise:
        cases = np.where(cases == Case.NONE, cases, random.choice([Case.LOWER, Case.UPPER]))
    # In prediction the later heads get the model's own labels, so they must not trust them blindly.
    seen_labels = [
        int(random.integers(n_labels)) if random.random() < options.label_noise else name.label
        for name in example.names
    ]
    return replace(example, inputs=inputs | {"piece_cases": cases}, seen_labels=seen_labels)


def collate(
    examples: Sequence[GraphExample], settings: GraphSettings, frame: Frame
) -> dict[str, Any]:
    """A window has one row of the batch, or several if it is longer than the encoder reads."""
    size = min(settings.window, settings.joint.segment) if settings.joint else settings.window
    segments = [split_inputs(example.inputs, frame, size) for example in examples]
    batch: dict[str, Any] = padded_subwords([part for parts in segments for part in parts], size)
    batch["windows"], counts = [], Counter[str]()
    for example, parts in zip(examples, segments, strict=True):
        groups = list(relation_groups(example, settings))
        counts += loss_counts(example, groups)
        if settings.joint:  # so that the loss has one scale at either level
            counts["relation"] += true_labels(
                example, between_mentions=settings.joint.scores_mentions
            )
        words = [{key: part[key] for key in ("first_pieces", "last_pieces")} for part in parts]
        batch["windows"].append({"example": example, "groups": groups, "segments": words})
    return {**as_tensors(batch), "counts": dict(counts)}
