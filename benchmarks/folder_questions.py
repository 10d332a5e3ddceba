"""Questions against a folder of news: how many are answered and declined, and a cold start's cost.

    python benchmarks/folder_questions.py DATA [--fit] [--cold-start FOLDER]

`--fit` prints the weights for runtime/reading/answering.py. They are fitted on these questions,
so the scores flatter a little. `--cold-start` indexes 10,000 texts in FOLDER and times a question.
"""

import argparse
import csv
import gzip
import json
import resource
from collections import Counter
from pathlib import Path

from fitting import fit
from measuring import run_measured

from spanwise import Document, Index, Reader
from spanwise.runtime.reading.answering import Answering
from spanwise.runtime.reading.sources import Retrieval
from spanwise.text.english.questions import search_words

LINES = Path(__file__).with_name("news_questions.tsv").read_text("utf-8").splitlines()[1:]
ASKED = {line.split("\t")[0]: list(filter(None, line.split("\t")[1].split("|"))) for line in LINES}


def articles(data):
    for path in sorted((data / "raw_wikinews").iterdir()):
        with gzip.open(path, "rt", encoding="utf-8") as table:
            yield from (f"{row['title']}\n\n{row['text']}" for row in csv.DictReader(table))


def is_right(text, answers):
    """At a word F1 of a half."""
    ours, *wanted = (Counter(search_words(said.lower())) for said in (text, *answers))
    return any(4 * (ours & gold).total() >= ours.total() + gold.total() for gold in wanted)


def print_weights(reader, index):
    rows = []
    for question, answers in ASKED.items():
        answering = Answering(reader._predictor, reader._claims, question)
        retrieval = Retrieval(reader._predictor.tokenizer, reader._gate, question)
        for found in answering.candidates(retrieval.sources(index, exhaustive=False)):
            text = " ".join(found.source.passage.wording(found.match))
            rows.append((answering.features(found), is_right(text, answers), 1))
    print(fit(rows))


def print_scores(reader, index):
    answerable = sum(map(bool, ASKED.values()))
    print(f"| | Right, of {answerable} | Declined, of {len(ASKED) - answerable} |")
    for name, check in (("ask", True), ("ask --no-check", False)):
        replies = [(reader.ask(q, index, check=check), wanted) for q, wanted in ASKED.items()]
        right = sum(is_right(a.text, wanted) for given, wanted in replies for a in given)
        print(
            f"| {name} | {right} | {sum(not given and not wanted for given, wanted in replies)} |"
        )


def print_cold_start(data, folder):
    """The texts are Congress's press releases, some of them twice, and the articles."""
    texts = list(articles(data))
    for path in sorted((data / "raw_congress_press").iterdir()) * 2:
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            texts += [json.loads(line)["text"] for line in lines]
    source, index = folder / "texts.jsonl", folder / "texts.db"
    if not source.exists():
        folder.mkdir(parents=True, exist_ok=True)
        source.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts[:10_000]))
    question = "Who is the Speaker of the United States House of Representatives?"
    for arguments in [("index", source, "-o", index), *[("ask", question, index)] * 3]:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        seconds, megabytes, _ = run_measured(*arguments)
        used = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        print(f"{arguments[0]}: {seconds:.1f} s, {used:.1f} CPU s, {megabytes:.0f} MB")
    print(
        f"Texts: {source.stat().st_size / 1e6:.0f} MB. Index: {index.stat().st_size / 1e6:.0f} MB."
    )


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--cold-start", type=Path)
    arguments = parser.parse_args()
    if arguments.cold_start:
        print_cold_start(arguments.data, arguments.cold_start)
        return
    with Index.of(map(Document, articles(arguments.data))) as index:
        (print_weights if arguments.fit else print_scores)(Reader.load(), index)


if __name__ == "__main__":
    main()
