"""Zero-shot classes as claims about the text, which the claim model judges."""

from collections.abc import Mapping

import numpy as np

from spanwise.runtime.claims.predictor import ClaimPredictor
from spanwise.text.segmentation import Segmentation

_CONFIRMED = 4  # the best classes of the packed pass, which are also read jointly with the text


def class_claims(name: str, description: str) -> tuple[str, str]:
    """Two wordings, since either alone is at the mercy of a label's grammar."""
    name = name.replace("_", " ")
    return (
        (f"{name}: {description}", description)
        if description
        else (name, f"This example is {name}")
    )


def entailed_classes(
    judge: ClaimPredictor, words: Segmentation, labels: Mapping[str, str]
) -> dict[str, float]:
    """Each class's logit: the mean over its wordings and the text's windows."""
    names = sorted(labels)
    claims = [class_claims(name, labels[name]) for name in names]
    packed = judge.packed_logits(words, [claim for pair in claims for claim in pair])
    logits = packed.reshape(len(packed), len(names), -1).mean(axis=(0, 2))
    best = np.argsort(-logits, kind="stable")[:_CONFIRMED]
    joint = judge.joint_logits(words, [claim for index in best for claim in claims[index]])
    changes = (joint.reshape(len(joint), len(best), -1).mean(axis=(0, 2)) - logits[best]) / 2
    shifts = np.full(len(names), changes.min())  # so that no other class overtakes these
    shifts[best] = changes
    return dict(zip(names, (logits + shifts).tolist(), strict=True))
