import pytest

from spanwise import DataError, UsageError
from spanwise.formats.schemas import load_schema
from spanwise.text.patterns import own_finder, usual_finder
from spanwise.text.segmentation import segment


def found(finder, text):
    return [text[span.start : span.end] for span in finder(segment(text))]


@pytest.mark.parametrize(
    ("label", "wanted", "unwanted"),
    [
        ("E-mail address", ["ana.berg+x@mail.example.co.uk", "zoë@example.org"], "@ana a@b 3@4.50"),
        (
            "URLs",
            ["https://example.org/a_(b)?c=1&d", "www.example.test", "example.com/docs"],
            "notes.txt ana@example.com It ended.Then 3.14",
        ),
        (
            "phone_number",
            ["+44 20 7946 0958", "(555) 010-4477", "555.010.4477 x12", "020 7946 0958"],
            "2024-01-15, 01.02.2024, 192.168.100.1234, $1 200 300 4000, +15, 978-0-306-40615-7",
        ),
    ],
)
def test_the_usual_types_are_found_without_the_marks_around_them(label, wanted, unwanted):
    text = "".join(f"See {one}. Or ({one}), then " for one in wanted) + unwanted
    assert found(usual_finder(label), text) == [one for one in wanted for _ in range(2)]


def test_a_match_inside_a_word_does_not_count():
    assert found(own_finder("id", r"INV-\d{4}\s?"), "INV-1234 and INV-12345") == ["INV-1234"]


def test_a_slow_pattern_is_stopped(monkeypatch):
    monkeypatch.setattr("spanwise.text.patterns._SECONDS", 0.05)
    with pytest.raises(DataError, match="pattern of 'slow' did not finish"):
        found(own_finder("slow", r"(a|aa)+\1b$"), "a" * 200 + "b!")


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("INV-(", "is not a valid regular expression"),
        (r"\d*", "matches an empty text"),
        ("\bINV", "single quotes"),
        ("((a{99}){99}){99}", "repeats its parts too often"),
        (5, "must be in quotes"),
    ],
)
def test_a_bad_pattern_is_refused_with_its_key(pattern, cause):
    with pytest.raises(UsageError, match=f"`entities.id.pattern` .*{cause}"):
        load_schema({"entities": {"id": {"pattern": pattern}}})
