"""The sentence that compares a model before and after training, and says what that rests on."""

from collections.abc import Mapping, Sequence

from spanwise.learning.training.data import TrainingData

FEWEST_TO_TELL = 30  # on fewer dev records, a difference is mostly luck


def too_few(data: TrainingData) -> bool:
    return (data.dev_documents or len(data.dev)) < FEWEST_TO_TELL


def basis(data: TrainingData) -> str:
    count = len(data.dev)
    rests = f"The scores rest on {count:,} record{'s' * (count != 1)} from {data.dev_origin}."
    if data.dev_is_seen:
        return f"{rests} The model trained on those texts, so they cannot tell whether it improved."
    if too_few(data):
        return (
            f"{rests} That is too few to tell whether the model improved: give at least "
            f"{FEWEST_TO_TELL} with --dev."
        )
    return rests


def comparison(
    metrics: Sequence[str], before: Mapping[str, float] | None, after: Mapping[str, float]
) -> str:
    changes = [
        f"{name} {before[name]:.1f} before and {after[name]:.1f} after"
        for name in metrics
        if before and name in before and name in after
    ]
    return f"Dev: {'; '.join(changes)}. " if changes else ""
