"""Words to an encoder's subword tokens, for WordPiece, BPE and Unigram tokenizers alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import regex
from tokenizers import Encoding, Tokenizer

from spanwise.arrays import Bools, Ints
from spanwise.text.segmentation import Segmentation, segment
from spanwise.text.words import join_words, letter_case, plain_form, word_spans

_WORDS_PER_CALL = 2000  # the tokenizer's own records are large, so a book goes through in parts
# Only punctuation may touch its neighbour: WordPiece makes one unknown subword of a name and
# the emoji that is glued to it.
_PUNCTUATION = regex.compile(r"[\p{P}\p{Sc}+=^`|~]")


@dataclass(frozen=True, slots=True)
class Subwords:
    """Every word has at least one subword. Neighbours share a subword such as BPE's `).`."""

    ids: Ints  # (subword,)
    cases: Ints  # (subword,)
    first: Ints  # (word,)
    last: Ints  # (word,)

    def marked(self, spans: Sequence[tuple[int, int]], marker: int) -> "Subwords":
        """With a marker as the new first and last subword of each span of words."""
        starts, ends = (
            np.unique([span[side] for span in spans]).astype(np.int64) for side in (0, 1)
        )
        # Where two spans touch, the first one's end goes before the second one's start.
        places = np.r_[self.last[ends] + 1, self.first[starts]]
        order = np.argsort(places, kind="stable")
        new = np.empty_like(places)
        new[order] = places[order] + np.arange(len(places))
        first, last = (
            p + np.searchsorted(places[order], p, "right") for p in (self.first, self.last)
        )
        last[ends], first[starts] = new[: len(ends)], new[len(ends) :]
        ids, cases = np.insert(self.ids, places, marker), np.insert(self.cases, places, 0)
        return Subwords(ids, cases, np.maximum.accumulate(first), np.maximum.accumulate(last))


@dataclass(frozen=True, slots=True)
class Frame:
    """The subwords before and after a window's own. Before them may stand a query."""

    prefix: Ints
    prefix_cases: Ints
    suffix: Ints
    first_segment: int | None = None  # its length, where the encoder is told of two segments


