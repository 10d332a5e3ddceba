"""The command `serve` in a process of its own."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from spanwise import Document

TEXT = "Marie Curie was born in Warsaw. She moved to Paris in 1891."


def test_each_route_gives_what_its_command_gives(client, cli):
    calls = {
        "extract": ({"min_score": 0.1}, ["-", "--min-score", 0.1]),
        "ask": ({"question": "Where was Curie born?"}, ["Where was Curie born?", "-"]),
        "find": ({"labels": {"city": "a town"}}, ["-", "--label", "city=a town"]),
        "classify": (
            {"labels": ["sport", "science"]},
            ["-", "--label", "sport", "--label", "science"],
        ),
    }

    def post(route):
        return client.post(
            f"/{route}", json={"text": TEXT, "id": "stdin", **calls[route][0]}
        ).json()

    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(post, [*calls] * 2))
    expected = [
        json.loads(cli(route, *flags, stdin=TEXT.encode()).out)
        for route, (_, flags) in calls.items()
    ]
    expected[1]["id"] = "stdin"
    assert replies == expected * 2
    assert Document.from_json(json.dumps(replies[0])).triples()


@pytest.mark.parametrize(
    ("route", "body", "status", "cause"),
    [
        ("extract", {"text": "a", "model": "other"}, 422, "`model`: Extra inputs"),
        ("extract", {"text": 7}, 422, "`text`"),
        ("extract", {"text": "a", "relations": ["spose"]}, 422, "Did you mean 'spouse'"),
        ("extract", {"text": "a" * 2_000_000}, 413, "--max-request-mb"),
        ("extract", [], 422, "must be a JSON object"),
        ("ask", {"text": "a", "question": " "}, 422, "question is empty"),
        ("find", {"text": "a", "labels": list(map(str, range(201)))}, 422, "--max-labels"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_wrong_request_gets_a_sentence(client, route, body, status, cause):
    reply = client.post(f"/{route}", json=body)
    assert (reply.status_code, cause in reply.json()["detail"]) == (status, True)


def test_a_body_of_no_stated_length_has_the_same_limit(client):
    assert client.post("/extract", content=iter([b" " * 100_000] * 21)).status_code == 413


def test_half_a_surrogate_pair_is_text(client):
    body, kind = json.dumps({"text": "Oslo \ud83d"}), {"Content-Type": "application/json"}
    assert client.post("/extract", content=body, headers=kind).json()["text"] == "Oslo \ud83d"


def test_numbers_that_json_lacks_come_back_as_null(client):
    body = (
        '{"text": "NaN", "meta": {"a": [NaN, Infinity, -1e999, 1.5], "b": "Infinity"}, "check": 0}'
    )
    reply = client.post("/extract", content=body, headers={"Content-Type": "application/json"})
    fields = json.loads(reply.text, parse_constant=pytest.fail)
    assert fields["meta"] == {"a": [None, None, None, 1.5], "b": "Infinity"}
    assert fields["text"] == "NaN"


def test_a_warning_goes_to_the_request_that_caused_it_each_time(client):
    german = "Die Katze sitzt auf dem Dach, und der Hund schläft nicht in der Küche. " * 3

    def warnings(text):
        return client.post("/ask", json={"text": text, "question": "Who?"}).json().get("warnings")

    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(warnings, [german, TEXT] * 2))
    assert replies[1::2] == [None, None]
    assert all("does not look like English" in warning for [warning] in replies[::2])


def test_work_needs_the_token_and_health_does_not(client):
    wrong = {"Authorization": "Bearer open"}
    for route in ("extract", "view", "page/read", "page/text"):
        assert client.post(f"/{route}", json={"text": "a"}, headers=wrong).status_code == 401
    assert client.get("/health", headers=wrong).json()["status"] == "ok"
    paths = client.get("/openapi.json", headers=wrong).json()["paths"]
    assert set(paths) == {"/extract", "/ask", "/fill", "/find", "/classify", "/health"}
