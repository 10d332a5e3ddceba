"""Schemas on /extract, and the reader that `serve` gives it. The server runs in this process."""

import json
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

import spanwise
from spanwise.runtime.folder import BUNDLED
from spanwise.server.app import create_app
from spanwise.server.queue import WorkQueue

from detailed import deal

TEXT = "Acme Mills bought Nova Labs for $5 million."
BOUGHT = "{organization} bought {organization}"
OWN = {"relations": {"bought": {"says": BOUGHT, "details": {"price": "for {money}"}}}}
ONLY_ANSWERS = Path(__file__).parents[1] / "stored/format-1/tasks/qa-tags"


def post(extractor, **body):
    app = create_app(extractor, None, WorkQueue(1, 1), token=None, max_request_mb=1)
    kind = {"Content-Type": "application/json"}
    return TestClient(app).post("/extract", content=json.dumps({"text": TEXT} | body), headers=kind)


class Recorder:
    options = None

    def extract(self, text, **options):
        self.options = options
        return deal()


@pytest.mark.parametrize(
    "options",
    [{"schema": "business"}, {"schema": OWN}, {"relations": [f"b={BOUGHT}"]}, {"check": False}],
    ids=["bundled", "object", "wording", "unchecked"],
)
def test_the_reply_is_the_librarys(extractor, options):
    assert post(extractor, **options).json() == extractor.extract(TEXT, **options).to_dict()


def test_the_options_reach_the_extractor_and_details_the_reply():
    recorder = Recorder()
    assert post(recorder, schema=OWN, check=False).json() == deal().to_dict()
    assert recorder.options == {"schema": OWN, "check": False, "relations": None, "min_score": None}
    post(recorder)
    assert (recorder.options["schema"], recorder.options["check"]) == (None, True)


def test_a_path_is_refused_alike_whether_or_not_it_is_there(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine").write_text(f'[relations]\nbought = "{BOUGHT}"\n')
    recorder = Recorder()
    names = ["mine", str(tmp_path / "mine"), "absent", "./business", "business.toml", "", "\0"]
    replies = [post(recorder, schema=name) for name in names]
    [(status, detail)] = {(reply.status_code, reply.json()["detail"]) for reply in replies}
    assert (status, "business" in detail, recorder.options) == (422, True, None)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"schema": {"relations": {"sued": "{person} sued"}}}, "`relations.sued` needs two slots"),
        ({"schema": {"relation": {}}}, "did you mean `relations`?"),
        ({"schema": {"format": 2}}, "`format` is 2"),
        ({"schema": {}}, "nothing to extract"),
        ({"schema": ["business"]}, "`schema`"),
        ({"schema_": "business"}, "`schema_`: Extra inputs"),
        ({"schema": "business", "relations": ["spouse"]}, "no relation 'spouse'"),
        ({"relations": [BOUGHT]}, "needs a name"),
        ({"check": "perhaps"}, "`check`"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_wrong_schema_gets_its_sentence(extractor, body, cause):
    reply = post(extractor, **body)
    assert (reply.status_code, cause in reply.json()["detail"]) == (422, True)


@pytest.mark.parametrize(
    ("folder", "serves"), [(BUNDLED / "reader-en", True), (ONLY_ANSWERS, False)]
)
def test_extract_gets_the_servers_reader_if_it_can_use_it(cli, monkeypatch, folder, serves):
    given, reader = [], str(folder)
    monkeypatch.setattr(spanwise.Extractor, "load", lambda _, **how: given.append(how["reader"]))
    monkeypatch.setattr("uvicorn.Server.run", lambda _, sockets: sockets[0].close())
    assert cli("serve", "--port", 0, "--reader", reader).status == 0
    assert given == [reader if serves else "reader-en"]
