"""A graph model at each --min-score and checked, its evidence, and its scores without case.

python benchmarks/graph_scores.py LABELLED_FILE [MODEL]
"""

import sys
from dataclasses import replace
from itertools import product
from pathlib import Path

from spanwise import Extractor
from spanwise.formats.datasets import DatasetReader
from spanwise.metrics.graph import score_graphs
from spanwise.text.segmentation import segment


def above(documents, threshold):
    return [
        replace(d, relations=[r for r in d.relations if r.score >= threshold]) for d in documents
    ]


def cited_by_rule(document, *, or_nearest):
    """The sentences that name both entities; with `or_nearest`, else the nearest that name one."""
    words = segment(document.text)

    def sentences(entity):
        names = (m for m in document.entities[entity].mentions if m.kind == "name")
        return {int(words.sentence[words.covering_words(m.start, m.end)[0]]) for m in names}

    def cited(relation):
        heads, tails = sentences(relation.head), sentences(relation.tail)
        nearest = min(product(sorted(heads), sorted(tails)), key=lambda p: abs(p[0] - p[1]))
        chosen = heads & tails or set(nearest if or_nearest else ())
        return replace(relation, evidence=list(map(words.sentence_span, sorted(chosen))))

    return replace(document, relations=list(map(cited, document.relations)))


def recased(text, change):
    """Letters whose other case is longer stay, and so do all offsets."""
    return "".join(change(letter) if len(change(letter)) == 1 else letter for letter in text)


def main():
    gold = [item.document for item in DatasetReader().read(Path(sys.argv[1]))]
    extractor = Extractor.load(*sys.argv[2:])

    def row(name, found, *metrics):
        scores = score_graphs(zip(gold, found, strict=True))
        print(f"| {name} | {' | '.join(f'{scores[metric]:.1f}' for metric in metrics)} |")

    found = list(extractor.extract_many(gold, min_score=0, check=False))
    print("| `--min-score` | Precision | Recall | F1 |")
    for threshold in (0.1, extractor.min_score, 0.5, 0.6, 0.7, 0.8):
        row(
            threshold,
            above(found, threshold),
            "relation_precision",
            "relation_recall",
            "relation_f1",
        )

    checked = extractor.extract_many(gold)
    row("Checked", checked, "relation_precision", "relation_recall", "relation_f1")

    found = above(found, extractor.min_score)
    print("\n| Evidence | F1 |")
    row("The model's", found, "evidence_f1")
    for name, or_nearest in (("Sentences that name both", False), ("Or else the nearest", True)):
        row(name, [cited_by_rule(d, or_nearest=or_nearest) for d in found], "evidence_f1")

    print("\n| Text | Names | Coreference | Relations |")
    row("As it is", found, "mention_f1", "coref_f1", "relation_f1")
    for change in (str.lower, str.upper):
        texts = (recased(document.text, change) for document in gold)
        found = extractor.extract_many(texts, check=False)
        row(change.__name__, found, "mention_f1", "coref_f1", "relation_f1")


if __name__ == "__main__":
    main()
