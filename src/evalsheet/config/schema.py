"""Every config key. The descriptions feed the JSON Schema and the reference in the docs."""

import codecs
import os
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    PrivateAttr,
    model_validator,
)

from evalsheet.config.yaml_text import KeyPath
from evalsheet.errors import EvalsheetError
from evalsheet.results import Average, Format, Task

ScoreType = Literal["probability", "logit", "rank"]


def _as_text(value: Any) -> Any:
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value)
    # Python callers write labels as numbers, booleans and NumPy scalars.
    return str(value) if hasattr(value, "real") else value


def _as_data(value: Any) -> Any:
    if isinstance(value, str | os.PathLike):
        return os.fspath(value)
    if hasattr(value, "__arrow_c_stream__"):
        return value
    raise ValueError("must be a path or a DataFrame")


def _as_list(value: Any) -> Any:
    return [part.strip() for part in value.split(",")] if isinstance(value, str) else value


def _as_encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise ValueError("is not a text encoding, such as utf-8, utf-16 or cp1252") from None
    return codecs.lookup(name).name


Text = Annotated[str, BeforeValidator(_as_text, json_schema_input_type=str | float | bool)]
Data = Annotated[Any, PlainValidator(_as_data, json_schema_input_type=str)]
ClassColumns = Text | dict[Text, Text]
ThresholdSetting = float | Literal["tune"] | dict[Text, float]
Share = Annotated[float, Field(gt=0, le=1)]
Count = Annotated[int, Field(ge=0, le=10**15)]
Beta = Annotated[float, Field(ge=0.001, le=1000)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _without_empty_keys(cls, keys: Any) -> Any:
        """A key with nothing under it, as when its entries are commented out, keeps its default."""
        if not isinstance(keys, Mapping):
            return keys
        fields = cls.model_fields.items()
        defaulted = {k for k, f in fields if not f.is_required() and f.default is not None}
        return {k: value for k, value in keys.items() if value is not None or k not in defaulted}


class Columns(Section):
    truth: ClassColumns | None = Field(None, description="The true label.")
    prediction: ClassColumns | None = Field(None, description="The predicted label.")
    score: ClassColumns | None = Field(
        None,
        description="The positive class's score. For a column per class: a pattern such as "
        '`"p_{class}"`, or a mapping from class to column.',
    )
    confidence: Text | None = Field(None, description="The probability of the predicted class.")
    id: Text | None = Field(None, description="Names each row once. Joins and pairing go by it.")
    weight: Text | None = Field(None, description="A sampling weight, zero or more.")
    group: Text | None = Field(None, description="Rows that belong together, such as a patient's.")
    fold: Text | None = Field(None, description="The cross-validation fold.")


class Counts(Section):
    tp: Count = Field(description="True positives.")
    fp: Count = Field(description="False positives.")
    fn: Count = Field(description="False negatives.")
    tn: Count = Field(description="True negatives.")


class Model(Section):
    name: Text = Field("", description="Defaults to the test file's name.")
    test: Data = Field(None, description="A file, glob or folder of test predictions.")
    validation: Data = Field(None, description="Predictions on other rows, to tune on.")
    counts: Counts | None = Field(None, description="`{tp, fp, fn, tn}`, in place of `test`.")
    columns: Columns = Field(default_factory=Columns, description="Overrides the shared columns.")
    threshold: ThresholdSetting | None = Field(None, description="Overrides the shared one.")
    score_type: ScoreType | None = Field(None, description="Overrides the shared one.")

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.test is None) == (self.counts is None):
            raise ValueError("needs either `test` or `counts`")
        return self


class Domain(Section):
    name: str = Field(description="Printed in the report.")
    beta: Beta | None = Field(description="How many times as much recall counts as precision.")
    why: str = Field(description="The reason for that beta.")
    task: Task | None = Field(None, description="The task that the domain implies.")
    clinical: bool = Field(False, description="Adds diagnostic measures and a decision curve.")


class Tuning(Section):
    objective: Literal["f_beta", "cost", "precision", "recall"] = Field(
        "f_beta", description="What the threshold optimises."
    )
    min_precision: Share | None = Field(None, description="The least precision to accept.")
    min_recall: Share | None = Field(None, description="The least recall to accept.")
    split: Literal["validation", "test"] = Field(
        "validation", description="The rows to tune on. `test` is reported as an error."
    )
    per_label: bool = Field(
        True, description="Multilabel: `false` tunes one threshold, on all labels' counts pooled."
    )

    @model_validator(mode="after")
    def _has_a_limit(self) -> Self:
        limit = {"recall": "min_precision", "precision": "min_recall"}.get(self.objective)
        if limit and getattr(self, limit) is None:
            raise ValueError(f"needs `{limit}`, since {self.objective} alone has a trivial optimum")
        return self


