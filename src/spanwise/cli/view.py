"""spanwise view"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from spanwise.cli import options
from spanwise.document import Document
from spanwise.errors import UsageError
from spanwise.limits import MAX_UNPACKED_MB

if TYPE_CHECKING:
    from spanwise.view.viewer import Vocabulary


def view(
    graphs: Annotated[
        list[str],
        Argument(
            metavar="GRAPHS.jsonl...", help="What extract or the viewer saved: files, folders or -."
        ),
    ],
    output: Annotated[Path, Option("--output", "-o", metavar="PAGE.html", help="Write this page.")],
    schema: Annotated[
        str | None,
        Option(metavar="NAME|FILE", help="Offer this schema's labels for corrections."),
    ] = None,
    max_unpacked_mb: options.MaxUnpackedMb = MAX_UNPACKED_MB,
) -> None:
    """Put saved results on a page, to read and correct them."""
    from dataclasses import replace
    from functools import partial

    from spanwise.cli.job import Job
    from spanwise.formats.exports.table import exports_of
    from spanwise.formats.inputs import InputReader
    from spanwise.view.tables import print_document
    from spanwise.view.viewer import write_page

    page = exports_of("extract")["html"]
    if str(output) != "-" and output.suffix.lower() not in page.suffixes:
        raise UsageError(f"{output}: the name of a page ends in .html, so that a browser opens it.")
    if schema:
        page = replace(page, write=partial(write_page, vocabulary=_vocabulary_of(schema)))
    reader = InputReader(max_unpacked_mb=max_unpacked_mb)
    job = Job(
        graphs,
        reader,
        output,
        "html",
        as_dict=Document.to_dict,
        show=print_document,
        exports={"html": page},
    )
    job.write(job.advancing(job.readable(reader.read_results(graphs))))


def _vocabulary_of(source: str) -> "Vocabulary":
    from spanwise.formats.schemas import load_schema
    from spanwise.runtime.schemas.entity_types import GRAPH_TYPES, own_types
    from spanwise.view.viewer import Vocabulary

    schema = load_schema(source)
    return Vocabulary(
        # The graph model's types are offered under its labels, as `person` is under PER.
        types=dict.fromkeys(own_types(schema.types, GRAPH_TYPES)),
        relations=dict.fromkeys(relation.name for relation in schema.relations),
        details={detail.name: None for relation in schema.relations for detail in relation.details},
    )
