"""spanwise prepare text and spanwise prepare anchors"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Argument, Option

from spanwise.cli import options
from spanwise.errors import UsageError, require_extra, warn
from spanwise.limits import MAX_CHARACTERS

if TYPE_CHECKING:
    from spanwise.corpus.prepare.pairing import AnchorSettings
    from spanwise.corpus.prepare.passages import TextSettings

_SENTENCE_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"

_Sources = Annotated[
    list[Path],
    Argument(
        metavar="SOURCE...",
        help="MediaWiki XML, WikiExtractor's output, text files, JSON Lines, or folders of them.",
    ),
]
_Output = Annotated[Path, Option("--output", "-o", metavar="DIR", help="The corpus's folder.")]
_Overwrite = Annotated[
    bool, Option("--overwrite", help="Replace a corpus, or a different unfinished run.")
]

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Make a corpus for pretrain. The same command resumes an interrupted run.",
)


@app.command()
def text(
    sources: _Sources,
    output: _Output,
    tagger: Annotated[
        str | None,
        Option(
            help="The spaCy pipeline that finds nouns for mrp, or none. [default: en_core_web_sm]"
        ),
    ] = None,
    chains: Annotated[
        bool, Option(help="Where a document has entities, take their chains in place of nouns.")
    ] = True,
    passage_words: Annotated[int, Option(min=16, help="The most words in a passage.")] = 400,
    min_links: Annotated[int | None, Option(hidden=True)] = None,
    processes: options.Processes = None,
    scheduler: options.Scheduler = None,
    max_characters: options.MaxCharacters = MAX_CHARACTERS,
    overwrite: _Overwrite = False,
) -> None:
    """Passages, for mlm, sbo and mrp."""
    require_extra("corpus", "Preparing a corpus")
    from spanwise.corpus.prepare.passages import TextSettings

    if min_links is not None:
        warn("--min-links is for anchors, and changes nothing in a corpus of text.")
    settings = TextSettings(
        passage_words=passage_words, tagger=_choose_tagger(tagger), chains=chains
    )
    _prepare(
        sources,
        output,
        settings,
        processes=processes,
        scheduler=scheduler,
        max_characters=max_characters,
        overwrite=overwrite,
    )


@app.command()
def anchors(
    sources: _Sources,
    output: _Output,
    min_links: Annotated[int, Option(min=1, help="Articles that must link to an entity.")] = 10,
    min_characters: Annotated[int, Option(min=0, help="Articles must be longer than this.")] = 500,
    contexts: Annotated[int, Option(min=1, help="Answerable pairs for each entity.")] = 10,
    context_share: Annotated[
        float | None, Option(min=0.001, max=1, help="Take this share of its links instead.")
    ] = None,
    context_sentences: Annotated[int, Option(min=0, help="On each side of an anchor's own.")] = 2,
    query_choices: Annotated[
        int, Option(min=1, max=10, help="A query starts at one of this many first sentences.")
    ] = 1,
    pairing: Annotated[
        Literal["random", "relevance", "diverse"], Option(help="How contexts are chosen.")
    ] = "random",
    candidates: Annotated[
        int, Option(min=1, help="Contexts that relevance and diverse choose among.")
    ] = 200,
    encoder: Annotated[
        str, Option(metavar="M", help="Their sentence encoder, which needs the train extra.")
    ] = _SENTENCE_ENCODER,
    unanswerable: Annotated[bool, Option(help="Add as many pairs with no answer.")] = True,
    dev_entities: Annotated[
        int, Option(min=0, help="Entities to hold out; at most a fifth of them.")
    ] = 1000,
    seed: Annotated[int, Option(min=0, help="Decides every random draw.")] = 0,
    processes: options.Processes = None,
    scheduler: options.Scheduler = None,
    max_characters: options.MaxCharacters = MAX_CHARACTERS,
    overwrite: _Overwrite = False,
) -> None:
    """Pairs of a definition and a passage that links to it, for wae."""
    require_extra("corpus", "Preparing a corpus")
    from spanwise.corpus.prepare.pairing import AnchorSettings

    embed = None
    if pairing != "random":
        require_extra("train", f"--pairing {pairing}")
        from spanwise.learning.encoders.sentences import SentenceEncoder

        embed = SentenceEncoder(encoder)
    settings = AnchorSettings(
        min_links=min_links,
        min_characters=min_characters,
        contexts=contexts,
        context_share=context_share,
        context_sentences=context_sentences,
        query_choices=query_choices,
        pairing=pairing,
        candidates=candidates,
        encoder=encoder if embed else None,
        unanswerable=unanswerable,
        dev_entities=dev_entities,
        seed=seed,
    )
    _prepare(
        sources,
        output,
        settings,
        embed=embed,
        processes=processes,
        scheduler=scheduler,
        max_characters=max_characters,
        overwrite=overwrite,
    )


def _choose_tagger(wanted: str | None) -> str | None:
    from spanwise.corpus.prepare.nouns import DEFAULT_TAGGER, missing_tagger

    if wanted == "none":
        return None
    missing = missing_tagger(wanted or DEFAULT_TAGGER)
    if missing and wanted:
        raise UsageError(missing)
    if missing:
        warn(f"No nouns are marked, so the corpus suits mrp only where it has chains. {missing}")
    return None if missing else wanted or DEFAULT_TAGGER


def _prepare(
    sources: list[Path], output: Path, settings: "TextSettings | AnchorSettings", **run: Any
) -> None:
    from spanwise.corpus.prepare.run import prepare_corpus

    corpus, failures = prepare_corpus(sources, output, settings, **run)
    sizes = {"train": corpus.size("train"), "dev": corpus.size("dev")}
    print(json.dumps(sizes | corpus.manifest.counts))
    if failures:
        from spanwise.view.console import say

        say(f"Error: {output} is complete but for {len(failures)} unreadable files.", style="red")
        raise typer.Exit(1)
