"""Corrections in headless Chromium: made, undone, saved, reopened and trained on."""

import csv
import json
import random
from dataclasses import replace

import pytest

import spanwise
from spanwise import Detail, Document, Entity, Mention, Relation, Span

from detailed import deal, deals
from helpers import HOSTILE, hostile_document

SENTENCES = [
    "\U0001f600 Ana Berg works for Acme Mills in Oslo.",
    "Dr. Berg met Ivo \U0001f680 in Malmö.",
    "She left Acme for Nova Labs.",
    "Ivo lives in Lund.",
]
TEXT = "\r\n".join(SENTENCES)
META = {"post": 2**63 + 1, "weight": 1.0}


def sentence(number):
    start = TEXT.index(SENTENCES[number])
    return Span(start, start + len(SENTENCES[number]))


def mention(words, number, kind="name", score=0.9):
    start = TEXT.index(words, sentence(number).start)
    return Mention(start, start + len(words), words, kind, score)


def found():
    chains = [
        ("PER", [mention("Ana Berg", 0), mention("Berg", 1), mention("She", 2, "pronoun")]),
        ("ORG", [mention("Acme Mills", 0)]),
        ("LOC", [mention("Oslo", 0)]),
        ("ORG", [mention("Ivo", 1), mention("Ivo", 3)]),
        ("ORG", [mention("Acme", 2)]),
        ("ORG", [mention("Nova", 2)]),
        ("LOC", [mention("Lund", 3)]),
    ]
    entities = [Entity(n, own[0].text, label, own) for n, (label, own) in enumerate(chains)]
    relations = [
        Relation(0, 4, "employer", "P108", 0.9, [sentence(2)]),
        Relation(3, 6, "place of birth", "P19", 0.7, [sentence(3)]),
        Relation(1, 0, "employer", "P108", 0.5, [sentence(0)]),
        Relation(1, 2, "location", "P276", 0.45, [sentence(0)]),
        Relation(0, 3, "spouse", "P26", 0.312345, [sentence(1)]),
    ]
    return Document(TEXT, id=2**60 + 1, entities=entities, relations=relations, meta=META)


SELECT = """([start, end]) => {
  const walker = document.createTreeWalker(document.getElementById("text"), NodeFilter.SHOW_TEXT);
  const place = (words, past) => {
    while (!walker.currentNode.data?.includes(words)) walker.nextNode();
    return [walker.currentNode, walker.currentNode.data.indexOf(words) + past * words.length];
  };
  getSelection().setBaseAndExtent(...place(start, 0), ...place(end, 1));
}"""


def download(page, keys):
    with page.expect_download() as started:
        for key in keys:
            page.keyboard.press(key)
    return started.value.path()


def saved(page):
    lines = download(page, ["Control+s"]).read_text("utf-8").splitlines()
    return list(map(Document.from_json, lines))


def facts(document, relations):
    names = {entity.id: entity.name for entity in document.entities}
    return [(names[r.head], r.label, names[r.tail], r.review) for r in relations]


def click(page, words):
    page.locator("mark").get_by_text(words, exact=True).first.click()


