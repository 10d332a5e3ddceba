"""Put names in place of a document's pronouns, wherever the sentence keeps its meaning."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from spanwise.document import Document, Entity, Mention, Span
from spanwise.text.english import grammar
from spanwise.text.english.pronouns import PRONOUNS, Pronoun
from spanwise.text.english.resolved import Replacement, ResolvedText
from spanwise.text.segmentation import Segmentation, segment

_SURE = 0.9  # a wrong "I" puts words in someone's mouth, and a wrong "they" makes one of several
_WORDS_AHEAD = 30
_CLITICS = ("s", "d", "ll", "re", "ve", "m")
_BODY_LABELS = ("org", "organization")
_THING_LABELS = (*_BODY_LABELS, "loc", "location", "time", "num")
_OF_SEVERAL = frozenset("both all each together either neither two three".split())
_OPENER = re.compile(r"(an?|the|this|that|these|those) (?=\w)", re.IGNORECASE)
_GENITIVE = re.compile(r"['\u2019]s$|(?<=s)['\u2019]$")
# A nominal with one of these, such as "every student", is of nobody in particular.
_INDEFINITE = re.compile(
    r"^(th(is|at|ese|ose)$|(who|which|what|each|both|all|many|few|most|several|one)\b"
    r"|(every|some|any|no)(one|body|thing)?\b|an? (lot|few|couple|number)\b)",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class _Edit:
    start: int
    end: int
    text: str
    entity: int


def resolve_pronouns(document: Document, min_score: float) -> ResolvedText:
    rewriter = _Rewriter(document, min_score)
    edits = [edit for entity in document.entities for edit in rewriter.edits(entity)]
    return _apply(document.text, sorted(edits, key=lambda edit: edit.start))


class _Rewriter:
    def __init__(self, document: Document, min_score: float) -> None:
        self._text, self._min_score = document.text, min_score
        self._words: Segmentation = segment(document.text, layout=True)
        self._pronouns = sorted(
            ((m, e) for e in document.entities for m in e.mentions if m.kind == "pronoun"),
            key=lambda pair: pair[0].start,
        )
        self._names = {e.id: name for e in document.entities if (name := self._name(e))}
        described = {
            e.id: self._description(e) for e in document.entities if e.id not in self._names
        }
        # "The man hit the man" says less than the pronoun did.
        uses = Counter(described.values())
        self._descriptions = {e: text for e, text in described.items() if text and uses[text] == 1}

    def edits(self, entity: Entity) -> list[_Edit]:
        name = self._names.get(entity.id) or self._descriptions.get(entity.id)
        if name is None:
            return []
        edits: list[_Edit] = []
        # In one sentence, "I" and "my" change together or not at all.
        spoken: defaultdict[tuple[int, str], list[list[_Edit]]] = defaultdict(list)
        for mention in entity.mentions:
            if found := self._pronoun(mention):
                word, pronoun = found
                rewritten = self._rewrite(mention, entity, name)
                if pronoun.person in ("i", "you"):
                    spoken[int(self._words.sentence[word]), pronoun.person].append(rewritten)
                else:
                    edits += rewritten
        for (sentence, person), group in spoken.items():
            if all(group) and len(group) == self._count(sentence, person):
                edits += [edit for rewritten in group for edit in rewritten]
        return edits

    def _name(self, entity: Entity) -> str | None:
        names = [mention for mention in entity.mentions if mention.kind == "name"]
        if not names:
            return None
        # A name's edges leave out its article, as in "the Thames"; "the Acme chief" has another's.
        spelled = [self._around(m) for m in names if " ".join(m.text.split()) == entity.name]
        takes_article = all(before == "the" for before, _ in spelled) and any(
            grammar.ends_noun_phrase("".join(after[:1])) for _, after in spelled
        )
        return "the " * takes_article + _GENITIVE.sub("", entity.name)

    def _description(self, entity: Entity) -> str | None:
        """The first one that can stand anywhere: "her crew" must become "Ann's crew"."""
        for mention in (m for m in entity.mentions if m.kind == "nominal"):
            if _INDEFINITE.match(mention.text):
                return None
            first = bisect_left(self._pronouns, mention.start, key=lambda pair: pair[0].start)
            end = bisect_left(self._pronouns, mention.end, key=lambda pair: pair[0].start)
            edits = [
                edit
                for pronoun, owner in self._pronouns[first:end]
                if owner.id in self._names
                for edit in self._rewrite(pronoun, owner, self._names[owner.id], copied=True)
            ]
            written = " ".join(_apply(self._text, edits, Span(mention.start, mention.end)).split())
            if not any(word in PRONOUNS for word in re.findall(r"\w+", written.lower())):
                opener = _OPENER.match(written)
                return _GENITIVE.sub("", "the " + written[opener.end() :] if opener else written)
        return None

    def _rewrite(
        self, mention: Mention, entity: Entity, name: str, *, copied: bool = False
    ) -> list[_Edit]:
        """Nothing where the pronoun must stay. `copied` is for one inside a nominal."""
        if not (found := self._pronoun(mention)):
            return []
        word, (person, role) = found
        speaks, named = person in ("i", "you"), entity.id in self._names
        needed = max(self._min_score, _SURE * (speaks or person == "they"))
        if mention.score is not None and mention.score < needed:
            return []
        if role == "reflexive" or person == "we" or (speaks and not named):
            return []
        before, after = self._around(mention)
        label = entity.label.lower()
        if person == "they" and not (named and label in _BODY_LABELS and self._is_one(word, after)):
            return []
        if person in ("he", "she") and label in _THING_LABELS:
            return []
        if mention.text.lower() == "it" and grammar.it_is_empty(before, after):
            return []
        owns = grammar.her_is_possessive(before, after) if role == "her" else role == "possessive"
        if owns is None:
            return []
        if mention.text[0].isupper() and not copied and (person != "i" or not before.isalnum()):
            name = name[0].upper() + name[1:]
        if owns:
            name += "'" if person == "they" and name.endswith("s") else "'s"
        edit = _Edit(mention.start, mention.end, name, entity.id)
        if role not in ("subject", "either") or (
            role == "either" and grammar.is_preposition(before)
        ):
            return [edit]
        if not speaks and person != "they":
            return [self._uncontracted(edit, word, after)]
        # "I", "you" and the "they" of a firm need another form of the verb.
        if not grammar.opens_clause(before):
            return []
        singular = speaks or not name.endswith("s")  # the Beatles may be one or many
        return self._conjugated(
            edit, word, after, may_change=singular and before not in ("and", "or")
        )

    def _is_one(self, word: int, after: list[str]) -> bool:
        """Whether nothing shows "they" to be several: no "both", and no "Ann and Bo" before it."""
        words = self._words
        start = int(words.sentence_starts[max(words.sentence[word] - 1, 0)])
        lately = words.forms[max(start, word - 2 * _WORDS_AHEAD) : word]
        triples = zip(lately, lately[1:], lately[2:], strict=False)
        pair = any(a.istitle() and link == "and" and b.istitle() for a, link, b in triples)
        return not pair and _OF_SEVERAL.isdisjoint(after[:3])

    def _uncontracted(self, edit: _Edit, word: int, after: list[str]) -> _Edit:
        verb = _contracted_verb(after)
        if verb is None:
            return edit
        return replace(edit, end=int(self._words.ends[word + 2]), text=f"{edit.text} {verb}")

    def _conjugated(
        self, edit: _Edit, word: int, after: list[str], *, may_change: bool
    ) -> list[_Edit]:
        contracted = _contracted_verb(after)
        index = 1 if contracted else grammar.skip_adverbs(after)
        given = contracted or "".join(after[index : index + 1])
        verb = grammar.third_person(given, after[index + 1 :])
        if verb is None or (verb != given and not may_change):
            return []
        place = self._words.characters(word + 1 + index, word + 1 + index)
        if contracted:
            return [replace(edit, end=place.end, text=f"{edit.text} {verb}")]
        return [edit] if verb == given else [edit, _Edit(place.start, place.end, verb, edit.entity)]

    def _pronoun(self, mention: Mention) -> tuple[int, Pronoun] | None:
        words = self._words.covering_words(mention.start, mention.end)
        pronoun = PRONOUNS.get(mention.text.lower()) if mention.kind == "pronoun" else None
        return (words[0], pronoun) if words and pronoun else None

    def _around(self, mention: Mention) -> tuple[str, list[str]]:
        """The word before it in its sentence, and those after it unless a mark closes on it."""
        words = self._words
        first, last = words.covering_words(mention.start, mention.end) or (0, len(words))
        if last == len(words):
            return "", []
        opens = first == words.sentence_starts[words.sentence[first]]
        end = min(last + 1 + _WORDS_AHEAD, words.sentence_starts[words.sentence[last] + 1])
        after = [form.lower() for form in words.forms[last + 1 : end]]
        closes = after and not words.spaced[last + 1]
        has_clitic = after[:1] == ["'"] and after[1:] and not words.spaced[last + 2]
        before = "" if opens else words.forms[first - 1].lower()
        return before, [] if closes and not has_clitic else after

    def _count(self, sentence: int, person: str) -> int:
        first, end = self._words.sentence_starts[sentence : sentence + 2]
        pronouns = (PRONOUNS.get(form.lower()) for form in self._words.forms[first:end])
        return sum(pronoun is not None and pronoun.person == person for pronoun in pronouns)


def _contracted_verb(after: list[str]) -> str | None:
    is_clitic = after[:1] == ["'"] and "".join(after[1:2]) in _CLITICS
    return grammar.full_verb(after[1], after[2:]) if is_clitic else None


def _apply(text: str, edits: Iterable[_Edit], within: Span | None = None) -> ResolvedText:
    """The edits are in text order."""
    done, end = (within.start, within.end) if within else (0, len(text))
    parts, replacements, length = [], [], 0
    for edit in edits:
        if done <= edit.start and edit.end <= end:  # labelled data may have a span twice
            start = length + edit.start - done
            length = start + len(edit.text)
            parts += [text[done : edit.start], edit.text]
            done = edit.end
            replacements.append(
                Replacement(Span(edit.start, done), Span(start, length), edit.entity)
            )
    return ResolvedText("".join([*parts, text[done:end]]), replacements)
