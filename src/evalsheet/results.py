"""What an evaluation found, as plain data: the content of results.json.

Every number that a document shows is here. Stored files must keep opening, so a new field
needs a default, and any other change needs a new schema_version and a migration.
"""

from dataclasses import dataclass, field
from typing import Any, Literal

Task = Literal["binary", "multiclass", "multilabel", "spans", "detection"]
Average = Literal["binary", "macro", "weighted", "micro", "samples"]
Source = Literal["default", "config", "validation", "test"]
Status = Literal["flagged", "passed", "not_checked", "waived"]
Severity = Literal["error", "warning", "note"]
FailOn = Literal["error", "warning", "never"]
Format = Literal["html", "json", "pdf", "csv", "markdown", "junit", "card", "audit"]
Slice = dict[str, str]


def nearest_averages(averaging: Average) -> tuple[Average | None, ...]:
    """Where to look for a metric, in order. Gates and documents must find the same figure."""
    return averaging, None, "binary", "macro"


def item_noun(task: Task) -> str:
    """What the counts of a class are counts of."""
    return {"spans": "span", "detection": "object"}.get(task, "row")


@dataclass(slots=True)
class Estimate:
    """One metric with its interval. An undefined value is null, with a reason."""

    model: str
    metric: str
    average: Average | None
    label: str | None
    slice: Slice | None
    value: float | None
    low: float | None
    high: float | None
    method: str | None
    n: int
    reason: str | None = None


@dataclass(slots=True)
class Difference:
    """A model's value minus the baseline's, on the same rows."""

    model: str
    baseline: str
    metric: str
    average: Average | None
    label: str | None
    slice: Slice | None
    value: float | None
    low: float | None
    high: float | None
    p_value: float | None
    method: str | None
    better: str | None = None
    """The name of the better model, or null while the interval includes zero."""


@dataclass(slots=True)
class Comparison:
    """Whether a model could be paired with the baseline, and the rows that only one gets right."""

    model: str
    baseline: str
    paired: bool
    basis: str
    only_model_right: int | None = None
    only_baseline_right: int | None = None


@dataclass(slots=True)
class Threshold:
    """Scores at or above the value count as positive."""

    model: str
    label: str | None
    value: float
    source: Source


@dataclass(slots=True)
class Finding:
    """The outcome of one check on one model."""

    check: str
    model: str
    status: Status
    severity: Severity
    message: str
    evidence: dict[str, Any]
    waiver: str | None = None

    def reaches(self, fail_on: FailOn) -> bool:
        """Whether it fails the run, if it is about the subject."""
        failing = {"error": ["error"], "warning": ["error", "warning"], "never": []}[fail_on]
        return self.status == "flagged" and self.severity in failing


@dataclass(slots=True)
class GateResult:
    """One acceptance criterion, judged on the unrounded value."""

    metric: str
    model: str
    value: float | None
    passed: bool
    average: Average | None
    label: str | None
    slice: str | None
    criterion: str
    message: str
    not_judged: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Curve:
    """Points on the test rows' curves, from the highest threshold down."""

    model: str
    label: str | None
    prevalence: float | None
    threshold: list[float]
    precision: list[float]
    recall: list[float]
    f_beta: list[float]
    false_positive_rate: list[float] | None = None
    cost: list[float] | None = None


@dataclass(slots=True)
class ClassCounts:
    """One class against the rest. Only `rows` ignores the weights."""

    label: str
    rows: int
    tp: float
    fp: float
    fn: float


@dataclass(slots=True)
class Confusion:
    """The cells of the confusion matrix that are not empty, as positions in `labels`."""

    labels: list[str]
    truth: list[int]
    prediction: list[int]
    count: list[float]


@dataclass(slots=True)
class Trivial:
    """What a rule that ignores the input scores on the same rows."""

    rule: str
    headline: float
    accuracy: float | None = None
    average_precision: float | None = None


