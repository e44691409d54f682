"""From tags to spans, and from true and predicted spans to outcomes by sentence."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evalsheet.arrays import Array
from evalsheet.inputs.spans.tags import Tags
from evalsheet.tally.outcomes import FN, FP, TP, Outcomes
from evalsheet.tally.units import Units

SCHEMES = {"IOB2": "BIO", "IOB1": "BIO", "BIOES": "BIOES", "BILOU": "BILOU"}
"""The letters of each scheme."""


class Spans(NamedTuple):
    """First and last tokens, counted through all sentences. In order, and never overlapping."""

    first: Array
    last: Array
    label: Array

    def where(self, mask: Array) -> "Spans":
        return Spans(*(column[mask] for column in self))


@dataclass(frozen=True)
class Decoded:
    """One column of tags under both rules."""

    conlleval: Spans
    strict: Spans
    invalid: Array
    """The first token of each span that breaks the scheme."""

    def under(self, mode: str) -> Spans:
        return self.strict if mode == "strict" else self.conlleval


@dataclass(frozen=True)
class Validity:
    """How far the tags keep to their scheme, and what that does to the score."""

    scheme: str
    true: int
    predicted: int
    """The numbers of spans that break it."""
    place: str | None
    f1: dict[str, float]
    """Micro F1 under each mode."""


def _among(letter: Array, letters: str) -> Array:
    return np.isin(np.arange(128), list(letters.encode()))[letter]


def decode(tags: Tags, lengths: Array, types: list[str], scheme: str) -> Decoded:
    letter, label = tags.letters(), tags.labels(types)
    follows_own_type = np.r_[False, label[1:] == label[:-1], False]
    follows_own_type[lengths.cumsum()] = False
    # conlleval's rule: a token opens a span unless it can carry on the one before.
    carries_on = follows_own_type.copy()
    carries_on[1:-1] &= _among(letter[1:], "IEL") & _among(letter[:-1], "BI")
    first = np.flatnonzero((label >= 0) & ~carries_on[:-1])
    last = np.flatnonzero((label >= 0) & ~carries_on[1:])
    spans = Spans(first, last, label[first])
    is_valid = _among(letter[first], SCHEMES[scheme]) & _among(letter[last], SCHEMES[scheme])
    if scheme == "IOB1":
        is_valid &= (letter[first] == ord("I")) | follows_own_type[first]
        return Decoded(spans, _strict_iob1(spans, is_valid, letter, lengths), first[~is_valid])
    is_valid &= _among(letter[first], "BSU")
    if scheme != "IOB2":
        is_valid &= _among(letter[last], "ESLU")
    return Decoded(spans, spans.where(is_valid), first[~is_valid])


def _strict_iob1(spans: Spans, is_valid: Array, letter: Array, lengths: Array) -> Spans:
    """As seqeval has it: a stray B is skipped, and voids a lone B just before it."""
    is_stray = np.zeros(len(letter) + 1, bool)
    is_stray[spans.first[~is_valid]] = True
    is_stray[lengths.cumsum()] = False
    is_void = (letter[spans.last] == ord("B")) & is_stray[spans.last + 1]
    rest = spans._replace(first=spans.first + ~is_valid)
    return rest.where((rest.first <= rest.last) & ~is_void)


def scheme_of(truth: Tags, lengths: Array) -> str:
    """The scheme whose letters the tags use, or else the one that they break less often."""
    letters = {name[0] for name in truth.names}
    if letters - set("BIO"):
        return "BILOU" if letters & set("LU") else "BIOES"
    types = sorted(truth.types)
    iob2, iob1 = (len(decode(truth, lengths, types, own).invalid) for own in ("IOB2", "IOB1"))
    return "IOB1" if iob1 < iob2 else "IOB2"


def _with_twin(spans: Spans, others: Spans, same_type: bool = True) -> Array:
    """Which spans have one of the others on exactly their tokens."""
    _, own, other = np.intersect1d(
        spans.first, others.first, assume_unique=True, return_indices=True
    )
    is_twin = spans.last[own] == others.last[other]
    if same_type:
        is_twin &= spans.label[own] == others.label[other]
    return np.bincount(own[is_twin], minlength=len(spans.first)) > 0


def _overlapping(spans: Spans, others: Spans) -> Array:
    """Which spans touch another: more of those begin by its end than end before its start."""
    begun = np.searchsorted(others.first, spans.last, "right")
    return begun > np.searchsorted(others.last, spans.first)


def span_outcomes(true: Spans, predicted: Spans, lengths: Array, classes: int) -> Outcomes:
    wrong = predicted.where(~_with_twin(predicted, true))
    kind = np.r_[np.where(_with_twin(true, predicted), TP, FN), np.full(len(wrong.first), FP)]
    sentence = np.searchsorted(lengths.cumsum(), np.append(true.first, wrong.first), "right")
    label, units = np.r_[true.label, wrong.label], Units.plain(len(lengths))
    return Outcomes.from_events(units, classes, sentence, label, kind, units.weight)


def micro_f1(true: Spans, predicted: Spans) -> float:
    both = len(true.first) + len(predicted.first)
    return 2 * int(_with_twin(true, predicted).sum()) / both if both else np.nan


def span_errors(true: Spans, predicted: Spans) -> dict[str, int]:
    """Each true span that was not found has one cause. Spurious spans touch no true one."""
    placed, touched = _with_twin(true, predicted, same_type=False), _overlapping(true, predicted)
    errors = {
        "missed": ~touched,
        "spurious": ~_overlapping(predicted, true),
        "wrong_type": placed & ~_with_twin(true, predicted),
        "wrong_boundary": touched & ~placed,
    }
    return {name: int(mask.sum()) for name, mask in errors.items()}
