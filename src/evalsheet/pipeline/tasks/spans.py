"""The spans task: from each model's tagged sentences to its scorecard."""

import numpy as np

from evalsheet.checks.case import Case, Decision, TagFacts
from evalsheet.config import Config
from evalsheet.errors import EvalsheetError
from evalsheet.inputs.meaning.classes import Codebook
from evalsheet.inputs.rows import Problem
from evalsheet.inputs.sources import natural_order
from evalsheet.inputs.spans.sentences import Sentences, in_order_of, join_truth, read_sentences
from evalsheet.metrics.scorecard import Scorecard, measure_all
from evalsheet.pipeline.run import ModelRun, Progress, Run, class_counts, settings_of
from evalsheet.pipeline.tasks.conventions import averaging_conventions
from evalsheet.pipeline.tasks.keys import refuse_other_keys
from evalsheet.results import ModelReport, RowAccount
from evalsheet.tally.spans import (
    SCHEMES,
    Decoded,
    Validity,
    decode,
    micro_f1,
    scheme_of,
    span_errors,
    span_outcomes,
)
from evalsheet.tally.summary import Summary
from evalsheet.tally.tally import Recipe

_MODES = {
    "conlleval": "Tags are read by conlleval's rules, under which a span that breaks the {} "
    "scheme still counts.",
    "strict": "Tags are read strictly: only spans that are well formed in the {} scheme count.",
}


def run_spans(config: Config, progress: Progress) -> Run:
    refuse_other_keys(config, ("spans", "averaging", "sheet"), ("truth", "prediction", "id"))
    if config.averaging in ("binary", "samples"):
        raise config.error("`averaging` of spans is micro, macro or weighted.", "averaging")
    progress("Reading the predictions")
    tagged, notes = _read(config)
    baseline = tagged[config.baseline or config.predictions[0].name]
    problem, models = _problem(config, list(tagged.values())), []
    for name, sentences in tagged.items():
        progress(f"Measuring {name}")
        lined_up = sentences if sentences is baseline else in_order_of(sentences, baseline)
        model = _run_model(config, problem, name, lined_up)
        if sentences is not baseline:
            model.paired, model.pairing = _pairing(lined_up, baseline)
        models.append(model)
    conventions = [
        "A span is right if its first token, last token and type all are.",
        *dict.fromkeys(model.report.decision for model in models),
        *averaging_conventions(config, models[0].case.summary),
    ]
    book = Codebook.of(problem)
    return Run(problem, book, models, "sentence", notes=notes, conventions=conventions)


def _read(config: Config) -> tuple[dict[str, Sentences], list[str]]:
    tagged: dict[str, Sentences] = {}
    notes: list[str] = []
    for model in config.predictions:
        if config.truth is None:
            sentences = read_sentences(config, model.test, model.columns, "truth", "prediction")
            notes += sentences.notes
        else:
            predicted = read_sentences(config, model.test, model.columns, "prediction")
            truth = read_sentences(config, config.truth, model.columns, "truth")
            sentences, said = join_truth(predicted, truth)
            notes += [*predicted.notes, *truth.notes, *said]
        if not sentences.tags["truth"].types:
            raise EvalsheetError(
                f"{sentences.name}: the true tags mark no span, so there is nothing to find. "
                "Check that they are not the placeholders of a hidden test set."
            )
        tagged[model.name] = sentences
    return tagged, list(dict.fromkeys(notes))


def _problem(config: Config, tagged: list[Sentences]) -> Problem:
    true, predicted = (
        {label for sentences in tagged for label in sentences.tags[role].types}
        for role in ("truth", "prediction")
    )
    classes, unknown = (sorted(types, key=natural_order) for types in (true, predicted - true))
    return Problem("spans", classes, None, config.averaging or "micro", unknown)


def _run_model(config: Config, problem: Problem, name: str, sentences: Sentences) -> ModelRun:
    truth, lengths, mode = sentences.tags["truth"], sentences.lengths, config.spans.mode
    scheme = config.spans.scheme or scheme_of(truth, lengths)
    true, predicted = (
        decode(sentences.tags[role], lengths, problem.labels, scheme)
        for role in ("truth", "prediction")
    )
    if mode == "strict":
        _require_scheme(config, sentences, true, scheme)
    spans = true.under(mode), predicted.under(mode)
    summary = Summary(
        Recipe(problem, None),
        span_outcomes(*spans, lengths, len(problem.labels)),
        len(lengths),
        validity=_validity(sentences, true, predicted, scheme),
    )
    settings, decision = settings_of(config), Decision(description=_MODES[mode].format(scheme))
    card = Scorecard(name, summary).add(measure_all(summary, settings), settings)
    accuracy = truth.agree(sentences.tags["prediction"]).mean()
    tags = TagFacts(float(accuracy), float(np.bincount(truth.codes).max() / len(truth.codes)))
    report = ModelReport(
        name,
        decision.description,
        [RowAccount("test", sentences.name, summary.total, summary.total)],
        class_counts(summary),
        span_errors=span_errors(*spans),
    )
    return ModelRun(Case(config, settings, card, decision, tags=tags), report)


def _require_scheme(config: Config, sentences: Sentences, true: Decoded, scheme: str) -> None:
    """Under the wrong scheme, a strict score would be of whatever spans happened to fit it."""
    remedy = "Correct `spans.scheme`, or use `spans: {mode: conlleval}`, which reads any scheme."
    for tags in sentences.tags.values():
        for code, name in enumerate(tags.names):
            if name[0] not in SCHEMES[scheme]:
                raise tags.refusal(code, f"is not a tag of the {scheme} scheme. {remedy}")
    if 2 * len(true.invalid) > len(true.conlleval.first):
        place = sentences.tags["truth"].place(true.invalid[0])
        message = f"most true spans break the {scheme} scheme, first at {place}. {remedy}"
        raise config.error(message, "spans")


def _validity(sentences: Sentences, true: Decoded, predicted: Decoded, scheme: str) -> Validity:
    role = "truth" if true.invalid.size else "prediction"
    invalid = true.invalid if true.invalid.size else predicted.invalid
    return Validity(
        scheme,
        len(true.invalid),
        len(predicted.invalid),
        sentences.tags[role].place(invalid[0]) if invalid.size else None,
        {mode: micro_f1(true.under(mode), predicted.under(mode)) for mode in _MODES},
    )


def _pairing(sentences: Sentences, baseline: Sentences) -> tuple[bool, str]:
    if sentences.ids and baseline.ids and sentences.ids != baseline.ids:
        return False, "The two files do not have the same ids."
    if not np.array_equal(sentences.lengths, baseline.lengths):
        return False, "The two files differ in the number or the lengths of their sentences."
    if not sentences.tags["truth"].agree(baseline.tags["truth"]).all():
        return False, "The two files differ in their true tags."
    basis = "id" if sentences.ids and baseline.ids else "position"
    return True, f"Sentences were paired by {basis}, and their true tags agree."
