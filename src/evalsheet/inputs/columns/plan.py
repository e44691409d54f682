"""Open every input of a config, and decide which columns to read from each."""

from dataclasses import dataclass, replace

from evalsheet.config import Columns, Config, Model
from evalsheet.config.yaml_text import as_yaml
from evalsheet.errors import EvalsheetError
from evalsheet.inputs.columns.infer import (
    OutputFinder,
    UnnamedColumnsError,
    infer_join_id,
    infer_truth,
)
from evalsheet.inputs.columns.sample import Sample, TrueLabels
from evalsheet.inputs.columns.score_columns import unused_scores
from evalsheet.inputs.formats import Table, open_table, read_options
from evalsheet.inputs.layout import ID, PLACEHOLDER, Key, Layout
from evalsheet.inputs.names import DEFAULTS, folded
from evalsheet.inputs.shard import Plan
from evalsheet.inputs.sources import Source, describe, find_sources
from evalsheet.wording import quoted, quoted_listing


@dataclass(frozen=True)
class Input:
    """One entry of the config that names data."""

    model: str | None
    split: str
    sources: list[Source]
    first: Table
    """The first of them that has rows."""
    plan: Plan
    hint: str | None = None

    def note(self) -> str | None:
        """What was inferred, as the line of config that would say the same."""
        inferred, name = self.plan.layout.inferred, describe(self.sources)
        reading = f"{name} was read as `columns: {as_yaml(inferred)}`." if inferred else None
        return " ".join(filter(None, [reading, self.hint])) or None


@dataclass
class _Draft:
    """An input whose columns are being found."""

    sources: list[Source]
    sample: Sample
    layout: Layout

    @property
    def table(self) -> Table:
        return self.sample.table


def plan_inputs(config: Config) -> list[Input]:
    drafts = [
        (model, split, _open(config, data))
        for model in config.predictions
        for split in ("test", "validation")
        if (data := getattr(model, split)) is not None
    ]
    if config.truth is None or not drafts:
        return [_plan(config, model, split, draft, None) for model, split, draft in drafts]
    truth, columns = _open(config, config.truth), drafts[0][0].columns
    _bind_join_id(config, columns, truth, [draft for _, split, draft in drafts if split == "test"])
    _bind_context(config, truth, columns, required=set())
    _bind_truth(config, truth, columns, is_alone=True)
    plan = _with_settings(config, truth.layout)
    inputs = [Input(None, "truth", truth.sources, truth.table, plan)]
    for model, split, draft in drafts:
        inputs.append(_plan(config, model, split, draft, truth if split == "test" else None))
    return inputs


def _slice_columns(config: Config, columns: Columns) -> list[str]:
    names = [name for slicing in config.slices for name in slicing]
    return list(dict.fromkeys([*names, columns.fold] if columns.fold else names))


def _open(config: Config, data: object) -> _Draft:
    sources = find_sources(data, config.folder)
    if not isinstance(data, str):
        sources = [replace(sources[0], name=_frame_name(config, data))]
    for source in sources:  # Spark and Dask write a shard for an empty partition too
        table = open_table(source, read_options(config))
        with table.streaming([0]) as batches:
            if source is sources[-1] or any(map(len, batches)):
                break
    return _Draft(sources, Sample(table), Layout())


def _frame_name(config: Config, frame: object) -> str:
    """So that a message can tell a run's frames apart."""
    if frame is config.truth:
        return "truth DataFrame"
    model = next(m for m in config.predictions if m.test is frame or m.validation is frame)
    name = "DataFrame" if model.test is frame else "validation DataFrame"
    return name if len(config.predictions) == 1 else f"{name} of {quoted(model.name)}"


def _plan(config: Config, model: Model, split: str, draft: _Draft, truth: _Draft | None) -> Input:
    layout, columns = draft.layout, model.columns
    if split == "test":
        slices = {Key("slice", name) for name in _slice_columns(config, columns)}
        needed = {Key("weight"), Key("group"), *slices} - set(truth.layout.columns if truth else ())
        _bind_context(config, draft, columns, needed | {ID})
    else:
        _bind_context(config, draft, columns, {Key("weight")}, slices=False)
    if truth is None:
        _bind_truth(config, draft, columns, is_alone=False)
    elif columns.truth is None:  # a second copy of the truth is checked against the first
        layout.bind_role(draft.table, "truth", columns)
    holder = truth or draft
    labels = TrueLabels(config, holder.sources, holder.sample, holder.layout)
    hint = _bind_outputs(config, draft, columns, labels)
    is_alone = truth is None and len(config.predictions) == 1 and config.task != "multilabel"
    collapse = is_alone and not layout.has("score", "confidence", "id", "group")
    plan = _with_settings(config, layout, collapse)
    return Input(model.name, split, draft.sources, draft.table, plan, hint)


