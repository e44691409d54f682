"""Binary, multiclass and multilabel tasks: from each model's rows to its scorecards."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from evalsheet.checks.case import Case, Decision
from evalsheet.config import Config
from evalsheet.inputs.columns.plan import plan_inputs
from evalsheet.inputs.dataset import Dataset, Predictions, load_dataset
from evalsheet.inputs.rows import Problem
from evalsheet.metrics.curves import probability_marks
from evalsheet.metrics.measure import Kind, Wanted
from evalsheet.metrics.operating import TOP_SHARES, usual_objectives
from evalsheet.metrics.scorecard import Scorecard, measure_all
from evalsheet.metrics.trivial import trivial_of
from evalsheet.pipeline.run import ModelRun, Progress, Run, settings_of
from evalsheet.pipeline.tasks.conventions import classification_conventions
from evalsheet.pipeline.tasks.details import curves_of, report_of
from evalsheet.pipeline.tasks.thresholds import (
    default_threshold,
    fixed_decision,
    threshold_rows,
    tuned_decision,
)
from evalsheet.results import SliceSize
from evalsheet.tally.steps import StepRule
from evalsheet.tally.summary import Summaries, Summary, summarise
from evalsheet.tally.tally import Recipe
from evalsheet.wording import counted

Summariser = Callable[[list[Any], Recipe, StepRule], Summaries]
"""Reduces a split's parts, here or on a cluster, and may empty the list."""


def run_classification(config: Config, progress: Progress) -> Run:
    progress("Reading the predictions")
    return measure_dataset(config, load_dataset(config, plan_inputs(config)), summarise, progress)


def measure_dataset(
    config: Config, dataset: Dataset, summariser: Summariser, progress: Progress
) -> Run:
    problem, models = dataset.scheme.problem, []
    for predictions in dataset.models:
        progress(f"Measuring {predictions.model.name}")
        models.append(_run_model(config, dataset, predictions, summariser))
        models[-1].curves = curves_of(models[-1].case, models[0].curves)
    summaries = [model.case.summary for model in models]
    cells = [summary.cells for summary in summaries if summary.cells]
    notes = dataset.notes + [
        f"In {counted(ties, 'row')} of {model.case.name}, classes tie for the top score. The "
        "first in the order of the classes was taken."
        for model in models
        if (ties := model.case.summary.facts.top_ties)
    ]
    unit = "row" if cells[0].group is None else "group"
    weighted = cells[0].weight is not None
    conventions = classification_conventions(config, summaries)
    return Run(problem, dataset.scheme.book, models, unit, weighted, notes, conventions)


def _run_model(
    config: Config, dataset: Dataset, predictions: Predictions, summariser: Summariser
) -> ModelRun:
    model, problem, settings = predictions.model, dataset.scheme.problem, settings_of(config)
    decision, validation = _decide(config, dataset, predictions, summariser)
    is_baseline = model.name == config.baseline and any(other.paired for other in dataset.models)
    fold = [[model.columns.fold]] if model.columns.fold and model.counts is None else []
    recipe = Recipe(
        problem,
        predictions.outputs.score_type,
        decision.threshold,
        config.slices + [slicing for slicing in fold if slicing not in config.slices],
        keep_rows=predictions.paired or is_baseline or model.columns.group is not None,
        sketch=validation is not None,
    )
    summaries = summariser(predictions.test, recipe, _rule(config, recipe))
    whole = summaries.pop(())
    card = Scorecard(model.name, whole).add(measure_all(whole, settings), settings)
    trivial = trivial_of(whole, settings)
    case = Case(config, settings, card, decision, trivial, validation, predictions.overlap)
    sizes = _measure_slices(case, summaries, fold)
    return ModelRun(
        case,
        report_of(case, predictions.accounts, sizes),
        threshold_rows(model.name, decision, problem.classes),
        paired=predictions.paired,
        pairing=predictions.pairing,
    )


def _decide(
    config: Config, dataset: Dataset, predictions: Predictions, summariser: Summariser
) -> tuple[Decision, Summary | None]:
    """The decision, and a summary of the validation rows if there are any."""
    model, problem = predictions.model, dataset.scheme.problem
    decision = fixed_decision(config, model, predictions.outputs, dataset.scheme)
    # Any cut will do here: of these rows, only the rankings and the truth are used.
    has_cut = predictions.outputs.score_type and problem.has_threshold
    recipe = Recipe(problem, predictions.outputs.score_type, 0.0 if has_cut else None, sketch=True)
    validation = None
    if predictions.validation:
        validation = summariser(predictions.validation, recipe, _rule(config, recipe))[()]
    if decision is None:
        tuning_rows = validation
        if tuning_rows is None or config.tuning.split == "test":
            recipe = replace(recipe, sketch=False)
            tuning_rows = summariser(list(predictions.test), recipe, _rule(config, recipe))[()]
        decision = tuned_decision(config, model, tuning_rows)
    if predictions.outputs.scale and decision.threshold is not None:
        decision = replace(
            decision, description=f"{decision.description} {predictions.outputs.scale}"
        )
    return decision, validation


def _rule(config: Config, recipe: Recipe) -> StepRule:
    """The optima and the thresholds that the report and the checks need to be exact."""
    if not recipe.problem.has_threshold:
        return StepRule()
    if recipe.problem.positive is None:
        return StepRule(objectives={"tuned": usual_objectives(config)["tuned"]})
    marks = probability_marks(recipe.score_type).tolist() if recipe.has_probabilities else []
    marks += [t for t in (recipe.threshold, default_threshold(recipe.score_type)) if t is not None]
    return StepRule(objectives=usual_objectives(config), thresholds=marks, shares=TOP_SHARES)


def _wanted_in_slices(config: Config, problem: Problem) -> Wanted:
    """Every metric under the headline's averaging, and whatever else a gate asks for."""
    gated = {
        (gate.metric, "class" if gate.label is not None else gate.average)
        for gate in config.gates
        if gate.slice
    }

    def wanted(metric: str, kind: Kind) -> bool:
        is_stand_in = kind == "macro" and problem.averaging == "samples"
        return kind in (None, "binary", problem.averaging) or is_stand_in or (metric, kind) in gated

    return wanted


def _measure_slices(case: Case, summaries: Summaries, fold: list[list[str]]) -> list[SliceSize]:
    """Add the slices' and folds' scorecards to the case, and give all their sizes."""
    config, problem, sizes = case.config, case.problem, []
    wanted, slicings = _wanted_in_slices(config, problem), list(case.summary.recipe.slicings)
    # In the config's order of columns, and then in the order of their values.
    for key in sorted(summaries, key=lambda key: (slicings.index([c for c, _ in key]), key)):
        summary, columns = summaries[key], [column for column, _ in key]
        values = {column: problem.slice_values[column][code] for column, code in key}
        is_fold, is_large = columns in fold, summary.total >= config.min_slice_rows
        rows, positive = summary.outcomes.rows, problem.positive
        positives = None if positive is None else int(rows.true[positive])
        sizes.append(SliceSize(values, summary.total, positives, is_large or is_fold, is_fold))
        card = Scorecard(case.name, summary, values)
        if is_large or is_fold:
            card.add(measure_all(summary, case.settings, wanted), case.settings)
        if is_fold:
            case.folds.append(card)
        if columns in config.slices:
            case.all_slices.append(values)
            if is_large:
                case.slices.append(card)
    return sizes
