"""A preparation from start to end: check, resume, convert, seal."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from spanwise.corpus.prepare import ledger as ledgers
from spanwise.corpus.prepare.anchors import prepare_anchors
from spanwise.corpus.prepare.pages import Preparation, storable
from spanwise.corpus.prepare.pairing import AnchorSettings
from spanwise.corpus.prepare.passages import TextSettings, prepare_passages
from spanwise.corpus.prepare.shards import MANIFEST, Corpus, CorpusManifest
from spanwise.corpus.prepare.similarity import Embed
from spanwise.corpus.workers import start_workers
from spanwise.errors import DataError, UsageError
from spanwise.formats.files import check_output, claimed, files_under
from spanwise.limits import MAX_CHARACTERS


def prepare_corpus(
    sources: Sequence[Path],
    output: Path,
    settings: TextSettings | AnchorSettings,
    *,
    embed: Embed | None = None,
    processes: int | None = None,
    scheduler: str | None = None,
    max_characters: int = MAX_CHARACTERS,
    overwrite: bool = False,
) -> tuple[Corpus, list[str]]:
    """The corpus, and a message for each file that could not be read to its end."""
    files = _source_files(sources, output)
    check_output(output, unfinished=ledgers.FOLDER, finished=[MANIFEST], overwrite=overwrite)
    stamps = [(str(f.resolve()), f.stat().st_size, f.stat().st_mtime_ns) for f in files]
    fields = msgspec.to_builtins(settings)
    identity = {
        "kind": type(settings).__name__,
        "sources": stamps,
        "max_characters": max_characters,
    }

    with start_workers(processes, scheduler) as workers, claimed(output):
        with ledgers.open_ledger(output, identity | fields, overwrite=overwrite) as ledger:
            preparation = Preparation(files, ledger, workers, max_characters)
            if isinstance(settings, TextSettings):
                prepare_passages(preparation, settings)
            else:
                prepare_anchors(preparation, settings, embed)
            manifest = CorpusManifest(
                kind="text" if isinstance(settings, TextSettings) else "anchors",
                settings=fields,
                sources=[storable(source.resolve().name) for source in sources],
                counts=dict(sorted((+ledger.counts).items())),
                shards=ledger.write_rest(),
            )
            failures = ledger.failures()
        corpus = Corpus(output, manifest)
        if corpus.size("train"):
            corpus.seal()
        ledgers.discard_ledger(output)
    if not corpus.size("train"):
        raise DataError(_why_empty(manifest))
    return corpus, failures


def _source_files(sources: Sequence[Path], output: Path) -> list[Path]:
    for source in sources:
        if output.resolve().is_relative_to(source.resolve()):
            raise UsageError(f"{output} lies inside the source {source}. Choose another folder.")
        if source.resolve().is_relative_to(output.resolve()):
            raise UsageError(f"{source} lies inside the output {output}. Choose another folder.")
    files = [file for source in sources for file in files_under(source)]
    for file in files:
        if not file.exists():
            raise DataError(f"{file}: no such file or folder. Check the path.")
    return list({file.resolve(): file for file in files}.values())


def _why_empty(manifest: CorpusManifest) -> str:
    counts = manifest.counts
    found = ", ".join(f"{name.replace('_', ' ')} {value:,}" for name, value in counts.items())
    if manifest.kind == "text":
        remedy = "They have no text."
    elif not counts.get("links"):
        remedy = "Anchors need a MediaWiki export, or WikiExtractor's output with --links."
    else:
        least = manifest.settings["min_links"]
        remedy = f"No article has links from {least} others. Add sources, or lower --min-links."
    return f"The sources give no records ({found or 'no pages'}). {remedy}"