class SubwordTokenizer:
    """A Hugging Face tokenizer that never pads, truncates or obeys a typed special token."""

    def __init__(self, serialised: str) -> None:
        self.serialised = serialised
        self._tokenizer = Tokenizer.from_str(serialised)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True

        prefix, suffix = _special_runs(self._tokenizer.encode("a"))
        self.frame = Frame(prefix, np.zeros_like(prefix), suffix)
        pair = self._tokenizer.encode("a", "a")
        self._pair_specials, self.marks_segments = _special_runs(pair), any(pair.type_ids)
        self._placeholder, self.star_id = (
            self._tokenizer.encode(mark, add_special_tokens=False).ids[-1] for mark in "?*"
        )
        self.separator = self._pair_specials[1]

        added = self._tokenizer.get_added_tokens_decoder()
        specials = {token.content: index for index, token in added.items() if token.special}
        self._special = regex.compile("|".join(map(regex.escape, specials)) or "(?!)")
        self.size, self.special_ids = self._tokenizer.get_vocab_size(), sorted(specials.values())
        self.mask_id = specials.get("[MASK]", specials.get("<mask>"))

    def query_frame(self, query: str, *, most_subwords: int | None = None) -> Frame:
        """The frame that puts the query first and the window second, as the encoder's pairs go."""
        subwords = self.split(segment(query), leading_space=False)
        before, between, after = self._pair_specials
        prefix = np.concatenate([before, subwords.ids[:most_subwords], between])
        cases = np.pad(subwords.cases[:most_subwords], (len(before), len(between)))
        return Frame(prefix, cases, after, len(prefix) if self.marks_segments else None)

    def line_ids(self, line: str) -> Ints:
        """The ids that `split` gives a single sentence, without the cost of segmenting it."""
        spans = list(word_spans(line))
        forms = [plain_form(line[start:end]) for start, end in spans]
        spaced = [start > end for (_, end), (start, _) in pairwise([(-1, -1), *spans])]
        ids: list[int] = []
        if forms:
            self._extend(ids, forms, spaced)
        return np.array(ids, dtype=np.int64)

    def split(self, words: Segmentation, *, leading_space: bool = True) -> Subwords:
        forms, spaced, is_word = _with_separators(words)
        spaced[:1] = leading_space
        ids: list[int] = []
        bounds = np.zeros((2, len(forms)), dtype=np.int64)
        for start in range(0, len(forms), _WORDS_PER_CALL):
            part = slice(start, start + _WORDS_PER_CALL)
            bounds[:, part] = self._extend(ids, forms[part], spaced[part].tolist())
        first, last = bounds
        word_cases = np.fromiter(map(letter_case, forms), dtype=np.int64)
        word_of_subword = np.searchsorted(first, np.arange(len(ids)), side="right") - 1
        cases = word_cases[word_of_subword]
        return Subwords(np.array(ids, dtype=np.int64), cases, first[is_word], last[is_word])

    def _extend(self, ids: list[int], forms: list[str], spaced: list[bool]) -> Ints:
        """Add the words' subwords to `ids`; return each word's first and last, (2, word)."""
        line, starts = self._line(forms, spaced)
        encoding = self._tokenizer.encode(line, add_special_tokens=False)
        offsets = np.array(encoding.offsets, dtype=np.int64).reshape(-1, 2)
        ends = starts + np.fromiter(map(len, forms), dtype=np.int64)
        first = np.searchsorted(np.maximum.accumulate(offsets[:, 1]), starts, side="right")
        last = np.searchsorted(offsets[:, 0], ends, side="left") - 1

        # A normaliser may delete a whole word, such as U+FFFD. A stand-in keeps its place.
        lost = first > last
        shift = len(ids) + np.cumsum(lost) - lost
        found = np.array(encoding.ids, dtype=np.int64)
        ids.extend(np.insert(found, first[lost], self._placeholder).tolist())
        return np.stack([first + shift, np.maximum(first, last) + shift])

    def _line(self, forms: list[str], spaced: list[bool]) -> tuple[str, Ints]:
        """The words as the tokenizer should see them, and where each starts."""
        for i in range(1, len(forms)):
            if not spaced[i]:
                spaced[i] = not (_PUNCTUATION.match(forms[i]) or _PUNCTUATION.match(forms[i - 1]))
        line, starts = join_words(forms, spaced)
        # A Unigram vocabulary holds its special tokens as ordinary entries, so spell them apart.
        if typed := list(self._special.finditer(line)):
            for match in typed:
                for i in range(*np.searchsorted(starts, [match.start() + 1, match.end()])):
                    spaced[i] = True
            line, starts = join_words(forms, spaced)
        return line, np.array(starts, dtype=np.int64)


def _special_runs(encoding: Encoding) -> list[Ints]:
    """The special subwords before, between and after the encoded texts."""
    runs: list[list[int]] = [[]]
    previous = None
    for subword, sequence in zip(encoding.ids, encoding.sequence_ids, strict=True):
        if sequence is None:
            runs[-1].append(subword)
        elif sequence != previous:
            runs.append([])
        previous = sequence
    return [np.array(run, dtype=np.int64) for run in runs]


def _with_separators(words: Segmentation) -> tuple[list[str], Bools, Bools]:
    """The forms and their spacing with a semicolon after each heading, and which are real words.

    An encoder sees no line breaks, so it would run a heading or a list item into what follows.
    A full stop would not do, because it reads as part of a name that ends in "Ltd" or "Jr".
    Between two cells it gets a bar, as if every table were written with bars.
    """
    openers = [i for i in words.sentence_starts[1:-1].tolist() if words.forms[i - 1].isalnum()]
    cells = (1 + np.flatnonzero(np.diff(words.cell) > np.diff(words.sentence))).tolist()
    cells = [i for i in cells if "|" not in words.forms[i - 1 : i + 1]]
    places, marks = openers + cells, [";"] * len(openers) + ["|"] * len(cells)
    forms = np.insert(np.array(words.forms, dtype=object), places, marks).tolist()
    is_word = np.insert(np.ones(len(words), dtype=bool), places, False)
    return forms, np.insert(words.spaced, places, [mark == "|" for mark in marks]), is_word
