import csv
import datetime
import io
import json
from pathlib import Path

import openpyxl
import pytest
from fastapi.testclient import TestClient

from spanwise import Answer, Document, Evidence, Reader, Record
from spanwise.formats.exports.records import write_csv, write_workbook
from spanwise.runtime.reading.span_predictor import SpanPredictor
from spanwise.server.app import create_app
from spanwise.server.queue import WorkQueue

from helpers import HOSTILE

LEASE = (Path(__file__).parents[3] / "examples/lease.txt").read_text("utf-8")
RENT = {"fields": {"rent": {"ask": "How much is the rent?", "type": "money"}}}


@pytest.fixture(scope="module")
def reader():
    return Reader.load()


def test_the_bundled_schema_reads_a_contract(reader):
    record = reader.fill(LEASE, "contracts")
    assert {name: [a.normalised for a in own] for name, own in record.fields.items()} == {
        "party": ["Withy Estates Ltd", "Tomas Reyes"],
        "agreement_date": ["2021-06-02"],
        "effective_date": ["2021-07-01"],
        "expiry_date": ["2024-06-30"],
        "term": ["three years"],
        "notice_period": ["sixty days"],
        "governing_law": ["England and Wales"],
    }
    for answer in (answer for own in record.fields.values() for answer in own):
        assert LEASE[answer.start : answer.end] == answer.text in answer.evidence.text


def test_of_a_long_text_only_a_few_passages_are_read(reader, monkeypatch):
    read, answers = [], SpanPredictor.answers
    monkeypatch.setattr(
        SpanPredictor, "answers", lambda *a, top: read.append(a) or answers(*a, top=top)
    )
    filler = "Each copy of the plan costs $5 and is kept in the office. " * 300
    text = Document(f"{filler}The rent is £900 a month. {filler}", pages=(0, 50))
    [rent] = reader.fill(text, RENT).fields["rent"]
    assert (rent.value, rent.page) == ({"amount": 900, "currency": "GBP"}, 2)
    assert len(read) <= 4


def test_a_list_gives_many_values_and_silence_none(reader):
    fields = {"lands": {"ask": "Where did the tour go?", "many": True}} | RENT["fields"]
    for text, lands in (
        ("The tour went to Peru, Chile and Cuba.", ["Peru", "Chile", "Cuba"]),
        ("", []),
    ):
        filled = reader.fill(text, {"fields": fields}).fields
        assert ([answer.text for answer in filled["lands"]], filled["rent"]) == (lands, [])


def test_the_server_gives_the_librarys_record_and_opens_no_file(reader):
    client = TestClient(create_app(None, reader, WorkQueue(1, 1), token=None, max_request_mb=1))
    text = "The rent is £900 a month."
    reply = client.post("/fill", json={"text": text, "schema": RENT}).json()
    assert reply == reader.fill(text, RENT).to_dict()
    assert set(reply["fields"]["rent"][0]) == {"start", "end", "text", "score", "evidence", "value"}
    refused = client.post("/fill", json={"text": text, "schema": "./contracts"})
    assert (refused.status_code, "reads no files" in refused.text) == (422, True)


def test_tables_have_typed_cells_and_no_formula():
    def found(text, value=None):
        return Answer(0, 1, text, 0.9, evidence=Evidence(0, 1, text), value=value)

    fields = {
        "day": [found("3 May 2021", "2021-05-03")],
        "rent": [found("£9", {"amount": 9, "currency": "GBP"})],
        "=who": [found(HOSTILE[0]), found(HOSTILE[3])],
        "none": [],
    }
    write_csv([Record("a", fields)], text := io.StringIO())
    header, row = csv.reader(text.getvalue().splitlines())
    assert header == ["document", "day", "rent", "'=who", "none"]
    assert (row[:3], row[3][:5], row[4]) == (["a", "2021-05-03", "9 GBP"], "'=cmd", "")

    write_workbook([Record("a", fields)], packed := io.BytesIO())
    table, proof = openpyxl.load_workbook(packed)
    assert [cell.value for cell in table[2]][:3] == ["a", datetime.datetime(2021, 5, 3), 9]
    assert table["D2"].value.startswith(HOSTILE[0])
    assert proof.max_row == 5
    assert "f" not in {cell.data_type for sheet in (table, proof) for row in sheet for cell in row}


def test_a_table_in_the_input_folder_is_replaced_and_not_read(cli, tmp_path):
    (tmp_path / "a.txt").write_text("Nothing is said.")
    asked = "fill", tmp_path, "--field", "rent:money=How much is the rent?"
    assert [cli(*asked, "-o", tmp_path / "all.xlsx").status for _ in range(2)] == [0, 0]
    assert json.loads(cli(*asked).out)["fields"] == {"rent": []}


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "no field to fill"),
        (["--schema", "business"], "no field to fill"),
        (["--field", "rent"], "`rent` has no question"),
        (["--field", "=How much?"], "has no name"),
        (["--schema", "contracts", "--field", "term=How long?"], "'term' is given twice"),
    ],
)
def test_a_wrong_field_is_refused_before_any_model_loads(cli, flags, cause):
    result = cli("fill", "-", "--model", "absent", *flags)
    assert (result.status, cause in result.err) == (2, True)
