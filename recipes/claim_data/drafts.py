"""Turn a draft, as GUIDE.md describes it, into records whose labels are offsets.

python recipes/claim_data/drafts.py DRAFT [BATCH.jsonl]     lists the draft's faults
"""

import json
import re
import sys
from pathlib import Path

_SLOT = re.compile(r"\b[XYZ]\b")


class DraftError(ValueError):
    """A line that does not follow the guide."""


def read_draft(draft: Path, batch: Path | None = None) -> tuple[list[dict], list[str]]:
    """The records, and the faults. A block with a fault gives no record."""
    passages = list(map(json.loads, batch.read_text("utf-8").splitlines())) if batch else []
    records, faults = {}, {}
    for block in re.split(r"^@", draft.read_text("utf-8"), flags=re.MULTILINE)[1:]:
        opening, *lines = (line.strip() for line in block.strip().split("\n"))
        key = opening[:60]  # a later block with the same opening replaces an earlier one
        try:
            records[key] = _record(_passage(opening, passages), filter(None, lines))
            faults.pop(key, None)
        except DraftError as fault:
            faults[key] = f"@{key}: {fault}"
    return list(records.values()), list(faults.values())


def _passage(opening: str, passages: list[dict]) -> dict:
    if opening.isdigit() and int(opening) < len(passages):
        return passages[int(opening)]
    genre, _, text = opening.partition(" ")
    if not text:
        raise DraftError("neither a passage of the batch nor a genre and a text")
    return {"genre": genre, "text": text.replace("\\n", "\n").replace("\\t", "\t")}


def _record(passage: dict, lines) -> dict:
    text, proposed = passage["text"], passage.get("proposed", [])
    entities: dict[str, dict] = {}
    relations, questions, claims = [], [], None
    for line in lines:
        left, colon, right = (
            line.rpartition(":") if _SLOT.search(line.split(":")[0]) else line.partition(":")
        )
        if line.startswith("Q "):
            question, _, answer = line[2:].partition("?")
            parts = [part.strip() for part in answer.split(" ; ") if part.strip()]
            questions.append([question + "?", [_places(text, part)[0] for part in parts]])
        elif not colon:
            raise DraftError(f"no colon in {line!r}")
        elif left == "yes":
            claims = _verdicts(proposed, right.split())
        elif _SLOT.search(left):
            relations.append((left, right.split()))
        else:
            _add_type(entities, left.strip(), right, text)
    if proposed and claims is None:
        raise DraftError("no `yes:` line")
    dropped = {"proposed", "text"} if "source" in passage else {"proposed"}
    record = {key: value for key, value in passage.items() if key not in dropped}
    record["entities"] = list(entities.values())
    record["relations"] = [_relation(*relation, list(entities)) for relation in relations]
    return record | {"questions": questions} | ({"claims": claims} if claims else {})


def _add_type(entities: dict[str, dict], name: str, listed: str, text: str) -> None:
    for item in filter(None, map(str.strip, re.split(r";(?=\s*[a-z](?:=|;|\s*$))", listed))):
        letter, *names = item.split("=")
        if not re.fullmatch("[a-z]", letter) or bool(names) == (letter in entities):
            raise DraftError(
                f"{item!r} must be a new letter with its text, or a known letter alone"
            )
        if names:
            spans = [place for written in names for place in _places(text, written.strip())]
            entities[letter] = {"spans": outermost(spans), "types": []}
        entities[letter]["types"].append(name)


def outermost(spans: list[list[int]]) -> list[list[int]]:
    """Without those that lie inside another, as "Brandt" does in "Ines Brandt"."""
    distinct = sorted({*map(tuple, spans)})
    return [[a, b] for a, b in distinct if sum(c <= a and b <= d for c, d in distinct) == 1]


def _places(text: str, written: str) -> list[list[int]]:
    pattern = r"\s+".join(map(re.escape, written.split()))
    for edged in (rf"(?<!\w){pattern}(?!\w)", pattern):
        if written and (found := [list(match.span()) for match in re.finditer(edged, text)]):
            return found
    raise DraftError(f"{written!r} is not in the passage")


def _relation(wordings: str, tuples: list[str], letters: list[str]) -> dict:
    says = [wording.strip() for wording in wordings.split(" / ")]
    slots = sorted(_SLOT.findall(says[0]))
    if slots not in (["X", "Y"], ["X", "Y", "Z"]) or any(
        sorted(_SLOT.findall(wording)) != slots for wording in says
    ):
        raise DraftError(f"each wording of {wordings!r} needs X and Y once, and Z in all or none")
    relation: dict = {"says": says}
    for written in tuples:
        verdict = {"?": "unsure", "!": "false"}.get(written[0], "true")
        filled = written.lstrip("?!")
        if len(set(filled)) != len(slots) or len(filled) != len(slots) or set(filled) - {*letters}:
            raise DraftError(f"{written!r} does not fill {says[0]!r} with known letters")
        relation.setdefault(verdict, []).append([letters.index(letter) for letter in filled])
    return relation


def _verdicts(proposed: list, marks: list[str]) -> list:
    numbers = {str(number) for number in range(1, len(proposed) + 1)}
    if unknown := {mark.lstrip("?") for mark in marks} - numbers:
        raise DraftError(f"there is no claim {min(unknown)!r}")
    return [
        [*claim, str(number) in marks]
        for number, claim in enumerate(proposed, 1)
        if f"?{number}" not in marks
    ]


if __name__ == "__main__":
    read, found = read_draft(*map(Path, sys.argv[1:3]))
    print("\n".join([*found, f"{len(read)} passages read, {len(found)} with a fault"]))
