"""Memory and cost per row on Parquet shards: `python -m benchmarks.scale`.

Scored and label-only binary rows go through the command, at a tenth of `--rows` and at all of
them. The scored rows also go through a cluster of worker processes on this machine. AP and
ROC AUC are compared with scikit-learn's, which needs about 100 bytes of memory for each row.
"""

import argparse
import json
import logging
import resource
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.support import timing, workloads

MOST_BYTES_PER_ROW = 20
"""2 GB for 100 million scored rows."""
MOST_LABEL_GROWTH = 1.25
MOST_ERROR = 1e-11


def scikit_learn(folder):
    from pyarrow import parquet
    from sklearn.metrics import average_precision_score, roc_auc_score

    table = parquet.read_table(folder)
    truth, score = table["y_true"].to_numpy(), table["y_score"].to_numpy()
    metrics = {"average_precision": average_precision_score, "roc_auc": roc_auc_score}
    return {name: metric(truth, score) for name, metric in metrics.items()}


def error_of(out, config):
    """The largest difference from scikit-learn's answers, which are kept beside the input."""
    if not (kept := config.with_name("scikit-learn.json")).exists():
        kept.write_text(json.dumps(workloads.apart(scikit_learn, config.with_name("test"))))
    rows = json.loads((out / "results.json").read_text())["metrics"]
    ours = {row["metric"]: row["value"] for row in rows if row["average"] == "binary"}
    return max(abs(ours[name] - value) for name, value in json.loads(kept.read_text()).items())


def print_run(title, rows, wall, cpu, peak, error):
    times = f"{wall:.1f} s", f"{cpu:.1f} s", f"{cpu / rows * 1e9:,.0f} ns"
    off = "" if error is None else f"{error:.0e}"
    timing.print_row(title.capitalize(), f"{rows:,}", *times, peak, off)
    if error is not None and error > MOST_ERROR:
        sys.exit("AP or ROC AUC differs from scikit-learn's.")


def run_locally(kind, rows, out):
    """Returns the peak memory."""
    config = workloads.prepared(workloads.shards, rows, kind=kind)
    usage = timing.report(config, out, watch=True)
    error = None if kind == "labels" else error_of(out, config)
    print_run(kind, rows, usage.wall, usage.cpu, timing.megabytes(usage.peak), error)
    return usage.peak


def run_on_cluster(kind, rows, out, workers, memory):
    import distributed

    config = workloads.prepared(workloads.shards, rows, kind=kind)
    with (
        distributed.LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            memory_limit=memory,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            silence_logs=logging.ERROR,
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        before = cpu_seconds(client)
        usage = timing.report(config, out, "--scheduler", cluster.scheduler_address)
        cpu = usage.cpu + cpu_seconds(client) - before
        usages = client.run(resource.getrusage, resource.RUSAGE_SELF).values()
    held = sum(map(timing.peak_of, usages))
    peak = f"{timing.megabytes(usage.peak)}, and {timing.megabytes(held)} on the workers"
    print_run(f"{kind}, {workers} workers", rows, usage.wall, cpu, peak, error_of(out, config))


def cpu_seconds(client):
    """Of the workers, and of this process, which is the scheduler."""
    return time.process_time() + sum(client.run(time.process_time).values())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10**8)
    parser.add_argument("--workers", type=int, default=2, help="0 leaves out the cluster")
    parser.add_argument("--worker-memory", default="auto", help="each one's limit, such as 1GB")
    options = parser.parse_args()
    few, many = options.rows // 10, options.rows
    scored = [("scores", few), ("scores", many), ("scores with ids", few)]
    timing.compile_bytecode()
    print(timing.machine())
    titles = "Time", "CPU time", "CPU per row", "Peak memory", "Error in AP or ROC AUC"
    timing.print_header("Input", "Rows", *titles)
    with tempfile.TemporaryDirectory() as out:
        runs = [("labels", few), ("labels", many), *scored]
        peaks = {run: run_locally(*run, Path(out)) for run in runs}
        for run in scored if options.workers else ():
            run_on_cluster(*run, Path(out), options.workers, options.worker_memory)
    if peaks["labels", many] > MOST_LABEL_GROWTH * peaks["labels", few]:
        sys.exit("Label-only input does not run in constant memory.")
    if peaks["scores", many] > MOST_BYTES_PER_ROW * max(many, 10**8):
        sys.exit("Scored input takes more than 2 GB for each 100 million rows.")
    print("\nEvery target holds.")


if __name__ == "__main__":
    main()
