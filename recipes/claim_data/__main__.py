"""Make the base and the training data of reader-en's claim model.

python recipes/claim_data DATA OUTPUT [base]
"""

import gzip
import json
import random
import sys
import zlib
from collections.abc import Iterable
from pathlib import Path

import public
from passages import is_reserved
from texts import json_lines, with_text

from examples import Passage, Vocabulary
from spanwise.formats.files import write_atomically

LABELS = Path(__file__).parent / "labels"
_DRAWS = 4  # of claims for each passage, so that an epoch need not repeat the last one's
_REHEARSED = 500
_DEV_SHARE = 100  # one passage in so many
_PUBLIC = {
    "earlier": public.earlier_claims,
    "counterfactual": public.counterfactual_claims,
    "medical": public.medical_types,
    "fine-types": public.fine_types,
}


def write(path: Path, records: Iterable[dict], data: Path) -> None:
    kept = [r for r in records if (r["claims"] or r["types"]) and not is_reserved(r["text"], data)]
    write_atomically(path, "".join(json.dumps(record) + "\n" for record in kept))
    claims = [holds for record in kept for _, holds in record["claims"]]
    print(f"{path}: {len(kept):,} passages, {len(claims):,} claims, {sum(claims):,} true")


def main() -> None:
    data, output = map(Path, sys.argv[1:3])
    if sys.argv[3:] == ["base"]:
        from base import write_base

        write_base(data, output / "base")
        return
    rounds = {
        path.name.split(".")[0]: [with_text(record, data) for record in json_lines(path)]
        for path in sorted(LABELS.glob("*.jsonl.gz"))
    }
    vocabulary, dev = Vocabulary([record for records in rounds.values() for record in records]), []
    written = []
    for name, records in rounds.items():
        rng, train = random.Random(name), []
        for record in records:
            passage = Passage(record, vocabulary, rng)
            if zlib.crc32(record["text"].encode()) % _DEV_SHARE:
                train += [passage.training_record() for _ in range(_DRAWS)]
                written += train[-1:] * ("genre" in record)
            else:
                dev.append(passage.training_record())
        write(output / f"{name}.jsonl", train, data)
    write(output / "dev.jsonl", dev, data)
    # What `train reader --schema` mixes in. It ships with the package, so it has no public text.
    rehearsal = "".join(json.dumps(r) + "\n" for r in random.Random(0).sample(written, _REHEARSED))
    write_atomically(output / "rehearsal.jsonl.gz", gzip.compress(rehearsal.encode(), mtime=0))
    for name, read in _PUBLIC.items():
        records = ({"types": {}} | record for record in read(data, random.Random(name)))
        write(output / f"{name}.jsonl", records, data)


if __name__ == "__main__":
    main()
