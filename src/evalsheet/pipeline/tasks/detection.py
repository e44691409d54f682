"""The detection task: from each model's boxes to its scorecard."""

from collections.abc import Iterator

import numpy as np

from evalsheet.checks.case import Case, Decision
from evalsheet.config import Config, Model
from evalsheet.inputs.coco import Annotations, Detections, read_annotations, read_detections
from evalsheet.inputs.formats import read_options
from evalsheet.inputs.meaning.classes import Codebook
from evalsheet.inputs.rows import Problem
from evalsheet.inputs.sources import single_source
from evalsheet.metrics.from_boxes import box_curves, range_over_ties
from evalsheet.metrics.scorecard import Scorecard, measure_all
from evalsheet.pipeline.run import MOST_CURVES, ModelRun, Progress, Run, class_counts, settings_of
from evalsheet.pipeline.tasks.keys import refuse_other_keys
from evalsheet.pipeline.tasks.thresholds import threshold_error, threshold_rows
from evalsheet.results import ModelReport, RowAccount
from evalsheet.tally.boxes import CAP, Matches, match_boxes
from evalsheet.tally.summary import Summary
from evalsheet.tally.tally import Recipe
from evalsheet.wording import counted, figure, quoted_listing

DEFAULT_THRESHOLD = 0.5
TIE_RANGE = 0.005
"""How far the order of equal scores has to move mAP to be worth a note."""


def run_detection(config: Config, progress: Progress) -> Run:
    refuse_other_keys(config, ["threshold"])
    if config.truth is None:
        raise config.error("the detection task needs `truth`: a file of COCO annotations.")
    progress("Reading the annotations")
    options = read_options(config)
    truth = read_annotations(single_source(config.truth, config.folder), options)
    problem, models = Problem("detection", truth.classes, None, "micro"), []
    notes: list[str] = []
    for model in config.predictions:
        progress(f"Measuring {model.name}")
        found = read_detections(single_source(model.test, config.folder), options, truth)
        matches = match_boxes(truth, found)
        models.append(_run_model(config, problem, model, found, matches))
        # Of the subject's weakest classes, so that the models' curves can be overlaid.
        worst, own = _worst(models[0].case.card, problem), models[-1]
        mark = own.thresholds[0].value
        own.curves = list(box_curves(matches, model.name, worst, config.headline_beta, mark))
        notes += _notes(truth, found, matches)
    book = Codebook.of(problem)
    return Run(problem, book, models, "image", notes=notes, conventions=_conventions(config))


def _run_model(
    config: Config, problem: Problem, model: Model, found: Detections, matches: Matches
) -> ModelRun:
    threshold, settings = _threshold(config, model, found), settings_of(config)
    decision = Decision(
        threshold,
        "default" if model.threshold is None else "config",
        f"Precision and recall are at IoU 0.5 and a score of {threshold:g} or more. "
        "The COCO figures use every score.",
    )
    outcomes = matches.outcomes(threshold)
    summary = Summary(Recipe(problem, None), outcomes, matches.images, matches=matches)
    card = Scorecard(model.name, summary).add(measure_all(summary, settings), settings)
    read, used = len(found.score), len(matches.score)
    accounts = [RowAccount("test", found.name, read, used, read - used)]
    return ModelRun(
        Case(config, settings, card, decision),
        ModelReport(model.name, decision.description, accounts, class_counts(summary)),
        threshold_rows(model.name, decision, problem.classes),
        paired=config.baseline not in (None, model.name),
        pairing="Both were scored on every image of the annotations.",
    )


def _threshold(config: Config, model: Model, found: Detections) -> float:
    setting, are_shares = model.threshold, np.all((found.score >= 0) & (found.score <= 1))
    if setting is None and are_shares:
        return DEFAULT_THRESHOLD
    if setting is None:
        fault = f"the scores of {found.name} go beyond 0 to 1, so set a `threshold` on their scale."
    elif not isinstance(setting, float):
        fault = "the detection task takes one number as `threshold`: not `tune`, nor one per class."
    elif found.score.size and are_shares and not 0 <= setting <= 1:
        fault = f"the scores of {found.name} are between 0 and 1, so `threshold` must be too."
    else:
        return setting
    raise threshold_error(config, model, fault)


def _worst(card: Scorecard, problem: Problem) -> dict[int, str]:
    """The classes that occur and have the lowest AP at IoU 0.5."""
    rows = (card.find("map_50", label=label) for label in problem.classes)
    scores = {code: row.value for code, row in enumerate(rows) if row and row.value is not None}
    worst = sorted(scores, key=scores.__getitem__)[:MOST_CURVES]
    return {code: problem.classes[code] for code in sorted(worst)}


def _notes(truth: Annotations, found: Detections, matches: Matches) -> Iterator[str]:
    if bare := np.setdiff1d(truth.image[~truth.is_crowd], found.image).size:
        yield (
            f"{found.name} has no detection in {counted(bare, 'image')} with objects. "
            "Those objects count as missed."
        )
    if beyond := len(found.score) - len(matches.score):
        yield f"The cap of {CAP} leaves out {counted(beyond, 'detection')} of {found.name}."
    # The power is the chance that so many boxes like the true ones would all fit by accident.
    if found.could_be_corners().all() and truth.could_be_corners().mean() ** len(found.box) < 1e-6:
        yield (
            f"Every box of {found.name} would also fit left, top, right and bottom, unlike those "
            f"of {truth.name}. They were read as x, y, width and height: check that they are."
        )
    only_found, only_true = (
        [truth.classes[code] for code in np.setdiff1d(one.label, other.label)]
        for one, other in ((found, truth), (truth, found))
    )
    if only_found and only_true:
        yield (
            f"{found.name} never holds {quoted_listing(only_true)}, but does hold "
            f"{quoted_listing(only_found)}, which the truth never does. Its category ids may be "
            "off by one."
        )
    low, high = range_over_ties(matches)
    if high - low >= TIE_RANGE:
        yield (
            f"Hits and false alarms in {found.name} share scores. By their order alone, mAP at "
            f"IoU 0.5 could be from {figure(low)} to {figure(high)}. Save more decimals."
        )


def _conventions(config: Config) -> list[str]:
    return [
        "The COCO figures follow the COCO API for boxes: precision is interpolated at 101 recalls "
        f"and averaged over IoU 0.50 to 0.95, with the best {CAP} detections of each class in "
        "each image. Classes without objects are left out of the means.",
        "Among equal scores, the image with the lower id comes first, and then the detection that "
        "is earlier in the file.",
        "AP runs high when a class has few objects. Its interval is for the figure on a large set "
        "of such images, so it reaches further below the estimate than above it.",
        "A crowd region is no object to find, and a detection that matches one is ignored.",
        "An object's size is the `area` of its annotation, or else of its box.",
        "A micro average of precision or recall pools the classes' counts. In a macro or weighted "
        f"one, an undefined value counts as {config.zero_division}.",
    ]
