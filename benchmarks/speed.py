"""The default report against other tools: `python -m benchmarks.speed`.

Each time is a whole process, from CSV to saved HTML. The tools take turns, and the best of the
repeats counts. Memory is the peak of the whole process tree, in the first repeat.
"""

import argparse
import functools
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from benchmarks.support import timing, workloads

OURS, PLAIN = "evalsheet", "Plain script"
OPTIONAL = {"skore": "skore", "Evidently": "evidently"}
LONG_SECONDS = 30
"""An optional tool that takes longer is run only once."""


class Input(NamedTuple):
    title: str
    rows: int
    classes: int
    target: float
    """How many times as fast as the plain script evalsheet has to be."""

    def file(self):
        if self.classes == 2:
            return workloads.prepared(workloads.binary, self.rows).with_name("test.csv")
        config = workloads.prepared(workloads.multiclass, self.rows, classes=self.classes)
        return config.with_name("test.csv")


INPUTS = {
    "10k": Input("Binary, 10,000 rows", 10**4, 2, 1.5),
    "1m": Input("Binary, 1,000,000 rows", 10**6, 2, 2),
    "10m": Input("Binary, 10,000,000 rows", 10**7, 2, 5),
    "multiclass": Input("10 classes, 1,000,000 rows", 10**6, 10, 3),
}


def run_script(python, script, file, out, watch=False):
    return timing.run([python, timing.PEERS / script, file, out / "peer.html"], watch=watch)


def installed_version(python, package):
    """Found without importing the package."""
    found = f"importlib.metadata.distributions(name={package!r})"
    code = f"import importlib.metadata; print(*{{own.version for own in {found}}})"
    return timing.run([python, "-c", code]).output.strip()


def find_tools(peers_python):
    tools = {OURS: timing.report, PLAIN: functools.partial(run_script, sys.executable, "plain.py")}
    versions = [f"{p} {installed_version(sys.executable, p)}" for p in ("scikit-learn", "pandas")]
    for name, package in OPTIONAL.items():
        if version := installed_version(peers_python, package):
            tools[name] = functools.partial(run_script, peers_python, f"with_{package}.py")
        versions.append(f"{name} {version or 'not installed'}")
    print(timing.machine(), ", ".join(versions) + ".")
    return tools


def race(tools, file, out, repeats):
    usages = {name: [tool(file, out, watch=True)] for name, tool in tools.items()}
    for _ in range(repeats - 1):
        for name, tool in tools.items():
            if name not in OPTIONAL or usages[name][0].wall < LONG_SECONDS:
                usages[name].append(tool(file, out))
    return usages


def print_race(title, usages):
    """Returns each tool's time as a multiple of ours."""
    best = {name: min(own, key=lambda usage: usage.wall) for name, own in usages.items()}
    ratios = {name: usage.wall / best[OURS].wall for name, usage in best.items()}
    for name, usage in best.items():
        times = f"{usage.wall:.2f} s", f"{ratios[name]:.1f}×", f"{usage.cpu:.2f} s"
        memory = timing.megabytes(usages[name][0].peak)
        timing.print_row(title if name == OURS else "", name, *times, memory)
    return ratios


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inputs", nargs="+", choices=INPUTS, default=list(INPUTS))
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument(
        "--peers-python", default=sys.executable, help="an interpreter with Evidently or skore"
    )
    parser.add_argument(
        "--peers-rows", type=int, default=10**6, help="the most rows to give those two"
    )
    return parser.parse_args()


def main():
    options, missed = parse_options(), []
    for python in {sys.executable, options.peers_python}:
        timing.compile_bytecode(python)
    tools = find_tools(options.peers_python)
    timing.print_header("Input", "Tool", "Time", "Ratio", "CPU time", "Peak memory")
    with tempfile.TemporaryDirectory() as out:
        race(tools, INPUTS["10k"].file(), Path(out), 1)  # fills the font and disk caches
        for entry in map(INPUTS.get, options.inputs):
            is_small = entry.rows <= options.peers_rows
            entrants = {name: t for name, t in tools.items() if is_small or name not in OPTIONAL}
            usages = race(entrants, entry.file(), Path(out), options.repeats)
            if (lead := print_race(entry.title, usages)[PLAIN]) < entry.target:
                missed.append(f"{entry.title}: {lead:.2f}×, under the target of {entry.target}×.")
    print("", *missed or ["Every target holds."], sep="\n")
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
