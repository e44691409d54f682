"""Read everything that a config names, for binary, multiclass and multilabel tasks."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalsheet.config import Config, Model
from evalsheet.errors import EvalsheetError
from evalsheet.inputs.columns.plan import Input
from evalsheet.inputs.formats import open_table, read_options
from evalsheet.inputs.layout import GROUP, ID, TRUTH, WEIGHT
from evalsheet.inputs.matching import join
from evalsheet.inputs.matching.pairing import pair_with_baseline
from evalsheet.inputs.meaning.encode import LACKING, encode
from evalsheet.inputs.meaning.scheme import Scheme, refuse_stray_classes, scheme_for_counts, settle
from evalsheet.inputs.meaning.scores import Outputs, describe_outputs, standard_scores
from evalsheet.inputs.rows import Problem, Rows
from evalsheet.inputs.shard import Frame, Shard, read_shard, require_rows
from evalsheet.inputs.sources import describe
from evalsheet.results import RowAccount


@dataclass
class Overlap:
    """What the validation and test rows have in common, where both files can tell."""

    same_id: tuple[Rows, Rows] | None = None
    """The validation rows, and the test rows with the same ids, in the test file's order."""
    groups: int | None = None


@dataclass
class Predictions:
    """One model's rows, in parts."""

    model: Model
    outputs: Outputs
    test: list[Rows] = field(default_factory=list)
    validation: list[Rows] = field(default_factory=list)
    accounts: list[RowAccount] = field(default_factory=list)
    paired: bool = False
    pairing: str = "Counts do not say which rows each model got right."
    overlap: Overlap = field(default_factory=Overlap)


@dataclass
class Dataset:
    scheme: Scheme
    models: list[Predictions]
    notes: list[str]


Shards = dict[tuple[str | None, str], list[Shard]]
"""By model and split."""


def load_dataset(config: Config, inputs: list[Input]) -> Dataset:
    shards = {(entry.model, entry.split): read_input(config, entry) for entry in inputs}
    pa.default_memory_pool().release_unused()  # the parsers' buffers, which NumPy cannot reuse
    dataset = interpret(config, inputs, shards)
    for group in shards.values():
        for shard in group:
            encode(shard, dataset.scheme, config.missing == "drop")
    wholes = _whole_tests(config, dataset, shards)
    for predictions in dataset.models:
        if predictions.model.counts is None:
            _fill(config, predictions, dataset.scheme.problem, shards, wholes)
    return dataset


def read_input(config: Config, entry: Input) -> list[Shard]:
    first, options = entry.first, read_options(config)
    tables = (first if s is first.source else open_table(s, options) for s in entry.sources)
    return [read_shard(table, entry.plan) for table in tables]


def interpret(config: Config, inputs: list[Input], shards: Shards) -> Dataset:
    """Settle the classes and each model's outputs. Needs the shards' spellings, not their rows."""
    for group in shards.values():
        require_rows(group)
    everything = [shard for group in shards.values() for shard in group]
    scheme = settle(config, everything) if everything else scheme_for_counts(config)
    if everything:
        refuse_stray_classes(config, scheme, next(iter(shards.values())), everything)
    models = []
    for model in config.predictions:
        if model.counts:
            models.append(_from_counts(config, model, scheme.problem))
        else:
            own = shards[model.name, "test"], shards.get((model.name, "validation"), [])
            models.append(Predictions(model, describe_outputs(model, *own, scheme.problem)))
    notes = [*(entry.note() for entry in inputs), *scheme.book.notes]
    notes += [predictions.outputs.note for predictions in models]
    return Dataset(scheme, models, [note for note in dict.fromkeys(notes) if note])


def _from_counts(config: Config, model: Model, problem: Problem) -> Predictions:
    assert model.counts
    count = np.array([model.counts.tp, model.counts.fp, model.counts.fn, model.counts.tn], float)
    index = config.predictions.index(model)
    if problem.task != "binary" or problem.positive is None:
        raise config.error("`counts` need a binary task with a `positive`.", "predictions", index)
    if not count.any() or config.slices or model.validation is not None:
        message = "`counts` cannot all be zero, and have no `slices` or `validation`."
        raise config.error(message, "predictions", index)
    yes, no = problem.positive, 1 - problem.positive
    rows = Rows(np.array([yes, no, yes, no]), np.array([yes, yes, no, no]), count=count)
    account = RowAccount("test", "counts in the config", rows.total, rows.total)
    return Predictions(model, Outputs(), [rows.take(np.flatnonzero(count))], accounts=[account])


def _whole(config: Config, shards: list[Shard]) -> join.Whole:
    return join.with_unique_ids(join.gather(shards), config.repeated_ids == "drop")


def _needs_whole(shards: list[Shard]) -> bool:
    return shards[0].plan.layout.has("id", "group")


