"""The items of the list that an answer lies in: "France, Spain and Italy", or bulleted lines."""

from collections.abc import Collection
from dataclasses import dataclass

from spanwise.text.english.questions import STOP_WORDS, asks_for_several, search_words, stem
from spanwise.text.segmentation import Segmentation

Run = tuple[int, int]  # the first and the last word

_BULLETS = frozenset("-*\u2022\u25e6\u25aa\u2013")
_JOINERS = frozenset("-&'.")
_AFTER_A_NAME = frozenset("inc ltd llc llp plc corp co jr sr".split())
_ARTICLES = frozenset(["a", "an", "the"])
_LONGEST_PHRASE = 3


def list_items(
    words: Segmentation,
    answer: Run,
    question: str,
    rivals: Collection[Run],
    is_wanted: bool = False,
) -> list[Run]:
    """The answer alone, unless it is in a list. `rivals` are the reader's other answers.

    Where the question does not ask for several, two items are a list only if both are full names,
    since "Marks and Spencer" is one thing.
    """
    several = is_wanted or asks_for_several(question)
    if several is False:
        return [answer]
    asked = {stem(word) for word in search_words(question)}
    scanner = _Scanner(words, asked, rivals, is_wanted=bool(several))
    return scanner.bulleted(answer) or scanner.coordinated(answer) or [answer]


@dataclass(frozen=True, slots=True)
class _Scanner:
    words: Segmentation
    asked: set[str]  # the stems of the question's words, at which an item ends
    rivals: Collection[Run]
    is_wanted: bool

    def bulleted(self, answer: Run) -> list[Run]:
        starts = self.words.sentence_starts.tolist()

        def is_item(line: int) -> bool:
            return (
                0 <= line < len(starts) - 1
                and self._at(starts[line]) in _BULLETS
                and 1 < starts[line + 1] - starts[line] <= 8
            )

        first = last = int(self.words.sentence[answer[0]])
        if not is_item(first):
            return []
        while is_item(first - 1):
            first -= 1
        while is_item(last + 1):
            last += 1
        if not self.is_wanted and not self._restates_question(first - 1):
            return []
        ends = (starts[line + 1] - 1 for line in range(first, last + 1))
        items = zip(starts[first : last + 1], ends, strict=True)
        return [(a + 1, b - (b > a + 1 and self._at(b) in ",;.")) for a, b in items]

    def _restates_question(self, line: int) -> bool:
        """As "Guests must bring:" does for "What must guests bring?"."""
        if line < 0:
            return False
        start, end = self.words.sentence_starts[line : line + 2]
        said = {stem(self._at(word)) for word in range(start, end)}
        topic = self.asked.difference(map(stem, STOP_WORDS))
        return self._at(end - 1) == ":" and bool(topic) and topic <= said

    def coordinated(self, answer: Run) -> list[Run]:
        items = self._split(answer)
        if not items:
            return []
        named = all(self._is_name(item) for item in items)
        while not self._is_closed(items) and (item := self._next(items[-1][1], 1, named)):
            items.append(item)
        while item := self._next(items[0][0], -1, named):
            if self._is_closed(items) and self._is_closed([item, items[0]]):
                break
            items.insert(0, item)
        if not self._is_closed(items) or self._joins_clauses(items, answer):
            return []
        if self.is_wanted or (len(items) > 2 and (named or max(b - a for a, b in items) < 4)):
            return items
        is_full = (b > a and "of" not in self.words.forms[a:b] for a, b in items)
        return items if named and all(is_full) else []

    def _split(self, answer: Run) -> list[Run]:
        items, start = [], answer[0]
        for word in range(answer[0], answer[1] + 2):
            if word > answer[1] or self._separates(word):
                items += [(start, word - 1)] * (word > start)
                start = word + 1
        return items

    def _next(self, edge: int, step: int, named: bool) -> Run | None:
        """The item beyond the separator that is next to the word `edge`."""
        near = edge + step
        while self._separates(near):
            near += step
        sentence = self.words.sentence
        if near == edge + step or not self._at(near) or sentence[near] != sentence[edge]:
            return None
        if step > 0 and self._at(near) in _ARTICLES:
            near += 1
        far = near - step
        while self._belongs(far + step, named) and sentence[far + step] == sentence[edge]:
            far += step
        first, last = (near, far) if step > 0 else (far, near)
        if last < first or (not named and last - first >= _LONGEST_PHRASE):
            ranked = (run for run in self.rivals if run[step < 0] == near)
            return next((run for run in ranked if self._split(run) == [run]), None)
        opening = int(self.words.sentence_starts[sentence[edge]])
        is_aside = first - opening <= 1 and self._at(edge - 1) == ","  # "In Paris, Ann and Bo met"
        if step < 0 and is_aside and (first > opening or first == last):
            return (first, last) if (first, last) in self.rivals else None
        return first, last

    def _belongs(self, word: int, named: bool) -> bool:
        form = self._at(word)
        if form in _JOINERS:
            return form == "&" or not (self._is_spaced(word) or self._is_spaced(word + 1))
        if not form[:1].isalnum() or form in STOP_WORDS or stem(form) in self.asked:
            return False
        return self.words.forms[word][0].isupper() if named else self.is_wanted

    def _separates(self, word: int) -> bool:
        form, following = self._at(word), self._at(word + 1)
        if form in (",", ";"):
            is_date = len(following) == 4 and following.isdigit() and len(self._at(word - 1)) <= 2
            return self._is_spaced(word + 1) and following not in _AFTER_A_NAME and not is_date
        return form == "and" or (form == "or" and self.is_wanted)

    def _is_closed(self, items: list[Run]) -> bool:
        """Whether a conjunction stands before the last item."""
        between = range(items[-2][1], items[-1][0]) if len(items) > 1 else ()
        return any(self._at(word) in ("and", "or") for word in between)

    def _joins_clauses(self, items: list[Run], answer: Run) -> bool:
        """As in "Ann met Bo and Cy met Di", or "Ann met Bo, and Cy left"."""
        if len(items) > 2 or (items[0][0], items[1][1]) == answer:
            return False
        sides = self._at(items[0][0] - 1), self._at(items[1][1] + 1)
        is_inside = all(side.isalpha() and side not in STOP_WORDS for side in sides)
        return is_inside or self._at(items[0][1] + 1) == ","

    def _is_name(self, item: Run) -> bool:
        first = item[0] + (item[0] < item[1] and self._at(item[0]) in _ARTICLES)
        return self.words.forms[first][0].isupper() and not self.words.forms[item[1]].islower()

    def _is_spaced(self, word: int) -> bool:
        return word >= len(self.words) or bool(self.words.spaced[word])

    def _at(self, word: int) -> str:
        return self.words.forms[word].lower() if 0 <= word < len(self.words) else ""
