"""Read shards on a cluster's workers. The client learns what they hold, but not their rows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from evalsheet.arrays import Array
from evalsheet.config import Config
from evalsheet.errors import EvalsheetError
from evalsheet.inputs.columns.plan import Input
from evalsheet.inputs.dataset import shard_rows
from evalsheet.inputs.formats import ReadOptions, Table, open_table, read_options
from evalsheet.inputs.formats.table import Batches
from evalsheet.inputs.meaning.encode import encode
from evalsheet.inputs.meaning.scheme import Scheme
from evalsheet.inputs.meaning.scores import Outputs
from evalsheet.inputs.rows import Problem, Rows
from evalsheet.inputs.shard import Plan, Shard, read_shard
from evalsheet.inputs.sources import Source
from evalsheet.pipeline.cluster.workers import Future, Workers


@dataclass(frozen=True)
class Split:
    """The shards of one input: as they are on the workers, and as the client knows them."""

    shards: list[Future]
    surveys: list[Shard]

    @cached_property
    def starts(self) -> Array:
        """The number of each shard's first row, and last the number of rows."""
        return np.cumsum([0, *(survey.read for survey in self.surveys)])

    def locate(self, rows: Array) -> list[tuple[Future, Array]]:
        """The shards that hold some rows, given in ascending order, with their positions there."""
        parts = np.split(rows, np.searchsorted(rows, self.starts[1:-1]))
        return [(self.shards[i], own - self.starts[i]) for i, own in enumerate(parts) if own.size]


class Header(Table):
    """Stands for a table on the client: one from JSON or a workbook holds all its rows."""

    def __init__(self, table: Table) -> None:
        self.source, self.header = table.source, table.header

    def batches(self, columns: list[int]) -> Batches:
        raise TypeError(f"The rows of {self.source.name} are on the workers.")


def read_split(workers: Workers, config: Config, entry: Input) -> Split:
    settings = {"plan": entry.plan, "options": read_options(config)}
    shards = [workers.submit(_read, source=s, size=_size(s), **settings) for s in entry.sources]
    return Split(shards, workers.fetch([workers.submit(_survey, shard) for shard in shards]))


def _size(source: Source) -> int | None:
    return source.path.stat().st_size if source.path and source.path.is_file() else None


def _read(source: Source, size: int | None, plan: Plan, options: ReadOptions) -> Shard:
    if (own := _size(source)) != size:
        raise EvalsheetError(
            f"{source.name}: a worker finds {'no' if own is None else 'another'} file at "
            f"{source.path}. Put the inputs on storage that every machine mounts at the same path."
        )
    return read_shard(open_table(source, options), plan)


def _survey(shard: Shard) -> Shard:
    return replace(shard.survey(), table=Header(shard.table))


def copied(shard: Shard) -> Shard:
    """A shard that can be recoded or emptied while this one stays whole. They share arrays."""
    return replace(shard, chunks=[replace(c, frame=dict(c.frame)) for c in shard.chunks])


def encoded(shard: Shard, scheme: Scheme, drop: bool) -> Shard:
    return encode(copied(shard), scheme, drop)


def rows_of(shard: Shard, outputs: Outputs, problem: Problem) -> list[Rows]:
    return shard_rows(copied(shard), outputs, problem)


def total(parts: list[Rows]) -> int:
    return sum(rows.total for rows in parts)
