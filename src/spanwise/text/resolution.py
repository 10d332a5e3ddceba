"""Put names in place of a document's pronouns, wherever the sentence stays grammatical."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from spanwise.document import Document, Entity, Mention, Span
from spanwise.text import grammar
from spanwise.text.pronouns import PRONOUNS, Pronoun
from spanwise.text.resolved import Replacement, ResolvedText
from spanwise.text.segmentation import Segmentation, segment

_SURE_SPEAKER = 0.9  # a wrong "I" puts words in someone's mouth
_WORDS_AHEAD = 6
_CLITICS = ("s", "d", "ll", "re", "ve", "m")
_OPENER = re.compile(r"(an?|the|this|that|these|those)\b", re.IGNORECASE)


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
        self._words: Segmentation = segment(document.text)
        self._pronouns = sorted(
            ((m, e) for e in document.entities for m in e.mentions if m.kind == "pronoun"),
            key=lambda pair: pair[0].start,
        )

    def edits(self, entity: Entity) -> list[_Edit]:
        name = self._name(entity) or self._description(entity)
        if name is None:
            return []
        edits: list[_Edit] = []
        # In one sentence, "I" and "my" change together or not at all.
        spoken: defaultdict[tuple[int, str], list[list[_Edit] | None]] = defaultdict(list)
        for mention in entity.mentions:
            if found := self._pronoun(mention):
                word, pronoun = found
                rewritten = self._rewrite(mention, entity, name)
                if pronoun.person in ("i", "you"):
                    spoken[int(self._words.sentence[word]), pronoun.person].append(rewritten)
                else:
                    edits += rewritten or []
        for (sentence, person), group in spoken.items():
            if all(group) and len(group) == self._count(sentence, person):
                edits += [edit for rewritten in group for edit in rewritten or []]
        return edits

    def _name(self, entity: Entity) -> str | None:
        names = [mention for mention in entity.mentions if mention.kind == "name"]
        if not names:
            return None
        # A name's boundaries leave out its article, as in "the Thames".
        spelled = [m for m in names if " ".join(m.text.split()) == entity.name]
        takes_article = spelled and all(self._before(m) == "the" for m in spelled)
        return f"the {entity.name}" if takes_article and entity.label != "PER" else entity.name

    def _description(self, entity: Entity) -> str | None:
        """The first one that can stand anywhere: "her crew" must become "Ann's crew"."""
        for mention in (m for m in entity.mentions if m.kind == "nominal"):
            first = bisect_left(self._pronouns, mention.start, key=lambda pair: pair[0].start)
            end = bisect_left(self._pronouns, mention.end, key=lambda pair: pair[0].start)
            edits: list[_Edit] = []
            for pronoun, owner in self._pronouns[first:end]:
                name = self._name(owner)
                edits += (name and self._rewrite(pronoun, owner, name, inside=True)) or []
            written = " ".join(_apply(self._text, edits, Span(mention.start, mention.end)).split())
            if not any(word in PRONOUNS for word in re.findall(r"\w+", written.lower())):
                opener = _OPENER.match(written)
                return "the" + written[opener.end() :] if opener else written
        return None

    def _rewrite(
        self, mention: Mention, entity: Entity, name: str, *, inside: bool = False
    ) -> list[_Edit] | None:
        """None where the pronoun must stay. `inside` is for a description that will be copied."""
        if not (found := self._pronoun(mention)):
            return None
        word, (person, role) = found
        speaks = person in ("i", "you")
        needed = max(self._min_score, _SURE_SPEAKER * speaks)
        if mention.score is not None and mention.score < needed:
            return None
        if role == "reflexive" or person == "we" or (speaks and self._name(entity) is None):
            return None
        after, before = self._after(word), self._before(mention)
        if mention.text[0].isupper() and not inside and (person != "i" or not before.isalnum()):
            name = name[0].upper() + name[1:]
        if role == "possessive" or (role == "her" and grammar.her_is_possessive(before, after)):
            mark = "'" if person == "they" and name.endswith("s") else "'s"
            return [_Edit(mention.start, mention.end, name + mark, entity.id)]

        # One person, spoken of as "they", needs another verb too. A firm or a crew does not.
        singular_they = person == "they" and entity.label == "PER" and self._name(entity)
        conjugates = speaks or bool(singular_they and not name.endswith("s"))
        if after[:1] == ["'"] and after[1:2] and after[1] in _CLITICS:
            if verb := grammar.full_verb(after[1], after[2:]):
                verb = (conjugates and grammar.third_person(verb)) or verb
                end = int(self._words.ends[word + 2])
                return [_Edit(mention.start, end, f"{name} {verb}", entity.id)]
            conjugates = False
        edits = [_Edit(mention.start, mention.end, name, entity.id)]
        is_object = role == "object" or (role == "either" and grammar.is_preposition(before))
        if not conjugates or is_object:
            return edits
        skipped = grammar.skip_adverbs(after)
        given = "".join(after[skipped : skipped + 1])
        verb = grammar.third_person(given)
        if verb is None or grammar.is_auxiliary(before):
            return None
        place = self._words.characters(word + 1 + skipped, word + 1 + skipped)
        return edits + [_Edit(place.start, place.end, verb, entity.id)] * (verb != given)

    def _pronoun(self, mention: Mention) -> tuple[int, Pronoun] | None:
        words = self._words.covering_words(mention.start, mention.end)
        pronoun = PRONOUNS.get(mention.text.lower()) if mention.kind == "pronoun" else None
        return (words[0], pronoun) if words and pronoun else None

    def _before(self, mention: Mention) -> str:
        words = self._words.covering_words(mention.start, mention.end)
        if not words or words[0] == self._words.sentence_starts[self._words.sentence[words[0]]]:
            return ""
        return self._words.forms[words[0] - 1].lower()

    def _after(self, word: int) -> list[str]:
        """The next words of its sentence. A mark that closes a quotation ends them."""
        words = self._words
        end = min(word + 1 + _WORDS_AHEAD, words.sentence_starts[words.sentence[word] + 1])
        after = [form.lower() for form in words.forms[word + 1 : end]]
        closes = after[:1] == ['"'] and not words.spaced[word + 1]
        closes |= after[:1] == ["'"] and bool(words.spaced[word + 1 : word + 3].any())
        return [] if closes else after

    def _count(self, sentence: int, person: str) -> int:
        first, end = self._words.sentence_starts[sentence : sentence + 2]
        pronouns = (PRONOUNS.get(form.lower()) for form in self._words.forms[first:end])
        return sum(pronoun is not None and pronoun.person == person for pronoun in pronouns)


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
