"""Raw passages for `proposals.py`, none of which is labelled yet.

python recipes/claim_data/pool.py DATA OUTPUT.jsonl [SOURCE:TOPIC:COUNT | STORIES.txt]...

A file of stories opens each with a line `@GENRE TOPIC`.
"""

import json
import random
import re
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from passages import sample_passages
from texts import json_lines

from spanwise import Extractor
from spanwise.runtime.claims.settings import BUNDLED_CLAIMS
from spanwise.runtime.folder import open_model
from spanwise.runtime.schemas.passages import Sentences
from spanwise.text.segmentation import segment

_ABOUT = {
    "business": r"compan|firm|\bInc\b|Corp|acqui|merge|shares|\bCEO\b|executive|\bsued|lawsuit|bank"
}
_PAIRED = 0.3  # of a story's passages have two sentences


def real_passages(data: Path, source: str, topic: str, rng: random.Random) -> Iterator[dict]:
    labels = Path(__file__).with_name("labels").glob("*.jsonl.gz")
    records = [record for path in labels for record in json_lines(path)]
    labelled = {(r["id"], r["span"][0]) for r in records if r.get("source") == source}
    names = 0 if topic == "medical" else 2
    for passage in sample_passages(data, source, rng, about=_ABOUT.get(topic, ""), names=names):
        if (passage["id"], passage["span"][0]) not in labelled:
            yield passage | {"topic": topic}


def story_passages(path: Path, rng: random.Random) -> Iterator[dict]:
    """As a run shows them to the claim model, with names in place of "she" and "the firm"."""
    extractor, tokenizer = Extractor.load(threads=1), open_model(BUNDLED_CLAIMS).tokenizer()
    for story in re.split(r"^@", path.read_text("utf-8"), flags=re.MULTILINE)[1:]:
        opening, _, text = story.strip().partition("\n")
        genre, topic = opening.split()
        sentences = Sentences(extractor.extract(text, check=False), segment(text), tokenizer)
        first = 0
        while first < len(sentences):
            last = min(first + (rng.random() < _PAIRED), len(sentences) - 1)
            passage = sentences.passage(range(first, last + 1))
            if 60 < len(passage.text) < 460 and (len(passage.names) > 2 or topic == "medical"):
                yield {"genre": genre, "text": passage.text, "topic": topic}
            first = last + 1


def main() -> None:
    data, output = map(Path, sys.argv[1:3])
    rng, pool = random.Random(output.name), []
    for wanted in sys.argv[3:]:
        if wanted.endswith(".txt"):
            pool += story_passages(Path(wanted), rng)
        else:
            source, topic, count = wanted.split(":")
            pool += islice(real_passages(data, source, topic, rng), int(count))
    rng.shuffle(pool)
    output.write_text("".join(json.dumps(passage) + "\n" for passage in pool), "utf-8")


if __name__ == "__main__":
    main()
