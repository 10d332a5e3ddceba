import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer

from spanwise.text.segmentation import segment
from spanwise.text.subwords import SubwordTokenizer
from spanwise.text.windows import Windowing, split_inputs

from helpers import TOKENIZER_KINDS, toy_document, toy_tokenizer

FRAGMENTS = ["Ana", "Berg", "born", " ", " ", ". ", ").", "\n\n", "港", "👩🏽", "\ufffd", "q" * 60]
texts = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=4), max_size=120).map("".join)
pytestmark = pytest.mark.parametrize("kind", TOKENIZER_KINDS)


def split(kind, text):
    words = segment(text)
    return words, SubwordTokenizer(toy_tokenizer(kind)).split(words)


def test_pieces_are_the_tokenizers_own_and_never_truncated(kind):
    text = " ".join(toy_document(seed)["text"].strip() for seed in range(20)) + " (a)."
    reference = Tokenizer.from_str(toy_tokenizer(kind))
    reference.no_truncation()
    expected = reference.encode(" " + text, add_special_tokens=False)
    words, subwords = split(kind, text)
    assert subwords.ids.tolist() == expected.ids
    for word in range(len(words)):
        assert subwords.first[word] == expected.char_to_token(1 + int(words.starts[word]))
        assert subwords.last[word] == expected.char_to_token(int(words.ends[word]))


@given(text=texts)
def test_every_word_has_pieces_in_order(kind, text):
    words, subwords = split(kind, text)
    assert len(subwords.first) == len(words)
    assert (subwords.first <= subwords.last).all()
    assert (subwords.last < len(subwords.ids)).all()
    assert (subwords.last[:-1] <= subwords.first[1:]).all()


def test_typed_special_tokens_are_plain_text(kind):
    _, subwords = split(kind, "Ana [SEP] <s> a</s><mask>[CLS] [MASK] <pad> Berg")
    assert {0, 1, 2, 4}.isdisjoint(subwords.ids.tolist())


def test_a_name_is_split_alike_beside_an_emoji_or_a_line_break(kind):
    plain = split(kind, "Ana Berg")[1].ids.tolist()
    assert split(kind, "Ana\r\n\tBerg")[1].ids.tolist() == plain
    assert split(kind, "Ana\u00a0Berg👩")[1].ids.tolist()[: len(plain)] == plain


def test_a_heading_is_set_off_from_what_follows(kind):
    words, subwords = split(kind, "Ana Berg\n\nOslo")
    assert subwords.ids.tolist() == split(kind, "Ana Berg; Oslo")[1].ids.tolist()
    assert len(subwords.first) == len(words) == 3


@given(text=texts, size=st.integers(16, 64), overlap=st.integers(0, 8))
def test_windows_fit_and_each_word_has_one_owner(kind, text, size, overlap):
    words, subwords = split(kind, text)
    windowing = Windowing(SubwordTokenizer(toy_tokenizer(kind)), size, overlap, longest_span=4)
    owned = []
    for window in windowing.plan(words, subwords):
        assert window.start <= window.own_start < window.own_end <= window.end
        owned += range(window.own_start, window.own_end)
        inputs = windowing.inputs(subwords, window)
        ids = inputs["piece_ids"]
        assert len(ids) == len(inputs["piece_cases"]) <= size
        assert (ids[0], ids[-1]) == (0, 2)
        expected = subwords.ids[subwords.first[window.start : window.end]]
        np.testing.assert_array_equal(ids[inputs["first_pieces"]], expected)
        assert inputs["last_pieces"].max() < len(ids) - 1
    assert owned == list(range(len(words)))


def test_windows_break_between_sentences_and_overlap(kind):
    words, subwords = split(kind, "Berg works. " * 60)
    windows = list(
        Windowing(SubwordTokenizer(toy_tokenizer(kind)), 48, 16, 4).plan(words, subwords)
    )
    assert len(windows) > 3
    assert {edge for w in windows for edge in (w.start, w.end)} <= set(words.sentence_starts)
    assert all(window.start < window.own_start for window in windows[1:])


def test_an_endless_sentence_shows_each_owner_its_longest_span(kind):
    words, subwords = split(kind, "Berg works " * 200)
    *windows, _ = Windowing(SubwordTokenizer(toy_tokenizer(kind)), 48, 12, 4).plan(words, subwords)
    assert windows
    assert all(window.own_end - 1 + 4 <= window.end for window in windows)


_SOME_WORDS = st.lists(
    st.sampled_from(["Okafor", "was", "zebra", "(a).", "Oslo"]), min_size=1, max_size=80
)


def _spelled(ids, first, last):
    return [ids[a : b + 1].tolist() for a, b in zip(first, last, strict=True)]


@given(_SOME_WORDS, st.integers(16, 64))
def test_segments_fit_and_keep_every_words_pieces(kind, forms, size):
    tokenizer, words = SubwordTokenizer(toy_tokenizer(kind)), segment(" ".join(forms))
    subwords, windowing = tokenizer.split(words), Windowing(tokenizer, 2000, 0, 1)
    inputs = windowing.inputs(subwords, next(windowing.plan(words, subwords)))
    parts = split_inputs(inputs, tokenizer.frame, size)
    assert all(len(part["piece_ids"]) == len(part["piece_cases"]) <= size for part in parts)
    kept = [w for p in parts for w in _spelled(p["piece_ids"], p["first_pieces"], p["last_pieces"])]
    assert kept == _spelled(subwords.ids, subwords.first, subwords.last)


@given(_SOME_WORDS, st.data())
def test_marks_go_around_spans_and_change_nothing_else(kind, forms, data):
    # Without "(a).", whose neighbours may share a subword that no mark can enter.
    subwords = SubwordTokenizer(toy_tokenizer(kind)).split(
        segment(" ".join(forms).replace("(a).", "a"))
    )
    word = st.integers(0, len(subwords.first) - 1)
    spans = data.draw(st.lists(st.tuples(word, word).map(sorted), max_size=6))
    marked = subwords.marked(spans, -1)
    starts, ends = ({span[side] for span in spans} for side in (0, 1))
    plain = enumerate(_spelled(subwords.ids, subwords.first, subwords.last))
    expected = [[-1] * (n in starts) + ids + [-1] * (n in ends) for n, ids in plain]
    assert _spelled(marked.ids, marked.first, marked.last) == expected
