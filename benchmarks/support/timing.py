"""Time whole processes, watch their memory, and print the outcome as Markdown."""

import contextlib
import importlib.util
import os
import platform
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import NamedTuple

import psutil

PEERS = Path(__file__).parents[1] / "peers"
"""A script for each tool that evalsheet is timed against."""
WATCH_SECONDS = 0.02
ENVIRONMENT = {
    "MPLBACKEND": "agg",
    # Some report tools send telemetry unless they are told not to.
    "DO_NOT_TRACK": "1",
    "EVIDENTLY_DISABLE_TELEMETRY": "1",
    "PLOOMBER_STATS_ENABLED": "false",
    "DISABLE_LATEST_VERSION_CHECK": "1",
}


class Usage(NamedTuple):
    wall: float
    cpu: float
    peak: int
    """Resident bytes. Of the largest process, or of the whole tree if the run was watched."""
    output: str


def run(command, *, watch=False, statuses=(0,)):
    """Run a command to its end. Watching its memory takes a few percent of a core."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), stdout=output, stderr=errors, env=os.environ | ENVIRONMENT
        )
        with _watching(process.pid) if watch else contextlib.nullcontext([]) as sizes:
            _, status, usage = os.wait4(process.pid, 0)
            wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        text, complaint = output.read(), errors.read()
    if process.returncode not in statuses or "Traceback" in complaint:
        sys.exit(f"{' '.join(process.args)} ended with {process.returncode}:\n{complaint}")
    return Usage(wall, usage.ru_utime + usage.ru_stime, max(peak_of(usage), *sizes, 0), text)


def peak_of(usage):
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def report(source, out, *options, watch=False):
    """Run `evalsheet report`. Status 1 means that a check failed, and the reports are written."""
    command = [sys.executable, "-m", "evalsheet", "report", source, "--out", out, *options]
    return run(command, watch=watch, statuses=(0, 1))


@contextlib.contextmanager
def _watching(pid):
    """A list that fills with the resident memory of a process and its descendants."""
    sizes, done = [], threading.Event()

    def watch():
        while not done.wait(WATCH_SECONDS):
            sizes.append(_resident(pid))

    thread = threading.Thread(target=watch)
    thread.start()
    try:
        yield sizes
    finally:
        done.set()
        thread.join()


def _resident(pid):
    total = 0
    with contextlib.suppress(psutil.Error):  # any of them may end at any moment
        root = psutil.Process(pid)
        for process in [root, *root.children(recursive=True)]:
            total += process.memory_info().rss
    return total


def compile_bytecode(python=sys.executable):
    """Some installers leave this to the first import, which would then be timed."""
    [own] = importlib.util.find_spec("evalsheet").submodule_search_locations
    packages = run([python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))"])
    # Status 1: libraries ship test files that are meant not to compile.
    run([python, "-m", "compileall", "-qq", packages.output.strip(), own], statuses=(0, 1))


def machine():
    cores, memory = os.cpu_count(), psutil.virtual_memory().total / 1e9
    system = f"{platform.system()} {platform.machine()}"
    return f"{system}, {cores} cores, {memory:.0f} GB, Python {platform.python_version()}."


def megabytes(size):
    return f"{size / 1e6:,.0f} MB"


def print_header(*titles):
    print()
    print_row(*titles)
    print("|---|" + "--:|" * (len(titles) - 1))


def print_row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
