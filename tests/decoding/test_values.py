import numpy as np
import pytest

from spanwise.decoding.mentions import ScoredSpan
from spanwise.decoding.values import with_whole_values
from spanwise.text.segmentation import segment

LABELS = ["MISC", "NUM", "TIME"]


@pytest.mark.parametrize(
    ("text", "found", "expected"),
    [
        ("It cost £4.1m or €12,500.", {"4.1m": "NUM"}, {"£4.1m": "NUM", "€12,500": "NUM"}),
        ("Due 9 June 2031.", {"9 June": "TIME", "2031": "NUM"}, {"9 June 2031": "TIME"}),
        ("On 2031-06-09 or 9/6/2031", {}, {"2031-06-09": "TIME", "9/6/2031": "TIME"}),
        ("It was -3.5% on page 12.", {"5": "NUM"}, {"-3.5%": "NUM"}),
        ("In 1990-1994", {"1990": "TIME", "1994": "TIME"}, None),
        ("From 3 to 9 June 2031", {"3 to 9 June": "TIME"}, {"3 to 9 June 2031": "TIME"}),
        ("The 26 July Movement", {"26 July Movement": "MISC"}, None),
        ("It is 12 km long", {"12 km": "NUM"}, None),
        ("Version 1.2.3 may 4 times fail", {}, None),
    ],
)
def test_a_value_is_found_whole(text, found, expected):
    words, spans = segment(text), []
    for piece, label in found.items():
        first, last = words.covering_words(text.index(piece), text.index(piece) + len(piece))
        spans.append(ScoredSpan(first, last, 0.9 * np.eye(3)[LABELS.index(label)]))
    whole = {}
    for span in with_whole_values(spans, words, range(len(words)), LABELS):
        place = words.characters(span.first, span.last)
        whole[text[place.start : place.end]] = LABELS[span.probabilities.argmax()]
    assert whole == (expected or found)
