"""Out to Label Studio, doccano and brat, and back.

The files in `annotated` are those tools' own exports of two texts that spanwise sent them. In
Label Studio, "Poland" was deleted and "today" marked; in doccano, one relation was deleted.
"""

import json
import tempfile
import warnings
import zipfile
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import spanwise
from spanwise import DataError, Detail, Document, Entity, Mention, Relation, Span, SpanwiseWarning
from spanwise.formats.datasets import DatasetReader
from spanwise.scoring.submissions import read_chains

from detailed import deal, hostile_detail
from helpers import write_jsonl

EXPORTED = Path(__file__).with_name("annotated")
each_tool = pytest.mark.parametrize("tool", ["label-studio", "doccano", "brat"])


def read(path):
    return [item.document for item in DatasetReader().read(path)]


def read_quietly(path):
    with warnings.catch_warnings(action="ignore"):
        return read(path)


def content(document):
    """All that a tool itself holds, free of ids."""
    chains = {e.id: (e.label, *((m.start, m.end) for m in e.mentions)) for e in document.entities}
    relations = {
        (chains[r.head], r.label, chains[r.tail], *sorted((n, chains[d.entity]) for n, d in own))
        for r in document.relations
        for own in [r.details.items()]
    }
    return document.text, set(chains.values()), relations


@st.composite
def documents(draw):
    word = st.text(
        ["a", "Z", "é", "😀", "𝒳", "\u200d", "\\", "n", "<", '"'], min_size=1, max_size=3
    )
    gap = st.sampled_from([" ", "\n", "\r\n", "\t", " 🎉 ", "\u2028"])
    text, words = "", []
    for own, after in draw(st.lists(st.tuples(word, gap), min_size=2, max_size=9)):
        words.append((len(text), len(text) + len(own)))
        text += own + after
    spans = [(a[0], b[1]) for n, a in enumerate(words) for b in words[n : n + 2]]
    owners = draw(st.dictionaries(st.sampled_from(spans), st.integers(0, 4), min_size=2))
    labels = st.sampled_from(["PER", "side effect", "side_effect", "é|<b>", "a:b, c"])
    kinds = st.sampled_from(["name", "nominal", "pronoun"])
    entities = [
        Entity(
            number,
            f"name {number}",
            draw(labels),
            [Mention(a, b, text[a:b], draw(kinds), 0.5) for a, b in sorted(own)],
        )
        for number in sorted(set(owners.values()))
        for own in [[span for span in owners if owners[span] == number]]
    ]
    ids = st.sampled_from([entity.id for entity in entities])
    details = st.dictionaries(st.sampled_from(["price", "on day"]), st.builds(Detail, ids))
    facts = draw(st.dictionaries(st.tuples(ids, ids, labels), details, max_size=4))
    relations = [
        Relation(*fact, None, 0.7, [Span(*draw(st.sampled_from(spans)))], own)
        for fact, own in facts.items()
        if fact[0] != fact[1]
    ]
    return Document(text, id="../a b.txt", entities=entities, relations=relations, meta={"n": 1})


def submitted(path, change=lambda results: None):
    """As Label Studio exports a task once its prediction has been submitted."""
    tasks = json.loads(path.read_text("utf-8"))
    for task in tasks:
        task["annotations"], task["predictions"] = task["predictions"], [1]
        change(task["annotations"][0]["result"])
    path.write_text(json.dumps(tasks))
    return path


def drop_what_travels_along(path):
    if path.is_dir():
        for file in path.glob("*.spanwise"):
            file.unlink()
        return
    records = json.loads(path.read_text("utf-8"))
    (records[0]["data"] if isinstance(records, list) else records).pop("spanwise")
    path.write_text(json.dumps(records))


@each_tool
@settings(max_examples=30)
@given(documents())
def test_out_and_back_gives_the_same_document(tool, document):
    with tempfile.TemporaryDirectory() as folder:
        spanwise.save(document, path := Path(folder, "out"), format=tool)
        if tool == "label-studio":
            [back] = read(submitted(path))
            accepted = [replace(r, review="accepted") for r in document.relations]
            assert back == replace(document, relations=accepted, complete=True)
        else:
            assert read_quietly(path) == [document]


