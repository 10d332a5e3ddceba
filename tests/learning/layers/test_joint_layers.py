"""The papers' layers against loops over their equations."""

import math
from itertools import product

import numpy as np
import pytest
import torch
from torch import nn

from spanwise.decoding.candidates import join_candidates
from spanwise.decoding.compatibility import graph_distances, neighbours
from spanwise.learning.layers import mention_graph
from spanwise.learning.layers.entity_pairs import AtlopHead, BilinearHead
from spanwise.learning.layers.losses import adaptive_threshold_loss
from spanwise.learning.layers.mention_graph import (
    BiaffineRelations,
    BilinearLinks,
    GraphCompatibility,
    GraphPropagation,
    contrastive_loss,
)
from spanwise.runtime.extraction.given_predictor import entity_inputs

N, WIDTH, R = 5, 6, 3
NODES, PAIRS = range(N), list(product(range(N), repeat=2))


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


def shaken(layer):
    for weight in layer.parameters():
        nn.init.normal_(weight, std=0.5)
    return layer


def assert_same_values_and_gradients(fast, naive, inputs):
    torch.testing.assert_close(fast, naive, rtol=1e-4, atol=1e-4)
    direction = torch.randn(fast.shape)
    gradients = [
        torch.autograd.grad(x, inputs, direction, retain_graph=True) for x in (fast, naive)
    ]
    assert all(gradient.any() for gradient in gradients[1])
    torch.testing.assert_close(*gradients, rtol=1e-4, atol=1e-4)


def table(cell):
    return torch.stack([cell(x, y) for x, y in PAIRS]).unflatten(0, (N, N))


def test_links_and_relations_are_the_papers_bilinear_and_biaffine_forms():
    g, mention = torch.randn(N, WIDTH, requires_grad=True), torch.randn(N)
    links = shaken(BilinearLinks(WIDTH))
    form = (torch.eye(WIDTH) + links.form.weight.T) / math.sqrt(WIDTH)
    naive = table(lambda x, y: g[x] @ form @ g[y] + mention[x] + mention[y])
    assert_same_values_and_gradients(links(g, mention), naive, [g, links.form.weight])

    scorer = shaken(BiaffineRelations(WIDTH, 4, n_relations=R))
    heads, tails = scorer.project.weight.chunk(2)
    forms = [heads.T @ low_rank.T @ tails / 2 for low_rank in scorer.forms.weight.split(4)]

    def margins(x, y):
        scores = torch.stack([g[x] @ form @ g[y] for form in forms])
        scores = scores + scorer.head_prior(g[x]) + scorer.tail_prior(g[y])
        return scores[1:] - (scores[0] + scorer.threshold)

    assert_same_values_and_gradients(scorer(g), table(margins), [g, *scorer.parameters()])


def test_graph_propagation_equals_equations_1_to_3():
    g, s = torch.randn(N, WIDTH, requires_grad=True), torch.randn(N, N, R, requires_grad=True)
    layer = GraphPropagation(WIDTH, n_relations=R)
    matrices = layer.transforms.weight.split(WIDTH)

    def update(scores, x):
        total = 0
        for r in range(R):
            weights = [torch.exp(torch.relu(scores[x, t, r])) for t in NODES]
            mixed = sum(weights[t] / sum(weights) * g[t] @ matrices[r].T for t in NODES)
            total = total + torch.tanh(mixed)
        return total / R

    naive = torch.stack([g[x] + (update(s, x) + update(s.transpose(0, 1), x)) / 2 for x in NODES])
    assert_same_values_and_gradients(layer(g, s), naive, [g, s, layer.transforms.weight])


@pytest.mark.parametrize("cells", [1, 100, 10**6])
def test_graph_compatibility_equals_equations_4_to_6(cells, monkeypatch):
    monkeypatch.setattr(mention_graph, "_CHUNK_CELLS", cells)
    s, near, entity = torch.randn(N, N, R, requires_grad=True), [0, 2, 3], [0, 1, 0, 2, 1]
    layer = GraphCompatibility(n_relations=R, neighbours=3)
    nn.init.normal_(layer.importance, mean=-1.5, std=0.5)
    beta = layer.weights
    naive = table(
        lambda x, y: sum(beta[r] * abs(s[x, k, r] - s[y, k, r]) for r in range(R) for k in near)
    )
    distances = layer(s, torch.tensor(near))
    assert_same_values_and_gradients(distances, naive, [s, layer.importance])

    pairs = [(x, y) for x, y in PAIRS if x < y]
    assert {bool(naive[x, y] < 2) for x, y in pairs if entity[x] != entity[y]} == {True, False}
    loss = sum(
        (naive[x, y] if entity[x] == entity[y] else (2 - naive[x, y]).clamp(min=0)) ** 2
        for x, y in pairs
    )
    same = torch.tensor(entity)[:, None] == torch.tensor(entity)
    assert_same_values_and_gradients(contrastive_loss(distances, same, margin=2), loss, [s])

    at_runtime = graph_distances((s[:, near] * beta).detach().numpy(), np.array(pairs))
    assert at_runtime == pytest.approx([naive[pair].item() for pair in pairs], rel=1e-4)


