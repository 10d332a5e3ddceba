import json
import shutil
import subprocess
import sys
from itertools import count, islice
from pathlib import Path

import pytest

from spanwise import DataError, Document, Extractor, ModelError, SpanwiseWarning, UsageError
from spanwise.runtime.folder import BUNDLED

from helpers import assert_well_formed

ARTICLE = (Path(__file__).parents[3] / "examples" / "lovelace.txt").read_text("utf-8")


def test_an_article_gives_entities_chains_and_relations_with_evidence(extractor):
    document = extractor.extract(ARTICLE)
    assert_well_formed(document)
    ada = document.entities[0]
    assert (ada.name, ada.label) == ("Ada Lovelace", "PER")
    chain = [mention.text for mention in ada.mentions if mention.kind != "nominal"]
    assert chain == ["Ada Lovelace", "She", "she", "Lovelace", "her", "Lovelace"]
    assert ("Ada Lovelace", "place of birth", "London") in document.triples()
    [death] = [relation for relation in document.relations if relation.property == "P20"]
    assert (death.head, document.entities[death.tail].name) == (ada.id, "Marylebone")
    assert any("died in" in ARTICLE[span.start : span.end] for span in death.evidence)


def test_line_ends_and_typography_do_not_change_the_graph(extractor):
    text = ARTICLE + 'Babbage\'s friends called her "the Enchantress".'
    saved = text.replace("\n", "\r\n").replace("'", "\u2019").replace(' "', " \u201c")
    graphs = [extractor.extract(t) for t in (text, saved, " ".join(text.split()))]
    assert (
        len({tuple((r.head, r.tail, r.label, r.score) for r in g.relations) for g in graphs}) == 1
    )


def test_relations_are_cut_by_score_and_by_name(extractor):
    everything = extractor.extract(ARTICLE, min_score=0, check=False).relations
    default = extractor.extract(ARTICLE, check=False).relations
    assert default == [r for r in everything if r.score >= extractor.min_score] != everything
    chosen = extractor.extract(ARTICLE, relations=["Place_of_birth", "P569"], check=False).relations
    assert chosen == [r for r in default if r.property in ("P19", "P569")] != []


def test_checked_relations_are_cut_by_score_and_by_name(extractor):
    default = extractor.extract(ARTICLE).relations
    middle = sorted(r.score for r in default)[len(default) // 2]
    surest = extractor.extract(ARTICLE, min_score=middle).relations
    assert surest == [r for r in default if r.score >= middle] != default
    chosen = extractor.extract(ARTICLE, relations=["Place_of_birth", "P569"]).relations
    assert chosen == [r for r in default if r.property in ("P19", "P569")] != []


def test_wrong_calls_say_what_is_right(extractor):
    with pytest.raises(UsageError, match="Did you mean 'place of birth'"):
        extractor.extract_many([], relations=["place of brith"])
    with pytest.raises(UsageError, match="from 0 to 1"):
        extractor.extract("", min_score=50)
    with pytest.raises(TypeError, match="not bytes"):
        extractor.extract(b"Ada")
    with pytest.raises(TypeError, match="for one text, call extract"):
        extractor.extract_many("Ada")
    with pytest.raises(DataError, match="--max-characters"):
        extractor.extract("a" * 10_000_001)
    with pytest.raises(UsageError, match="'tpu' is not available"):
        Extractor.load(device="tpu")


def test_a_document_keeps_its_id_and_meta(extractor):
    found = extractor.extract(Document(ARTICLE, id=7, meta={"shelf": 2}))
    assert (found.id, found.meta) == (7, {"shelf": 2})


def test_an_endless_source_is_streamed(extractor):
    numbers = count()
    documents = extractor.extract_many(f"Text {n}." for n in numbers)
    assert [d.text for d in islice(documents, 3)] == ["Text 0.", "Text 1.", "Text 2."]
    assert next(numbers) < 20


def test_a_failing_source_loses_no_earlier_text(extractor):
    def texts():
        yield from (ARTICLE, ARTICLE)
        raise OSError

    found = []
    with pytest.raises(OSError, match=r"^$"):
        found.extend(extractor.extract_many(texts()))
    assert len(found) == 2


def test_progress_adds_up_to_the_text(extractor):
    steps = []
    extractor.extract(ARTICLE * 12, progress=steps.append)
    assert len(steps) > 2
    assert sum(steps) == 12 * len(ARTICLE)


def test_a_crowd_of_names_is_read_whole(extractor):
    years = [str(year) for year in range(1700, 1900)]
    document = extractor.extract("The river flooded in " + ", ".join(years) + ".")
    assert_well_formed(document)
    assert len(document.entities) > 150


def test_a_text_without_stops_is_not_cited_whole(extractor):
    text = " and ".join(f"Ada Lovelace was born in London in {1800 + n}" for n in range(150))
    cited = [span for r in extractor.extract(text, min_score=0).relations for span in r.evidence]
    assert 0 < max(span.end - span.start for span in cited) < len(text) / 2


def test_another_language_gets_a_warning(extractor):
    with pytest.warns(SpanwiseWarning, match="does not look like English"):
        extractor.extract(
            "Die Stadt liegt am Fluss und ist nicht groß, und sie wurde im Krieg zerstört."
        )


def test_extraction_needs_neither_torch_nor_a_network():
    program = """
import sys
def refuse(event, _):
    if event.startswith("socket."):
        raise RuntimeError(event)
sys.addaudithook(refuse)
sys.modules.update(dict.fromkeys(["torch", "transformers", "accelerate", "onnx", "safetensors"]))
import spanwise
print(spanwise.Extractor.load().extract("Ada Lovelace was born in London.").entities[1].name)
try:
    spanwise.train("graph", output="model")
except spanwise.UsageError as error:
    print(error)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout.startswith("London\nTraining needs torch"), done.stderr
    assert 'pip install ".[train]"' in done.stdout


def edit_manifest(**changes):
    def edit(folder):
        path = folder / "spanwise.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | changes))

    return edit


def cut(name):
    return lambda folder: (folder / name).write_bytes((folder / name).read_bytes()[:-99])


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (edit_manifest(format=2), "has format 2, which is newer"),
        (edit_manifest(task="reader"), "was trained for the task 'reader'"),
        (edit_manifest(settings={}), "is damaged: the settings"),
        (cut("spanwise.json"), "is damaged: spanwise.json"),
        (cut("tokenizer.json"), "is damaged: tokenizer.json is cut off"),
        (cut("encode.int8.onnx"), "is damaged: encode.int8.onnx is cut off"),
        (
            lambda folder: (folder / "link.int8.onnx").unlink(),
            "is damaged: link.int8.onnx is missing",
        ),
        (lambda folder: (folder / "spanwise.json").unlink(), "is not a spanwise model"),
        (shutil.rmtree, "is not a folder"),
    ],
)
def test_a_damaged_or_newer_model_is_refused_by_name(tmp_path, damage, cause):
    folder = shutil.copytree(BUNDLED / "graph-en", tmp_path / "my-model")
    damage(folder)
    with pytest.raises(ModelError, match=f"my-model.*{cause}"):
        Extractor.load(folder)
