"""spanwise and its peers in turn, on the same documents and cores.

    python benchmarks/speed.py DATA [extract|checked|ask|find|start...]

Each round times every side once. A ratio is the rounds' median, with its least and greatest.
The slow peers read another third of the documents in each round. Run it on an idle Linux machine.
`checked` also needs the business stories and their schema, in the folder checks/real beside DATA.
"""

import json
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from statistics import median

import onnx
import spacy
import torch
import transformers
from hub_reader import in_transformers
from reader_scores import reserved_squad

from spanwise import Reader
from spanwise.formats.datasets import DatasetReader
from spanwise.runtime.backend import onnx_session
from spanwise.runtime.extraction.graph_settings import GraphSettings
from spanwise.runtime.folder import open_model
from spanwise.runtime.threads import core_count, ordered_map
from spanwise.text.segmentation import segment

ROUNDS, QUESTIONS, FOUND_IN, CHECKED = 3, 120, 36, 72
TAGGER, SQUAD_READER = "dslim/bert-base-NER", "deepset/roberta-base-squad2"
LABELS = "person organization city country river date film book song language".split()
SPANWISE = Path(sys.executable).with_name("spanwise")


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def command(*arguments):
    return lambda: subprocess.run([SPANWISE, *arguments], check=True, capture_output=True)


def on_all_cores(function, items):
    return lambda: list(ordered_map(function, items, threads=core_count()))


def words(texts):
    return sum(len(text.split()) for text in texts)


def spread(values, digits):
    low, middle, high = (f"{f(values):,.{digits}f}" for f in (min, median, max))
    return f"{middle} ({low} to {high})"


def compare(unit, ours, peers):
    """Each side gives its rate in a round. Each of ours is set against each peer."""
    rates = {name: [] for name in ours | peers}
    for number in range(ROUNDS):
        for name, rate in (ours | peers).items():
            rates[name].append(rate(number))
    for own in ours:
        for peer in peers:
            ratios = [a / b for a, b in zip(rates[own], rates[peer], strict=True)]
            cells = own, f"{median(rates[own]):,.1f} {unit}", peer, f"{median(rates[peer]):,.1f}"
            print(f"| {' | '.join(cells)} | {spread(ratios, 2)} |", flush=True)


def reading(work, texts):
    """A side that is warm, and reads another share of the texts in each round."""
    list(work(texts[:2]))
    return lambda n: words(texts[n::ROUNDS]) / seconds(lambda: list(work(texts[n::ROUNDS])))


def taggers(texts):
    """Both ways to use the cores, each on half of the texts."""
    make = partial(transformers.pipeline, "ner", TAGGER, aggregation_strategy="simple", stride=64)
    idle = SimpleQueue()  # a tokenizer cannot be shared
    for _ in range(core_count()):
        idle.put(make())

    def tag(text, threads):
        torch.set_num_threads(threads)
        found = (pipeline := idle.get())(text)
        idle.put(pipeline)
        return found

    def apart(some):
        return ordered_map(partial(tag, threads=1), some, threads=core_count())

    return {
        f"`{TAGGER}`, a thread for each text": reading(apart, texts[::2]),
        f"`{TAGGER}`, threads inside": reading(
            partial(map, partial(tag, threads=core_count())), texts[1::2]
        ),
    }


def bare_encoder(texts):
    """The bundled graph up to its last layer's output, warm, on windows that are ready."""
    folder = open_model("graph-en")
    graph = onnx.load(folder.file(folder.graph_name("encode")))
    last = [node for node in graph.graph.node if node.op_type == "LayerNormalization"][-1]
    extractor = onnx.utils.Extractor(onnx.shape_inference.infer_shapes(graph))
    names = ["piece_ids", "piece_cases"]
    session = onnx_session(extractor.extract_model(names, last.output[:1]).SerializeToString())
    windowing = folder.settings("graph", GraphSettings).windowing(folder.tokenizer())
    windows = []
    for cut in map(segment, texts):
        subwords = windowing.tokenizer.split(cut)
        windows += (windowing.inputs(subwords, window) for window in windowing.plan(cut, subwords))
    inputs = [{name: window[name] for name in names} for window in windows]
    session.run(None, inputs[0])
    return on_all_cores(partial(session.run, None), inputs)


def articles(data):
    paths = (data / f"redocred/{name}.json.gz" for name in ("train", "tune"))
    return [item.document.text for path in paths for item in DatasetReader().read(path)]


def extracting(texts, folder, *flags):
    """A side that runs the command, start-up and all."""
    path = folder / "texts.jsonl"
    path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    run = command("extract", path, *flags, "-o", folder / "out.jsonl")
    return lambda _: words(texts) / seconds(run)


def extract(data, folder):
    texts = articles(data)
    bare = bare_encoder(texts)
    peers = {
        "Its bare int8 encoder": lambda _: words(texts) / seconds(bare),
        **taggers(texts),
        "spaCy `en_core_web_sm`, one process": reading(spacy.load("en_core_web_sm").pipe, texts),
    }
    compare("words", {"`extract --no-check`": extracting(texts, folder, "--no-check")}, peers)


def checked(data, folder):
    texts = articles(data)[:CHECKED]
    compare("words", {"`extract`": extracting(texts, folder)}, taggers(texts))
    real = data.parent / "checks/real"
    texts = [json.loads(line)["text"] for line in (real / "business.jsonl").open()]
    ours = extracting(texts, folder, "--schema", real / "business.toml")
    compare("words", {"`extract --schema`": ours}, taggers(texts))


def ask(data, _):
    pairs = [(q.question, p.text) for p in reserved_squad(data, "dev-v1.1") for q in p.questions]
    pairs = pairs[:: len(pairs) // QUESTIONS][:QUESTIONS]

    def side(answer):
        answer(*pairs[0])
        shares = [on_all_cores(lambda p: answer(*p), pairs[n::ROUNDS]) for n in range(ROUNDS)]
        return lambda n: QUESTIONS / ROUNDS / seconds(shares[n])

    peer = {f"`{SQUAD_READER}`": side(in_transformers(SQUAD_READER))}
    compare("questions", {"`ask`": side(Reader.load(threads=core_count()).ask)}, peer)


def find(data, _):
    texts, reader = articles(data)[:FOUND_IN], Reader.load(threads=core_count())
    ours = {
        "`find`, 1 label": reading(lambda some: reader.find_many(some, LABELS[:1]), texts),
        "`find`, 10 labels": reading(lambda some: reader.find_many(some, LABELS), texts),
    }
    compare("words", ours, taggers(texts))


def start(*_):
    text = Path(__file__).parents[1] / "examples/lovelace.txt"
    for arguments in (["--help"], ["extract", text], ["ask", "Who was her father?", text]):
        times = [seconds(command(*arguments)) for _ in range(7)]
        print(f"| `{arguments[0]}`, seconds from a cold start | {spread(times, 2)} |", flush=True)


def main(data, *names):
    transformers.logging.set_verbosity_error()
    measures = {measure.__name__: measure for measure in (extract, checked, ask, find, start)}
    print("| spanwise | Per second | Peer | Per second | Ratio |")
    with tempfile.TemporaryDirectory() as folder:
        for name in names or measures:
            measures[name](Path(data), Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
