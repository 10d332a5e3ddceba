"""spanwise merge"""

from collections.abc import Iterator
from typing import Annotated

from typer import Argument

import spanwise
from spanwise.cli import options
from spanwise.limits import MAX_UNPACKED_MB


def merge(
    graphs: Annotated[
        list[str],
        Argument(metavar="GRAPHS.jsonl...", help="What extract wrote: files, folders or -."),
    ],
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
        graphs,
        reader,
        output,
        output_format,
        as_dict=spanwise.Graph.to_dict,
        show=print_graph,
        exports=exports_of("merge"),
        as_list=False,
    )

    def merged() -> Iterator[spanwise.Graph]:
        documents = job.advancing(job.readable(reader.read_results(graphs)))
        first = list(islice(documents, 1))
        if first or not job.failed:
            yield spanwise.merge(chain(first, documents))

    job.write(merged())