@each_tool
@settings(max_examples=30)
@given(documents())
def test_the_tools_own_spans_and_links_hold_chains_relations_and_details(tool, document):
    labels = [r.label for r in document.relations]
    # Among relations of one name that share their ends, links alone cannot place a detail.
    unique = [
        replace(r, details={}) if labels.count(r.label) > 1 else r for r in document.relations
    ]
    document = replace(document, relations=unique)
    with tempfile.TemporaryDirectory() as folder:
        spanwise.save(document, path := Path(folder, "out"), format=tool)
        drop_what_travels_along(path)
        assert list(map(content, read_quietly(path))) == [content(document)]


@each_tool
def test_hostile_labels_and_ids_stay_text(tool, tmp_path):
    document = hostile_detail('"/><script>x</script>\n[events]\t$text\x1b')
    spanwise.save([document, replace(document, id="../../x")], tmp_path / "out", format=tool)
    assert document in read_quietly(tmp_path / "out")
    assert all(path.name.startswith("out") for path in tmp_path.iterdir())
    if tool == "label-studio":
        view = ElementTree.parse(tmp_path / "out.config.xml").getroot()
        assert {tag.tag for tag in view.iter()} == set(
            "View Relations Relation Labels Label Text".split()
        )


def test_the_configuration_offers_every_label_and_a_pair_has_one_arrow(tmp_path):
    document = deal()
    document.relations.append(Relation(10, 11, "owns"))
    spanwise.save(document, tmp_path / "tasks.json", format="label-studio")
    view = ElementTree.parse(tmp_path / "tasks.config.xml").getroot()
    [task] = json.loads((tmp_path / "tasks.json").read_text())
    results = task["predictions"][0]["result"]
    arrows = [r["labels"] for r in results if r["type"] == "relation"]
    assert arrows == [["acquired", "owns"], ["acquired [price]"], ["acquired [date]"], ["causes"]]
    assert {tag.get("value") for tag in view.iter("Relation")} == {"coreference"}.union(*arrows)
    assert {tag.get("value") for tag in view.iter("Label")} == {e.label for e in document.entities}


def test_label_studios_own_export():
    curie, untouched = read(EXPORTED / "label-studio-1.23.json")
    chains = [[mention.text for mention in entity.mentions] for entity in curie.entities]
    assert chains == [
        ["Marie Curie", "She"],
        ["Warsaw"],
        ["Pierre\nCurie"],
        ["Paris"],
        ["1895"],
        ["today"],
    ]
    assert [r.label for r in curie.relations] == ["spouse", "spouse", "place of birth"]
    assert (curie.id, curie.complete, content(untouched)) == ("curie.txt", True, content(deal()))
    assert {r.review for r in untouched.relations} == {"accepted"}
    with pytest.raises(DataError, match="Export the project from Label Studio as JSON"):
        read(EXPORTED / "label-studio-1.23.csv")


def test_doccanos_own_export_in_its_zip(tmp_path):
    lines = (EXPORTED / "doccano-1.8.jsonl").read_text("utf-8")
    records = map(json.loads, lines.splitlines())
    idle = "\n".join(json.dumps(r | {"entities": [], "relations": []}) for r in records)
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("idle.jsonl", idle)
        archive.writestr("admin.jsonl", lines)
    with pytest.warns(SpanwiseWarning, match="unchanged texts.*: 1"):
        curie, untouched = read(tmp_path / "a.zip")
    assert [r.label for r in curie.rejected] == ["country of citizenship"]
    assert ([m.text for m in curie.entities[0].mentions], untouched) == (
        ["Marie Curie", "She"],
        deal(),
    )

    (tmp_path / "idle.jsonl").write_text(idle)
    with pytest.raises(DataError, match="none of the labels that were sent"):
        read(tmp_path / "idle.jsonl")
    with zipfile.ZipFile(tmp_path / "a.zip", "a") as archive:
        archive.writestr("other.jsonl", lines)
    with pytest.raises(DataError, match="several people"):
        read(tmp_path / "a.zip")


