"""Zero-shot classes as claims about the text, which the claim model judges."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from spanwise.arrays import Floats
from spanwise.runtime.claims.predictor import ClaimPredictor
from spanwise.text.segmentation import Segmentation

_CONFIRMED = 4  # the best classes of the packed pass, which are also read jointly with the text


def class_claims(name: str, description: str) -> tuple[str, ...]:
    """Several wordings, since one alone is at the mercy of a label's grammar."""
    name = name.replace("_", " ")
    if description:
        return f"{name}: {description}", description
    return name, f"This example is {name}", f"This is about {name}."


def entailed_classes(
    judge: ClaimPredictor, words: Segmentation, labels: Mapping[str, str]
) -> dict[str, float]:
    """Each class's logit: the mean over its wordings and the text's windows."""
    names = sorted(labels)
    claims = [class_claims(name, labels[name]) for name in names]
    logits = _class_means(judge.packed_logits, words, claims)
    best = np.argsort(-logits, kind="stable")[:_CONFIRMED]
    joint = _class_means(judge.joint_logits, words, [claims[index] for index in best])
    changes = (joint - logits[best]) / 2
    shifts = np.full(len(names), changes.min())  # so that no other class overtakes these
    shifts[best] = changes
    return dict(zip(names, (logits + shifts).tolist(), strict=True))


def _class_means(
    judged: Callable[[Segmentation, list[str]], Floats],
    words: Segmentation,
    claims: Sequence[tuple[str, ...]],
) -> Floats:
    logits = judged(words, [claim for own in claims for claim in own]).mean(axis=0)
    ends = np.cumsum([len(own) for own in claims])
    return np.array([own.mean() for own in np.split(logits, ends[:-1])])
