"""Each layer and loss against a naive version of its formula."""

import math
from itertools import product

import pytest
import torch
from torch.nn import functional
from torch.testing import assert_close

from spanwise.learning.layers.extractors import PmrExtractor
from spanwise.learning.layers.losses import (
    binary_loss,
    incomplete_label_loss,
    partly_labelled_span_loss,
    ranking_loss,
)
from spanwise.learning.layers.references import reference_loss
from spanwise.learning.layers.relations import GroupedBilinear, PathReasoner, pool_entities
from spanwise.learning.layers.spans import SpanScorer
from spanwise.learning.storage.rounding import rounded_without_bias


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


def test_span_scores_equal_a_loop():
    scorer, states = SpanScorer(5, 4, longest=3, n_labels=2), torch.randn(6, 5)
    torch.nn.init.normal_(scorer.widths)
    logits = scorer(states)
    opens, closes, insides = scorer.project(states).chunk(3, dim=-1)
    for first, width in product(range(4), range(3)):
        mean = insides[first : first + width + 1].mean(dim=0)
        hidden = opens[first] + closes[first + width] + mean + scorer.widths[width]
        assert_close(logits[first, width], scorer.classify(functional.gelu(hidden)))


def test_an_entity_is_the_logsumexp_of_its_mentions_less_their_number():
    vectors = torch.randn(3, 4)
    pooled = pool_entities(vectors, torch.tensor([[0.5, 0, 0.5], [0, 1, 0]]))
    assert_close(pooled[0], vectors[[0, 2]].logsumexp(dim=0) - math.log(2))
    assert_close(pooled[1], vectors[1])


def test_the_grouped_bilinear_is_a_block_diagonal_bilinear():
    layer, (head, tail) = GroupedBilinear(6, block=3, n_relations=2), torch.randn(2, 6)
    blocks = layer.classify.weight.view(3, 2, 3, 3)
    scores = torch.stack([head @ torch.block_diag(*b) @ tail for b in blocks]) + layer.classify.bias
    assert_close(layer(head, tail), scores[1:] - scores[0])


def test_path_reasoning_equals_a_loop_over_middle_entities():
    layer = PathReasoner(4, 5, n_relations=2)
    torch.nn.init.normal_(layer.correct.weight)
    logits, (head, tail) = torch.randn(4, 4, 2), torch.randn(2, 4, 4, 4)

    def edge(a, b):
        both = layer.forwards(logits[a, b].sigmoid()) + layer.backwards(logits[b, a].sigmoid())
        return (both * (a != b)).chunk(3)

    found = layer(logits, head, tail)
    for h, t in product(range(4), repeat=2):
        paths = sum(edge(h, middle)[1] * edge(middle, t)[2] for middle in range(4))
        hidden = edge(h, t)[0] + layer.paths(paths.tanh())
        hidden = hidden + layer.pair(torch.cat([head[h, t], tail[h, t]]))
        assert_close(found[h, t], logits[h, t] + layer.correct(functional.gelu(hidden)))


def test_the_incomplete_label_loss_is_cross_entropy_on_a_product():
    logits, recall, gold = 3 * torch.randn(5, 3), torch.randn(3), torch.rand(5, 3) < 0.4
    counted = torch.tensor([[True], [True], [False], [True], [True]])
    each = functional.binary_cross_entropy(
        logits.sigmoid() * recall.sigmoid(), gold.float(), reduction="none"
    )
    loss = incomplete_label_loss(logits, gold, recall, counted=counted)
    assert_close(loss, each[[0, 1, 3, 4]].sum())
    perfect = incomplete_label_loss(logits, gold, torch.full((3,), 40.0), counted=counted)
    assert_close(perfect, binary_loss(logits, gold, counted=counted))


def test_a_sure_but_unlabelled_fact_costs_a_bounded_amount():
    no, yes = torch.tensor([False]), torch.tensor([True])
    loss = incomplete_label_loss(torch.tensor([80.0]), no, torch.zeros(1), counted=yes)
    assert loss.item() == pytest.approx(math.log(2), abs=1e-4)


def test_the_ranking_loss_equals_its_formula():
    logits, gold, counted = torch.randn(4, 9), torch.rand(4, 9) < 0.3, torch.rand(4, 9) < 0.8
    counted[0] = False
    expected = sum(
        torch.log1p((-row[right & used]).exp().sum()) + torch.log1p(row[~right & used].exp().sum())
        for row, right, used in zip(logits, gold, counted, strict=True)
    )
    loss = ranking_loss(logits.requires_grad_(), gold, counted=counted)
    assert_close(loss, expected)
    loss.backward()
    assert logits.grad.isfinite().all()


def test_a_rotary_logit_depends_on_the_spans_length_and_not_on_its_place():
    head, states = PmrExtractor(8, 5, rotary_width=4, dropout=0), torch.randn(8).expand(1, 9, 8)
    [logits] = head(states)
    assert_close(logits[:-3, :-3], logits[3:, 3:])
    assert len(set(logits[0].tolist())) == 9
    first, last = torch.tensor([2, 3, 6]), torch.tensor([2, 5, 8])
    assert_close(head.words(states[0], first, last), (logits[first][:, last], logits[0, :1]))


def test_an_unlabelled_class_counts_as_none():
    logits, unlabelled = torch.randn(2, 4), torch.tensor([False, False, True, False])
    p = logits.softmax(dim=-1)
    loss = partly_labelled_span_loss(logits, torch.tensor([0, 3]), unlabelled=unlabelled)
    assert_close(loss, -(p[0, 0] + p[0, 2]).log() - p[1, 3].log())


def test_the_reference_loss_sums_over_every_path_to_the_entity():
    # Two names, of entities 1 and 2; two anaphors without a label; and one of entity 2.
    owners = torch.tensor([[0, 1, 0], [0, 0, 1], [0, 0, 0], [0, 0, 0], [0, 0, 1.0]])
    choices = torch.randn(3, 5).masked_fill(torch.ones(3, 5).triu(2).bool(), -math.inf)

    def reaches(mention):
        if mention < 2:
            return float(mention == 1)
        p = functional.pad(choices[mention - 2], (1, 0)).softmax(dim=0)[1:]
        return sum(p[earlier] * reaches(earlier) for earlier in range(mention))

    assert_close(reference_loss(choices, owners, owners[2:].bool()), -reaches(4).log())


def test_int8_keeps_a_change_of_less_than_half_a_step():
    torch.manual_seed(0)
    layer, inputs = torch.nn.Linear(512, 64, bias=False), torch.ones(512)
    steps = torch.randint(-40, 40, (64, 512)).float().index_fill(1, torch.tensor(0), 64)
    layer.weight.data = (steps + 0.2 * (steps < 64)) / 100
    wanted = layer(inputs)
    with rounded_without_bias(layer, smallest=1):
        torch.testing.assert_close(
            layer.weight * 100, (layer.weight * 100).round(), atol=1e-3, rtol=0
        )
        assert (layer(inputs) - wanted).abs().mean() < 0.1  # the nearest step would lose 1.02
    assert torch.equal(layer(inputs), wanted)