def test_each_kind_of_correction_comes_back(tmp_path):
    def correct(results):
        arrows = {r["labels"][0]: r for r in results if r["type"] == "relation"}
        arrows["causes"]["direction"] = "left"
        arrows["acquired [date]"]["labels"] = ["acquired [when]"]
        results[1]["value"] |= {"end": 23, "text": "Nova ", "labels": ["lab"]}
        its = {"start": 56, "end": 59, "text": "Its", "labels": ["ORG"]}
        results.append({"id": "new", "type": "labels", "value": its})
        for tail, label in (("m1", "coreference"), ("m4", "makes")):
            results.append({"type": "relation", "from_id": "new", "to_id": tail, "labels": [label]})

    spanwise.save(deal(), tmp_path / "a.json", format="label-studio")
    [back] = read(submitted(tmp_path / "a.json", correct))
    mentions = [Mention(18, 22, "Nova"), Mention(56, 59, "Its", "pronoun")]
    assert back.entities[1] == Entity(11, "Nova", "lab", mentions)
    acquired, causes = deal().relations
    details = {"price": Detail(12, 0.9), "when": Detail(13)}
    assert back.relations == [
        replace(acquired, details=details, review="accepted"),
        Relation(15, 14, "causes", evidence=causes.evidence, review="added"),
        Relation(11, 14, "makes", evidence=causes.evidence, review="added"),
    ]
    assert (back.rejected, Document.from_json(back.to_json())) == ([causes], back)


def test_only_a_submitted_annotation_counts_as_a_review(tmp_path):
    spanwise.save([deal()] * 2, tmp_path / "a.json", format="label-studio")
    skipped, twice = json.loads(submitted(tmp_path / "a.json").read_text())
    skipped["annotations"] = [{"result": [], "was_cancelled": True}]
    twice["annotations"][0]["ground_truth"] = True
    twice["annotations"].append({"result": [], "updated_at": "2030-01-01"})
    with pytest.warns(SpanwiseWarning) as caught:
        first, second = read(write_jsonl(tmp_path / "b.json", [skipped, twice]))
    assert (first, content(second), len(caught)) == (deal(), content(deal()), 2)


TEXT = "👩‍🔬🎉 An departed Oslo"


def _task(start):
    value = {"start": start, "end": start + 4, "text": "Oslo", "labels": ["LOC"]}
    done = {"result": [{"type": "labels", "value": value}]}
    return {"a.json": {"data": {"url": "x", "body": TEXT}, "annotations": [done]}}


@pytest.mark.parametrize(
    "files",
    [
        _task(17),
        _task(20),
        *({"a.jsonl": {"text": TEXT, "label": [[n, n + 4, "LOC"]]}} for n in (20, 17, 15)),
        {"a.jsonl": {"data": TEXT, "label": [[20, 24, "LOC"]]}},
        *({"a.txt": TEXT, "a.ann": f"T1\tLOC {n} {n + 4}\tOslo\n"} for n in (17, 20)),
        {"a.txt": "Ana\r\nleft\r\nOslo", "a.ann": "T1\tLOC 9 13\tOslo\n"},
        {"a.txt": "\ufeffin Oslo", "a.ann": "T1\tLOC 4 8\tOslo\n"},
    ],
)
def test_offsets_of_files_that_spanwise_never_saw(tmp_path, files):
    for name, own in files.items():
        (tmp_path / name).write_bytes((own if isinstance(own, str) else json.dumps(own)).encode())
    [document] = read_quietly(tmp_path)
    assert [(e.name, e.label) for e in document.entities] == [("Oslo", "LOC")]
    assert (document.unlabelled, document.complete) == ({"relations"}, False)


def test_doccanos_default_count_wins_where_two_fit_and_says_so(tmp_path):
    record = {"text": "👩‍🔬🎉 Anabel left Oslo", "label": [[15, 19, "X"]]}
    with pytest.warns(SpanwiseWarning, match="would fit as grapheme clusters too: 1"):
        [document] = read(write_jsonl(tmp_path / "a.jsonl", [record]))
    assert document.entities[0].name == "left"