def test_each_kind_of_correction_is_saved_reopened_and_trained_on(
    show, page, cli, toy_recipe, tmp_path
):
    show([found(), deal()])
    page.keyboard.type("v")
    assert page.inner_text("#subject") == "Ana Berg → spouse → Ivo"
    assert page.locator(".evidence").all_inner_texts() == [SENTENCES[1]]
    page.keyboard.type("xaralresid\n")  # reject, accept, reverse and go on, relabel
    assert page.inner_text("#reviewed") == "4 of 5 reviewed"
    page.keyboard.type("vmmalmo\nloc\n")  # mark words by keyboard
    click(page, "Ivo")
    page.keyboard.type("lper\nrIvo Dahl\na")  # retype, rename, and relate by a click
    click(page, "Malmö")
    page.keyboard.type("visited\n")
    page.evaluate(SELECT, ["ov", "Lab"])  # half words, across the end of a mention
    page.keyboard.type("m\n")
    click(page, "Acme")
    page.keyboard.type("omills\n")  # join
    click(page, "Berg")
    page.keyboard.type("s\n\nc")  # split, and nothing is missing

    page.reload()
    assert page.inner_text("#note") == "Restored 12 corrections from this browser"
    assert page.locator("#save.unsaved").count() == 1
    path = download(page, ["w", "Enter"]).rename(tmp_path / "corrected.jsonl")
    assert page.locator("#save.unsaved").count() == 0
    corrected, untouched = map(Document.from_json, path.read_text("utf-8").splitlines())
    assert untouched == deal()
    assert (corrected.id, corrected.complete) == (2**60 + 1, True)
    assert json.dumps(corrected.meta) == json.dumps(META)
    assert [(e.id, e.name, e.label, e.mentions) for e in corrected.entities] == [
        (0, "Ana Berg", "PER", [mention("Ana Berg", 0), mention("She", 2, "pronoun")]),
        (1, "Acme Mills", "ORG", [mention("Acme Mills", 0), mention("Acme", 2)]),
        (2, "Oslo", "LOC", [mention("Oslo", 0)]),
        (3, "Ivo Dahl", "PER", [mention("Ivo", 1), mention("Ivo", 3)]),
        (4, "Nova Labs", "ORG", [mention("Nova Labs", 2, score=None)]),
        (5, "Lund", "LOC", [mention("Lund", 3)]),
        (6, "Malmö", "LOC", [mention("Malmö", 1, score=None)]),
        (7, "Berg", "PER", [mention("Berg", 1, score=None)]),
    ]
    assert corrected.relations == [
        Relation(0, 1, "employer", "P108", None, [sentence(0)], review="added"),
        Relation(1, 2, "location", "P276", 0.45, [sentence(0)], review="accepted"),
        Relation(3, 5, "residence", "P551", None, [sentence(3)], review="added"),
        Relation(3, 6, "visited", None, None, [sentence(1)], review="added"),
    ]
    assert corrected.rejected == [
        Relation(3, 5, "place of birth", "P19", 0.7, [sentence(3)]),
        Relation(1, 0, "employer", "P108", 0.5, [sentence(0)]),
        Relation(0, 3, "spouse", "P26", 0.312345, [sentence(1)]),
    ]
    page.keyboard.type("z" * 12)
    assert saved(page) == [found(), deal()]

    assert cli("view", path, "-o", tmp_path / "again.html").status == 0
    page.goto((tmp_path / "again.html").as_uri())
    assert page.locator("#relations-pane tr.rejected").count() == 3
    only_corrected = download(page, ["w", "ArrowDown", "Enter"])
    assert Document.from_json(only_corrected.read_bytes()) == corrected

    assert "spouse" not in cli("merge", path, "--format", "csv").out
    for task, model in (("graph", toy_recipe["model"]), ("relations", {})):
        recipe = toy_recipe | {"train": path, "model": model, "max_steps": 1}
        with pytest.warns(spanwise.SpanwiseWarning) as told:
            spanwise.train(task, output=tmp_path / task, **recipe)
        assert "1 of the 2 documents are not marked complete" in str(told[0].message)
        labels = (tmp_path / task / "spanwise.json").read_text("utf-8")
        assert ("visited" in labels, "spouse" in labels) == (True, False)


def test_details_evidence_and_mentions_follow_their_corrections(cli, page, tmp_path):
    spanwise.save([deal()], tmp_path / "deal.jsonl")
    (tmp_path / "mine.toml").write_text(
        'format = 1\n[relations]\ntreats = "{drug} treats {illness}"\n'
    )
    arguments = ["--schema", tmp_path / "mine.toml", "-o", tmp_path / "deal.html"]
    assert cli("view", tmp_path / "deal.jsonl", *arguments).status == 0
    page.goto((tmp_path / "deal.html").as_uri())
    page.click("#relations-pane-0")
    page.keyboard.press("Delete")
    page.keyboard.type("\nd\nzorv\n")  # drop the price, and give it another value
    page.evaluate(SELECT, ["bought", "Nova"])
    page.keyboard.type("ejl")
    assert page.locator("#picker li bdi").all_inner_texts() == ["treats", "acquired"]
    page.keyboard.type("TREATS\nrr")  # no second spelling of a label; reversed twice
    click(page, "May 2021")
    page.keyboard.type("xmdrug\nill\n")
    [document] = saved(page)
    assert [(e.id, e.name, e.label) for e in document.entities[2:]] == [
        (12, "$5 million", "NUM"),
        (14, "Zorvan", "drug"),
        (15, "nausea", "side effect"),
        (16, "drug", "illness"),
    ]
    details = {"price": Detail(14)}
    assert document.relations[0] == Relation(
        10, 11, "acquired", None, 0.95, [Span(11, 22)], details
    )
    assert facts(document, document.relations[1:]) == [("Zorvan", "treats", "nausea", "added")]
    assert facts(document, document.rejected) == [("Zorvan", "causes", "nausea", None)]