class Costs(Section):
    false_positive: float = Field(gt=0, description="The cost of one false alarm.")
    false_negative: float = Field(gt=0, description="The cost of one miss.")


class Gate(Section):
    metric: str = Field(description="A metric's name.")
    average: Average | None = Field(None, description="Defaults to the headline's.")
    label: Text | None = Field(None, description="One class, in place of an average.")
    model: Text | None = Field(None, description="Defaults to the first model.")
    slice: Text | None = Field(None, description="A column of `slices`: every slice must pass.")
    min: float | None = Field(None, description="The least value that passes.")
    max: float | None = Field(None, description="The greatest value that passes.")
    max_drop: float | None = Field(None, description="The most it may worsen from the baseline.")
    use: Literal["estimate", "bound"] = Field(
        "estimate", description="`bound` judges the unfavourable end of the interval."
    )

    @model_validator(mode="after")
    def _has_one_limit(self) -> Self:
        if [self.min, self.max, self.max_drop].count(None) != 2:
            raise ValueError("needs exactly one of `min`, `max` and `max_drop`")
        if self.label is not None and self.average:
            raise ValueError("takes a `label` or an `average`, not both")
        return self


class Spans(Section):
    mode: Literal["conlleval", "strict"] = Field(
        "conlleval", description="`strict` counts only spans that are well formed in the scheme."
    )
    scheme: Literal["IOB1", "IOB2", "BIOES", "BILOU"] | None = Field(
        None, description="Defaults to the scheme of the true tags."
    )


class Card(Section):
    name: Text | None = Field(None, description="The model's name. Defaults to the subject's.")
    description: Text | None = Field(None, description="What the model is and does.")
    developer: Text | None = Field(None, description="Who built it.")
    version: Text | None = Field(None, description="The version that was evaluated.")
    date: Text | None = Field(None, description="When it was built.")
    model_type: Text | None = Field(None, description="Its architecture or algorithm.")
    license: Text | None = Field(None, description="A licence identifier, such as `mit`.")
    contact: Text | None = Field(None, description="Where to send questions.")
    task: Text | None = Field(None, description="The Hub's task, such as `text-classification`.")
    intended_use: Text | None = Field(None, description="What it is for.")
    intended_users: Text | None = Field(None, description="Who it is for.")
    out_of_scope: Text | None = Field(None, description="What it must not be used for.")
    factors: Text | None = Field(None, description="Groups and conditions that may matter.")
    dataset: Text | None = Field(None, description="Defaults to the test file's stem.")
    evaluation_data: Text | None = Field(None, description="Where the test rows came from.")
    training_data: Text | None = Field(None, description="What it was trained on.")
    ethical_considerations: Text | None = Field(None, description="Risks and mitigations.")
    caveats: Text | None = Field(None, description="Limits that predictions cannot show.")


class Audit(Section):
    frameworks: Annotated[list[str], BeforeValidator(_as_list)] = Field(
        [], description="The frameworks to map the evidence to."
    )
    reference_standard: Text | None = Field(None, description="How the true labels were made.")
    metric_rationale: Text | None = Field(None, description="Why these metrics suit the system.")
    criteria_rationale: Text | None = Field(None, description="When and why the gates were set.")
    sample_size: Text | None = Field(None, description="Why the test set is large enough.")
    oversight: Text | None = Field(None, description="How people oversee the model in use.")
    monitoring: Text | None = Field(None, description="How it is monitored after release.")


def _as_models(value: Any) -> Any:
    entries = value if isinstance(value, list | tuple) else [value]
    return [entry if isinstance(entry, Mapping | Model) else {"test": entry} for entry in entries]


def _as_slicings(value: Any) -> Any:
    entries = _as_list(value)
    if not isinstance(entries, list | tuple):
        return entries
    return [entry if isinstance(entry, list | tuple) else [entry] for entry in entries]


def _as_names(value: Any) -> Any:
    labels = _as_list(value)
    if isinstance(labels, Mapping) or not hasattr(labels, "__iter__"):
        return labels
    labels = list(labels)
    if any(label is None or isinstance(label, Mapping | list) for label in labels):
        raise ValueError(
            "must list labels. Put quotes around one that is called null or holds : or ["
        )
    return {str(label): str(label) for label in labels}


