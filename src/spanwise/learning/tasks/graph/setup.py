"""A new graph model's options and settings, from its recipe, its data and its base."""

from collections.abc import Sequence
from typing import Any

import msgspec

from spanwise.decoding.calibration import Calibration
from spanwise.decoding.settings import Decoding
from spanwise.document import Document
from spanwise.errors import DataError, UsageError
from spanwise.learning.encoders.encoder import Encoder
from spanwise.learning.tasks.graph import labels
from spanwise.learning.tasks.graph.joint_model import JOINT_RELATION_WEIGHTS
from spanwise.learning.tasks.graph.model import (
    ANAPHOR_WEIGHTS,
    ENTITY_LABEL_WEIGHTS,
    RELATION_LABEL_WEIGHTS,
)
from spanwise.learning.tasks.graph.options import GraphOptions, Shape
from spanwise.learning.training.recipe import parse_inherited, parse_section
from spanwise.runtime.extraction.graph_settings import GraphSettings, JointSettings

_DEFAULT_WINDOW = 512
ATLOP_MOST_RELATIONS = 4
_JOINT_KEYS = ("spans_per_word", "neighbours", "neighbour_share", "pruning", "compatibility_scale")


def inherit_options(given: dict[str, Any], shape: Shape, settings: GraphSettings) -> GraphOptions:
    kept = ("window", "mention_threshold", "repeat_threshold", "reference_threshold")
    defaults = {key: getattr(settings, key) for key in (*kept, "most_relations")}
    if settings.joint:
        defaults |= {key: getattr(settings.joint, key) for key in _JOINT_KEYS}
    if "window" not in given:
        defaults["overlap"] = settings.overlap
    return parse_inherited(defaults | given, shape, GraphOptions)


def new_settings(
    options: GraphOptions,
    encoder: Encoder,
    documents: Sequence[Document],
    inherited: GraphSettings | None,
) -> GraphSettings:
    joint = _joint_settings(options, encoder)
    window, overlap = window_and_overlap(options.window, options.overlap, encoder)
    if not joint:  # the paper's settings read a longer window in segments
        encoder.check_window(window)
    entity_labels = labels.entity_labels(documents, inherited.entity_labels if inherited else [])
    if not entity_labels:
        raise DataError("The training data has no entities, so there is nothing to learn.")
    types = labels.relation_types(documents, inherited.relation_types if inherited else [])
    keeps_relations = inherited and types[:1] == inherited.relation_types[:1]
    anaphors = False if joint else options.anaphors
    if anaphors is None:  # a base that knows them is no guide to entities of other types
        keeps_labels = inherited and entity_labels[:1] == inherited.entity_labels[:1]
        anaphors = bool(inherited and keeps_labels and inherited.anaphors) or any(
            m.kind != "name" for d in documents for e in d.entities for m in e.mentions
        )
    return GraphSettings(
        entity_labels=entity_labels,
        relation_types=types,
        calibration=inherited.calibration
        if inherited and keeps_relations and (options.calibrate or not joint)
        else Calibration(),
        window=window,
        overlap=overlap,
        longest_span=options.longest_span,
        mention_threshold=options.mention_threshold,
        repeat_threshold=options.repeat_threshold,
        anaphors=anaphors,
        reference_threshold=options.reference_threshold,
        most_relations=options.most_relations or (ATLOP_MOST_RELATIONS if joint else None),
        joint=joint,
        layout=bool(inherited and inherited.layout) if options.layout is None else options.layout,
        decoding=_decoding(options, inherited.decoding if inherited else Decoding()),
    )


def _decoding(options: GraphOptions, inherited: Decoding) -> Decoding:
    fields = msgspec.structs.asdict(inherited) | (options.decoding or {})
    return parse_section(fields, Decoding, "The recipe's [model.decoding]")


def window_and_overlap(
    window: int | None, overlap: int | None, encoder: Encoder
) -> tuple[int, int]:
    window = window or min(encoder.max_subwords, _DEFAULT_WINDOW)
    overlap = window // 4 if overlap is None else overlap
    if overlap > window // 2:
        raise UsageError(f"`model.overlap` is {overlap}, more than half the window of {window}.")
    return window, overlap


def _joint_settings(options: GraphOptions, encoder: Encoder) -> JointSettings | None:
    if options.setting is None:
        return None
    if options.anaphors:
        raise UsageError(
            f"The setting {options.setting} has no stage for pronouns and nominals. Leave out "
            "`model.anaphors`, or the setting."
        )
    own = {key: getattr(options, key) for key in _JOINT_KEYS}
    segment = min(encoder.max_subwords, _DEFAULT_WINDOW)
    return JointSettings(setting=options.setting, segment=segment, **own)


def replaced_weights(old: GraphSettings, new: GraphSettings) -> tuple[str, ...]:
    """The weights whose labels the new model does not keep."""
    fresh: tuple[str, ...] = ()
    if new.entity_labels[: len(old.entity_labels)] != old.entity_labels:
        fresh += ENTITY_LABEL_WEIGHTS
    if not old.anaphors:
        fresh += ANAPHOR_WEIGHTS
    if not old.relation_types:
        fresh += ("relations.", "relation_", *JOINT_RELATION_WEIGHTS)
    elif new.relation_types[: len(old.relation_types)] != old.relation_types:
        fresh += JOINT_RELATION_WEIGHTS if new.joint else RELATION_LABEL_WEIGHTS
    return fresh


def new_labels(old: GraphSettings, new: GraphSettings) -> list[str]:
    relations = [kind.label for kind in new.relation_types if kind not in old.relation_types]
    return [label for label in new.entity_labels if label not in old.entity_labels] + relations
