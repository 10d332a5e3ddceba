import bz2
import gzip
import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spanwise import DataError, Document
from spanwise.corpus.prepare import anchors, ledger, pages, sources
from spanwise.corpus.prepare.pairing import (
    AnchorSettings,
    Context,
    anonymise,
    definition,
    occurrences,
)
from spanwise.corpus.prepare.passages import TextSettings, is_held_out
from spanwise.corpus.prepare.run import prepare_corpus
from spanwise.corpus.prepare.shards import Corpus
from spanwise.corpus.prepare.similarity import Bm25, most_relevant, one_per_cluster

from helpers import FIRMS, marked, save_tiny_encoder, write_jsonl
from wiki import HEADER, dump, page, toy_pages

SMALL = ["--min-links", 1, "--min-characters", 0]
CROWD = [f"Ana{letter} Berg" for letter in "abcdefghijklmnopqrstuvwxyz"]


def records(folder, split=None):
    corpus = Corpus.open(folder)
    shards = corpus.shards(split) if split else corpus.manifest.shards
    return [json.loads(line) for shard in shards for line in corpus.lines(shard)]


@pytest.fixture
def prepare(cli, tmp_path):
    """Prepares one file with this content, and gives the result with its records."""

    def run(kind, content, *flags, name="corpus"):
        source, output = tmp_path / f"{name}.source", tmp_path / name
        source.write_bytes(content.encode() if isinstance(content, str) else content)
        usual = ["--tagger", "none"] if kind == "text" else SMALL
        result = cli("prepare", kind, source, "-o", output, "--processes", 1, *usual, *flags)
        result.folder = output
        if result.out:
            result.counts, result.records = json.loads(result.out), records(output)
        return result

    return run


@pytest.mark.parametrize(
    "save",
    [
        lambda xml: gzip.compress(xml.encode()),
        lambda xml: bz2.compress(xml[:900].encode()) + bz2.compress(xml[900:].encode()),
        lambda xml: bz2.compress(xml.encode("utf-16")),
        lambda xml: ('<?xml version="1.0"?>\n' + xml).replace("\n", "\r\n").encode("utf-8-sig"),
        lambda xml: xml.removesuffix("</mediawiki>\n"),
        lambda xml: xml.replace("\n", ""),
        lambda xml: xml[xml.index("<page>") :],
    ],
)
def test_a_dump_reads_the_same_however_it_is_saved(prepare, save):
    xml = dump(toy_pages())
    clean, other = prepare("anchors", xml, name="clean"), prepare("anchors", save(xml))
    assert (other.status, other.records) == (0, clean.records)


def test_a_broken_page_is_counted_and_costs_only_itself(prepare):
    broken = page("Bad", "x").replace(">x<", ">a & b<")
    xml = HEADER + page("A", "One.") + broken + page("B", "Two.") + page("C", "Three.")[:-30]
    result = prepare("text", xml)
    assert [record["text"] for record in result.records] == ["Two.", "One."]
    assert (result.status, result.counts["unparsable"]) == (0, 2)
    assert "line 11: the page is not valid XML" in result.err
    assert "line 19: the page is cut off" in result.err


