"""Sixteen clients against `spanwise serve` for a minute, with every reply checked.

    python benchmarks/server_load.py DOCRED_FILE

Another client asks for /health ten times a second. Run it on an idle machine.
"""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import httpx2

from spanwise import Document, Extractor, Reader
from spanwise.formats.datasets import DatasetReader
from spanwise.formats.documents import answers_to_dict, classification_to_dict

CLIENTS, SECONDS, TEXTS = 16, 60, 12
QUESTION, TYPES, CLASSES = "Where is it?", ["person", "city"], ["history", "music"]


def calls(texts):
    """Each route and body, with what the library gives."""
    extractor, reader = Extractor.load(), Reader.load()
    for text in texts:
        answers = answers_to_dict(Document(text), QUESTION, reader.ask(QUESTION, text))
        classes = classification_to_dict(reader.classify(text, CLASSES))
        yield "/extract", {"text": text}, extractor.extract(text).to_dict()
        yield "/ask", {"text": text, "question": QUESTION}, answers
        yield "/find", {"text": text, "labels": TYPES}, reader.find(text, TYPES).to_dict()
        yield "/classify", {"text": text, "labels": CLASSES}, classes


def client(address, requests, until, pause=0.0):
    """The seconds that each reply took, and whether it was right."""
    results = []
    with httpx2.Client(base_url=address, timeout=60, trust_env=False) as http:
        for route, body, expected in requests:
            if (started := time.perf_counter()) > until:
                return results
            reply = http.post(route, json=body) if body else http.get(route)
            right = reply.is_success and expected in (None, reply.json())
            results.append((time.perf_counter() - started, right))
            time.sleep(pause)
    return results


def report(name, results):
    times, wrong = [1000 * time for time, _ in results], sum(not right for _, right in results)
    print(f"| {name} | {len(times):,} | {wrong} | {median(times):,.0f} | {max(times):,.0f} |")


def main(source):
    work = list(calls(item.document.text for item in DatasetReader().read(Path(source))[:TEXTS]))
    command = [sys.executable, "-m", "spanwise", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = server.stderr.readline().split()[-1]
            httpx2.get(f"{address}/health", trust_env=False)
            until = time.perf_counter() + SECONDS
            with ThreadPoolExecutor(CLIENTS + 1) as pool:
                health = pool.submit(client, address, cycle([("/health", None, None)]), until, 0.1)
                turns = (islice(cycle(work), 3 * n, None) for n in range(CLIENTS))
                loads = list(pool.map(lambda turn: client(address, turn, until), turns))
        finally:
            server.terminate()
    print("| Routes | Requests | Failed or different | Median ms | Longest ms |")
    report("The four, in turn", [result for load in loads for result in load])
    report("`/health`", health.result())


if __name__ == "__main__":
    main(*sys.argv[1:])
