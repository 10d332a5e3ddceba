"""Make the training data of reader-en from open data sets.

python recipes/reader_data DATA OUTPUT [PART...]
"""

import json
import random
import sys
from pathlib import Path

from classes import class_records, sentiment_records
from entities import entity_records
from questions import question_records, tuning_records, unanswerable_records
from reserved import is_reserved

from spanwise.formats.files import read_text, write_atomically

PARTS = {
    "questions": question_records,
    "entities": entity_records,
    "classes": class_records,
    "tuning": tuning_records,
    "sentiment": sentiment_records,
    "unanswerable": unanswerable_records,
}


def main() -> None:
    data, output = map(Path, sys.argv[1:3])
    write_atomically(output / "tuning.conll", read_text(data / "crossner/literature/train.txt"))
    for name in sys.argv[3:] or PARTS:
        made = PARTS[name](data, random.Random(name))
        records = [record for record in made if not is_reserved(record["text"], data)]
        path = output / f"{name}.jsonl"
        write_atomically(path, "".join(json.dumps(record) + "\n" for record in records))
        print(f"{path}: {sum(len(record['questions']) for record in records):,} questions")


if __name__ == "__main__":
    main()
