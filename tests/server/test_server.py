"""The command `serve` in a process of its own."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from spanwise import Document

TEXT = "Marie Curie was born in Warsaw. She moved to Paris in 1891."


@pytest.fixture(scope="module")
def client():
    command = [sys.executable, "-m", "spanwise", "serve", "--port", "0"]
    environment = os.environ | {"SPANWISE_TOKEN": "open sesame"}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as server:
        address = server.stderr.readline().split()[-1]
        headers = {"Authorization": "Bearer open sesame"}
        try:
            assert address.startswith("http://127.0.0.1:")
            yield httpx2.Client(base_url=address, headers=headers, timeout=60, trust_env=False)
        finally:
            server.kill()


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
    for route in ("extract", "view"):
        assert client.post(f"/{route}", json={"text": "a"}, headers=wrong).status_code == 401
    assert client.get("/health", headers=wrong).json()["status"] == "ok"
    paths = client.get("/openapi.json", headers=wrong).json()["paths"]
    assert set(paths) == {"/extract", "/ask", "/find", "/classify", "/health"}


def test_pasted_text_is_shown_and_answered(client, page):
    page.goto(str(client.base_url))
    page.fill("textarea", TEXT)
    page.click("button")
    page.get_by_text("needs its token").wait_for()
    page.fill("[name=token]", "open sesame")
    page.fill("[name=question]", "Where was Curie born?")
    page.click("button")
    page.get_by_text("Answer: Warsaw").wait_for()
    assert page.frame_locator("iframe").locator("mark").first.inner_text() == "Marie Curie"
