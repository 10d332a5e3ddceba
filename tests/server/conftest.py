import os
import subprocess
import sys

import httpx2
import pytest


@pytest.fixture(scope="session")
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
