"""Precision and recall of a graph model's relations at each --min-score.

python benchmarks/relation_cuts.py LABELLED_FILE [MODEL]
"""

import sys
from dataclasses import replace
from pathlib import Path

from spanwise import Extractor
from spanwise.formats.datasets import DatasetReader
from spanwise.metrics.graph import score_graphs


def main():
    gold = [item.document for item in DatasetReader().read(Path(sys.argv[1]))]
    extractor = Extractor.load(*sys.argv[2:])
    found = list(extractor.extract_many(gold, min_score=0))
    print("| `--min-score` | Precision | Recall | F1 |")
    for cut in (0.1, extractor.min_score, 0.5, 0.6, 0.7, 0.8):
        kept = [replace(d, relations=[r for r in d.relations if r.score >= cut]) for d in found]
        scores = score_graphs(zip(gold, kept, strict=True))
        cells = [f"{scores[f'relation_{name}']:.1f}" for name in ("precision", "recall", "f1")]
        print(f"| {cut} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
