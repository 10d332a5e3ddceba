"""Where a window's entities stand in relation to each other: the relation scorer's input."""

from collections.abc import Iterator, Sequence

import numpy as np

from spanwise.arrays import Arrays, Bools, Floats, Ints
from spanwise.decoding.distances import (
    N_SENTENCE_DISTANCES,
    N_WORD_DISTANCES,
    SENTENCE_STEPS,
    WORD_STEPS,
    signed_bucket,
)
from spanwise.decoding.phrases import Phrase, shared_share

# Pairs grow with the square of this, so a window full of names is related in parts.
MAX_ENTITIES = 48

_COUNT_STEPS = np.array([2, 3, 5])
# The number of values of each kind of pair feature, in the order of `relation_inputs`.
_PAIR_FEATURE_SIZES = (N_WORD_DISTANCES, N_SENTENCE_DISTANCES, 9, 4, 16, 4)
N_PAIR_BUCKETS = sum(_PAIR_FEATURE_SIZES)
N_SENTENCE_ROLES = 18


def entity_groups(entities: Sequence[int]) -> Iterator[slice]:
    """Half-overlapping runs of mentions, each with two to `MAX_ENTITIES` distinct entities."""
    start = 0
    while True:
        seen: set[int] = set()
        end = start
        while end < len(entities) and (entities[end] in seen or len(seen) < MAX_ENTITIES):
            seen.add(entities[end])
            end += 1
        if len(seen) > 1:
            yield slice(start, end)
        if end == len(entities):
            return
        start = (start + end) // 2


def membership(entities: Sequence[int]) -> tuple[list[int], Bools]:
    """The distinct entities of these mentions, and which mentions each has: (entity, mention)."""
    order = list(dict.fromkeys(entities))
    return order, np.array(order)[:, None] == np.array(entities)


def naming_sentences(member: Bools, mention_sentences: Ints, n_sentences: int) -> Floats:
    """Evidence logits, (head, tail, sentence), for a head that has none of its own.

    Above zero are the sentences that name both entities, or failing those the two nearest that
    name one each.
    """
    sentences = np.arange(n_sentences)
    near_head, near_tail = _nearest_mentions(
        member, abs(mention_sentences[:, None] - mention_sentences)
    )
    named = mention_sentences[:, None] == sentences  # (mention, sentence)
    appears = member.astype(np.int64) @ named > 0
    cited = (appears[:, None] & appears) | named[near_head] | named[near_tail]
    return np.where(cited, 1.0, -1.0)


def relation_inputs(
    phrases: Sequence[Phrase], entities: Sequence[int], sentence: Ints, *, offset: int
) -> tuple[list[int], Arrays]:
    """The distinct entities, and the arrays that describe them in that order.

    `phrases` and `entities` are parallel, and the names come before the anaphors. `sentence` holds
    the sentence of each word of the window, whose first word is `offset`. Trained weights depend
    on the meaning of each bucket.
    """
    order, member = membership(entities)
    first, last = (np.array([(phrase.first, phrase.last) for phrase in phrases]) - offset).T
    sentence = sentence - sentence[0]
    words = np.arange(len(sentence))
    word_distance = words - np.clip(words, first[:, None], last[:, None])  # (mention, word)
    sentence_distance = sentence - sentence[first, None]  # (mention, word)

    gaps = np.maximum(np.maximum(first - last[:, None], first[:, None] - last), 0)
    near_head, near_tail = _nearest_mentions(member, gaps + 1000 * abs(sentence_distance[:, first]))
    direction = np.sign(first[near_tail] - first[near_head])

    in_sentence = sentence[:, None] == np.arange(sentence[-1] + 1)  # (word, sentence)
    appears = member.astype(np.int64) @ in_sentence[first] > 0  # (entity, sentence)
    meetings = appears.astype(np.int64) @ appears.T  # (head, tail)
    presence = appears.astype(np.int64) + (appears & (appears.cumsum(axis=1) == 1))

    named = member & np.array([phrase.kind == "name" for phrase in phrases])
    overlap = shared_share(
        [{w for i in np.flatnonzero(m).tolist() for w in phrases[i].words} for m in named]
    )
    containment = (overlap > 0).astype(np.int64) + (overlap == 1)
    frequency = np.searchsorted(_COUNT_STEPS, named.sum(axis=1), side="right")
    opens = (np.arange(len(order)) == 0).astype(np.int64)
    pair_features = [
        signed_bucket(direction * gaps[near_head, near_tail], WORD_STEPS),
        signed_bucket(sentence_distance[near_head, first[near_tail]], SENTENCE_STEPS),
        3 * containment + containment.T,
        np.minimum(meetings, 3),
        4 * frequency[:, None] + frequency,
        2 * opens[:, None] + opens,
    ]
    return order, {
        "membership": (member / member.sum(axis=1, keepdims=True)).astype(np.float32),
        "nearest_mentions": np.stack([near_head, near_tail], axis=-1),
        "pair_buckets": np.stack(pair_features, axis=-1)
        + np.cumsum([0, *_PAIR_FEATURE_SIZES[:-1]]),
        "word_distances": signed_bucket(word_distance, WORD_STEPS),
        "sentence_distances": signed_bucket(sentence_distance, SENTENCE_STEPS),
        "word_sentences": in_sentence.astype(np.float32),
        # (head, tail, sentence): for each side absent, present or first named; and if they meet.
        "sentence_roles": 6 * presence[:, None] + 2 * presence + (meetings > 0)[:, :, None],
    }


def _nearest_mentions(member: Bools, distance: Ints) -> tuple[Ints, Ints]:
    """For each (head, tail), the head's and the tail's mention that lie closest together."""
    far = np.where(member, 0, np.iinfo(np.int32).max)  # (entity, mention)
    to_tail = distance[None] + far[:, None]  # (tail, head mention, tail mention)
    near_head = (to_tail.min(axis=-1)[None] + far[:, None]).argmin(axis=-1)
    near_tail = to_tail.argmin(axis=-1)[np.arange(len(member)), near_head]
    return near_head, near_tail