def test_a_changed_text_and_an_emptied_file_get_a_warning(tmp_path):
    spanwise.save(deal(), path := tmp_path / "a.jsonl", format="doccano")
    path.write_text(path.read_text().replace("Acme", "The Acme", 1))
    with pytest.warns(SpanwiseWarning, match="spans may be misplaced: 1"):
        read(path)
    spanwise.save(deal(), tmp_path / "brat", format="brat")
    (tmp_path / "brat/deal.ann").write_text("")
    with pytest.warns(SpanwiseWarning, match="all their spans deleted: 1"):
        read(tmp_path / "brat")


@each_tool
@pytest.mark.filterwarnings("ignore::spanwise.SpanwiseWarning")
def test_training_takes_linked_spans_as_graphs_and_chains_and_bare_ones_as_neither(tool, tmp_path):
    from spanwise.learning.tasks.graph.documents import read_graphs

    spanwise.save(deal(), tmp_path / "linked", format=tool)
    spanwise.save(replace(deal(), relations=[]), tmp_path / "bare", format=tool)
    for read_for_task in (read_graphs, read_chains):
        assert len(read_for_task(tmp_path / "linked", DatasetReader())) == 1
        with pytest.raises(DataError, match="coreference"):
            read_for_task(tmp_path / "bare", DatasetReader())


def test_a_brat_collection_of_ones_own(tmp_path):
    (tmp_path / "a.txt").write_text("Ana met Ivo. She left.")
    lines = "T1\tPER 0 3\tAna\nT2\tPER 8 11\tIvo\nT3\tPER 13 16\tShe\n*\tEquiv T1 T3\n"
    lines += "R1\tspouse Arg2:T2 Arg1:T3\t\n#1\tAnnotatorNotes T1\tsure?\n"
    (tmp_path / "a.ann").write_text(lines)
    with pytest.warns(SpanwiseWarning, match="notes, left out: 1"):
        [document] = read(tmp_path)
    evidence = [Span(0, 12), Span(13, 22)]
    assert document.relations == [Relation(0, 1, "spouse", "P26", None, evidence, review="added")]
    assert [mention.kind for mention in document.entities[0].mentions] == ["name", "pronoun"]
    for wrong, cause in (("Arg1:T3", "line 5: there is no entity T9"), ("8 11", "line 2: not a")):
        (tmp_path / "a.ann").write_text(lines.replace(wrong, "Arg1:T9"))
        with pytest.raises(DataError, match=cause):
            read(tmp_path)


def test_the_commands_take_what_comes_back_and_never_overwrite_it(cli, tmp_path):
    source, folder = write_jsonl(tmp_path / "a.jsonl", [deal().to_dict()]), tmp_path / "brat"
    send = ["convert", source, "--format", "brat", "-o", folder]
    assert (cli(*send).status, cli(*send).status) == (0, 0)
    assert Document.from_json(cli("convert", folder).out) == deal()
    assert Document.from_json(cli("convert", folder, "--reviewed").out).complete

    lines = (folder / "deal.ann").read_text().splitlines(keepends=True)
    (folder / "deal.ann").write_text("".join(line for line in lines if "causes" not in line))
    refused = cli(*send)
    assert (refused.status, "could be lost" in refused.err) == (2, True)
    merged = cli("merge", folder, *sorted(folder.iterdir()))
    assert [edge["label"] for edge in json.loads(merged.out)["relations"]] == ["acquired"]
    assert (merged.status, merged.err) == (0, "")


def test_a_text_that_begins_with_a_byte_order_mark_comes_back_from_brat(cli, tmp_path):
    entities = [Entity(0, "Ida", "PER", [Mention(1, 4, "Ida", score=0.5)])]
    document = Document("\ufeffIda left.", id="a", entities=entities)
    for _ in range(2):  # the folder is untouched, so it may be replaced
        spanwise.save([document], tmp_path / "out", format="brat")
    result = cli("convert", tmp_path / "out")
    assert (Document.from_json(result.out), result.err) == (document, "")
