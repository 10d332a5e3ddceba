"""Released names, arguments, flags and routes stay. More may be added, if they are optional."""

import re
from importlib.metadata import entry_points
from pathlib import Path

import pytest

from surface import surface

RELEASES = sorted((Path(__file__).parent / "released").glob("*.txt"))


@pytest.fixture(params=RELEASES, ids=lambda path: path.stem)
def released(request):
    return set(request.param.read_text().splitlines())


def test_nothing_that_was_released_is_gone(released):
    assert sorted(line for line in released - surface() if not line.endswith(" required")) == []


def test_no_released_call_needs_more_than_it_did(released):
    def call(line):
        return re.sub(r"(\(\w+\)| argument \d+| \S+) required$", "", line)

    new = (line for line in surface() - released if line.endswith(" required"))
    assert sorted(line for line in new if call(line) in released) == []


def test_spacy_finds_the_component_by_its_released_name():
    assert callable(entry_points(group="spacy_factories")["spanwise"].load())
