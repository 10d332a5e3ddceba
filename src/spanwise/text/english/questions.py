"""What the wording of a question says: the words to search for, and the claim that it makes."""

import re

from spanwise.text.words import plain_form, word_spans

_ASKING = "who|whom|whose|what|which|when|where|why|how"
_DO, _BE = "do|does|did", "is|are|was|were"
_AUXILIARY = f"{_DO}|{_BE}|has|have|had|will|would|shall|should|can|could|may|might|must"
STOP_WORDS = frozenset(
    f"""{_ASKING}|{_AUXILIARY} a an the this that these those of in on at to for from by with as
    into about and or but if than then there it its he his him she her they their them i me my we
    our you your be been being s t many much any some please tell""".replace("|", " ").split()
)
_QUESTION = re.compile(
    rf"(?P<before>.*?)\b(?P<asking>how(?: (?!(?:{_AUXILIARY})\b)\w+)?|{_ASKING})\b(?P<after>.*)",
    re.IGNORECASE,
)
_INVERSION = re.compile(
    rf"(?P<noun>(?: [\w'-]+){{0,6}}?) (?P<auxiliary>{_AUXILIARY}) (?P<rest>.*)", re.IGNORECASE
)
_VERB = re.compile(r"\w{2,}[^e]ed|won|led|made|took|gave|got|held|sold|bought|paid|said|wrote|left")
_PREPOSITION = re.compile(
    r"(?:in|on|at|to|for|from|by|with|of|as|into|about|under|since|until|up)\b", re.IGNORECASE
)
_SUBJECT = re.compile(r"[A-Z]|(?:the|an?|this|his|her|their|he|she|it|they|we|you)\b")
_AFTER_THE_VERB = re.compile(r".+? [a-z]+(?= (?:in|on|at|for|from|with|last|when|after)\b)")
_ENDS_IN_A_NUMBER = re.compile(r"(?:\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten))$")
_WANTS_A_NUMBER = re.compile(r"\b(?:how (?:many|old)|(?:what|which) (?:year|age))\b", re.IGNORECASE)
_QUANTITY = re.compile(
    r"\d|(?:teen|ty|illion)s?\b|\b(?:no|none|zero|one|once|two|twice|three|four|five|six|seven|eight"
    r"|nine|ten|eleven|twelve|dozen|hundred|thousand|half|third|quarter|few|several|many|most|all"
    r"|both|single|pair|couple|handful|year|decade|century|centurie)s?\b",
    re.IGNORECASE,
)
_LINKS = {"when": "in", "where": "in", "why": "because of", "how": "by", "how long": "for"}
_NOT_PLURAL = re.compile(r"ss$|us$|is$|'s$|^(?:news|series|species|means)$")


def search_words(text: str) -> list[str]:
    """The plain forms of the words that are letters or digits."""
    forms = (plain_form(text[start:end]) for start, end in word_spans(text))
    return [form for form in forms if form[:1].isalnum()]


def stem(word: str) -> str:
    """Enough of a word to match its other forms."""
    return re.sub(r"(?<=\w{3})(?:ing|ed|ies|es|[esy])$", "", word.lower())[:6]


def is_stop_word(word: str) -> bool:
    """Capitals make a name of one, as in "US" or "WHO"."""
    return word.lower() in STOP_WORDS and not (word.isupper() and len(word) > 1)


def asks_for_several(question: str) -> bool | None:
    """None where the wording leaves it open, as "Who signed?" does."""
    found = _QUESTION.match(_plain(question).lower())
    if found is None or re.match(r"(?:list|name)\b", found["before"]):
        return True if re.match(r"\s*(?:list|name)\b", question, re.IGNORECASE) else None
    if found["asking"] not in ("who", "whom", "what", "which", "where"):
        return False
    noun, auxiliary, _ = _parts(found["asking"], found["after"])
    if auxiliary in ("are", "were") and found["asking"] != "where":
        return True
    if noun:
        heads = re.split(r" (?:of|in|from) ", noun)[0].split()
        plural = (w for w in heads if w.endswith("s") and not _NOT_PLURAL.search(w))
        return any(plural) or bool({"people", "two", "three", "four", "five"} & set(heads))
    return False if re.match(r" (?:is|was) (?:the|an?|\w+'s) ", found["after"]) else None


def could_answer(question: str, answer: str) -> bool:
    """False for an answer that only repeats the question, or lacks the number that it asks for."""
    asked, said = ({word.casefold() for word in search_words(text)} for text in (question, answer))
    if said <= asked and "or" not in asked:
        return False
    return not _WANTS_A_NUMBER.search(question) or bool(_QUANTITY.search(answer))


def answer_claim(question: str, answer: str) -> str:
    """The question as a statement with the answer in it. Its grammar is rough."""
    question, answer = _plain(question), " ".join(answer.split())
    found = _QUESTION.match(question)
    if found is None:
        return f"{question} is {answer}"
    before, asking = found["before"].strip(), found["asking"].lower()
    noun, auxiliary, rest = _parts(asking, found["after"])
    if asking == "whose" or (asking == "how many" and _ENDS_IN_A_NUMBER.search(answer)):
        answer = f"{answer} {noun}"
    link = _LINKS.get(asking, "")
    if auxiliary and all(map(_PREPOSITION.fullmatch, before.split() or [""])):
        before, link = "", before.lower()
    elif asking.startswith("how ") and not link and not noun and auxiliary in _BE.split("|"):
        link = auxiliary  # "How old is she?"
    if auxiliary and _PREPOSITION.fullmatch(rest.rpartition(" ")[2]):
        parts = before, rest, answer
    elif auxiliary and link:
        parts = before, rest, answer if _PREPOSITION.match(answer) else f"{link} {answer}"
    elif auxiliary in _DO.split("|") or (
        auxiliary not in ("", *_BE.split("|")) and _SUBJECT.match(rest)
    ):
        place = _AFTER_THE_VERB.match(rest)  # of the object
        end = place.end() if place else len(rest)
        parts = f"{before} {rest[:end]}", answer, rest[end:]
    else:
        parts = f"{before} {answer}", auxiliary, rest
    return " ".join(" ".join(parts).split())


def _plain(question: str) -> str:
    line = " ".join(question.replace("\u2019", "'").split()).rstrip("?.! ")
    return re.sub(rf"\b({_ASKING})'s\b", r"\1 is", line, flags=re.IGNORECASE)


def _parts(asking: str, after: str) -> tuple[str, str, str]:
    """What follows the asking word: its noun, an auxiliary verb, and the rest."""
    takes_noun = asking in ("what", "which", "whose", "how many", "how much")
    found = _INVERSION.match(after)
    if found and (takes_noun or not found["noun"]):
        noun = found["noun"].split()
        if not any(map(_VERB.fullmatch, noun[1:])):
            return " ".join(noun), found["auxiliary"].lower(), found["rest"]
    words = after.split()
    verb = next((n for n, word in enumerate(words[:4]) if _VERB.fullmatch(word)), None)
    if verb is None:  # one in the present tense is told by its place
        verb = 0 if asking == "what" and len(words) > 1 and words[1].lower() in STOP_WORDS else 1
    verb *= takes_noun
    return " ".join(words[:verb]), "", " ".join(words[verb:])
