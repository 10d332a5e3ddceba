"""spanwise merge"""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import spanwise
from spanwise.cli import options
from spanwise.limits import MAX_UNPACKED_MB


def merge(
    graphs: Annotated[
        list[str],
        Argument(
            metavar="GRAPHS.jsonl...",
            help="What extract wrote, or an annotation tool's export: files, folders or -.",
        ),
    ],
    min_score: Annotated[
        float | None,
        Option(
            metavar="P", help="Keep relations that score at least this, or that a person accepted."
        ),
    ] = None,
    relation: Annotated[
        list[str] | None,
        Option(
            metavar="NAME", help="Keep only this relation, by label or Wikidata id. Repeatable."
        ),
    ] = None,
    aliases: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            exists=True,
            dir_okay=False,
            help="A table with the columns name and alias, of names to join.",
        ),
    ] = None,
    isolated: Annotated[bool, Option(help="Keep the entities that have no edge.")] = True,
    unnamed: Annotated[
        bool, Option("--unnamed", help='Keep the entities that are only a phrase, as "the firm".')
    ] = False,
    data_format: options.DataFormat = None,
    output_format: options.GraphFormat = None,
    output: options.Output = None,
    max_unpacked_mb: options.MaxUnpackedMb = MAX_UNPACKED_MB,
) -> None:
    """Join the graphs of many documents into one."""
    from itertools import chain, islice

    from spanwise.cli.job import Job
    from spanwise.formats.exports.table import exports_of
    from spanwise.formats.inputs import InputReader
    from spanwise.view.tables import print_graph

    reader = InputReader(max_unpacked_mb=max_unpacked_mb)
    job = Job(
        [*graphs, *([str(aliases)] if aliases else [])],
        reader,
        output,
        output_format,
        as_dict=spanwise.Graph.to_dict,
        show=print_graph,
        exports=exports_of("merge"),
        as_list=False,
    )

    def merged() -> Iterator[spanwise.Graph]:
        documents = job.advancing(job.readable(reader.read_results(graphs, data_format)))
        first = list(islice(documents, 1))
        if first or not job.failed:
            yield spanwise.merge(
                chain(first, documents),
                min_score=min_score,
                relations=relation or None,
                aliases=aliases,
                isolated=isolated,
                unnamed=unnamed,
            )

    job.write(merged())
