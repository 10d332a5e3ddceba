"""spanwise score"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from spanwise.cli import options
from spanwise.cli.evaluate import print_scores
from spanwise.limits import MAX_UNPACKED_MB


def score(
    metric: Annotated[
        Literal["squad", "quoref", "coref", "docred", "fever", "gap", "tacred", "ner"],
        Argument(
            metavar="METRIC",
            help="squad, quoref, coref, docred, fever, gap, tacred (and SemEval) or ner.",
        ),
    ],
    gold: Annotated[Path, Argument(help="The labelled file, or a folder of them.")],
    predictions: Annotated[Path, Argument(help="Any system's output for the same texts.")],
    singletons: Annotated[
        bool, Option(help="Whether chains of one mention count. CorefUD's shared task omits them.")
    ] = True,
    train: Annotated[
        Path | None, Option(metavar="FILE", help="For docred: the training data, for Ign F1.")
    ] = None,
    negative_label: Annotated[
        str | None, Option(help="For tacred: a label that means none, as no_relation and Other do.")
    ] = None,
    max_unpacked_mb: options.MaxUnpackedMb = MAX_UNPACKED_MB,
) -> None:
    """Score a file of predictions, with no model; prints one JSON object."""
    from spanwise.formats.datasets import DatasetReader
    from spanwise.scoring.answers import score_quoref, score_squad
    from spanwise.scoring.relations import score_docred, score_tacred
    from spanwise.scoring.submissions import score_coreference, score_tagging
    from spanwise.scoring.verdicts import score_fever, score_gap

    reader = DatasetReader(max_unpacked_mb=max_unpacked_mb)
    scorers: dict[str, Callable[[Path, Path, DatasetReader], dict[str, float]]] = {
        "squad": score_squad,
        "quoref": score_quoref,
        "coref": partial(score_coreference, singletons=singletons),
        "docred": partial(score_docred, train=train),
        "fever": score_fever,
        "gap": score_gap,
        "tacred": partial(score_tacred, negative_label=negative_label),
        "ner": score_tagging,
    }
    print_scores(scorers[metric](gold, predictions, reader), digits=4)
