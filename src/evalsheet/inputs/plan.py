"""Open every input of a config, and decide which columns to read from each."""

import functools
import itertools
import json
from dataclasses import dataclass

from evalsheet.config import Columns, Config, Model
from evalsheet.errors import EvalsheetError
from evalsheet.inputs import label_sets
from evalsheet.inputs.cells import canonical, is_missing_word
from evalsheet.inputs.formats import Table, open_table, read_options
from evalsheet.inputs.infer import infer_outputs, infer_truth
from evalsheet.inputs.layout import PLACEHOLDER, TRUTH, Key, KnownLabels, Layout
from evalsheet.inputs.names import positions
from evalsheet.inputs.shard import Plan, read_shard
from evalsheet.inputs.sources import Source, describe, find_sources
from evalsheet.wording import quoted_listing


@dataclass(frozen=True)
class Input:
    """One entry of the config that names data."""

    model: str | None
    split: str
    sources: list[Source]
    first: Table
    plan: Plan

    def note(self) -> str | None:
        """What was inferred, as the line of config that would say the same."""
        settings = ", ".join(
            f"{role}: {json.dumps(column, ensure_ascii=False)}"
            for role, column in self.plan.layout.inferred.items()
        )
        return (
            f"{describe(self.sources)} was read as columns: {{{settings}}}." if settings else None
        )


def plan_inputs(config: Config) -> list[Input]:
    inputs = []
    truth = _plan_truth(config) if config.truth is not None else None
    for model in config.predictions:
        for split in ("test", "validation"):
            if (data := getattr(model, split)) is not None:
                sources = find_sources(data, config.folder)
                inputs.append(
                    _plan(config, model, split, sources, truth if split == "test" else None)
                )
    return [truth, *inputs] if truth else inputs


def slice_columns(config: Config, columns: Columns) -> list[str]:
    names = [name for slicing in config.slices for name in slicing]
    return list(dict.fromkeys([*names, columns.fold] if columns.fold else names))


def _plan_truth(config: Config) -> Input:
    sources = find_sources(config.truth, config.folder)
    table, layout = open_table(sources[0], read_options(config)), Layout()
    columns = config.predictions[0].columns
    _bind_context(config, table, layout, columns, required=set())
    _bind_truth(config, table, layout, columns)
    return Input(None, "truth", sources, table, _with_settings(config, layout, collapse=False))


def _plan(
    config: Config, model: Model, split: str, sources: list[Source], truth: Input | None
) -> Input:
    table, layout, columns = open_table(sources[0], read_options(config)), Layout(), model.columns
    if split == "test":
        elsewhere = set(truth.plan.layout.columns) if truth else set()
        needed = {
            Key("weight"),
            Key("group"),
            *(Key("slice", n) for n in slice_columns(config, columns)),
        }
        _bind_context(config, table, layout, columns, (needed - elsewhere) | {Key("id")})
    else:
        _bind_context(config, table, layout, columns, {Key("weight")}, slices=False)
    if truth is None:
        _bind_truth(config, table, layout, columns)
    elif columns.truth is None:  # a second copy of the truth is checked against the first
        layout.bind_role(table, "truth", columns, list)
    own = Input(model.name, split, sources, table, _with_settings(config, layout, collapse=False))
    labels = functools.cache(functools.partial(_known_labels, config, truth or own))
    _bind_outputs(config, table, layout, columns, labels)
    is_alone = truth is None and len(config.predictions) == 1 and config.task != "multilabel"
    collapse = is_alone and not layout.has("score", "confidence", "id", "group")
    return Input(model.name, split, sources, table, _with_settings(config, layout, collapse))


def _with_settings(config: Config, layout: Layout, collapse: bool) -> Plan:
    return Plan(layout, config.slice_edges, config.task == "multilabel", collapse)


def _bind_context(
    config: Config,
    table: Table,
    layout: Layout,
    columns: Columns,
    required: set[Key],
    slices: bool = True,
) -> None:
    """The columns that describe a row: its id, weight, group and slices."""
    names = {Key(role): getattr(columns, role) for role in ("id", "weight", "group")}
    if slices:
        names |= {Key("slice", name): name for name in slice_columns(config, columns)}
    for key, name in names.items():
        if name is not None:
            layout.bind(table, key, name, key in required)
    is_taken = positions(table.header, "id") and "id" in [str(n).casefold() for n in names.values()]
    if columns.id is None and not is_taken:
        layout.bind_role(table, "id", columns, list)


def _bind_truth(config: Config, table: Table, layout: Layout, columns: Columns) -> None:
    layout.bind_role(table, "truth", columns, lambda: list(config.classes or ()))
    if not layout.has("truth"):
        named = [name for _, name in columns if isinstance(name, str) and PLACEHOLDER not in name]
        infer_truth(
            table, layout, {table.header[i] for n in named for i in positions(table.header, n)}
        )
    _refuse_class_columns(config, table, layout, "truth")


def _bind_outputs(
    config: Config, table: Table, layout: Layout, columns: Columns, labels: KnownLabels
) -> None:
    for role in ("prediction", "confidence", "score"):
        layout.bind_role(table, role, columns, labels)
    if columns.prediction is None and columns.score is None:
        infer_outputs(table, layout, columns, labels)
    _refuse_class_columns(config, table, layout, "prediction")
    if not layout.has("prediction", "score"):
        raise EvalsheetError(
            f"{table.source.name}: no predicted labels or scores among "
            f"{quoted_listing(table.header, most=12)}. Name them in a config, as in "
            "`columns: {prediction: NAME}` or `columns: {score: NAME}`."
        )
    truth = {name for key, name in layout.columns.items() if key.role == "truth"}
    for key, name in layout.columns.items():
        if key.role in ("prediction", "score") and name in truth:
            raise EvalsheetError(
                f"{table.source.name}: the column {quoted_listing([name])} is both the truth and "
                f"the {key.role}. Correct `columns`."
            )


def _refuse_class_columns(config: Config, table: Table, layout: Layout, role: str) -> None:
    if layout.classes(role) and config.task != "multilabel":
        raise EvalsheetError(
            f"{table.source.name}: `columns.{role}` names a column per label, which needs "
            "`task: multilabel`."
        )


def _known_labels(config: Config, source: Input, head: bool = False) -> list[str]:
    """The classes, for finding their columns. Costs a pass over the truth column."""
    layout = source.plan.layout
    if own := layout.classes("truth"):
        return own
    if config.classes:
        by_name = all(positions(source.first.header, name) for name in config.classes.values())
        return list(config.classes.values() if by_name else config.classes)
    plan = Plan(Layout({TRUTH: layout.columns[TRUTH]}), {}, source.plan.label_sets, collapse=True)
    tables = (open_table(shard, read_options(config)) for shard in source.sources)
    most = 1 if head and not plan.label_sets else None
    shards = (read_shard(table, plan, most) for table in itertools.islice(tables, most))
    seen = {text for shard in shards for text in shard.spellings.get(TRUTH, ())}
    if plan.label_sets:
        separator = label_sets.find_separator(seen, config, describe(source.sources))
        seen = label_sets.labels_in(seen, separator)
    labels = {canonical(text): text for text in sorted(seen)}
    has_column = functools.partial(positions, source.first.header)
    return [t for t in labels.values() if not is_missing_word(t) or (t.isalpha() and has_column(t))]
