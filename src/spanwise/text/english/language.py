"""A cheap test for text that is plainly not English."""

import re

_SAMPLE_CHARACTERS = 5000
_ENGLISH = frozenset(
    "the of and to is was for with that he she it his her they by at from as on are were has had "
    "have this which who be not you we or but".split()
)
# Frequent words of other languages in Latin script, without those that are common in names.
_FOREIGN = frozenset(
    "und ist die das nicht ein eine mit wurde im sie für auf dem den et est les une dans qui il "
    "elle sur pour à au été en es una por que con fue para y se è che di nel per sono não em uma "
    "com foi os het een werd niet zijn op och är att på av og er w się jest na z że ve bir için "
    "yang dan adalah ja oli".split()
)


def plainly_not_english(text: str) -> bool:
    """True for another script, or for another language's function words. Lists of names pass."""
    words = re.findall(r"[^\W\d_]+", text[:_SAMPLE_CHARACTERS])
    letters = "".join(words)
    if len(letters) < 20:
        return False
    if len(re.findall("[^\0-\u024f]", letters)) > len(letters) / 2:
        return True
    foreign = sum(map(_FOREIGN.__contains__, words))
    if foreign < max(3, len(words) // 20):
        return False
    return foreign > 2 * sum(word.lower() in _ENGLISH for word in words)
