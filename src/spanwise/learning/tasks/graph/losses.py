"""One window's losses. The heads learn on gold mentions; the model supplies the unlabelled ones."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor

from spanwise.arrays import Arrays
from spanwise.decoding.anaphors import (
    LONGEST_NOMINAL,
    find_nominals,
    find_pronouns,
    in_reading_order,
)
from spanwise.decoding.antecedents import reference_inputs
from spanwise.decoding.layout import relation_inputs
from spanwise.decoding.names import clashing_titles, link_inputs
from spanwise.decoding.phrases import Phrase, mention_inputs
from spanwise.decoding.references import Referents
from spanwise.learning.layers.losses import (
    IGNORED,
    binary_loss,
    partly_labelled_span_loss,
    span_loss,
)
from spanwise.learning.layers.references import reference_loss
from spanwise.learning.layers.spans import rows
from spanwise.learning.tasks.graph import targets
from spanwise.learning.tasks.graph.examples import GraphExample
from spanwise.learning.training.padding import tensors_beside

if TYPE_CHECKING:
    from spanwise.learning.tasks.graph.model import GraphModel

Losses = Iterator[tuple[str, Tensor]]


@dataclass(frozen=True, slots=True)
class WindowLosses:
    """Builds each head's inputs as the runtime builds them."""

    model: GraphModel
    states: Tensor
    example: GraphExample
    groups: list[targets.RelationGroup]

    def all(self) -> Losses:
        model, example = self.model, self.example
        yield from self._span_losses()
        names, anaphors = self._seen_names(), self._anaphors()
        if not names and not anaphors:
            return
        inputs = self._tensors(mention_inputs(names + anaphors, offset=example.offset))
        vectors = model.mentions(self.states, **inputs)
        if len(names) > 1:
            yield "link", self._link_loss(names, vectors)

        referents = [example.anaphors.get(anaphor) for anaphor in anaphors]
        pairs = anaphors and reference_inputs(
            names + anaphors, example.entities, first_new=len(names)
        )
        if pairs and len(pairs["anaphors"]):
            with torch.set_grad_enabled(torch.is_grad_enabled() and bool(example.anaphors)):
                logits = model.references(vectors, **self._tensors(pairs))
            if example.anaphors:
                yield "reference", self._reference_loss(anaphors, pairs, logits)
            if example.facts is not None:
                referents = self._completed(names + anaphors, pairs, logits)
        yield from self._relation_losses(names + anaphors, [*example.entities, *referents], vectors)

    def _span_losses(self) -> Losses:
        model, example, coverage = self.model, self.example, self.example.coverage
        if "name" in coverage.kinds:
            classes = targets.span_classes(example, example.names, model.settings.longest_span)
            yield "mention", span_loss(model.spans(self.states), self._tensors(classes))
        if "nominal" in coverage.kinds and model.settings.anaphors:
            classes = targets.span_classes(example, targets.nominals(example), LONGEST_NOMINAL)
            labels = range(len(model.settings.entity_labels))
            unlabelled = np.array([False, *(i not in coverage.nominal_labels for i in labels)])
            logits = model.descriptions(self.states)
            yield (
                "description",
                partly_labelled_span_loss(
                    logits, self._tensors(classes), unlabelled=self._tensors(unlabelled)
                ),
            )
        elif coverage.kinds and (nominals := targets.nominals(example)):
            # Those that are marked are nominals, though others may be too.
            classes = targets.span_classes(example, nominals, LONGEST_NOMINAL)
            marked = self._tensors(np.where(classes > 0, classes, IGNORED))
            yield "description", span_loss(model.descriptions(self.states), marked)

    def _seen_names(self) -> list[Phrase]:
        names, labels = self.example.names, self.example.seen_labels
        if labels is None:
            return names
        return [replace(name, label=label) for name, label in zip(names, labels, strict=True)]

    def _anaphors(self) -> list[Phrase]:
        example = self.example
        if not self.model.settings.anaphors:
            return []
        found = list(example.anaphors)
        found += find_pronouns(example.words, example.extent, example.names + found)
        if "nominal" not in example.coverage.kinds:
            with torch.no_grad():
                logits = self.model.descriptions(self.states).float().cpu().numpy()
            taken, threshold = example.names + found, self.model.settings.decoding.nominal_threshold
            found += find_nominals(example.words, example.extent, logits, taken, threshold)
        return in_reading_order(found)

    def _link_loss(self, names: list[Phrase], vectors: Tensor) -> Tensor:
        pairs, entities = link_inputs(names), np.array(self.example.entities)
        later, earlier = pairs["later"], pairs["earlier"]
        # The scorer sees no titles; the decoder keeps those pairs apart.
        same, counted = (
            entities[later] == entities[earlier],
            ~clashing_titles(names)[later, earlier],
        )
        logits = self.model.links(vectors, **self._tensors(pairs))
        return binary_loss(logits, self._tensors(same), counted=self._tensors(counted))

    def _reference_loss(self, anaphors: list[Phrase], pairs: Arrays, logits: Tensor) -> Tensor:
        n_names = len(self.example.names)
        cells = self._tensors([pairs["anaphors"] - n_names, pairs["candidates"]])
        choices = logits.new_full((len(anaphors), n_names + len(anaphors)), -math.inf)
        gold = self._tensors(targets.reference_targets(self.example, anaphors, pairs))
        return reference_loss(choices.index_put(tuple(cells), logits), **gold)

    def _completed(self, phrases: list[Phrase], pairs: Arrays, logits: Tensor) -> list[int | None]:
        """Each anaphor's entity: the gold one, or the model's own where its kind has no labels."""
        example, threshold = self.example, self.model.settings.reference_threshold
        # The decoder's own ids are negative, and a data set's may be anything.
        distinct, entities = np.unique(example.entities, return_inverse=True)
        scores = logits.detach().float().cpu().numpy()
        resolved = Referents().resolve(phrases, entities.tolist(), pairs, scores)
        return [
            example.anaphors.get(anaphor)
            if anaphor in example.anaphors or anaphor.kind in example.coverage.kinds
            else (int(distinct[entity]) if entity >= 0 and score >= threshold else None)
            for anaphor, (entity, score) in zip(phrases[len(entities) :], resolved, strict=True)
        ]

    def _relation_losses(
        self, phrases: list[Phrase], entities: list[int | None], vectors: Tensor
    ) -> Losses:
        example = self.example
        for group in self.groups:
            members = dict(list(enumerate(example.entities))[group.names])
            present = set(members.values())
            for index, entity in list(enumerate(entities))[len(example.names) :]:
                if entity is not None and entity in present:
                    members[index] = entity
            _, layout = relation_inputs(
                [phrases[index] for index in members],
                list(members.values()),
                example.sentence,
                offset=example.offset,
            )
            chosen = rows(vectors, self._tensors(np.array(list(members))))
            losses = self.model.relations.losses(
                self.model.relations(self.states, chosen, self._tensors(layout)),
                *self._tensors([group.relations, group.evidence, group.known]),
                incomplete=example.coverage.incomplete,
            )
            yield from zip(("relation", "evidence"), losses, strict=True)

    def _tensors(self, arrays: Any) -> Any:
        return tensors_beside(self.states, arrays)
