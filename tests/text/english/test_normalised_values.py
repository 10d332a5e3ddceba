import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spanwise.text.english.dates import date_spans, iso_date
from spanwise.text.english.legal import company_spans, jurisdiction_spans
from spanwise.text.english.numbers import money_value, number_spans, number_value


def texts(find, text):
    return [text[span.start : span.end] for span in find(text)]


@given(
    st.dates(datetime.date(1000, 1, 1), datetime.date(2199, 1, 1)),
    st.sampled_from(
        ["%d %B %Y", "%B %d, %Y", "%b. %d %Y", "%Y-%m-%d", "%d-%b-%Y", "%dth day of %B, %Y"]
    ),
)
def test_a_date_as_strftime_writes_it_is_found_and_normalised(date, form):
    written = date.strftime(form)
    assert texts(date_spans, f"Signed on {written}. Then") == [written]
    assert iso_date(written) == iso_date(written.upper()) == date.isoformat()


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("13/02/2024", "2024-02-13"),
        ("2/13/2024", "2024-02-13"),
        ("02.02.2024", "2024-02-02"),
        ("twenty-first day of May, 2001", "2001-05-21"),
        *((w, None) for w in ("01/02/2024", "5/18/14", "May 2021", "3 May", "30 February 2021")),
    ],
)
def test_an_ambiguous_date_is_found_but_has_no_value(written, value):
    assert texts(date_spans, f"Clause 3 may apply on {written} too") == [written]
    assert iso_date(written) == value


@given(st.integers(-(10**12), 10**12), st.integers(0, 99))
def test_a_number_as_format_writes_it_comes_back(whole, cents):
    written = f"{whole:,}.{cents:02}"
    assert texts(number_spans, f"It is {written}.") == [written]
    assert number_value(written) == float(written.replace(",", ""))


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("twenty-five", 25),
        ("one million two hundred and five thousand", 1_205_000),
        ("two thousand three hundred", 2300),
        ("2.5 million", 2_500_000),
        ("1.234,5", 1234.5),
        ("nineteen eighty", None),
        ("3.1.4", None),
    ],
)
def test_numbers_in_words_and_other_spellings(written, value):
    assert (texts(number_spans, written), number_value(written)) == ([written], value)


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("$1,200.50", (1200.5, "USD")),
        ("£1.1bn", (1_100_000_000, "GBP")),
        ("C$5k", (5000, "CAD")),
        ("CHF 300", (300, "CHF")),
        ("a million euros", (1_000_000, "EUR")),
        ("1.234,56 €", (1234.56, "EUR")),
        ("50 pence", (0.5, "GBP")),
        *((unclear, None) for unclear in ("€1.200", "¥500", "30 pesos")),
    ],
)
def test_money_has_an_amount_and_a_currency_or_no_value(written, value):
    expected = value and dict(zip(("amount", "currency"), value, strict=True))
    assert money_value(written, written) == expected


def test_a_dollar_sign_is_unclear_beside_other_dollars():
    assert money_value("$5", "All sums are in Canadian dollars.") is None


def test_companies_and_jurisdictions_have_their_edges():
    text = (
        "MADE BETWEEN ACME MILLS, INC., a Delaware Corporation, AND Nova & Lund Co., Ltd. (the "
        '"Company"), organized under the laws of Japan. The laws of the State of New York govern.'
    )
    assert texts(company_spans, text) == ["ACME MILLS, INC.", "Nova & Lund Co., Ltd."]
    assert texts(jurisdiction_spans, text) == ["New York"]
