"""The model card that a pre-training run writes."""

from collections.abc import Mapping, Sequence

from spanwise.corpus.prepare.shards import Corpus
from spanwise.learning.storage.card import UNSTATED, card_text
from spanwise.learning.training.checkpoints import RunState
from spanwise.learning.training.recipe import Recipe


def pretraining_card(
    name: str,
    recipe: Recipe,
    corpora: Sequence[Corpus],
    state: RunState,
    scores: Mapping[str, float],
) -> str:
    weights = recipe.model["objectives"]
    objectives = ", ".join(f"`{objective}` ({weight:g})" for objective, weight in weights.items())
    summary = (
        f"An encoder that spanwise pre-trained further, with the weighted losses {objectives}."
    )
    sources = [
        f"| `{source.path}` | {corpus.manifest.kind}, {corpus.size('train'):,} records from "
        f"{', '.join(corpus.manifest.sources)} | {source.credit or UNSTATED} |"
        for source, corpus in zip(recipe.train, corpora, strict=True)
    ]
    method = "On the corpus's dev records, with the same masks before and after."
    return card_text(name, recipe, state, scores, summary=summary, sources=sources, method=method)
