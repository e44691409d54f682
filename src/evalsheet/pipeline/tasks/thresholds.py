"""Decide how a model's scores become predictions: by default, by the config, or by tuning."""

import numpy as np

from evalsheet.checks.case import Decision
from evalsheet.config import Config, Model
from evalsheet.errors import EvalsheetError
from evalsheet.inputs.meaning.scheme import Scheme
from evalsheet.inputs.meaning.scores import Outputs
from evalsheet.inputs.rows import Problem
from evalsheet.metrics.catalogue import metric_title
from evalsheet.results import Threshold
from evalsheet.tally.steps import POSITIVE, Steps
from evalsheet.tally.summary import POOLED, Summary
from evalsheet.wording import quoted, quoted_listing


def default_threshold(score_type: str | None) -> float | None:
    return {"probability": 0.5, "logit": 0.0}.get(score_type or "")


def threshold_error(config: Config, model: Model, message: str) -> EvalsheetError:
    index = [own.name for own in config.predictions].index(model.name)
    is_shared = model.threshold is not None and model.threshold == config.threshold
    keys = ("threshold",) if is_shared else ("predictions", index, "threshold")
    return config.error(message, *keys)


def fixed_decision(
    config: Config, model: Model, outputs: Outputs, scheme: Scheme
) -> Decision | None:
    """The decision, unless it has yet to be tuned."""
    problem, setting = scheme.problem, model.threshold
    if setting is None:
        return _default_decision(config, model, outputs, problem)
    if not outputs.score_type:
        message = (
            f"`threshold` needs scores, and {quoted(model.name)} has none. Set `columns.score`."
        )
        raise threshold_error(config, model, message)
    if not problem.has_threshold:
        message = "`threshold` needs a positive class. In a multiclass task the top class wins."
        raise threshold_error(config, model, message)
    if setting == "tune":
        return None
    values = np.array(
        _per_label(config, model, scheme, setting) if isinstance(setting, dict) else setting
    )
    if outputs.score_type == "probability" and not np.all((values >= 0) & (values <= 1)):
        message = "the scores are probabilities, so `threshold` must be between 0 and 1."
        raise threshold_error(config, model, message)
    threshold = values if values.size > 1 else float(values.item())
    return Decision(threshold, "config", "The threshold is fixed in the config.")


def _default_decision(config: Config, model: Model, outputs: Outputs, problem: Problem) -> Decision:
    if outputs.labels:
        return Decision()
    if not problem.has_threshold:
        return Decision(description="Each row is given the class with its highest score.")
    if (default := default_threshold(outputs.score_type)) is None:
        raise threshold_error(config, model, "ranks have no default cut. Set a `threshold`.")
    return Decision(default, "default", "The threshold is the default, a probability of 0.5.")


def _per_label(
    config: Config, model: Model, scheme: Scheme, given: dict[str, float]
) -> list[float]:
    problem = scheme.problem
    by_code = {scheme.book.named(label, config, "threshold"): cut for label, cut in given.items()}
    codes = range(len(problem.classes)) if problem.positive is None else [problem.positive]
    if odd := [problem.classes[code] for code in sorted(set(codes) ^ set(by_code))]:
        message = f"`threshold` needs one entry for each scored label. Check {quoted_listing(odd)}."
        raise threshold_error(config, model, message)
    return [by_code[code] for code in codes]


def tuned_decision(config: Config, model: Model, summary: Summary) -> Decision:
    """`summary` is of the rows to tune on."""
    split, rankings = config.tuning.split, summary.class_steps
    if not rankings:
        message = f"the {split} file of {quoted(model.name)} has no scores to tune on."
        raise threshold_error(config, model, message)
    labels = summary.recipe.problem.labels
    how = f"tuned on the {split} rows for {_goal(config)}"
    if POOLED in summary.steps and not config.tuning.per_label:
        cut = _best(config, model, summary.steps[POOLED], "any label")
        return Decision(cut, split, f"One threshold is {how}, on all labels' counts pooled.")
    cuts = [_best(config, model, steps, quoted(labels[code])) for code, steps in rankings.items()]
    if (positive := summary.recipe.problem.positive) is not None:
        if summary.recipe.problem.averaging != "binary":
            how += f", for the class {quoted(labels[positive])} and not for the average"
        return Decision(cuts[0], split, f"The threshold is {how}.")
    return Decision(np.array(cuts), split, f"Each label's threshold is {how}.")


def _best(config: Config, model: Model, steps: Steps, label: str) -> float:
    tuning = config.tuning
    if not steps.totals[POSITIVE]:
        raise threshold_error(
            config,
            model,
            f"the {tuning.split} rows have no row of {label}, so its threshold cannot be tuned. "
            "Add such rows, or set a fixed `threshold`.",
        )
    if "tuned" not in steps.best:
        limits = [key for key in ("min_precision", "min_recall") if getattr(tuning, key)]
        raise config.error(
            f"no threshold meets `{'` and `'.join(limits)}` for {label} on the {tuning.split} rows "
            f"of {quoted(model.name)}. Lower the limit.",
            "tuning",
            limits[0],
        )
    return steps.best["tuned"].threshold


def _goal(config: Config) -> str:
    tuning = config.tuning
    goal = {
        "f_beta": f"the best {metric_title('f_beta', config.headline_beta)}",
        "cost": "the least expected cost",
    }.get(tuning.objective, f"the most {tuning.objective}")
    limits = {"precision": tuning.min_precision, "recall": tuning.min_recall}
    return goal + "".join(f", at a {k} of {v:g} or more" for k, v in limits.items() if v)


def threshold_rows(model: str, decision: Decision, classes: list[str]) -> list[Threshold]:
    if decision.threshold is None or decision.source is None:
        return []
    if isinstance(decision.threshold, float):
        return [Threshold(model, None, decision.threshold, decision.source)]
    pairs = zip(classes, decision.threshold.tolist(), strict=True)
    return [Threshold(model, label, value, decision.source) for label, value in pairs]
