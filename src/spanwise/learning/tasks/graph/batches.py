"""Examples to batches: fresh noise, then the tensors that the encoder takes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from spanwise.learning.batching import as_tensors, masked_pieces, padded_pieces
from spanwise.learning.tasks.graph.examples import GraphExample
from spanwise.learning.tasks.graph.options import GraphOptions
from spanwise.learning.tasks.graph.targets import loss_counts, relation_groups
from spanwise.runtime.graph_settings import GraphSettings
from spanwise.text.words import Case


def add_noise(
    example: GraphExample,
    random: np.random.Generator,
    *,
    options: GraphOptions,
    mask_id: int | None,
    n_labels: int,
) -> GraphExample:
    """Hide some pieces, now and then the letter case, and give some names a wrong label."""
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


def collate(examples: Sequence[GraphExample], settings: GraphSettings) -> dict[str, Any]:
    batch: dict[str, Any] = padded_pieces([example.inputs for example in examples], settings.window)
    batch["windows"], counts = [], Counter[str]()
    for example in examples:
        groups = list(relation_groups(example, settings))
        counts += loss_counts(example, groups)
        pieces = {key: example.inputs[key] for key in ("first_pieces", "last_pieces")}
        batch["windows"].append({"example": example, "groups": groups, **pieces})
    return {**as_tensors(batch), "counts": dict(counts)}