def test_compatibility_keeps_nothing_larger_than_the_scores_for_its_backward_pass():
    s, kept = torch.randn(40, 40, R, requires_grad=True), []
    with torch.autograd.graph.saved_tensors_hooks(
        lambda t: kept.append(t.numel()) or t, lambda t: t
    ):
        GraphCompatibility(n_relations=R, neighbours=24)(s, torch.arange(24))
    assert max(kept) == 40 * 24 * R


def test_neighbours_are_the_most_salient_or_random():
    margins = np.full((4, 4, 2), -50.0)
    margins[3, 1, 0], margins[2, 2, 0], margins[0, 2, 1] = 2, 99, 1
    assert neighbours(margins, 2, "salient", None).tolist() == [1, 3]
    drawn = {tuple(neighbours(margins, 2, "random", np.random.default_rng(n))) for n in range(60)}
    assert len(drawn) == 6


def test_the_adaptive_threshold_loss_equals_atlops():
    scores, gold = torch.randn(N, N, 1 + R, requires_grad=True), torch.rand(N, N, R) < 0.3
    naive = 0
    for x, y in PAIRS:
        true = [1 + r for r in range(R) if gold[x, y, r]]
        others, exps = [r for r in range(1 + R) if r not in true], scores[x, y].exp()
        if x != y:
            naive = naive - sum(torch.log(exps[r] / exps[[0, *true]].sum()) for r in true)
            naive = naive - torch.log(exps[0] / exps[others].sum())
    fast = adaptive_threshold_loss(scores[..., 1:] - scores[..., :1], gold)
    assert_same_values_and_gradients(fast, naive, [scores])


def test_atlops_head_pools_and_localises_as_published():
    head = shaken(AtlopHead(WIDTH, 4, block=2, n_relations=R, context_width=WIDTH))
    vectors, states, attention = torch.randn(3, WIDTH), torch.randn(7, WIDTH), torch.rand(3, 2, 7)
    mentions = [[0, 2], [1]]
    found = head(vectors, torch.tensor([[1.0, 0, 1], [0, 1, 0]]), states, attention)
    for h, t in [(0, 1), (1, 0)]:
        both = (attention[mentions[h]].mean(0) * attention[mentions[t]].mean(0)).mean(0)
        context = head.context(both / both.sum() @ states)
        z_h, z_t = (
            torch.tanh(head.entities(vectors[mentions[e]].exp().sum(0).log()) + context)[side]
            for e, side in ((h, slice(0, 4)), (t, slice(4, 8)))
        )
        blocks = torch.cat([torch.outer(z_h[i : i + 2], z_t[i : i + 2]).flatten() for i in (0, 2)])
        scores = head.classifier.classify(blocks)
        torch.testing.assert_close(found[h, t], scores[1:] - scores[0])


def test_corefberts_head_is_bilinear_in_means_and_distances():
    head = shaken(BilinearHead(WIDTH, 4, n_distances=20, n_relations=R))
    vectors, starts = torch.randn(4, WIDTH), np.array([1, 2, 6, 900])
    order, inputs = entity_inputs([7, 8, 7, 9], {"mention_starts": starts}, slice(None))
    assert (order, inputs["distances"].tolist()) == (
        [7, 8, 9],
        [[10, 9, 1], [11, 10, 1], [19, 19, 10]],
    )
    found = head(vectors, **{name: torch.tensor(array) for name, array in inputs.items()})
    first = torch.cat([head.project(vectors[[0, 2]]).mean(0), head.distances.weight[9]])
    second = torch.cat([head.project(vectors[1]), head.distances.weight[11]])
    expected = nn.functional.bilinear(first, second, head.forms, head.bias)
    torch.testing.assert_close(found[0, 1], expected, rtol=1e-4, atol=1e-4)


def test_a_candidate_joins_its_best_antecedent_or_stands_alone_or_goes():
    logits = np.array([2.0, -1.0, -1.0, 3.0, 0.5])
    links = np.full((5, 6), -1.0)  # one known mention comes first
    links[0, 0], links[0, 4], links[3, 3], links[3, 1] = 1, 9, 2, 1
    assert join_candidates([4], logits, links, n_entities=5) == {0: 4, 2: 5, 3: 5, 4: 6}
