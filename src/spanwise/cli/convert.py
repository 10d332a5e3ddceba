"""spanwise convert"""

from typing import Annotated

from typer import Argument, Option

from spanwise.cli import options
from spanwise.document import Document
from spanwise.limits import MAX_UNPACKED_MB


def convert(
    graphs: Annotated[
        list[str],
        Argument(
            metavar="GRAPHS...",
            help="What extract wrote, or an annotation tool's export: files, folders or -.",
        ),
    ],
    data_format: options.DataFormat = None,
    reviewed: Annotated[
        bool,
        Option("--reviewed", help="Mark every text as read in full, and its relations accepted."),
    ] = False,
    output_format: options.DocumentFormat = None,
    output: options.Output = None,
    max_unpacked_mb: options.MaxUnpackedMb = MAX_UNPACKED_MB,
) -> None:
    """Write saved results or annotations in another format, with no new extraction."""
    from spanwise.cli.job import Job
    from spanwise.formats.datasets.annotation.assembly import accepted
    from spanwise.formats.exports.table import exports_of
    from spanwise.formats.inputs import InputReader
    from spanwise.view.tables import print_document

    reader = InputReader(max_unpacked_mb=max_unpacked_mb)
    job = Job(
        graphs,
        reader,
        output,
        output_format,
        as_dict=Document.to_dict,
        show=print_document,
        exports=exports_of("extract"),
        as_list=True,
    )
    documents = job.advancing(job.readable(reader.read_results(graphs, data_format)))
    job.write(map(accepted, documents) if reviewed else documents)
