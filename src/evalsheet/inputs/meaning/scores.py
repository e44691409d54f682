"""What a model's scores are, and the one form in which later stages get them."""

from dataclasses import dataclass

import numpy as np

from evalsheet.arrays import Array
from evalsheet.config import Model
from evalsheet.config.schema import ScoreType
from evalsheet.config.yaml_text import as_yaml
from evalsheet.errors import EvalsheetError
from evalsheet.inputs.layout import SCORE
from evalsheet.inputs.rows import Problem
from evalsheet.inputs.shard import Shard
from evalsheet.wording import quoted


@dataclass(frozen=True)
class Outputs:
    """What a model's test file gives."""

    labels: bool = True
    score_type: ScoreType | None = None
    """None without scores."""
    note: str | None = None
    scale: str | None = None
    """What a threshold applies to, where that is not simply a column."""


def describe_outputs(
    model: Model, shards: list[Shard], validation: list[Shard], problem: Problem
) -> Outputs:
    """`shards` are the model's test shards."""
    validation = [shard for shard in validation if shard.plan.layout.has("score")]
    layout, name = shards[0].plan.layout, shards[0].table.source.name
    has_labels = layout.has("prediction")
    if not layout.has("score"):
        is_implied = layout.has("confidence") and problem.positive is not None
        return Outputs(has_labels, "probability" if is_implied else None)
    if SCORE in layout.columns and problem.positive is None:
        raise EvalsheetError(_single_score_advice(name, layout.columns[SCORE], problem))
    is_pair = problem.positive is not None and len(layout.classes("score")) == 2
    if model.score_type == "logit" and is_pair:
        scale = "The score is the positive class's logit minus the other class's."
        return Outputs(has_labels, "logit", scale=scale)
    if model.score_type in ("logit", "rank"):
        return Outputs(has_labels, model.score_type)
    if not any(outside := [_is_outside(group) for group in (shards, validation) if group]):
        return Outputs(has_labels, "probability")
    span = _span(shards if outside[0] else validation)
    could_rank = has_labels or model.threshold is not None
    # Two logits rank by their difference, and two files on different scales not at all.
    if model.score_type is None and could_rank and all(outside) and not is_pair:
        return Outputs(has_labels, "rank", f"{span}, so they count as ranks, not probabilities.")
    mismatch = "" if all(outside) else " The other split's are within 0 to 1: check their scales."
    raise EvalsheetError(
        f"{span}, so they are not probabilities.{mismatch} Set `score_type: logit` for log-odds, "
        "or `score_type: rank` with a `threshold` for any other scale."
    )


def _range(shards: list[Shard]) -> tuple[float, float]:
    return min(s.score_range[0] for s in shards), max(s.score_range[1] for s in shards)


def _is_outside(shards: list[Shard]) -> bool:
    low, high = _range(shards)
    return low < 0 or high > 1


def _span(shards: list[Shard]) -> str:
    low, high = _range(shards)
    return f"{shards[0].table.source.name}: the scores run from {low:.10g} to {high:.10g}"


def _single_score_advice(file: str, column: str, problem: Problem) -> str:
    place = f"{file}, column {quoted(column)}"
    if problem.task == "binary":
        return f"{place}: whose score is it? Name that class as `positive`."
    return (
        f"{place}: one score cannot rank {len(problem.classes):,} classes. Give a column per "
        'class, as in `columns: {score: "p_{class}"}`. If it is the probability of the predicted '
        f"class, set `columns: {{confidence: {as_yaml(column)}, score: null}}`."
    )


def standard_scores(scores: Array, score_type: ScoreType | None, problem: Problem) -> Array:
    """One line for a positive class, else one per class. Logits become one-vs-rest log-odds."""
    if len(scores) == 1 or problem.task == "multilabel":
        return scores
    if problem.positive is None:
        return _against_the_rest(scores) if score_type == "logit" else scores
    own, other = scores[problem.positive], scores[1 - problem.positive]
    line = own - other if score_type == "logit" else own.copy()  # a view would keep both alive
    return line[np.newaxis]


def _against_the_rest(logits: Array) -> Array:
    """The log-odds of each softmax probability, which keep their order where it rounds to 1."""
    columns, top = np.arange(logits.shape[1]), logits.argmax(axis=0)
    highest = logits[top, columns]
    shares = np.exp(logits - highest)
    total = shares.sum(axis=0)
    shares[top, columns] = 0  # its own result is replaced below
    odds = logits - highest - np.log(total - shares)
    # The top class holds nearly all of the total, so its rest is summed afresh, not subtracted.
    others = logits.copy()
    others[top, columns] = -np.inf
    second = others.max(axis=0)
    odds[top, columns] = highest - second - np.log(np.exp(others - second).sum(axis=0))
    return odds
