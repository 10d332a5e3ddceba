"""Clients that leave or stall, and signals. The server has one thread and three places."""

import json
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from http.client import HTTPResponse

import httpx2
import pytest

SENTENCE = "Marie Curie was born in Warsaw and moved to Paris in 1891. "
LONG = SENTENCE * 1500
QUESTIONS = {"text": LONG, "labels": [f"type {n}" for n in range(200)]}  # many minutes of work


class Running:
    def __init__(self, process, stack):
        self.process, self._stack = process, stack
        address = process.stderr.readline().split()[-1]
        self.client = httpx2.Client(base_url=address, timeout=30, trust_env=False)

    def send(self, route, fields, *, withhold=0):
        body = json.dumps(fields).encode()
        head = f"POST {route} HTTP/1.1\r\nHost: here\r\nContent-Type: application/json\r\n"
        line = socket.create_connection(("127.0.0.1", self.client.base_url.port), timeout=30)
        line.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n".encode())
        line.sendall(body[: len(body) - withhold])
        return self._stack.enter_context(line)

    def ask(self):
        return self.client.post("/ask", json={"text": SENTENCE, "question": "Who moved?"})

    def wait_until_pending(self, count):
        deadline = time.monotonic() + 20
        while self.client.get("/health").json()["pending"] != count:
            assert time.monotonic() < deadline
            time.sleep(0.02)


@contextmanager
def running():
    flags = ["--port", "0", "--threads", "1", "--queue", "2", "--body-timeout", "1.5"]
    command = [sys.executable, "-m", "spanwise", "serve", *flags]
    with ExitStack() as stack:
        process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
        stack.callback(process.kill)
        yield Running(process, stack)


@pytest.fixture(scope="module")
def server():
    with running() as own:
        yield own


def reply_on(line):
    reply = HTTPResponse(line)
    reply.begin()
    return reply.status, json.loads(reply.read()).get("detail")


def test_abandoned_requests_give_up_their_places_and_the_thread(server):
    lines = [server.send("/find", QUESTIONS) for _ in range(3)]
    server.wait_until_pending(3)
    refused = server.ask()
    assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")

    lines.pop().close()  # one that waits
    server.wait_until_pending(2)
    live = server.send("/ask", {"text": SENTENCE, "question": "Who moved?"})
    server.wait_until_pending(3)
    for line in lines:  # and the one that runs
        line.close()
    assert reply_on(live) == (200, None)
    server.wait_until_pending(0)


def test_bodies_in_flight_have_places_until_they_stall_or_trickle(server):
    silent, trickling, leaving = (
        server.send("/extract", {"text": SENTENCE * 9}, withhold=500) for _ in range(3)
    )
    server.wait_until_pending(3)
    assert server.ask().status_code == 503
    leaving.close()
    sent = 0
    while server.client.get("/health").json()["pending"] and sent < 100:
        sent += trickling.send(b" ")
        time.sleep(0.1)
    assert sent < 100
    status, detail = reply_on(silent)
    assert (status, "--body-timeout" in detail, silent.recv(1)) == (408, True, b"")
    assert server.ask().status_code == 200


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("signals", [["SIGTERM"], ["SIGINT", "SIGINT"]], ids="+".join)
def test_a_signal_stops_a_busy_server_in_seconds_and_quietly(signals):
    with running() as server:
        lines = [server.send("/find", QUESTIONS) for _ in range(2)]
        server.send("/extract", {"text": SENTENCE}, withhold=9)
        server.wait_until_pending(3)
        for name in signals:
            server.process.send_signal(signal.Signals[name])
            time.sleep(0.2)
        assert server.process.wait(timeout=8) == 0
        assert server.process.stderr.read() == ""
        for status, detail in map(reply_on, lines):
            assert (status, "stopping" in detail) == (503, True)