def test_a_download_that_broke_off_is_read_as_far_as_it_goes(prepare):
    packed = gzip.compress(dump([page(f"T{n}", f"Text {n**7}.") for n in range(3000)]).encode())
    result = prepare("text", packed[: len(packed) // 2])
    assert 1000 < result.counts["documents"] < 2000
    assert "cut off" in result.err


@pytest.mark.parametrize(
    "declaration",
    ['<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;&a;">', '<!ENTITY b SYSTEM "secret.txt">'],
)
def test_declared_entities_are_refused(prepare, declaration):
    xml = f"<!DOCTYPE mediawiki [{declaration}]>" + dump([page("A", "B").replace(">B<", ">&b;<")])
    result = prepare("text", xml)
    assert result.status == 1
    assert "declares a document type or entities" in result.err
    assert not (result.folder / "corpus.json").exists()


def test_sources_of_every_kind_go_together_and_a_bad_one_is_named(cli, tmp_path):
    folder = tmp_path / "sources"
    folder.mkdir()
    (folder / "a.xml").write_text(dump([page("A", "From a dump.")]))
    doc = '<doc id="1" url="u" title="{0}">\n{0}\n\nFrom a doc.\n</doc>\n'
    (folder / "b").write_text(doc.format("A") + doc.format("B"))
    write_jsonl(folder / "c.jsonl", [{"text": 'Own &amp; <a href="x">raw</a>\ud800'}, {"txt": 1}])
    (folder / "d.txt").write_bytes("Café society.".encode("cp1252"))
    (folder / "e.pdf").write_bytes(b"%PDF-1.4")
    result = cli(
        "prepare", "text", folder, "--tagger", "none", "--processes", 1, "-o", tmp_path / "o"
    )
    texts = {"From a dump.", "From a doc.", 'Own &amp; <a href="x">raw</a>\ufffd', "Café society."}
    assert sorted(record["text"] for record in records(tmp_path / "o")) == sorted(texts)
    assert json.loads(result.out)["repeated_titles"] == 1
    assert result.status == 1
    assert "e.pdf: this is a PDF" in result.err
    assert "c.jsonl, line 2" in result.err


def test_passages_keep_every_word_in_whole_sentences(prepare):
    text = " ".join(f"Line {n} {'goes on ' * (n % 7)}and ends." for n in range(3000))
    result = prepare("text", text.replace(". Line 20", ".\n\nLine 20"), "--passage-words", 40)
    passages = sorted((r["text"] for r in result.records), key=lambda t: int(t.split()[1]))
    assert " ".join(passages).split() == text.split()
    assert all(p.endswith("ends.") and len(p.split()) <= 40 for p in passages)
    assert result.counts["dev"] > 0


def test_a_few_documents_are_held_out_of_any_number():
    assert [sum(map(is_held_out, range(n))) for n in (1, 2, 100, 100_000)] == [0, 1, 5, 307]


def test_chains_supply_the_groups(prepare):
    document = marked("[0 Ana Berg] met [1 the man]. [0 She] thanked [1 him].")
    [record] = prepare("text", document.to_json()).records
    groups = [[record["text"][a:b] for a, b in group] for group in record["groups"]]
    assert groups == [["Ana Berg", "She"], ["the man", "him"]]


def test_a_tagger_supplies_nouns_grouped_by_form(prepare, tmp_path):
    import spacy

    pipeline = spacy.blank("en")
    nouns = [[{"LOWER": {"IN": ["dog", "cat", "x"]}}]]
    pipeline.add_pipe("attribute_ruler").add(nouns, {"TAG": "NN"})
    pipeline.to_disk(tmp_path / "tagger")
    [record] = prepare(
        "text", "Dog saw a cat, x and a dog.", "--tagger", tmp_path / "tagger"
    ).records
    assert record["groups"] == [[[0, 3], [23, 26]], [[10, 13]]]
    missing = prepare("text", "Dog.", "--tagger", "xx_none_sm", name="other")
    assert (missing.status, "python -m spacy download xx_none_sm" in missing.err) == (2, True)


def test_anchors_make_pmrs_pairs(prepare):
    result = prepare("anchors", dump(toy_pages()))
    pairs = [Document.from_json(json.dumps(record)) for record in result.records]
    oslo = [pair for pair in pairs if pair.meta["entity"] == "Oslo"]
    assert {p.questions[0].question for p in oslo} == {"it is a town by the sea. It is old."}
    answers = {
        p.id: [a.text for a in p.questions[0].answers] for p in oslo if p.questions[0].answers
    }
    expected = {person: ["Oslo", "Oslo"] for person in ("Ana Berg", "Tom Okafor")}
    assert answers == expected | {firm: ["the capital"] for firm in FIRMS}
    unanswerable = [pair for pair in pairs if not pair.questions[0].answers]
    assert 0 < len(unanswerable) <= len(pairs) / 2
    assert not any(pair.meta["entity"] in pair.text for pair in unanswerable)
    train, dev = (
        {r["meta"]["entity"] for r in records(result.folder, s)} for s in ("train", "dev")
    )
    assert (len(train), len(dev), train & dev) == (6, 2, set())


@pytest.mark.parametrize(
    ("flags", "entities", "answerable"),
    [
        (["--min-links", 9], 3, 27),
        (["--contexts", 2], 8, 16),
        (["--min-links", 9, "--context-share", 0.3], 3, 9),
    ],
)
def test_the_settings_choose_entities_and_contexts(prepare, flags, entities, answerable):
    counts = prepare("anchors", dump(toy_pages(CROWD)), "--no-unanswerable", *flags).counts
    assert (counts["entities"], counts["answerable"]) == (entities, answerable)
    assert "unanswerable" not in counts


def test_too_few_links_are_explained(prepare):
    result = prepare("anchors", dump(toy_pages()), "--min-links", 50)
    assert (result.status, "lower --min-links" in result.err) == (1, True)


def test_the_context_is_the_sentences_around_the_anchor_and_queries_can_vary(prepare):
    lines = [f"Line {n} is {'very ' * 30}long." for n in range(9)]
    linking = [
        page(f"P{n}", " ".join([*lines[:4], f"See [[A]] {n}.", *lines[4:]])) for n in range(9)
    ]
    xml = dump([page("A", " ".join(lines)), *linking])
    found = prepare("anchors", xml, "--context-sentences", 1, "--query-choices", 3).records
    assert {r["text"] for r in found} == {f"{lines[3]} See A {n}. {lines[4]}" for n in range(9)}
    assert {r["questions"][0]["question"] for r in found} == set(lines[:3])


@pytest.mark.parametrize("pairing", ["relevance", "diverse"])
def test_an_encoder_chooses_contexts(prepare, tmp_path, pairing):
    flags = ["--contexts", 2, "--encoder", save_tiny_encoder(tmp_path / "encoder")]
    xml = dump(toy_pages(CROWD))
    chosen = prepare("anchors", xml, *flags, "--pairing", pairing)
    assert chosen.counts["answerable"] == 16
    assert chosen.records != prepare("anchors", xml, *flags, name="random").records


def test_a_share_by_relevance_ranks_every_context(tmp_path):
    (tmp_path / "dump.xml").write_text(dump(toy_pages(CROWD)))
    ranked = []

    def embed(texts):
        ranked.append(len(texts) - 1)
        return np.ones((len(texts), 2))

    chosen = {"pairing": "relevance", "context_share": 0.3, "candidates": 2}
    settings = AnchorSettings(min_links=9, min_characters=0, **chosen)
    prepare_corpus([tmp_path / "dump.xml"], tmp_path / "out", settings, embed=embed, processes=1)
    assert ranked == [9, 9, 9]


def test_own_records_that_share_a_title_all_stay(prepare):
    lines = [
        {"title": "News", "text": f'{n} <a href="https://a.org">b</a>', "entities": {}}
        for n in range(5)
    ]
    assert prepare("text", "\n".join(map(json.dumps, lines))).counts["documents"] == 5


def test_a_file_that_reads_only_after_a_stop_shifts_nothing(tmp_path, monkeypatch):
    files = [
        write_jsonl(tmp_path / f"{f}.jsonl", ({"text": f"{f} {n}."} for n in range(20)))
        for f in "abc"
    ]
    monkeypatch.setattr(pages, "BATCH_CHARACTERS", 1000)
    opened = sources.open_source

    def refuse_a_and_stop_at_c(path, **options):
        if path == files[1]:
            return opened(path, **options)
        raise DataError("a.jsonl: cannot be read.") if path == files[0] else KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(sources, "open_source", refuse_a_and_stop_at_c)
        with pytest.raises(KeyboardInterrupt):
            prepare_corpus(files, tmp_path / "out", TextSettings(), processes=1)
    _, failures = prepare_corpus(files, tmp_path / "out", TextSettings(), processes=1)
    texts = sorted(record["text"] for record in records(tmp_path / "out"))
    assert texts == sorted(f"{f} {n}." for f in "bc" for n in range(20))
    assert failures == ["a.jsonl: cannot be read."]


def test_relevance_and_clusters_on_a_worked_example():
    def embed(texts):
        return np.array([[1.0, 0.0] if "sea" in text else [0.0, 1.0] for text in texts])

    texts = ["a mill", "the sea port", "an old mill", "the sea"]
    assert most_relevant("a sea port", texts, 2, embed) == [1, 3]
    assert one_per_cluster(texts, 2, embed, np.random.default_rng(0)) == [0, 1]
    # One of two texts has the term once, and both have the mean length: the score is the idf.
    assert Bm25(["a sea", "a mill"]).scores("sea").tolist() == pytest.approx([np.log(2), 0])


@pytest.mark.parametrize(
    ("title", "query", "hidden"),
    [
        ("Silicon", "Silicon is hard; silicone is not.", "it is hard; silicone is not."),
        (
            "United States",
            "The United States, or the States, is big.",
            "it, or the States, is big.",
        ),
        ("Mercury (planet)", "Mercury is a planet.", "it is a planet."),
        (
            "Ada Lovelace",
            "Ada King, Countess of Lovelace, wrote.",
            "Ada King, Countess of it, wrote.",
        ),
        ("Paris, Texas", "Paris is a city in Texas.", "it is a city in Texas."),
        ("北京市", "北京市是首都", "it是首都"),
        ("Албания", "Алба\u0301ния мала", "it мала"),
        ("C++", "C++ is a language.", "it is a language."),
    ],
)
def test_a_query_does_not_name_its_entity(title, query, hidden):
    assert anonymise(query, title) == hidden


def test_a_short_definition_takes_more_sentences():
    assert definition(["Dr.", "word " * 29, "More."]) == "Dr." + " word" * 29


@given(st.lists(st.sampled_from(["York", "New York", "Yorkshire", "york", "in"]), max_size=8))
def test_every_whole_occurrence_is_an_answer(words):
    text = " ".join(["York", *words])
    found = occurrences(Context("", text, [(0, 4)]))
    assert [text[a:b] for a, b in found] == ["York"] * text.split().count("York")


@pytest.fixture
def small_batches(monkeypatch, tmp_path):
    """A source that takes many batches and fills many shards, and what one process makes of it."""
    monkeypatch.setattr(pages, "BATCH_CHARACTERS", 1000)
    monkeypatch.setattr(anchors, "_ENTITIES_PER_BATCH", 2)
    monkeypatch.setattr(ledger, "SHARD_RECORDS", 7)
    (tmp_path / "dump.xml").write_text(dump(toy_pages(CROWD)))

    def run(name, **options):
        settings = AnchorSettings(min_links=1, min_characters=0, seed=options.pop("seed", 0))
        files = [tmp_path / "dump.xml"]
        return prepare_corpus(files, tmp_path / name, settings, **{"processes": 1} | options)[0]

    return run, run("unbroken").manifest


def test_a_run_that_stops_before_any_commit_resumes_to_the_same_corpus(small_batches, monkeypatch):
    run, unbroken = small_batches
    finish, allowed = ledger.Ledger.finish_batch, []

    def stop_at_second(self, stage):
        if not allowed:
            raise KeyboardInterrupt
        allowed.pop()
        finish(self, stage)

    monkeypatch.setattr(ledger.Ledger, "finish_batch", stop_at_second)
    for stops in range(50):
        allowed[:] = [True]
        try:
            resumed = run("resumed")
            break
        except KeyboardInterrupt:
            if stops == 3:
                with pytest.raises(ValueError, match="differs in: seed"):
                    run("resumed", seed=1)
    assert stops >= 10
    assert resumed.manifest == unbroken
    assert not (resumed.path / ledger.FOLDER).exists()


def test_processes_and_a_dask_cluster_give_the_same_corpus(small_batches):
    from distributed import LocalCluster

    run, unbroken = small_batches
    assert run("processes", processes=2).manifest == unbroken
    shape = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(host="127.0.0.1", **shape) as cluster:
        assert run("cluster", scheduler=cluster.scheduler_address).manifest == unbroken


def test_a_finished_corpus_is_kept_and_a_damaged_one_is_refused(prepare, tmp_path):
    folder = prepare("text", "One.").folder
    assert "--overwrite" in prepare("text", "Two.").err
    assert prepare("text", "Two.", "--overwrite").records[0]["text"] == "Two."
    copy = shutil.copytree(folder, tmp_path / "copy")
    (copy / "train-00000.jsonl.gz").write_bytes(gzip.compress(b"{}\n"))
    with pytest.raises(DataError, match=r"train-00000\.jsonl\.gz is cut off or changed"):
        records(copy)
    (folder / "corpus.json").write_text('{"format": 2}')
    with pytest.raises(DataError, match=r"format 2.*Upgrade"):
        records(folder)
