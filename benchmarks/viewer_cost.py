"""How long the viewer takes to open and to respond, on a novel, a corpus and a merged graph.

    python benchmarks/viewer_cost.py

The documents are synthetic. It needs Playwright and `chromium` on PATH. A response is timed from
the event to the next frame, and is the median of five. Run it on an idle machine.
"""

import random
import shutil
import tempfile
import time
from itertools import accumulate
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from spanwise import Document, Entity, Mention, Relation, Span
from spanwise.view.viewer import write_page

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
SYLLABLES = "ka lo mi ren tas vo bel dor in su har ne".split()
WORDS = "the of and a to in was had with for at by from said came left house road letter".split()
TYPES = ["PER", "PER", "LOC", "ORG", "MISC", "TIME"]
PREDICATES = ["spouse", "residence", "member of", "sibling", "located in", "employer"]

TIMED = """async ([action, n]) => {
  const $ = (selector) => document.querySelector(selector);
  const press = (node, key) =>
    node.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  $("#search").value = "";
  press($("#search"), "Escape");
  $("#clear").click();
  if (action === "accept") $(`#relations-pane-${n}`).click();
  await frame();
  const started = performance.now();
  ({
    entity: () => $(`#entities-pane-${n}`).click(),
    relation: () => $(`#relations-pane-${n}`).click(),
    slider: () => {
      $("#score").value = n % 2 ? 0.6 : 0;
      $("#score").dispatchEvent(new Event("input"));
    },
    sort: () => $("#relations-pane th button").click(),
    search: () => {
      $("#search").value = ["kalo", "ren", "letter", "miren", "house"][n];
      press($("#search"), "Enter");
    },
    accept: () => press(document.body, "a"),
    next: () => $("#next-document").click(),
  })[action]();
  await frame();
  return performance.now() - started;
}"""


def synthetic(name, *, sentences, entities, relations):
    """Sentences of 15 words with two mentions each. A few entities have most of the mentions."""
    chance = random.Random(name)
    chains = [
        Entity(n, "".join(chance.choices(SYLLABLES, k=4)).title(), chance.choice(TYPES), [])
        for n in range(entities)
    ]
    weights = list(accumulate(1 / rank for rank in range(1, entities + 1)))
    text, facts = "", []
    for number in range(sentences):
        start = len(text)
        pair = [chains[number % entities], *chance.choices(chains, cum_weights=weights)]
        for entity in pair:
            end = len(text) + len(entity.name)
            entity.mentions.append(Mention(len(text), end, entity.name, score=0.9))
            text += f"{entity.name} {' '.join(chance.choices(WORDS, k=6))} "
        text += "again.\n\n" if number % 6 == 5 else "again. "
        label, score = chance.choice(PREDICATES), chance.uniform(0.3, 1)
        evidence = [Span(start, len(text.rstrip()))]
        facts.append(Relation(pair[0].id, pair[1].id, label, None, score, evidence))
    facts = sorted(chance.sample(facts, relations), key=lambda fact: -fact.score)
    return Document(text, id=name, entities=chains, relations=facts)


def novel():
    return synthetic("novel", sentences=10_000, entities=1_500, relations=4_000)


def corpus(count):
    return [
        synthetic(f"article {n}", sentences=14, entities=14, relations=12) for n in range(count)
    ]


def merged():
    graph = synthetic("merged", sentences=50_000, entities=30_000, relations=50_000)
    for entity in graph.entities:
        entity.mentions.clear()
    return graph


def measure(browser, name, documents):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "graph.html")
        started = time.perf_counter()
        with path.open("w") as stream:
            write_page(documents, stream)
        cells = [name, f"{path.stat().st_size / 1e6:.1f}", f"{time.perf_counter() - started:.2f}"]
        page = browser.new_page(viewport={"width": 1400, "height": 900})
        page.goto(path.as_uri())
        opened = "new Promise(r => requestAnimationFrame(() => setTimeout(r)))"
        cells.append(f"{page.evaluate(f'{opened}.then(() => performance.now())') / 1000:.2f}")
        for action in ("entity", "relation", "slider", "sort", "search", "accept", "next"):
            needs = {"accept": "#save", "next": "#next-document"}.get(action)
            if needs and not page.is_visible(needs):
                cells.append("")
            else:
                cells.append(f"{median(page.evaluate(TIMED, [action, n]) for n in range(5)):.0f}")
        page.close()
    print(f"| {' | '.join(cells)} |", flush=True)


def main():
    print(
        "| Input | MB | Write, s | Open, s | Entity, ms | Relation, ms | Slider, ms | Sort, ms "
        "| Search, ms | Accept, ms | Next document, ms |"
    )
    print("| --- " * 11 + "|")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        measure(browser, "150,000 words, 20,000 mentions, 4,000 relations", [novel()])
        measure(browser, "1,000 documents", corpus(1_000))
        measure(browser, "5,000 documents", corpus(5_000))
        measure(browser, "30,000 entities, 50,000 relations", [merged()])


if __name__ == "__main__":
    main()
