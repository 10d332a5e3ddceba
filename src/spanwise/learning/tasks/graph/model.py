"""The graph model: shared layers composed into the stages that the runtime calls."""

from dataclasses import replace
from typing import Any

import torch
from torch import Tensor, nn

from spanwise.arrays import Arrays
from spanwise.decoding.anaphors import LONGEST_NOMINAL
from spanwise.decoding.antecedents import N_REFERENCE_BUCKETS, reference_inputs
from spanwise.decoding.layout import relation_inputs
from spanwise.decoding.names import N_PAIR_FEATURES, link_inputs
from spanwise.decoding.phrases import KINDS, Phrase, mention_inputs
from spanwise.learning.backend import TorchBackend
from spanwise.learning.encoders.encoder import Encoder
from spanwise.learning.layers.context import EvidenceScorer, PairAttention
from spanwise.learning.layers.coreference import LinkScorer
from spanwise.learning.layers.losses import binary_loss, incomplete_label_loss
from spanwise.learning.layers.references import ReferenceScorer
from spanwise.learning.layers.relations import GroupedBilinear, PairEncoder, PathReasoner
from spanwise.learning.layers.spans import MentionEmbedder, SpanScorer, word_states
from spanwise.learning.task import Stage, TaskModel
from spanwise.learning.tasks.graph.losses import WindowLosses
from spanwise.learning.tasks.graph.options import GraphOptions
from spanwise.learning.training.hardware import fp32_on_cpu
from spanwise.runtime.extraction.graph_settings import GraphSettings
from spanwise.text.segmentation import Segmentation

ENCODE = Stage(
    {
        "piece_ids": ("piece",),
        "piece_cases": ("piece",),
        "first_pieces": ("word",),
        "last_pieces": ("word",),
    },
    ("states", "span_logits"),
)
_STAGES = {
    "encode": ENCODE,
    "embed": Stage(
        {
            "states": ("word", None),
            "first_words": ("mention",),
            "last_words": ("mention",),
            "labels": ("mention",),
            "kinds": ("mention",),
        },
        ("vectors",),
    ),
    "link": Stage(
        {
            "vectors": ("mention", None),
            "later": ("pair",),
            "earlier": ("pair",),
            "pair_features": ("pair", None),
        },
        ("link_logits",),
    ),
    "refer": Stage(
        {
            "vectors": ("mention", None),
            "anaphors": ("pair",),
            "candidates": ("pair",),
            "reference_buckets": ("pair", None),
        },
        ("reference_logits",),
    ),
    "relate": Stage(
        {
            "states": ("word", None),
            "vectors": ("mention", None),
            "membership": ("entity", "mention"),
            "nearest_mentions": ("entity", "entity", None),
            "pair_buckets": ("entity", "entity", None),
            "word_distances": ("mention", "word"),
            "sentence_distances": ("mention", "word"),
            "word_sentences": ("word", "sentence"),
            "sentence_roles": ("entity", "entity", "sentence"),
        },
        ("relation_logits", "evidence_logits"),
    ),
}

# The weights that have an axis of labels, by the start of their names.
ENTITY_LABEL_WEIGHTS = ("spans.classify.", "mentions.labels.", "descriptions.classify.")
RELATION_LABEL_WEIGHTS = (
    "relations.classifier.",
    "relations.reasoner.forwards.",
    "relations.reasoner.backwards.",
    "relations.reasoner.correct.",
    "relations.label_recall",
)
ANAPHOR_WEIGHTS = ("descriptions.", "references.", "mentions.kinds")
_RECALL_SCALE = 10.0  # lets the recall logits move faster than the heads' learning rate would


class RelationHead(nn.Module):
    def __init__(self, state_width: int, options: GraphOptions, n_relations: int) -> None:
        super().__init__()
        self.attention = PairAttention(state_width, options.mention_width)
        self.evidence = EvidenceScorer()
        self.pairs = PairEncoder(state_width, options.mention_width, options.pair_width)
        self.classifier = GroupedBilinear(
            options.pair_width, block=options.block, n_relations=n_relations
        )
        self.reasoner = None
        if options.path_width:
            self.reasoner = PathReasoner(
                options.pair_width, options.path_width, n_relations=n_relations
            )
        # How often incomplete sources label each relation. Only the loss uses it.
        self.label_recall = nn.Parameter(torch.zeros(n_relations))

    def forward(
        self, states: Tensor, vectors: Tensor, layout: dict[str, Tensor]
    ) -> tuple[list[Tensor], Tensor]:
        """The relation logits before and after reasoning, and the evidence logits."""
        membership = layout["membership"]
        attention = self.attention(
            states, vectors, membership, layout["word_distances"], layout["sentence_distances"]
        )
        head, tail = self.pairs(
            states,
            vectors,
            attention,
            membership,
            layout["nearest_mentions"],
            layout["pair_buckets"],
        )
        rounds = [self.classifier(head, tail)]
        if self.reasoner:
            rounds.append(self.reasoner(rounds[0], head, tail))
        return rounds, self.evidence(attention, layout["word_sentences"], layout["sentence_roles"])

    def losses(
        self,
        scores: tuple[list[Tensor], Tensor],
        gold: Tensor,
        evidence: Tensor,
        known: Tensor,
        *,
        incomplete: bool,
    ) -> tuple[Tensor, Tensor]:
        rounds, evidence_logits = scores
        counted = known & ~torch.eye(len(gold), dtype=torch.bool, device=gold.device).unsqueeze(-1)
        logits, gold = torch.stack(rounds), gold.expand(len(rounds), -1, -1, -1)
        if incomplete:
            recall = _RECALL_SCALE * self.label_recall
            relation_loss = incomplete_label_loss(logits, gold > 0, recall, counted=counted)
        else:
            relation_loss = binary_loss(logits, gold, counted=counted)
        cited = evidence.any(dim=-1, keepdim=True)
        return relation_loss / len(rounds), binary_loss(evidence_logits, evidence, counted=cited)