@dataclass(slots=True)
class Scenario:
    """Test results under other conditions: another threshold, share flagged or prevalence."""

    name: str
    setting: float
    metrics: list[Estimate]


@dataclass(slots=True)
class Optimum:
    """Where a metric peaks on the validation rows."""

    metric: str
    threshold: float
    value: float


@dataclass(slots=True)
class CalibrationBin:
    rows: int
    predicted: float
    observed: float
    low: float
    high: float


@dataclass(slots=True)
class Histogram:
    """The share of each class whose probability falls between neighbouring edges."""

    edges: list[float]
    positive: list[float]
    negative: list[float]


@dataclass(slots=True)
class DecisionCurve:
    """Net benefit per row at each threshold probability."""

    threshold: list[float]
    model: list[float]
    treat_all: list[float]


@dataclass(slots=True)
class SliceSize:
    slice: Slice
    rows: int
    positives: int | None
    measured: bool
    fold: bool = False


@dataclass(slots=True)
class RowAccount:
    """Where the rows of one input went. Empty rows and repeated headers are skipped, not read."""

    split: str
    source: str
    read: int
    used: int
    dropped: int = 0
    skipped: int = 0


@dataclass(slots=True)
class ModelReport:
    """All about one model that is not a row of the shared tables."""

    name: str
    decision: str
    accounts: list[RowAccount]
    counts: list[ClassCounts]
    confusion: Confusion | None = None
    trivial: Trivial | None = None
    operating_points: list[Scenario] = field(default_factory=list)
    optima: list[Optimum] = field(default_factory=list)
    top_shares: list[Scenario] = field(default_factory=list)
    restated: Scenario | None = None
    calibration: list[CalibrationBin] = field(default_factory=list)
    histogram: Histogram | None = None
    decision_curve: DecisionCurve | None = None
    slices: list[SliceSize] = field(default_factory=list)
    span_errors: dict[str, int] | None = None


@dataclass(slots=True)
class MetricNote:
    title: str
    meaning: str


@dataclass(slots=True)
class CheckNote:
    title: str
    cause: str
    detects: str
    why: str
    remedy: str


@dataclass(slots=True)
class Clause:
    """A framework's clause, what in the document bears on it, and what was not provided."""

    clause: str
    asks: str
    evidence: list[str]
    missing: list[str]


@dataclass(slots=True)
class Framework:
    name: str
    edition: str
    clauses: list[Clause]


@dataclass(slots=True)
class InputFile:
    """A path relative to the config. Data passed in memory has no hash."""

    path: str
    sha256: str | None
    size: int | None


@dataclass(slots=True)
class Provenance:
    created: str
    inputs: list[InputFile]
    versions: dict[str, str]
    git_commit: str | None
    config: dict[str, Any]


@dataclass(kw_only=True, repr=False)
class Results:
    """One evaluation. The first model is its subject."""

    schema_version: Literal[1] = 1
    title: str
    task: Task
    domain: str
    beta: float | None
    beta_reason: str
    clinical: bool
    headline: str
    averaging: Average | None
    positive: str | None
    classes: list[str]
    confidence: float
    unit: str
    """What the intervals treat as independent: a row, group, sentence or image."""
    weighted: bool
    passed: bool
    fail_on: FailOn
    baseline: str | None
    models: list[ModelReport]
    metrics: list[Estimate]
    differences: list[Difference]
    comparisons: list[Comparison]
    thresholds: list[Threshold]
    findings: list[Finding]
    gates: list[GateResult]
    curves: list[Curve]
    notes: list[str]
    """How the input was read: what was inferred, joined or merged."""
    conventions: list[str]
    metric_notes: dict[str, MetricNote]
    method_notes: dict[str, str] = field(default_factory=dict)
    check_notes: dict[str, CheckNote]
    card: dict[str, str]
    audit: dict[str, str]
    frameworks: list[Framework]
    logo: str | None
    """A data URL."""
    templates: dict[str, str]
    """The text of the templates that override the built-in ones, by file name."""
    provenance: Provenance
