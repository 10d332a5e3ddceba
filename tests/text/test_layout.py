"""Items and cells, as a model with the setting `layout` reads them."""

import textwrap
from itertools import groupby

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spanwise.text.segmentation import segment
from spanwise.text.subwords import SubwordTokenizer

from helpers import toy_tokenizer

PROSE = (
    "The board of Halvard Marine Group met Ines Brandt Okafor in New York on Monday. It asked "
    "Lothian Mercantile Bank and Jonas Van Aerle to value the North Sea fleet before Easter."
)


def cells(text):
    words = segment(text, layout=True)
    runs = (list(run) for _, run in groupby(range(len(words)), words.cell.__getitem__))
    spans = (words.characters(run[0], run[-1]) for run in runs)
    return [part for span in spans if (part := text[span.start : span.end]) != "|"]


@pytest.mark.parametrize(
    "lines",
    [
        ["Guests", "Ida Moberg", "Kofi Mensah", "Lu Wen"],
        ["Kind regards,", "Ida Moberg", "Head of Sales", "Norra Mills Ltd.", "ida@example.org"],
        ["Ida Moberg, chief engineer at Norra Mills", "Kofi Mensah, head of sales at Tema Ports"],
        ["Brewer buys Halden", PROSE.partition(" It")[0]],
    ],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_line_that_is_an_item_ends_a_sentence(lines, ending):
    assert cells(ending.join(lines)) == lines


def test_without_the_setting_lines_and_cells_run_on():
    assert set(segment("Ida Moberg\tOslo\nKofi Mensah\tTema").cell.tolist()) == {0}


@pytest.mark.parametrize("case", [str, str.upper])
def test_wrapped_prose_reads_as_prose(case):
    for width in range(30 if case is str else 64, 120):
        wrapped = textwrap.fill(case(PROSE), width)
        assert [" ".join(cell.split()) for cell in cells(wrapped)] == cells(case(PROSE)), width


@pytest.mark.parametrize("row", ["{}\t{}", "{} | {}", "| {} | {} |", "{:<16}{}"])
def test_a_row_is_a_sentence_of_cells(row):
    table = [("Name", "Home Town"), ("Ida Moberg", "Oslo"), ("Kofi Mensah", "Cape Coast")]
    text = "\n".join(row.format(*values) for values in table)
    assert cells(text) == [value for values in table for value in values]
    assert len(segment(text, layout=True).sentence_starts) == len(table) + 1


def test_an_encoder_sees_tabs_as_bars():
    tokenizer = SubwordTokenizer(toy_tokenizer("wordpiece"))
    tabs, bars = (segment(f"Mia Holt{gap}Cork\nIvo{gap}Oslo", layout=True) for gap in ("\t", " | "))
    assert tokenizer.split(tabs).ids.tolist() == tokenizer.split(bars).ids.tolist()


@given(
    st.lists(st.sampled_from(["Ida", "of", ".", "|", "\t", "   ", " ", "\n", "\r", ":", "\u200b"]))
)
def test_layout_keeps_the_words_and_no_cell_spans_two_sentences(parts):
    plain, words = segment("".join(parts)), segment("".join(parts), layout=True)
    assert words.starts.tolist() == plain.starts.tolist()
    assert len(set(zip(words.cell, words.sentence, strict=True))) == len(set(words.cell))
