"""Every feature at its usual size and at ten times that: `python -m benchmarks.features`.

Times are CPU seconds. The command's are of the whole process, with HTML and JSON written. The
API's are of `evaluate` in a process that has imported all it needs, and of `save` too in the
rows for documents. Growth is the API's: n log n gives about 12.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.support import timing, workloads

ROWS = 100_000
FORMATS = "csv.gz parquet feather jsonl json".split()
DOCUMENTS = "html json pdf csv markdown junit card audit".split()


def feature(writer, size=ROWS, document=None, **options):
    return writer, size, document, options


FEATURES = {
    "binary": feature(workloads.binary),
    "balanced classes": feature(workloads.binary, share=0.5),
    "labels only": feature(workloads.labels),
    "text labels": feature(workloads.text_labels),
    "weights": feature(workloads.weighted),
    "groups": feature(workloads.grouped),
    "tuning": feature(workloads.tuned),
    "text ids and a join": feature(workloads.joined),
    "five models": feature(workloads.compared, models=5),
    "10 slices": feature(workloads.sliced, slices=10),
    "1,000 slices": feature(workloads.sliced, slices=1000),
    "10 classes": feature(workloads.multiclass, classes=10),
    "1,000 classes": feature(workloads.multiclass, 5000, classes=1000, suffix="parquet"),
    "multilabel": feature(workloads.multilabel, 10_000),
    "spans": feature(workloads.spans),
    "detection": feature(workloads.detection, 500),
    **{f"from {suffix}": feature(workloads.binary, suffix=suffix) for suffix in FORMATS},
    "from xlsx": feature(workloads.binary, 10_000, suffix="xlsx"),
    **{f"to {name}": feature(workloads.sliced, document=name, slices=10) for name in DOCUMENTS},
}


def api_seconds(configs, document, out):
    import evalsheet

    def seconds(config):
        start = time.process_time()
        evaluation = evalsheet.evaluate(config)
        if document:
            evaluation.save(out, [document])
        return time.process_time() - start

    seconds(configs[0])  # for the imports
    return list(map(seconds, configs))


def print_feature(name, out):
    writer, size, document, options = FEATURES[name]
    configs = [workloads.prepared(writer, rows, **options) for rows in (size, 10 * size)]
    formats = ["--format", document] if document else []
    usual, large = (timing.report(config, out, *formats, watch=True) for config in configs)
    api = workloads.apart(api_seconds, configs, document, out)
    seconds = (f"{value:.2f}" for value in (usual.cpu, large.cpu, *api))
    timing.print_row(
        name, f"{size:,}", *seconds, f"{api[1] / api[0]:.1f}", timing.megabytes(large.peak)
    )


def frame_seconds():
    import pandas

    import evalsheet

    frame, times = pandas.DataFrame(workloads.scored(1000)), []
    for _ in range(5):
        start = time.perf_counter()
        evalsheet.evaluate(frame)
        times.append(time.perf_counter() - start)
    return min(times)


def print_waits(out):
    """The waits that a person notices, in wall time: the best of a few runs."""
    config = workloads.prepared(workloads.binary, 10_000)
    plain, with_pdf = (
        min(timing.report(config, out, "--format", formats).wall for _ in range(3))
        for formats in ("html,json", "html,json,pdf")
    )
    helping = min(timing.run([sys.executable, "-m", "evalsheet", "--help"]).wall for _ in range(5))
    timing.print_header("Wait", "Time", "Target")
    timing.print_row("`evalsheet --help`", f"{helping:.2f} s", "0.3 s")
    timing.print_row("Adding the PDF to a report", f"{with_pdf - plain:.2f} s", "3 s")
    timing.print_row("A 1,000-row DataFrame", f"{workloads.apart(frame_seconds):.2f} s", "0.1 s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run only the features with one of these words")
    words = parser.parse_args().words
    timing.compile_bytecode()
    print(timing.machine())
    titles = "Command", "Command, 10×", "API", "API, 10×", "Growth", "Peak memory, 10×"
    timing.print_header("Feature", "Usual size", *titles)
    with tempfile.TemporaryDirectory() as out:
        for name in FEATURES:
            if not words or any(word in name for word in words):
                print_feature(name, Path(out))
        if not words:
            print_waits(Path(out))


if __name__ == "__main__":
    main()