class Config(Section):
    predictions: Annotated[
        list[Model],
        BeforeValidator(_as_models, json_schema_input_type=str | Model | list[str | Model]),
    ] = Field(min_length=1, description="A path, or a list of models. The first is the subject.")
    truth: Data = Field(None, description="A separate file of true test labels.")
    title: Text | None = Field(None, description="The heading of every document.")
    task: Task | None = Field(None, description="Binary and multiclass are inferred.")
    domain: str | Domain = Field(
        "general", description="A built-in domain, or your own as a mapping or a YAML file."
    )
    beta: Beta | None = Field(None, description="Overrides the domain's beta.")
    averaging: Average | None = Field(
        None, description="The headline's. Binary for two classes, micro for spans, else macro."
    )
    positive: Text | None = Field(
        None,
        description="The positive class. Needed unless the labels are 0/1, -1/1, true/false, "
        "yes/no or positive/negative.",
    )
    classes: Annotated[
        dict[Text, Text] | None,
        BeforeValidator(_as_names, json_schema_input_type=list[Text] | dict[str, Text]),
    ] = Field(None, description="The classes in order, or a mapping from code to display name.")
    columns: Columns = Field(default_factory=Columns, description="Which column holds what.")
    score_type: ScoreType | None = Field(None, description="Defaults to `probability`.")
    threshold: ThresholdSetting | None = Field(
        None,
        description="A number on the score's own scale, a mapping per label, or `tune`. Without "
        "it: the predicted labels, else probability 0.5, or the top class.",
    )
    tuning: Tuning = Field(default_factory=Tuning, description="How `threshold: tune` chooses.")
    costs: Costs | None = Field(None, description="Adds the expected cost and a cost curve.")
    prevalence: float | None = Field(
        None, gt=0, lt=1, description="The positive rate in use, to restate precision and cost."
    )
    baseline: Text | None = Field(None, description="The model to compare with: else the last.")
    slices: Annotated[
        list[list[Text]],
        BeforeValidator(_as_slicings, json_schema_input_type=list[str | list[str]]),
    ] = Field([], description="Columns, or lists of columns for intersections.")
    slice_edges: dict[Text, list[float]] = Field(
        {}, description="Where to cut a numeric slice column, as in `{age: [40, 65]}`."
    )
    min_slice_rows: int = Field(10, ge=1, description="Smaller slices show their size only.")
    gates: list[Gate] = Field([], description="Acceptance criteria.")
    checks: dict[str, dict[str, float]] = Field({}, description="Cut-offs, by check.")
    waive: dict[str, Text | None] = Field({}, description="`{check: reason}`, which is printed.")
    fail_on: Literal["error", "warning", "never"] = Field(
        "error", description="The least severity of a finding on the subject that fails the run."
    )
    missing: Literal["error", "drop"] = Field(
        "error", description="What to do with a row that lacks a value or a match."
    )
    repeated_ids: Literal["error", "drop"] = Field(
        "error", description="`drop` keeps one of each set of rows that repeat exactly."
    )
    spans: Spans = Field(default_factory=Spans, description="How tags become spans.")
    card: Card = Field(default_factory=Card, description="The model card's prose.")
    audit: Audit = Field(default_factory=Audit, description="The audit document's prose.")
    confidence: float = Field(0.95, ge=0.5, le=0.9999, description="The level of every interval.")
    seed: int = Field(0, ge=0, description="Seeds the folds of cross-fitted scores.")
    zero_division: int = Field(
        0, ge=0, le=1, description="What an undefined precision or recall counts as in an average."
    )
    encoding: Annotated[str, AfterValidator(_as_encoding)] = Field(
        "utf-8", description="The encoding of text files."
    )
    sheet: Text | None = Field(None, description="The worksheet, where several hold predictions.")
    label_separator: str | None = Field(
        None, min_length=1, description="Multilabel: what separates the labels in one cell."
    )
    formats: Annotated[list[Format], BeforeValidator(_as_list)] = Field(
        ["html", "json"], min_length=1, description="What to write, as `--format`."
    )
    templates: Data = Field(None, description="A folder whose files override built-in templates.")
    logo: Data = Field(None, description="A PNG, JPEG or SVG file for the page heading.")

    _file: Path | None = PrivateAttr(None)
    _folder: Path = PrivateAttr(default_factory=Path)
    _lines: dict[KeyPath, int] = PrivateAttr(default_factory=dict)

    @property
    def file(self) -> Path | None:
        return self._file

    @property
    def folder(self) -> Path:
        """What relative paths start from."""
        return self._folder

    @property
    def policy(self) -> Domain:
        """The domain, which loading has looked up."""
        assert isinstance(self.domain, Domain)
        return self.domain

    @property
    def headline_beta(self) -> float:
        return self.beta or self.policy.beta or 1.0

    def error(self, message: str, *keys: str | int) -> EvalsheetError:
        """An error about a key, with its line where the config is a file."""
        return config_error(self._file, self._lines, keys, message)


def config_error(
    file: Path | None, lines: dict[KeyPath, int], keys: KeyPath, message: str
) -> EvalsheetError:
    while keys and keys not in lines:
        keys = keys[:-1]
    place = f"{file}, line {lines[keys]}" if file and keys else file
    return EvalsheetError(f"{place}: {message}" if place else message[0].upper() + message[1:])
