"""The model card that a training run writes."""

from collections.abc import Mapping, Sequence

import msgspec

from spanwise.learning.training.checkpoints import RunState
from spanwise.learning.training.comparison import basis
from spanwise.learning.training.data import TrainingData
from spanwise.learning.training.recipe import Card, Recipe
from spanwise.runtime.folder import RECIPE, ModelFolder

UNSTATED = "not stated"


def inherit_card(card: Card, base: ModelFolder) -> Card:
    """The card with its base's language, and that base's licence and credits."""
    try:
        saved = msgspec.toml.decode((base.path / RECIPE).read_bytes(), type=Recipe)
    except (OSError, msgspec.DecodeError):  # no model needs its recipe in order to work
        saved = Recipe(task=base.manifest.task)
    credits = [saved.card.licence, saved.card.base_credit and f"built on {saved.card.base_credit}"]
    credits += [source.credit and f"trained on {source.credit}" for source in saved.train]
    credit = "; ".join(part.rstrip(".") for part in credits if part)
    language = card.language or base.manifest.language
    return msgspec.structs.replace(card, language=language, base_credit=card.base_credit or credit)


def model_card(
    name: str, recipe: Recipe, data: TrainingData, state: RunState, scores: Mapping[str, float]
) -> str:
    sources = [
        f"| `{source.path}` | training, {len(records):,} records | {source.credit or UNSTATED} |"
        for source, records in zip(recipe.train, data.train, strict=True)
    ] + [f"| `{s.path}` | selection and calibration | {s.credit or UNSTATED} |" for s in recipe.dev]
    summary = f"A spanwise model for the task `{recipe.task}`."
    method = (
        f"In full precision. {basis(data)} The weights and thresholds were chosen on these "
        "records, so expect a little less on new text."
    )
    return card_text(name, recipe, state, scores, summary=summary, sources=sources, method=method)


def card_text(
    name: str,
    recipe: Recipe,
    state: RunState,
    scores: Mapping[str, float],
    *,
    summary: str,
    sources: Sequence[str],
    method: str,
) -> str:
    """`sources` are the rows of the table of data, and `method` says what was scored."""
    card, before = recipe.card, state.scores_before or {}
    figures = []
    for metric, value in scores.items():
        digits = 2 if metric.endswith("loss") else 1
        values = [value, before[metric]] if metric in before else [value]
        figures.append(f"| {metric} |" + "".join(f" {figure:.{digits}f} |" for figure in values))
    limits = card.limits or ["The model has been measured on its dev data only."]
    lines = [
        f"# {card.name or name}",
        "",
        card.summary or summary,
        "",
        f"- Licence of the weights: {card.licence or UNSTATED}.",
        f"- Base: `{recipe.base}`. Its credit and licence: {card.base_credit or UNSTATED}.",
        f"- Teacher models: {card.teachers or 'none'}.",
        f"- Recipe: `recipe.toml` in this folder. The weights are those of step "
        f"{state.best_step:,} of {state.step:,}; the run took {state.seconds / 60:.0f} minutes.",
        "",
        "## Data",
        "",
        "| File | Use | Credit and licence |",
        "| --- | --- | --- |",
        *sources,
        "",
        "## Dev scores",
        "",
        method,
        "",
        "| Metric | Score |" + (" Before training |" if before else ""),
        "| --- | --- |" + (" --- |" if before else ""),
        *figures,
        "",
        "## Limits",
        "",
        *(f"- {limit}" for limit in limits),
    ]
    return "\n".join(lines) + "\n"
