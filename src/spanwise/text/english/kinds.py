"""The kind of a mention whose data set or model does not say."""

import regex

from spanwise.document import MentionKind
from spanwise.text.english.pronouns import PRONOUNS

_DETERMINERS = frozenset("a an the this that these those some any no each every all both".split())
# These are capitalised only for opening a sentence.
_COMMON = frozenset(
    """people men women children everyone everybody someone somebody anyone nobody everything
    something nothing one others many most who which what here there""".split()
)
_PARTICLES = frozenset("the of and de du da di del van von der la le s".split())


def guess_kind(mention: str) -> MentionKind:
    """A name is capitalised throughout, but for its particles."""
    words = regex.findall(r"\w+", mention)
    if len(words) == 1 and words[0].lower() in PRONOUNS and words[0] not in ("US", "IT"):
        return "pronoun"
    if mention.lower() in _COMMON and not mention.isupper():
        return "nominal"
    content = [word for word in words if word.lower() not in _PARTICLES]
    opens_plainly = (
        not content or content[0].lower() in _DETERMINERS or content[0].lower() in PRONOUNS
    )
    if opens_plainly and not (content and content[0].isupper() and len(content[0]) > 1):
        return "nominal"
    return "nominal" if any(word.islower() for word in content) else "name"
