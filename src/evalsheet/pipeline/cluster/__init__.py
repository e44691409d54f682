"""Binary and multiclass tasks on a `dask.distributed` cluster, with the local run's own code."""

import functools
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from importlib import metadata
from typing import Any

from evalsheet.config import Config
from evalsheet.errors import EvalsheetError
from evalsheet.inputs.columns.plan import plan_inputs
from evalsheet.inputs.dataset import Dataset, account, interpret
from evalsheet.pipeline.cluster.ids import check_ids
from evalsheet.pipeline.cluster.shards import Split, encoded, read_split, rows_of, total
from evalsheet.pipeline.cluster.summary import summarise_on
from evalsheet.pipeline.cluster.workers import Workers
from evalsheet.pipeline.run import Progress, Run
from evalsheet.pipeline.tasks.classification import measure_dataset

CONNECT_SECONDS = 10
WORKER_SECONDS = 60


@contextmanager
def connect(address: str) -> Iterator[Any]:
    """A `distributed.Client` of the scheduler at `address`, once it has a worker."""
    try:
        from distributed import Client
    except ImportError as error:
        raise EvalsheetError(
            '`--scheduler` needs Dask. In evalsheet\'s folder, run: pip install ".[dask]"'
        ) from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise EvalsheetError(
            f"No Dask scheduler answers at {address}: {error}. Give the address that "
            "`dask scheduler` prints, as in tcp://HOST:8786."
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError as error:
            raise EvalsheetError(
                f"The scheduler at {address} has no workers. Start one: dask worker {address}"
            ) from error
        yield client


def run_on_cluster(config: Config, client: Any, progress: Progress) -> Run:
    from distributed import KilledWorker
    from distributed.comm import CommClosedError

    _refuse_unsupported(config)
    try:
        _require_same_version(client)
        workers = Workers(client)
        dataset = _load(workers, config, progress)
        return measure_dataset(config, dataset, functools.partial(summarise_on, workers), progress)
    except KilledWorker as error:
        raise EvalsheetError(
            f"Every worker that ran the task {error.task} died, most likely for lack of memory. "
            "Split the inputs into smaller shards, or give each worker more memory."
        ) from error
    except (CancelledError, CommClosedError) as error:
        raise EvalsheetError(
            f"The cluster dropped the run. See the scheduler's log, and run again. {error}"
        ) from error


def _refuse_unsupported(config: Config) -> None:
    model = config.predictions[0]
    in_files = all(isinstance(data, str | None) for data in (model.test, model.validation))
    features = [
        (config.task not in (None, "binary", "multiclass"), f"the {config.task} task", "task"),
        (len(config.predictions) > 1, "several models", "predictions"),
        (model.counts is not None, "`counts`", "predictions"),
        (not in_files, "a DataFrame", "predictions"),
        (config.truth is not None, "a separate `truth` file", "truth"),
        (model.columns.group is not None, "`columns.group`", "columns"),
        (config.repeated_ids == "drop", "`repeated_ids: drop`", "repeated_ids"),
    ]
    for is_used, feature, key in features:
        if is_used:
            message = f"a cluster does not support {feature}. Run without `--scheduler` (`client`)."
            raise config.error(message, key)


def _require_same_version(client: Any) -> None:
    """The report names one version, so that one must have done all the work."""
    ours = metadata.version("evalsheet")
    for worker, theirs in client.run(metadata.version, "evalsheet", on_error="return").items():
        if theirs != ours and not isinstance(theirs, OSError):  # a lost worker does no work
            found = f"evalsheet {theirs}" if isinstance(theirs, str) else "no evalsheet"
            raise EvalsheetError(f"The worker {worker} has {found}. Install version {ours} there.")


def _load(workers: Workers, config: Config, progress: Progress) -> Dataset:
    """As `load_dataset`, but each part is a future of one shard's rows."""
    progress("Reading the predictions on the cluster")
    inputs = plan_inputs(config)
    splits = {entry.split: read_split(workers, config, entry) for entry in inputs}
    surveys = {(entry.model, entry.split): splits[entry.split].surveys for entry in inputs}
    dataset = interpret(config, inputs, surveys)
    [predictions], scheme = dataset.models, dataset.scheme
    encoding = {"scheme": scheme, "drop": config.missing == "drop"}
    cleaning = {"outputs": predictions.outputs, "problem": scheme.problem}
    for name, split in splits.items():
        shards = [workers.submit(encoded, shard, **encoding) for shard in split.shards]
        splits[name] = Split(shards, split.surveys)
        parts = getattr(predictions, name)
        parts += [workers.submit(rows_of, shard, **cleaning) for shard in shards]
        used = sum(workers.fetch([workers.submit(total, part) for part in parts]))
        predictions.accounts.append(account(name, split.surveys, used))
    progress("Checking the rows on the cluster")
    dataset.notes += check_ids(workers, splits, predictions, scheme.problem)
    return dataset
