"""spanwise ask, find and classify"""

from functools import partial
from typing import Annotated

from typer import Argument, Option

import spanwise
from spanwise.cli import options
from spanwise.document import Document
from spanwise.errors import UsageError
from spanwise.limits import MAX_CHARACTERS, MAX_LABELS, MAX_UNPACKED_MB

_Labels = Annotated[
    list[str] | None,
    Option(metavar="NAME[=DESCRIPTION]", help="Repeatable. By default those it was trained on."),
]


def ask(
    arguments: Annotated[
        list[str] | None,
        Argument(metavar="QUESTION INPUT...", help=f"{options.INPUTS_HELP} Or an index."),
    ] = None,
    questions: Annotated[
        str | None,
        Option(
            metavar="FILE.jsonl",
            help="In place of QUESTION: records {id, question, text}, or no text and INPUT.",
        ),
    ] = None,
    model: options.ReaderModel = "reader-en",
    top: Annotated[int, Option(min=1, metavar="N", help="The most answers to give.")] = 1,
    always_answer: Annotated[
        bool, Option("--always-answer", help="Give the best span even if no answer is likelier.")
    ] = False,
    exhaustive: Annotated[
        bool, Option("--exhaustive", help="Read every passage, and not only the best matches.")
    ] = False,
    check: Annotated[
        bool, Option("--check/--no-check", help="Keep only answers that their sentences state.")
    ] = True,
    output_format: options.AnswerFormat = None,
    output: options.Output = None,
    input_format: options.InputFormat = None,
    text_column: options.TextColumn = None,
    header: options.Header = None,
    encoding: options.Encoding = None,
    window: options.Window = None,
    threads: options.Threads = None,
    backend: options.Backend = None,
    device: options.Device = "cpu",
    max_characters: options.MaxCharacters = MAX_CHARACTERS,
    max_unpacked_mb: options.MaxUnpackedMb = MAX_UNPACKED_MB,
) -> None:
    """Answer a question with spans of the texts, or say that they have no answer."""
    from spanwise.cli import questions as pairing
    from spanwise.cli.job import Job
    from spanwise.formats.documents import answers_to_dict
    from spanwise.formats.exports.table import exports_of
    from spanwise.formats.inputs import InputReader
    from spanwise.runtime.threads import thread_count
    from spanwise.view.tables import print_answers

    arguments = arguments or []
    if not questions and len(arguments) < 2:
        raise UsageError("Give a question and at least one input, or --questions FILE.jsonl.")
    inputs = InputReader(
        input_format, max_characters, max_unpacked_mb, text_column, encoding, header
    )
    if not arguments:
        inputs.otherwise = "jsonl"
    job = Job(
        [questions, *arguments] if questions else arguments[1:],
        inputs,
        output,
        output_format,
        as_dict=lambda reply: answers_to_dict(*reply),
        show=lambda console, reply: print_answers(console, reply.question, reply.answers),
        exports=exports_of("ask"),
        as_list=bool(questions),
    )
    reader = spanwise.Reader.load(
        model,
        backend=backend,
        device=device,
        threads=threads,
        window=window,
        max_characters=max_characters,
    )
    answer = partial(
        reader.ask, top=top, always_answer=always_answer, exhaustive=exhaustive, check=check
    )
    if not questions:
        replies = pairing.one_question(job, answer, arguments[0], arguments[1:], inputs)
    elif arguments:
        replies = pairing.questions_on_inputs(job, answer, questions, arguments, inputs)
    else:
        replies = pairing.questions_with_texts(job, answer, threads=thread_count(threads, device))
    job.write(replies)


def find(
    inputs: options.Inputs,
    label: _Labels = None,
    model: options.ReaderModel = "reader-en",
    schema: Annotated[
        str | None,
        Option(metavar="FILE|NAME", help="Find the types of its [entities], with their patterns."),
    ] = None,
    nested: Annotated[
        bool | None,
        Option("--nested/--flat", help="Allow spans inside others. By default as in its training."),
    ] = None,
    min_score: Annotated[
        float | None,
        Option(metavar="P", help="The score that a span needs. By default the model's."),
    ] = None,
    output_format: options.FoundFormat = None,
    output: options.Output = None,
    input_format: options.InputFormat = None,
    text_column: options.TextColumn = None,
    header: options.Header = None,
    encoding: options.Encoding = None,
    window: options.Window = None,
    threads: options.Threads = None,
    backend: options.Backend = None,
    device: options.Device = "cpu",
    max_labels: options.MaxLabels = MAX_LABELS,
    max_characters: options.MaxCharacters = MAX_CHARACTERS,
    max_unpacked_mb: options.MaxUnpackedMb = MAX_UNPACKED_MB,
) -> None:
    """Find named entities of types that you name or describe, zero-shot."""
    from spanwise.cli.job import Job
    from spanwise.formats.exports.table import exports_of
    from spanwise.formats.inputs import InputReader
    from spanwise.formats.labels import parse_labels
    from spanwise.formats.schemas import load_schema
    from spanwise.view.tables import print_document

    labels = parse_labels(label) if label else None
    wanted = None if schema is None else load_schema(schema)
    job = Job(
        inputs,
        InputReader(input_format, max_characters, max_unpacked_mb, text_column, encoding, header),
        output,
        output_format,
        as_dict=Document.to_dict,
        show=partial(print_document, relations=False),
        exports=exports_of("find"),
    )
    reader = spanwise.Reader.load(
        model,
        backend=backend,
        device=device,
        threads=threads,
        window=window,
        max_characters=max_characters,
        max_labels=max_labels,
    )
    found = reader.find_many(
        job.advancing(job.texts()), labels, nested=nested, min_score=min_score, schema=wanted
    )
    job.write(found)


def classify(
    inputs: options.Inputs,
    label: _Labels = None,
    model: options.ReaderModel = "reader-en",
    output_format: options.ClassFormat = None,
    output: options.Output = None,
    input_format: options.InputFormat = None,
    text_column: options.TextColumn = None,
    header: options.Header = None,
    encoding: options.Encoding = None,
    window: options.Window = None,
    threads: options.Threads = None,
    backend: options.Backend = None,
    device: options.Device = "cpu",
    max_labels: options.MaxLabels = MAX_LABELS,
    max_characters: options.MaxCharacters = MAX_CHARACTERS,
    max_unpacked_mb: options.MaxUnpackedMb = MAX_UNPACKED_MB,
) -> None:
    """Give each text one of your labels, zero-shot, with the span that explains it."""
    from spanwise.cli.job import Job
    from spanwise.formats.documents import classification_to_dict
    from spanwise.formats.exports.table import exports_of
    from spanwise.formats.inputs import InputReader
    from spanwise.formats.labels import parse_labels
    from spanwise.view.tables import print_classification

    labels = parse_labels(label) if label else None
    job = Job(
        inputs,
        InputReader(input_format, max_characters, max_unpacked_mb, text_column, encoding, header),
        output,
        output_format,
        as_dict=classification_to_dict,
        show=print_classification,
        exports=exports_of("classify"),
    )
    reader = spanwise.Reader.load(
        model,
        backend=backend,
        device=device,
        threads=threads,
        window=window,
        max_characters=max_characters,
        max_labels=max_labels,
    )
    job.write(reader.classify_many(job.advancing(job.texts()), labels))
