"""Make the training data of reader-en from open data sets.

python recipes/reader_data DATA OUTPUT [PART...]
"""

import json
import random
import sys
from pathlib import Path

import wider
from classes import class_records, sentiment_records
from entities import entity_records
from questions import question_records, tuning_records, unanswerable_records
from reserved import is_reserved, overlaps_reserved

from spanwise.formats.files import read_text, write_atomically

PARTS = {
    "questions": question_records,
    "entities": entity_records,
    "classes": class_records,
    "tuning": tuning_records,
    "sentiment": sentiment_records,
    "unanswerable": unanswerable_records,
}
WIDER_PARTS = {
    "contracts": wider.contract_records,
    "sentence-questions": wider.sentence_question_records,
    "shifted": wider.shifted_records,
    "wider-types": wider.wider_type_records,
    "more-squad": wider.more_squad_records,
    "labelled": wider.labelled_records,
}


def main() -> None:
    data, output = map(Path, sys.argv[1:3])
    write_atomically(output / "tuning.conll", read_text(data / "crossner/literature/train.txt"))
    for name in sys.argv[3:] or PARTS | WIDER_PARTS:
        made = (PARTS | WIDER_PARTS)[name](data, random.Random(name))
        records = [record for record in made if not is_reserved(record["text"], data)]
        if name in WIDER_PARTS:
            records = [record for record in records if not overlaps_reserved(record["text"], data)]
        path = output / f"{name}.jsonl"
        write_atomically(path, "".join(json.dumps(record) + "\n" for record in records))
        print(f"{path}: {sum(len(record['questions']) for record in records):,} questions")


if __name__ == "__main__":
    main()