def _whole_tests(config: Config, dataset: Dataset, shards: Shards) -> dict[str, join.Whole]:
    """The test inputs that must be seen whole: joined to their truth, and paired."""
    tests = {name: group for (name, split), group in shards.items() if name and split == "test"}
    truth = _whole(config, shards[None, "truth"]) if (None, "truth") in shards else None
    drop, wholes = config.missing == "drop", {}
    for name, group in tests.items():
        if truth is not None or len(tests) > 1 or _needs_whole(group):
            wholes[name] = _whole(config, group)
        if truth is not None:
            wholes[name], note = join.join_truth(wholes[name], truth, drop)
            dataset.notes.append(note)
    if config.baseline in wholes:
        outcomes = pair_with_baseline(wholes, config.baseline, drop)
        for predictions in dataset.models:
            if outcome := outcomes.get(predictions.model.name):
                predictions.paired, predictions.pairing = outcome
    return wholes


def _fill(
    config: Config,
    predictions: Predictions,
    problem: Problem,
    shards: Shards,
    tests: dict[str, join.Whole],
) -> None:
    name = predictions.model.name
    wholes = {"test": tests.get(name)}
    if validation := shards.get((name, "validation")):
        wholes["validation"] = _whole(config, validation) if _needs_whole(validation) else None
    for split, whole in wholes.items():
        parts = getattr(predictions, split)
        if whole is not None:
            parts += clean_rows(whole.frame, predictions.outputs, problem)
        else:
            for shard in shards[name, split]:
                parts += shard_rows(shard, predictions.outputs, problem)
        used = sum(rows.total for rows in parts)
        predictions.accounts.append(account(split, shards[name, split], used))
        if split == "test" and (None, "truth") in shards:
            predictions.accounts.append(account("truth", shards[None, "truth"], used))
    if wholes["test"] is not None and (other := wholes.get("validation")) is not None:
        predictions.overlap = _overlap(other, wholes["test"], predictions.outputs, problem)


def account(split: str, shards: list[Shard], used: int) -> RowAccount:
    source, read = describe([shard.table.source for shard in shards]), sum(s.read for s in shards)
    if not used:
        raise EvalsheetError(f"{source}: no row is left. All lack a value, a match or a weight.")
    return RowAccount(split, source, read, used, read - used, sum(s.skipped for s in shards))


def shard_rows(shard: Shard, outputs: Outputs, problem: Problem) -> list[Rows]:
    """Move an encoded shard's rows out of it."""
    parts = []
    while shard.chunks:
        parts += clean_rows(shard.chunks.pop(0).frame, outputs, problem)
    return parts


def clean_rows(frame: Frame, outputs: Outputs, problem: Problem) -> list[Rows]:
    """The frame's usable rows, if it has any. A row of weight zero is not in the sample."""
    arrays = {key.role: column for key, column in frame.items()}
    scores = arrays.get("score")
    has_groups = GROUP in frame and len(frame[GROUP]) > 0
    rows = Rows(
        truth=frame[TRUTH],
        prediction=arrays.get("prediction"),
        scores=None if scores is None else standard_scores(scores, outputs.score_type, problem),
        confidence=arrays.get("confidence"),
        count=arrays.get("count"),
        weight=arrays.get("weight"),
        square=arrays.get("square"),
        group=join.text_codes(frame[GROUP]) if has_groups else None,
        slices={key.name: column for key, column in frame.items() if key.role == "slice"},
    )
    unusable = frame.get(LACKING, np.False_)
    if WEIGHT in frame:
        unusable = unusable | (frame[WEIGHT] == 0)
    if unusable.any():
        rows = rows.take(np.flatnonzero(~unusable))
    return [rows] if len(rows) else []


def _overlap(
    validation: join.Whole, test: join.Whole, outputs: Outputs, problem: Problem
) -> Overlap:
    overlap = Overlap()
    if GROUP in validation.frame and GROUP in test.frame:
        ours, theirs = (set(pc.unique(w.frame[GROUP]).to_pylist()) for w in (validation, test))
        overlap.groups = len((ours & theirs) - {""})
    if ID in validation.frame and ID in test.frame:
        overlap.same_id = _with_same_id(validation, test, outputs, problem)
    return overlap


def _with_same_id(
    validation: join.Whole, test: join.Whole, outputs: Outputs, problem: Problem
) -> tuple[Rows, Rows] | None:
    found = join.positions_in(test, validation)
    shared = np.flatnonzero(found >= 0)
    frames = validation.take(found[shared]).frame, test.take(shared).frame
    # Both sides must lose the same rows, so neither may drop one for its weight.
    lacking = frames[0][LACKING] | frames[1][LACKING]
    for frame in frames:
        frame.pop(WEIGHT, None)
        frame[LACKING] = lacking
    ours, theirs = (clean_rows(frame, outputs, problem) for frame in frames)
    return (ours[0], theirs[0]) if ours else None
