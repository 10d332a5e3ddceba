"""The five settings of Xu and Choi 2022, as one model whose parts the setting chooses.

| Setting  | Encoders | Relations               | What coreference gets from them |
| pipeline | two      | ATLOP, between entities | nothing                         |
| joint    | one      | ATLOP                   | the mention vectors             |
| joint-m  | one      | biaffine, all mentions  | the mention vectors             |
| gp       | one      | biaffine                | vectors updated along the edges |
| gc       | one      | biaffine                | a distance between local graphs |
"""

import copy
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from spanwise.arrays import Arrays, Ints
from spanwise.decoding.candidates import keep_candidates
from spanwise.decoding.compatibility import neighbours
from spanwise.decoding.layout import membership
from spanwise.learning.backend import TorchBackend
from spanwise.learning.encoders.encoder import Encoder
from spanwise.learning.layers.coarse_to_fine import antecedent_loss
from spanwise.learning.layers.entity_pairs import AtlopHead
from spanwise.learning.layers.losses import IGNORED, adaptive_threshold_loss, span_loss
from spanwise.learning.layers.mention_graph import (
    BiaffineRelations,
    BilinearLinks,
    BoundaryEmbedder,
    GraphCompatibility,
    GraphPropagation,
    contrastive_loss,
)
from spanwise.learning.layers.spans import SpanScorer, rows, word_states
from spanwise.learning.task import Stage, TaskModel
from spanwise.learning.tasks.graph import targets
from spanwise.learning.tasks.graph.examples import GraphExample
from spanwise.learning.tasks.graph.model import ENCODE
from spanwise.learning.tasks.graph.options import GraphOptions
from spanwise.learning.training.hardware import fp32_on_cpu
from spanwise.learning.training.padding import tensors_beside
from spanwise.runtime.extraction.graph_settings import GraphSettings
from spanwise.runtime.extraction.joint_predictor import span_words
from spanwise.text.segmentation import Segmentation

_STATES: dict[str, tuple[str | None, ...]] = {"states": ("word", None)}
_SPANS = _STATES | {"first_words": ("mention",), "last_words": ("mention",)}

JOINT_RELATION_WEIGHTS = ("relations.", "propagation.", "compatibility.")


