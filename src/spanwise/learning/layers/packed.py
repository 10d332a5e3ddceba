"""DeBERTa's layers over a passage and many queries at once.

The passage attends only to itself. Each query attends to itself and the passage, and takes the
positions after the passage, but for its first token at position 0. So a query costs only its own
tokens and cannot affect another. The weights are the Hugging Face model's own; its `forward` is not
used, since a dense mask is quadratic in the queries and it projects all 512 positions on each call.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor

Pack = Mapping[str, Tensor]  # as `spanwise.runtime.claims.packs.pack` makes it

_HIDDEN = -1e4


def distance_rows(config: Any) -> Tensor:
    """The row of DeBERTa's position embeddings for each distance, from the most negative up."""
    from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position

    longest = config.max_position_embeddings
    span = getattr(config, "max_relative_positions", -1)
    span = span if span > 0 else longest
    distances = torch.arange(1 - longest, longest)
    if (buckets := getattr(config, "position_buckets", -1)) > 0:
        distances, span = make_log_bucket_position(distances, buckets, span).long(), buckets
    return (distances + span).clamp(0, 2 * span - 1)


def encode_packs(deberta: Any, rows: Tensor, packs: Sequence[Pack]) -> list[tuple[Tensor, Tensor]]:
    """For each pack, the passage's states (token, width) and each query's first (query, width).

    All packs lie in one row of tokens, so the linear layers see no padding.
    """
    ids = torch.cat([pack[part] for pack in packs for part in ("passage_ids", "query_ids")])
    states = deberta.embeddings(ids[None])[0]
    reach = packs[0]["passage_ids"].shape[0] + packs[0]["query_slots"].shape[1]
    for pack in packs[1:]:
        reach = max(reach, pack["passage_ids"].shape[0] + pack["query_slots"].shape[1])
    rows = rows[torch.arange(1 - reach, reach, device=ids.device) + rows.shape[0] // 2]
    layouts = [_Layout(pack, reach, deberta.config.num_attention_heads) for pack in packs]
    sizes = [layout.size for layout in layouts]
    positions = deberta.encoder.get_rel_embedding()

    for layer in deberta.encoder.layer:
        own = layer.attention.self
        scale = 1 / math.sqrt(3 * own.attention_head_size)
        tables = (
            _projected(own.query_proj, positions, rows) * scale,
            _projected(own.key_proj, positions, rows),
        )
        by_query, by_key = (_by_head(table, own).transpose(1, 2) for table in tables)
        projections = own.query_proj(states) * scale, own.key_proj(states), own.value_proj(states)
        parts = zip(layouts, *(_split(p, sizes) for p in projections), strict=True)
        mixed = torch.cat(
            [
                layout.attend(*(_by_head(x, own) for x in (query, key, value)), by_query, by_key)
                for layout, query, key, value in parts
            ]
        )
        if layer is deberta.encoder.layer[-1]:  # nothing reads the queries' later tokens any more
            kept = torch.cat([x.kept + sum(sizes[:i]) for i, x in enumerate(layouts)])
            mixed, states = mixed[kept], states[kept]
        states = layer.attention.output(mixed, states)
        states = layer.output(layer.intermediate(states), states)

    outputs = _split(states, [layout.kept.shape[0] for layout in layouts])
    return [(s[: x.length], s[x.length :]) for s, x in zip(outputs, layouts, strict=True)]


class _Layout:
    """One pack's indices, which all layers share."""

    def __init__(self, pack: Pack, reach: int, heads: int) -> None:
        self.length = length = pack["passage_ids"].shape[0]
        self.size = length + pack["query_ids"].shape[0]
        self._slots, self._places = pack["query_slots"] + length, pack["query_places"]
        count, longest = self._slots.shape
        passage = torch.arange(length, device=self._slots.device)
        steps = torch.arange(longest, device=self._slots.device)
        query = (steps + length - 1) * (steps > 0)
        self.kept = torch.cat([passage, self._slots[:, 0]])
        self._padding = ~pack["query_mask"][:, None, :] * _HIDDEN  # (query, 1, token)

        def distances(attending: Tensor, attended: Tensor) -> Tensor:
            return attending[:, None] - attended + (reach - 1)

        self._within = distances(passage, passage).expand(heads, -1, -1)
        self._within_back = distances(passage, passage).T.expand(heads, -1, -1)
        self._outward = distances(query, torch.cat([passage, query])).expand(heads, count, -1, -1)
        self._passage_back = distances(query, passage).T.expand(heads, -1, -1)
        self._own_back = distances(query, query).T.expand(heads, count, -1, -1)

    def attend(
        self, query: Tensor, key: Tensor, value: Tensor, by_query: Tensor, by_key: Tensor
    ) -> Tensor:
        """(head, token, head width) to (token, width). `by_*` are (head, head width, distance)."""
        q, k, v = (x[:, : self.length] for x in (query, key, value))
        key_positions = k @ by_query  # (head, passage token, distance)
        scores = q @ k.mT + (q @ by_key).gather(2, self._within)
        mixed = (scores + key_positions.gather(2, self._within_back).mT).softmax(-1) @ v

        if torch.compiler.is_exporting() or len(self._slots):
            shape = self._slots.shape
            flat_q, flat_k, flat_v = (
                x.index_select(1, self._slots.flatten()) for x in (query, key, value)
            )
            own_q, own_k, own_v = (x.unflatten(1, shape) for x in (flat_q, flat_k, flat_v))
            to_passage = (flat_q @ k.mT).unflatten(1, shape)  # (head, query, token, passage token)
            to_passage = to_passage + key_positions.gather(2, self._passage_back).mT[:, None]
            own_positions = (flat_k @ by_query).unflatten(1, shape).gather(3, self._own_back)
            to_own = own_q @ own_k.mT + own_positions.mT + self._padding
            scores = (flat_q @ by_key).unflatten(1, shape).gather(3, self._outward)
            weights = (scores + torch.cat([to_passage, to_own], dim=3)).softmax(-1)
            read = weights[..., : self.length].flatten(1, 2) @ v
            read = read + (weights[..., self.length :] @ own_v).flatten(1, 2)
            mixed = torch.cat([mixed, read.index_select(1, self._places)], dim=1)
        return mixed.transpose(0, 1).flatten(1)


def _projected(linear: Any, positions: Tensor, rows: Tensor) -> Tensor:
    """An export projects all rows, which the runtime does once on loading; torch only some."""
    if torch.compiler.is_exporting():
        return torch.index_select(linear(positions), 0, rows)
    projected: Tensor = linear(positions.index_select(0, rows))
    return projected


def _by_head(vectors: Tensor, attention: Any) -> Tensor:
    return torch.unflatten(vectors, 1, (attention.num_attention_heads, -1)).transpose(0, 1)


def _split(tokens: Tensor, sizes: list[int]) -> Sequence[Tensor]:
    return [tokens] if len(sizes) == 1 else tokens.split(sizes)
