"""Reload a spans task, find its spans token by token, and check each model's figures."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from evalsheet.config import Config, Model
from evalsheet.inputs.rows import Problem, Rows
from evalsheet.inputs.sources import natural_order
from evalsheet.inputs.spans.sentences import Sentences, join_truth, read_sentences
from evalsheet.inputs.spans.tags import UNTYPED
from evalsheet.results import Results, RowAccount
from evalsheet.verify.estimates import Estimates, check_accounts, check_counts, require_classes
from evalsheet.verify.reference import Reference

ROLES = ("truth", "prediction")


class Span(NamedTuple):
    first: int
    last: int
    label: str
    letters: str
    """Those of its first and its last tag."""
    follows_own_type: bool


def check_spans(estimates: Estimates, config: Config, results: Results) -> None:
    tagged = [_read(config, model) for model in config.predictions]
    true, predicted = ({t for own in tagged for t in own.tags[role].types} for role in ROLES)
    classes, unknown = (sorted(types, key=natural_order) for types in (true, predicted - true))
    problem = Problem("spans", classes, None, config.averaging or "micro", unknown)
    require_classes(results, problem)
    for sentences, report in zip(tagged, results.models, strict=True):
        total = len(sentences.lengths)
        check_accounts(estimates.ledger, report, [RowAccount("test", "", total, total)])
        spans = [list(_spans(sentences, role)) for role in ROLES]
        if config.spans.mode == "strict":
            scheme = config.spans.scheme or _scheme(sentences, spans[0])
            if scheme == "IOB1":
                estimates.leave(report.name, "there is no second reader of strict IOB1")
                continue
            ends = "BI" if scheme == "IOB2" else "ESLU"
            spans = [
                [s for s in own if s.letters[0] in "BSU" and s.letters[1] in ends] for own in spans
            ]
        whole = Reference(_as_rows(spans, problem.labels), problem, config)
        estimates.check(report.name, None, whole.value)
        check_counts(estimates.ledger, report, whole)


def _read(config: Config, model: Model) -> Sentences:
    if config.truth is None:
        return read_sentences(config, model.test, model.columns, *ROLES)
    predicted = read_sentences(config, model.test, model.columns, "prediction")
    return join_truth(predicted, read_sentences(config, config.truth, model.columns, "truth"))[0]


def _spans(sentences: Sentences, role: str) -> Iterator[Span]:
    """By conlleval's rule: a token opens a span unless it can carry on the one before."""
    tags, starts = sentences.tags[role], set(sentences.lengths.cumsum().tolist())
    span = None
    for at, code in enumerate(tags.codes.tolist()):
        letter, label = tags.names[code][0], tags.names[code][2:] or UNTYPED
        follows = span is not None and span.label == label and at not in starts
        if span and follows and letter in "IEL" and span.letters[1] in "BI":
            span = span._replace(last=at, letters=span.letters[0] + letter)
            continue
        if span:
            yield span
        span = None if letter == "O" else Span(at, at, label, letter * 2, follows)
    if span:
        yield span


def _scheme(sentences: Sentences, true: list[Span]) -> str:
    """The scheme that the true tags break least. BILOU is BIOES in other letters."""
    if any(name[0] not in "BIO" for name in sentences.tags["truth"].names):
        return "BIOES"
    against_iob2 = sum(span.letters[0] == "I" for span in true)
    against_iob1 = sum(span.letters[0] == "B" and not span.follows_own_type for span in true)
    return "IOB1" if against_iob1 < against_iob2 else "IOB2"


def _as_rows(spans: list[list[Span]], labels: list[str]) -> Rows:
    """A row for each stretch of tokens that either side marks. One more code stands for none."""
    codes = {label: code for code, label in enumerate(labels)}
    sides = [{(span.first, span.last): codes[span.label] for span in own} for own in spans]
    places = sides[0] | sides[1]
    truth, prediction = (np.array([side.get(at, len(codes)) for at in places]) for side in sides)
    return Rows(truth, prediction)