class JointModel(TaskModel):
    def __init__(self, encoder: Encoder, options: GraphOptions, settings: GraphSettings) -> None:
        super().__init__()
        assert settings.joint
        self.settings, self.joint, self._margin = settings, settings.joint, options.margin
        width, n_relations = options.mention_width, len(settings.relation_types)
        # With no relation to learn, every setting is the same coreference model.
        self._setting = self.joint.setting if n_relations else None
        self.encoder, self.dropout = encoder, nn.Dropout(options.dropout)
        self.spans = SpanScorer(
            encoder.width,
            options.span_width,
            longest=options.longest_span,
            n_labels=len(settings.entity_labels),
            means=False,
        )
        self.mentions, self.links = BoundaryEmbedder(encoder.width, width), BilinearLinks(width)
        self.loss_weights = {"mention": options.mention_weight, "link": options.link_weight}
        outputs = ["vectors"]
        if self._setting:
            self.loss_weights["relation"] = options.relation_weight
        if self._setting == "pipeline":
            self.relation_encoder = copy.deepcopy(encoder)
            self.relation_mentions = BoundaryEmbedder(encoder.width, width)
        if self._setting and self.joint.scores_mentions:
            self.relations: nn.Module = BiaffineRelations(
                width, options.biaffine_width, n_relations=n_relations
            )
            outputs.append("mention_margins")
        elif self._setting:
            self.relations = AtlopHead(
                width, options.pair_width, block=options.block, n_relations=n_relations
            )
        if self._setting == "gp":
            self.propagation = GraphPropagation(width, n_relations=n_relations)
        if self._setting == "gc":
            self.compatibility = GraphCompatibility(
                n_relations=n_relations, neighbours=options.neighbours
            )
            self.loss_weights["compatibility"] = options.compatibility_weight
            outputs.append("relation_weights")
        stages = {
            "encode": Stage(ENCODE.axes, ("states",)),
            "detect": Stage(_STATES, ("span_logits",)),
            "embed": Stage(_SPANS, tuple(outputs)),
            "link": Stage(
                {"vectors": ("mention", None), "mention_logits": ("mention",)}, ("link_logits",)
            ),
            "relate": Stage(_SPANS | {"membership": ("entity", "mention")}, ("relation_logits",)),
        }
        self.stages = {name: stages[name] for name in settings.stages}

    def encode(
        self, piece_ids: Tensor, piece_cases: Tensor, first_pieces: Tensor, last_pieces: Tensor
    ) -> tuple[Tensor]:
        subwords = self._subwords(piece_ids.unsqueeze(0), piece_cases.unsqueeze(0), None)[0]
        return (word_states(subwords, first_pieces, last_pieces),)

    def detect(self, states: Tensor) -> tuple[Tensor]:
        return (self.spans(states[:, : self.encoder.width]),)

    def embed(self, states: Tensor, first_words: Tensor, last_words: Tensor) -> tuple[Tensor, ...]:
        """The vectors for coreference; and where the setting has them, the margins and beta."""
        vectors = self.mentions.spans(states[:, : self.encoder.width], first_words, last_words)
        if "mention_margins" not in self.stages["embed"].outputs:
            return (vectors,)
        margins = self.relations(vectors)
        if self._setting == "gp":
            vectors = self.propagation(vectors, margins)
        return vectors, margins, *([self.compatibility.weights] if self._setting == "gc" else [])

    def link(self, vectors: Tensor, mention_logits: Tensor) -> tuple[Tensor]:
        return (self.links(vectors, mention_logits),)

    def relate(
        self, states: Tensor, first_words: Tensor, last_words: Tensor, membership: Tensor
    ) -> tuple[Tensor]:
        mentions = self.relation_mentions if self._setting == "pipeline" else self.mentions
        vectors = mentions.spans(states[:, -self.encoder.width :], first_words, last_words)
        return (self.relations(vectors, membership),)

    def forward(self, batch: dict[str, Any]) -> dict[str, Tensor]:
        encoded = self._subwords(batch["piece_ids"], batch["piece_cases"], batch["mask"])
        losses = dict.fromkeys(self.loss_weights, torch.zeros((), device=encoded.device))
        segments = iter(encoded.float())
        with fp32_on_cpu():
            for window in batch["windows"]:
                parts = [word_states(next(segments), **words) for words in window["segments"]]
                states = self.dropout(torch.cat(parts))
                for name, loss in self.window_losses(states, window["example"], window["groups"]):
                    losses[name] = losses[name] + loss
        return losses

    def window_losses(
        self, states: Tensor, example: GraphExample, groups: list[targets.RelationGroup]
    ) -> Iterator[tuple[str, Tensor]]:
        """The gold mentions join the kept candidates, so that a pruned one still learns."""
        [span_logits], longest = self.detect(states), self.settings.longest_span
        classes = targets.span_classes(example, example.names, longest)
        yield "mention", span_loss(span_logits, tensors_beside(states, classes))

        gold = (
            np.array([(n.first, n.last) for n in example.names], np.int64).reshape(-1, 2)
            - example.offset
        )
        kept = keep_candidates(
            span_logits.detach().float().cpu().numpy(),
            classes != IGNORED,
            per_word=self.joint.spans_per_word,
        )
        nodes, places = np.unique(np.concatenate([gold, kept]), axis=0, return_inverse=True)
        names = places.reshape(-1)[: len(gold)]  # each name's node
        order, member = membership(example.entities)
        owners = np.full(len(nodes), len(order))  # a row for each entity, and one for none
        owners[names] = member.argmax(axis=0) if order else []

        vectors, *graph = self.embed(states, **tensors_beside(states, span_words(nodes)))
        cells = nodes[:, 0] * longest + np.minimum(nodes[:, 1] - nodes[:, 0], longest - 1)
        chosen = rows(span_logits.flatten(0, 1), tensors_beside(states, cells))
        # A gold mention that is too long to score only borrows its prefix's logits.
        chosen = chosen.where(tensors_beside(states, np.diff(nodes) < longest), chosen.detach())
        [links] = self.link(vectors, chosen[:, 1:].logsumexp(dim=1) - chosen[:, 0])
        same = tensors_beside(states, (owners[:, None] == owners) & (owners < len(order)))
        if self._setting == "gc":
            distances = self._distances(graph[0])
            links = links - self.joint.compatibility_scale * distances
            among = tensors_beside(states, list(np.ix_(names, names)))
            yield (
                "compatibility",
                contrastive_loss(distances[tuple(among)], same[tuple(among)], margin=self._margin),
            )
        earlier = torch.ones_like(same).tril(diagonal=-1)
        yield "link", antecedent_loss(links.masked_fill(~earlier, -torch.inf), same & earlier)

        if graph and example.facts is not None:
            facts = targets.fact_table(example, order, len(self.settings.relation_types))
            gaps, padding = ~targets.known_table(example, order, facts), ((0, 1), (0, 1), (0, 0))
            wanted, left_open = (
                tensors_beside(states, np.pad(table, padding)[np.ix_(owners, owners)])
                for table in (facts > 0, gaps)
            )
            yield "relation", adaptive_threshold_loss(graph[0], wanted, known=~left_open)
        for group in groups if not graph else []:
            inputs = _entity_inputs(gold[group.names], example.entities[group.names])
            [margins] = self.relate(states, **tensors_beside(states, inputs))
            wanted, known = tensors_beside(states, [group.relations > 0, group.known])
            yield "relation", adaptive_threshold_loss(margins, wanted, known=known)

    def sample_inputs(self, encode: Arrays, words: Segmentation) -> dict[str, Arrays]:
        run = TorchBackend(self).run
        spans = np.array([[0, 1], [2, 2], [3, 5], [4, 4], [6, 6]])
        states = run("encode", encode)
        inputs = states | _entity_inputs(spans, [0, 1, 0, 2, 1])
        link = {
            "vectors": run("embed", inputs)["vectors"],
            "mention_logits": np.ones(5, np.float32),
        }
        found = {
            "encode": encode,
            "detect": states,
            "embed": inputs,
            "link": link,
            "relate": inputs,
        }
        return {name: {key: found[name][key] for key in s.axes} for name, s in self.stages.items()}

    def _subwords(self, piece_ids: Tensor, piece_cases: Tensor, mask: Tensor | None) -> Tensor:
        """The pipeline's two encoders share nothing. Their states lie side by side."""
        return torch.cat(
            [encoder(piece_ids, piece_cases, mask) for encoder in self.encoders], dim=-1
        )

    def _distances(self, margins: Tensor) -> Tensor:
        random = np.random.default_rng(int(torch.randint(2**62, ())))  # the step has seeded torch
        count = self.joint.neighbour_count(len(margins))
        scores = margins.detach().float().cpu().numpy()  # NumPy has no bf16
        chosen = neighbours(scores, count, self.joint.pruning, random)
        distances: Tensor = self.compatibility(margins, tensors_beside(margins, chosen))
        return distances


def _entity_inputs(spans: Ints, entities: list[int]) -> Arrays:
    return span_words(spans) | {"membership": membership(entities)[1].astype(np.float32)}