def test_typed_text_stays_text_and_the_sheet_is_the_commands(show, page, tmp_path):
    paged = replace(deal(), pages=(0, 20))
    show([*map(hostile_document, HOSTILE), paged])
    assert saved(page) == [*map(hostile_document, HOSTILE), paged]
    page.click("#entities-pane-1")
    for key in "rl":
        page.keyboard.type(key)
        page.keyboard.insert_text(HOSTILE[1])
        page.keyboard.press("Enter")
    page.keyboard.type("jl")
    page.keyboard.insert_text("-2+3")
    page.keyboard.press("Enter")
    assert page.inner_text("#subject").endswith(f"→ -2+3 → {HOSTILE[1]}")
    assert (page.locator("img").count(), page.evaluate("window.ran")) == (0, None)

    spanwise.save(saved(page), tmp_path / "expected.csv")
    sheet = download(page, ["w", "ArrowDown", "ArrowDown", "Enter"])
    assert sheet.read_bytes().startswith(b"\xef\xbb\xbf")
    rows, expected = (
        list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
        for path in (sheet, tmp_path / "expected.csv")
    )
    assert [row.pop("review") for row in rows] == ["added"] + [""] * 6
    assert (rows, rows[0]["relation"]) == (expected, "'-2+3")


PRESS = """async (keys) => {
  for (const key of keys) {
    const rows = document.querySelectorAll("mark, #relations-pane tr[id]");
    if (typeof key === "number") rows[key % rows.length]?.click();
    else document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    await null;
    await null;
  }
}"""


def test_any_run_of_corrections_gives_a_valid_file_and_can_be_undone(show, page):
    chance = random.Random(0)
    show(found())
    for _ in range(3):
        keys = []
        for _ in range(8):
            answers = [["ArrowDown"] * chance.randrange(3) + ["Enter"] for _ in range(2)]
            keys += [chance.randrange(99), chance.choice("aaxrloss"), *answers[0], *answers[1]]
        page.evaluate(PRESS, keys)
        [document] = saved(page)
        every = [(r.head, r.label, r.tail) for r in (*document.relations, *document.rejected)]
        assert len(set(every)) == len(every)
    assert document != found()
    page.evaluate(PRESS, ["z"] * 24)
    assert saved(page) == [found()]
    page.evaluate(PRESS, ["y"] * 24)
    assert saved(page) == [document]


def test_a_notebook_can_save_and_says_that_it_keeps_nothing(notebook, page):
    frame = notebook(deal())
    frame.locator("#relations-pane-1").click()
    frame.get_by_role("button", name="Reject").click()
    assert "save before you leave" in frame.locator("#note").inner_text()
    assert saved(page)[0].rejected == deal().relations[1:]


def test_a_merged_graph_is_only_shown(show, page):
    show(spanwise.merge(deals()))
    page.keyboard.type("jx")
    assert page.inner_text("#verdict") == "score 0.95"
    assert page.locator("#save, #review, #actions").filter(visible=True).count() == 0


@pytest.mark.parametrize(
    ("content", "output", "status", "message"),
    [
        (deal().to_json(), "page.jsonl", 2, "ends in .html"),
        ("Acme bought Nova.", "page.html", 1, "this is not JSON"),
        (deal().to_json().replace('"score": 0.8', '"review": "ok"'), "page.html", 1, "review"),
    ],
    ids=["suffix", "prose", "review"],
)
def test_view_names_what_is_wrong(cli, tmp_path, content, output, status, message):
    (tmp_path / "in").write_text(content)
    result = cli("view", tmp_path / "in", "-o", tmp_path / output)
    assert (result.status, message in result.err) == (status, True)
    assert not (tmp_path / output).exists()


def test_a_review_is_stored_only_where_there_is_one(tmp_path):
    assert not any(f'"{key}"' in deal().to_json() for key in ("review", "rejected", "complete"))
    kept, wrong = deal().relations
    relations = [replace(kept, review="accepted")]
    reviewed = replace(deal(), relations=relations, rejected=[wrong], complete=True)
    assert Document.from_json(reviewed.to_json()) == reviewed
    spanwise.save(reviewed, tmp_path / "reviewed.jsonl")
    assert [again.meta for again in spanwise.read_files(tmp_path / "reviewed.jsonl")] == [{}]
    with pytest.raises(spanwise.DataError, match="no entity has that id"):
        Document.from_json(replace(reviewed, rejected=[replace(wrong, head=99)]).to_json())
