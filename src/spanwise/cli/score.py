"""spanwise score"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from spanwise.cli import options
from spanwise.cli.evaluate import print_scores
from spanwise.limits import MAX_UNPACKED_MB
from spanwise.runtime.tasks import SCORERS

if TYPE_CHECKING:
    _Metric = str
else:
    _Metric = Literal[tuple(SCORERS)]


def score(
    metric: Annotated[
        _Metric,
        Argument(
            metavar="METRIC",
            help=f"One of {', '.join(SCORERS)}. tacred also scores SemEval.",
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

    scorer, reader = SCORERS[metric], DatasetReader(max_unpacked_mb=max_unpacked_mb)
    flags = {"singletons": singletons, "train": train, "negative_label": negative_label}
    scores = scorer.score(gold, predictions, reader, **{name: flags[name] for name in scorer.flags})
    print_scores(scores, digits=4)
