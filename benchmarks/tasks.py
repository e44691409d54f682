"""Each task's report against its reference library: `python -m benchmarks.tasks`.

Our time is a whole process, from the files to the saved HTML. So is the library's, except that
pycocotools is timed on its evaluation alone. They take turns, and the best of the repeats counts.
"""

import argparse
import json
import math
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from benchmarks.support import timing, workloads

TARGET = 3


class Task(NamedTuple):
    title: str
    config: Callable[[], Path]
    library: str
    script: str


TASKS = {
    "multilabel": Task(
        "100 labels by 100,000 rows",
        lambda: workloads.prepared(workloads.multilabel, 10**5, labels=100),
        "scikit-learn",
        "with_sklearn.py",
    ),
    "spans": Task(
        "1,000,000 tokens",
        lambda: workloads.prepared(workloads.spans, 10**6),
        "seqeval",
        "with_seqeval.py",
    ),
    "detection": Task(
        "5,000 images with 100 detections each",
        lambda: workloads.prepared(workloads.detection, 5000),
        "pycocotools",
        "with_pycocotools.py",
    ),
}


def headline(folder):
    results = json.loads((folder / "results.json").read_text())
    wanted = results["headline"], results["averaging"], None
    rows = results["metrics"]
    return next(r["value"] for r in rows if (r["metric"], r["average"], r["label"]) == wanted)


def race(task, out):
    """What each side used, once both have given the same headline."""
    config = task.config()
    keys = json.loads(config.read_text())
    files = [config.with_name(keys[key]) for key in ("truth", "predictions") if key in keys]
    ours = timing.report(config, out)
    theirs = timing.run([sys.executable, timing.PEERS / task.script, *files])
    value, *alone = map(float, theirs.output.splitlines()[-1].split())
    if not math.isclose(headline(out), value, abs_tol=1e-9):
        sys.exit(f"The headline is {headline(out)}, but {task.library} gives {value}.")
    return ours, theirs._replace(wall=alone[0]) if alone else theirs


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=list(TASKS))
    parser.add_argument("--repeats", type=int, default=5)
    options, missed = parser.parse_args(), []
    timing.compile_bytecode()
    print(timing.machine())
    timing.print_header("Input", "evalsheet", "Its CPU time", "Library", "Its time", "Ratio")
    for task in map(TASKS.get, options.tasks):
        with tempfile.TemporaryDirectory() as out:
            races = [race(task, Path(out)) for _ in range(options.repeats)]
        ours, theirs = (min(side, key=lambda own: own.wall) for side in zip(*races, strict=True))
        lead = theirs.wall / ours.wall
        times = f"{ours.wall:.2f} s", f"{ours.cpu:.2f} s", task.library, f"{theirs.wall:.2f} s"
        timing.print_row(task.title, *times, f"{lead:.1f}×")
        if lead < TARGET:
            missed.append(f"{task.title}: {lead:.2f}×, under the target of {TARGET}×.")
    print("", *missed or ["Every target holds."], sep="\n")
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
