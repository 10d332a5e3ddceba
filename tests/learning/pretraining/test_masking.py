import math
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer

from spanwise.corpus.prepare.passages import PreparedPassage
from spanwise.learning.pretraining.cloze import ClozeMaker
from spanwise.learning.pretraining.masking import (
    disguise,
    draw_mask,
    draw_span_lengths,
    hidden_runs,
)
from spanwise.learning.pretraining.options import PretrainingOptions
from spanwise.text.subwords import SubwordTokenizer

from helpers import TOKENIZER_KINDS, toy_tokenizer

SEEDS = st.integers(0, 2**32)
WORD_SIZES = st.lists(st.integers(1, 4), min_size=1, max_size=200)


def options(masking, **changes):
    return PretrainingOptions(masking=masking, **changes)


@given(WORD_SIZES, st.sampled_from(["piece", "word", "span"]), SEEDS)
def test_a_mask_spends_its_budget_as_far_as_whole_words_allow(sizes, masking, seed):
    bounds = np.cumsum([0, *sizes])
    hidden = draw_mask(bounds, [], options(masking), np.random.default_rng(seed)).hidden
    left = math.ceil(0.15 * sum(sizes)) - hidden.sum()
    words = [hidden[start:end] for start, end in pairwise(bounds)]
    if masking == "piece":
        assert left == 0
    else:
        assert all(word.all() or not word.any() for word in words)
        assert 0 <= left < min((len(word) for word in words if not word.any()), default=1)


def test_span_lengths_are_geometric_with_a_mean_of_3_8_words():
    random = np.random.default_rng(0)
    lengths = draw_span_lengths(100_000, options("span"), random)
    shares = np.bincount(lengths)[1:] / len(lengths)
    assert shares == pytest.approx([0.2 * 0.8**n / (1 - 0.8**10) for n in range(10)], abs=0.004)
    # So few spans hardly ever touch, and a word here is two subwords.
    sparse = draw_mask(np.arange(0, 800_001, 2), [], options("span", masked_share=0.02), random)
    assert (np.diff(hidden_runs(sparse.hidden)) + 1).mean() / 2 == pytest.approx(3.8, abs=0.2)


@pytest.mark.parametrize("by_run", [False, True])
def test_hidden_pieces_are_masked_replaced_or_kept_as_80_10_10(by_run):
    ids, hidden = np.full(80_000, 9), np.arange(80_000) % 4 < 3
    cumulative = np.cumsum([0, 0, 1, 3])
    random = np.random.default_rng(0)
    shown = disguise(ids, hidden, by_run=by_run, mask_id=0, cumulative=cumulative, random=random)
    shares = np.bincount(shown[hidden]) / hidden.sum()
    assert shares[[0, 1, 2, 3, 9]] == pytest.approx([0.8, 0, 0.025, 0.075, 0.1], abs=0.007)
    assert (shown[~hidden] == 9).all()
    fates = np.where(shown == 3, 2, shown)[hidden].reshape(-1, 3)
    assert (fates == fates[:, :1]).all() == by_run


def test_mentions_take_a_fifth_of_the_budget():
    groups = [[(n, n), (n + 200, n + 200)] for n in range(0, 200, 4)]
    mask = draw_mask(np.arange(401), groups, options("word"), np.random.default_rng(0))
    assert (len(mask.copies), mask.hidden.sum()) == (12, 60)


@given(WORD_SIZES, st.sampled_from(["word", "span"]), SEEDS)
def test_every_hidden_mention_has_a_referent_in_sight(sizes, masking, seed):
    random, bounds = np.random.default_rng(seed), np.cumsum([0, *sizes])

    def mention():  # of one or two words, so that some overlap
        first = random.integers(len(sizes))
        return bounds[first], bounds[min(first + random.integers(1, 3), len(sizes))] - 1

    groups = [sorted({mention() for _ in range(3)}) for _ in range(8)]
    settings = options(masking, masked_share=0.6, mention_share=0.5)
    mask = draw_mask(bounds, groups, settings, random)
    assert mask.hidden.sum() <= math.ceil(0.6 * sum(sizes))
    for copy in mask.copies:
        assert mask.hidden[copy.mention[0] : copy.mention[1] + 1].all()
        assert any({copy.mention, *copy.referents} <= set(group) for group in groups)
        assert any(not mask.hidden[first : last + 1].any() for first, last in copy.referents)


@pytest.mark.parametrize("kind", TOKENIZER_KINDS)
@pytest.mark.parametrize("masking", ["word", "span"])
@given(
    st.lists(st.sampled_from(["Okafor", "zebra", "was", "Oslo", "qq"]), min_size=1, max_size=30),
    SEEDS,
)
def test_words_are_hidden_whole_with_every_tokenizer(kind, masking, words, seed):
    tokenizer, plain = (
        SubwordTokenizer(toy_tokenizer(kind)),
        Tokenizer.from_str(toy_tokenizer(kind)),
    )
    maker = ClozeMaker(tokenizer, options(masking, masked_share=0.4), 512, np.ones(tokenizer.size))
    passage = PreparedPassage("", " ".join(words), [])
    cloze = maker.make(passage, np.random.default_rng(seed), dev=True)
    subwords = [plain.id_to_token(subword) for subword in cloze.original]
    if kind == "wordpiece":
        opens = [not subword.startswith("##") for subword in subwords]
    else:
        opens = [subword[0] in "\u0120\u2581" for subword in subwords]
    for index in range(1, len(subwords)):
        assert opens[index] or cloze.mask.hidden[index] == cloze.mask.hidden[index - 1]
    assert ((cloze.shown == tokenizer.mask_id) == cloze.mask.hidden).all()