class GraphModel(TaskModel):
    def __init__(self, encoder: Encoder, options: GraphOptions, settings: GraphSettings) -> None:
        super().__init__()
        n_labels, n_relations = len(settings.entity_labels), len(settings.relation_types)
        self.encoder = encoder
        self.dropout = nn.Dropout(options.dropout)
        self.spans = SpanScorer(
            encoder.width, options.span_width, longest=options.longest_span, n_labels=n_labels
        )
        n_kinds = len(KINDS) * settings.anaphors
        self.mentions = MentionEmbedder(
            encoder.width, options.mention_width, n_labels=n_labels, n_kinds=n_kinds
        )
        self.links = LinkScorer(
            options.mention_width, options.link_width, n_features=N_PAIR_FEATURES
        )
        if n_relations:
            self.relations = RelationHead(encoder.width, options, n_relations)
        self.settings = settings
        self.stages = {name: _STAGES[name] for name in settings.stages}
        self.loss_weights = {
            "mention": options.mention_weight,
            "link": options.link_weight,
            "relation": options.relation_weight,
            "evidence": options.evidence_weight,
        }
        if settings.anaphors:
            # It scores nominals. Stored weights and the ONNX output have this name.
            self.descriptions = SpanScorer(
                encoder.width, options.link_width, longest=LONGEST_NOMINAL, n_labels=n_labels
            )
            self.references = ReferenceScorer(
                options.mention_width, options.link_width, n_buckets=N_REFERENCE_BUCKETS
            )
            outputs = (*_STAGES["encode"].outputs, "description_logits")
            self.stages["encode"] = replace(_STAGES["encode"], outputs=outputs)
            self.loss_weights |= {
                "description": options.description_weight,
                "reference": options.reference_weight,
            }

    def encode(
        self, piece_ids: Tensor, piece_cases: Tensor, first_pieces: Tensor, last_pieces: Tensor
    ) -> tuple[Tensor, ...]:
        subwords = self.encoder(piece_ids.unsqueeze(0), piece_cases.unsqueeze(0))[0]
        states = word_states(subwords, first_pieces, last_pieces)
        nominals = [self.descriptions(states)] if self.settings.anaphors else []
        return states, self.spans(states), *nominals

    def embed(self, states: Tensor, **mentions: Tensor) -> tuple[Tensor]:
        return (self.mentions(states, **mentions),)

    def link(
        self, vectors: Tensor, later: Tensor, earlier: Tensor, pair_features: Tensor
    ) -> tuple[Tensor]:
        return (self.links(vectors, later, earlier, pair_features),)

    def refer(self, vectors: Tensor, **pairs: Tensor) -> tuple[Tensor]:
        return (self.references(vectors, **pairs),)

    def relate(self, states: Tensor, vectors: Tensor, **layout: Tensor) -> tuple[Tensor, Tensor]:
        rounds, evidence_logits = self.relations(states, vectors, layout)
        return rounds[-1], evidence_logits

    def forward(self, batch: dict[str, Any]) -> dict[str, Tensor]:
        encoded = self.encoder(batch["piece_ids"], batch["piece_cases"], batch["mask"])
        losses = dict.fromkeys(self.loss_weights, torch.zeros((), device=encoded.device))
        with fp32_on_cpu():
            for subwords, window in zip(encoded.float(), batch["windows"], strict=True):
                states = self.dropout(word_states(subwords, **window["segments"][0]))
                own = WindowLosses(self, states, window["example"], window["groups"])
                for name, loss in own.all():
                    losses[name] = losses[name] + loss
        return losses

    def sample_inputs(self, encode: Arrays, words: Segmentation) -> dict[str, Arrays]:
        backend = TorchBackend(self)
        names = [Phrase.at(words, word, word, 0) for word in (0, 2, 4, 6)]
        entities, pronouns = [0, 1, 0, 2], [Phrase.at(words, 5, 5, 0, "pronoun")]
        states = backend.run("encode", encode)["states"]
        embed = {"states": states, **mention_inputs(names + pronouns, offset=0)}
        vectors = backend.run("embed", embed)["vectors"]
        _, layout = relation_inputs(names + pronouns, [*entities, 0], words.sentence, offset=0)
        references = reference_inputs(names + pronouns, entities, first_new=len(names))
        return {
            "encode": encode,
            "embed": embed,
            "link": {"vectors": vectors, **link_inputs(names)},
            "refer": {"vectors": vectors, **references},
            "relate": {"states": states, "vectors": vectors, **layout},
        }
