"""spanwise extract"""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Option

import spanwise
from spanwise.cli import options
from spanwise.document import Document
from spanwise.errors import UsageError
from spanwise.limits import MAX_CHARACTERS, MAX_UNPACKED_MB


def extract(
    inputs: options.Inputs,
    model: Annotated[str, Option(help=options.MODEL_HELP)] = "graph-en",
    min_score: Annotated[
        float | None,
        Option(
            metavar="P", help="Keep relations that score at least this. Each model has a default."
        ),
    ] = None,
    relation: Annotated[
        list[str] | None,
        Option(
            metavar="NAME", help="Keep only this relation, by label or Wikidata id. Repeatable."
        ),
    ] = None,
    output_format: options.DocumentFormat = None,
    output: options.Output = None,
    resume: Annotated[
        bool, Option("--resume", help="Keep what an interrupted run into the same -o has read.")
    ] = False,
    input_format: options.InputFormat = None,
    text_column: options.TextColumn = None,
    threads: options.Threads = None,
    processes: Annotated[
        int | None, Option(min=1, help="By default one a core, with many cores and texts.")
    ] = None,
    scheduler: options.Scheduler = None,
    backend: options.Backend = None,
    device: options.Device = "cpu",
    max_characters: options.MaxCharacters = MAX_CHARACTERS,
    max_unpacked_mb: options.MaxUnpackedMb = MAX_UNPACKED_MB,
) -> None:
    """Find entities, coreference chains and relations in texts."""
    from spanwise.cli.job import Job
    from spanwise.corpus.extraction import Extraction, fingerprint, worth_processes
    from spanwise.corpus.journal import journal_for
    from spanwise.formats.exports.table import DOCUMENT_EXPORTS
    from spanwise.formats.inputs import InputReader
    from spanwise.runtime.folder import bundled_names, open_model
    from spanwise.runtime.texts import TextGate
    from spanwise.view.tables import print_document

    job = Job(
        inputs,
        InputReader(input_format, max_characters, max_unpacked_mb, text_column),
        output,
        output_format,
        as_dict=Document.to_dict,
        show=print_document,
        exports=DOCUMENT_EXPORTS,
    )
    kept = job.output and (job.output.is_file() or job.output.is_dir() or not job.output.exists())
    if resume and not kept:
        raise UsageError("--resume needs the file that the interrupted run wrote to, as -o PATH.")
    folder = open_model(model)
    extractor = spanwise.Extractor.load(
        folder.path, backend=backend, device=device, threads=threads, max_characters=max_characters
    )
    is_local = model not in bundled_names() and Path(model).expanduser().exists()
    name, only = str(folder.path.resolve()) if is_local else model, relation and tuple(relation)
    work = Extraction(name, fingerprint(folder), backend, device, min_score, only or None)
    work.on_threads(extractor, [])  # a wrong flag is refused before any input is read

    def results(texts: Iterator[Document]) -> Iterator[Document]:
        spread = bool(scheduler) or (processes or 1) > 1
        if not (scheduler or processes or threads) and device == "cpu" and "-" not in inputs:
            spread, texts = worth_processes(texts)
        if not spread:
            yield from work.on_threads(extractor, texts, job.bar.advance)
            return
        admitted = map(TextGate(folder.manifest.language, max_characters).admit, texts)
        yield from work.on_workers(
            admitted, job.bar.advance, processes=processes, scheduler=scheduler
        )

    if not (job.output and kept):
        job.write(results(job.texts()))
        return
    settings = repr((spanwise.__version__, work.fingerprint, backend, device, min_score, only))
    with journal_for(job.output, settings, resume=resume) as journal:
        job.write(journal.results(job.texts(), results, job.bar.advance))
