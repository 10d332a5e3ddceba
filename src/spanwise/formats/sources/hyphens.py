"""Whether a hyphen at the end of a line belongs to its word, as in "Ki-moon", or only breaks it."""

import json
import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import NamedTuple

_CUT, _REST = re.compile(r"(?:(\w+) )?(-)?\b(\w+)-$"), re.compile(r"(\w+)(-\w)?")
_PREFIXES = frozenset(
    "com con dis for fore inter intra mis out over per pre pro sub super trans under".split()
)
_ENDINGS = frozenset(
    "able age ally ance ant ate ated ary berg burg bury ence ent ers est ford ful hood ian ies ing "
    "ion ism ist ity ive land less ley man men ment ness ous ship son ted ter ters ton tor ville "
    "ward wood".split()
)
_AFTER_A_NAME = frozenset(
    "based born backed built controlled era held led like made occupied owned run speaking style "
    "themed".split()
)
# Family names that are followed by a given name in two parts.
_FAMILY_NAMES = frozenset(
    "Ahn Ban Chen Chiang Cho Choi Chun Chung Han Hwang Jang Jung Kang Kim Lai Lee Lim Lin Ma Moon "
    "Oh Park Roh Seo Shin Son Song Sun Tsai Wong Yoo Yoon".split()
)
_INFLECTION = re.compile(r"(s|es|d|ed|ing|ly|er|ers|al|ness|ment|ments|able)$")


class _Cut(NamedTuple):
    before: str  # the word before it
    start: str
    rest: str
    in_chain: bool  # with a further hyphen, as "Boulogne-sur-Mer" has


def hyphenated_ends(lines: Sequence[str]) -> dict[int, str]:
    """For each line that ends in a hyphen, what takes its place: "", "-" or "- "."""
    cuts = {}
    for index, (line, following) in enumerate(pairwise(lines)):
        cut = _CUT.search(line[-80:]) if line.endswith("-") else None
        if cut and (rest := _REST.match(following)):
            cuts[index] = _Cut(cut[1] or "", cut[3], rest[1], bool(cut[2] or rest[2]))
    if not cuts:
        return {}
    words = set(re.findall(r"\w+(?:-\w+)*", " ".join(lines).lower()))
    sure = {index: _sure_ending(cut, words) for index, cut in cuts.items()}
    # Word processors break no words by default, so there every hyphen is the word's own.
    breaks_words = list(sure.values()).count("") >= len(sure) / 4
    return {
        index: ending if ending is not None else _likely_ending(cuts[index], breaks_words)
        for index, ending in sure.items()
    }


def _sure_ending(cut: _Cut, words: set[str]) -> str | None:
    start, rest = cut.start.lower(), cut.rest.lower()
    is_one_case = cut.rest[0].islower() or (cut.start + cut.rest).isupper()
    if not (is_one_case and start.isalpha()) or len(start) == 1:
        return "-"
    if start + rest in words:
        return ""
    if f"{start}-{rest}" in words or (cut.before in _FAMILY_NAMES and _is_given_name(cut)):
        return "-"
    if _is_word(start + rest):
        return ""
    if rest in ("and", "or", "to"):  # as in "pre- and post-war"
        return "- "
    return "-" if cut.in_chain else None


def _is_given_name(cut: _Cut) -> bool:
    whole = (cut.start + cut.rest).lower()
    return cut.start.istitle() and max(len(cut.start), len(cut.rest)) < 6 and not _is_word(whole)


def _likely_ending(cut: _Cut, breaks_words: bool) -> str:
    start, rest = cut.start.lower(), cut.rest.lower()
    if rest in _ENDINGS:
        return ""
    are_words = _is_word(start) and _is_word(rest)
    if not breaks_words:
        return "-" if _is_word(start) or _is_word(rest) else ""
    if cut.start.istitle():
        return "-" if rest in _AFTER_A_NAME else ""
    return "-" if are_words and min(len(start), len(rest)) > 2 and start not in _PREFIXES else ""


def _is_word(word: str) -> bool:
    stem = _INFLECTION.sub("", word)
    return word in _vocabulary() or (
        len(stem) > 3 and not _vocabulary().isdisjoint([stem, f"{stem}e"])
    )


@cache
def _vocabulary() -> frozenset[str]:
    """The bundled tokenizer has some 20,000 whole English words, so no other list is shipped."""
    tokenizer = files("spanwise").joinpath("models/graph-en/tokenizer.json")
    return frozenset(json.loads(tokenizer.read_bytes())["model"]["vocab"])
