"""The time and peak memory of one spanwise command, start-up included. Linux only."""

import subprocess
import sys
import time

# The child reports its own peak, since getrusage would count its parent's too.
CHILD = """
import atexit, re, sys
from spanwise.cli.app import program
peak = lambda: re.search(r"VmHWM:\\s+(\\d+)", open("/proc/self/status").read())[1]
atexit.register(lambda: print(peak(), file=sys.stderr))
program()
"""


def run_measured(*arguments):
    """Seconds, peak megabytes and the command's output."""
    started = time.perf_counter()
    command = [sys.executable, "-c", CHILD, *map(str, arguments)]
    done = subprocess.run(command, check=True, capture_output=True, text=True)
    return time.perf_counter() - started, int(done.stderr.split()[-1]) * 1024 / 1e6, done.stdout