def _with_settings(config: Config, layout: Layout, collapse: bool = False) -> Plan:
    return Plan(layout, config.slice_edges, config.task == "multilabel", collapse)


def _named(config: Config, columns: Columns) -> set[str]:
    """The columns that the config gives a role by name."""
    names = {name for _, name in columns if isinstance(name, str) and PLACEHOLDER not in name}
    return names | set(_slice_columns(config, columns))


def _bind_join_id(config: Config, columns: Columns, truth: _Draft, tests: list[_Draft]) -> None:
    if "id" in columns.model_fields_set or truth.table.find(DEFAULTS["id"]):
        return
    if (name := infer_join_id(truth.sample, tests[0].sample, _named(config, columns))) is not None:
        for draft in (truth, *tests):
            draft.layout.bind(draft.table, ID, name)
            draft.layout.inferred["id"] = name


def _bind_context(
    config: Config, draft: _Draft, columns: Columns, required: set[Key], slices: bool = True
) -> None:
    """The columns that describe a row: its id, weight, group and slices."""
    names = {Key(role): getattr(columns, role) for role in ("id", "weight", "group")}
    if slices:
        names |= {Key("slice", name): name for name in _slice_columns(config, columns)}
    for key, name in names.items():
        if name is not None:
            draft.layout.bind(draft.table, key, name, key in required)
    is_taken = DEFAULTS["id"] in map(folded, _slice_columns(config, columns))
    if not (is_taken or draft.layout.has("id") or columns.id):
        draft.layout.bind_role(draft.table, "id", columns)


def _bind_truth(config: Config, draft: _Draft, columns: Columns, is_alone: bool) -> None:
    table, layout = draft.table, draft.layout
    layout.bind_role(table, "truth", columns, lambda: list(config.classes or ()))
    if not layout.has("truth"):
        # In a truth file, the name of the predictions' column is free to mean the truth.
        named = set() if is_alone else _named(config, columns)
        reserved = {table.header[at] for name in named for at in table.find(name)}
        infer_truth(table, layout, reserved, is_alone)
    _refuse_class_columns(config, draft, "truth")


def _bind_outputs(
    config: Config, draft: _Draft, columns: Columns, labels: TrueLabels
) -> str | None:
    """Returns a hint about columns that were left unused, though they look like scores."""
    table, layout, hint = draft.table, draft.layout, None
    for role in ("prediction", "confidence", "score"):
        layout.bind_role(table, role, columns, lambda: labels.as_in(table.header, labels.all))
    if columns.prediction is None and columns.score is None:
        OutputFinder(draft.sample, layout, columns, labels).infer()
        if "score" not in columns.model_fields_set:
            hint = unused_scores(draft.sample, layout, labels)
    _refuse_class_columns(config, draft, "prediction")
    if not layout.has("prediction", "score"):
        advice = "Name them, as in `columns: {prediction: NAME}` or `columns: {score: NAME}`."
        raise UnnamedColumnsError(
            f"{table.source.name}: no predicted labels or scores among "
            f"{quoted_listing(table.header, most=12)}. {hint or advice}",
            table.header,
        )
    _refuse_truth_as_output(draft)
    return hint


def _refuse_truth_as_output(draft: _Draft) -> None:
    table, layout = draft.table, draft.layout
    truth = {name for key, name in layout.columns.items() if key.role == "truth"}
    for key, name in layout.columns.items():
        if key.role in ("prediction", "score") and name in truth:
            raise EvalsheetError(
                f"{table.source.name}: the column {quoted(name)} is both the truth and "
                f"the {key.role}. Correct `columns`."
            )


def _refuse_class_columns(config: Config, draft: _Draft, role: str) -> None:
    if draft.layout.classes(role) and config.task != "multilabel":
        raise EvalsheetError(
            f"{draft.table.source.name}: `columns.{role}` names a column per label, which needs "
            "`task: multilabel`."
        )
