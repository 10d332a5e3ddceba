"""The tables name their code in strings, which no type checker follows."""

import dataclasses

import pytest

from spanwise.formats.exports.table import EXPORTS
from spanwise.formats.sources.table import INPUTS
from spanwise.lazy import Lazy
from spanwise.runtime.tasks import SCORERS, TASKS


def named_code(value):
    if isinstance(value, Lazy):
        yield value
    elif dataclasses.is_dataclass(value):
        for field in dataclasses.fields(value):
            yield from named_code(getattr(value, field.name))


@pytest.mark.parametrize(
    "rows",
    [TASKS.values(), SCORERS.values(), INPUTS.values(), [export for *_, export in EXPORTS]],
    ids=["tasks", "scorers", "inputs", "exports"],
)
def test_all_that_a_table_names_exists(rows):
    for row in rows:
        found = [code.load() for code in named_code(row)]
        assert found
        assert all(map(callable, found))
