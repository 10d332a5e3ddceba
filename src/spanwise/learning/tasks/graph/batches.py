"""Examples to batches: fresh noise, then the tensors that the model and its losses take."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from spanwise.arrays import Ints
from spanwise.decoding.layout import entity_groups, relation_inputs
from spanwise.decoding.mentions import candidate_spans
from spanwise.decoding.names import link_inputs, mention_inputs
from spanwise.learning.batching import as_tensors, padded_pieces
from spanwise.learning.layers.losses import IGNORED
from spanwise.learning.tasks.graph.examples import GraphExample
from spanwise.learning.tasks.graph.options import GraphOptions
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
    inputs = dict(example.inputs)
    ids, cases = inputs["piece_ids"].copy(), inputs["piece_cases"]
    words = ids[inputs["first_pieces"][0] : inputs["last_pieces"][-1] + 1]
    if mask_id is not None:
        words[random.random(len(words)) < options.piece_masking] = mask_id
    if random.random() < options.case_noise:
        cases = np.where(cases == Case.NONE, cases, random.choice([Case.LOWER, Case.UPPER]))
    # In prediction the later heads get the model's own labels, so they must not trust them blindly.
    seen_labels = [
        int(random.integers(n_labels)) if random.random() < options.label_noise else name.label
        for name in example.names
    ]
    inputs |= {"piece_ids": ids, "piece_cases": cases}
    return replace(example, inputs=inputs, seen_labels=seen_labels)


def collate(examples: Sequence[GraphExample], settings: GraphSettings) -> dict[str, Any]:
    batch: dict[str, Any] = padded_pieces([example.inputs for example in examples], settings.window)
    batch["windows"] = [window_arrays(example, settings) for example in examples]

    counts: Counter[str] = Counter()
    for example, window in zip(examples, batch["windows"], strict=True):
        counts.update(mention=max(len(example.names), 1), link=len(example.names))
        for group in window.get("groups", []):
            cited_pairs = int(group["evidence"].any(axis=-1).sum())
            counts.update(relation=len(group["relations"]), evidence=cited_pairs)
    return {**as_tensors(batch), "counts": dict(counts)}


def window_arrays(example: GraphExample, settings: GraphSettings) -> dict[str, Any]:
    """The inputs and targets of one window's heads, built as the runtime builds its inputs."""
    window: dict[str, Any] = {
        "first_pieces": example.inputs["first_pieces"],
        "last_pieces": example.inputs["last_pieces"],
        "span_classes": _span_classes(example, settings.longest_span),
    }
    if len(example.names) < 2:
        return window
    names = example.names
    if example.seen_labels is not None:
        names = [
            replace(n, label=label) for n, label in zip(names, example.seen_labels, strict=True)
        ]
    links, entities = link_inputs(names), np.array(example.entities)
    has_relations = example.facts is not None and settings.relation_types
    return window | {
        "mentions": mention_inputs(names, offset=example.offset),
        "links": links,
        "same_entity": entities[links["later"]] == entities[links["earlier"]],
        "incomplete": example.incomplete,
        "groups": [
            _relation_group(example, group, len(settings.relation_types))
            for group in (entity_groups(example.entities) if has_relations else [])
        ],
    }


def _span_classes(example: GraphExample, longest: int) -> Ints:
    candidates = candidate_spans(example.sentence, longest)
    classes = np.zeros(candidates.shape, dtype=np.int64)
    for name in example.names:
        if name.last - name.first < longest:
            classes[name.first - example.offset, name.last - name.first] = 1 + name.label
    return np.where(candidates, classes, IGNORED)


def _relation_group(example: GraphExample, group: slice, n_relations: int) -> dict[str, Any]:
    order, layout = relation_inputs(
        example.names[group], example.entities[group], example.sentence, offset=example.offset
    )
    row = {entity: index for index, entity in enumerate(order)}
    sentences = np.arange(example.sentence[0], example.sentence[-1] + 1)
    relations = np.zeros((len(order), len(order), n_relations), dtype=bool)
    evidence = np.zeros((len(order), len(order), len(sentences)), dtype=bool)
    for fact in example.facts or []:
        if fact.head in row and fact.tail in row:
            relations[row[fact.head], row[fact.tail], fact.relation] = True
            evidence[row[fact.head], row[fact.tail]] |= [s in fact.sentences for s in sentences]
    mentions = np.arange(group.start, group.stop)
    return {"mentions": mentions, "layout": layout, "relations": relations, "evidence": evidence}
