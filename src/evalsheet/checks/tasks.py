"""Checks on what only spans and boxes can get wrong."""

import numpy as np

from evalsheet.checks.case import Case
from evalsheet.checks.check import Outcome, check, flagged, flagged_if, passed
from evalsheet.tally.boxes import CAP, Matches
from evalsheet.wording import counted, figure, listing


@check(
    "invalid-tags",
    "warning",
    title="Tags break their scheme",
    cause="Mislabelled output",
    detects="The tags of {spans:g} or more spans break the scheme, as I-LOC after O breaks IOB2.",
    why="conlleval's rules repair such spans and strict rules discard them, so the score depends "
    "on the scorer.",
    remedy="Name the mode beside the figure, and decode so that only valid sequences come out.",
    tasks=("spans",),
)
def invalid_tags(case: Case, *, spans: float = 1) -> Outcome:
    validity = case.summary.validity
    assert validity
    evidence = {"true": validity.true, "predicted": validity.predicted, **validity.f1}
    if validity.place is None:
        return passed(f"Every span is well formed in the {validity.scheme} scheme.", **evidence)
    sides = {"true span": validity.true, "predicted span": validity.predicted}
    broken = listing(counted(number, noun) for noun, number in sides.items() if number)
    seen = (
        f"The {validity.scheme} scheme is broken by {broken}, first at {validity.place}. Micro F1 "
        f"is {figure(validity.f1['conlleval'])} by conlleval's rules and "
        f"{figure(validity.f1['strict'])} by strict ones."
    )
    return flagged_if(validity.true + validity.predicted >= spans, seen, **evidence)


@check(
    "detection-cap",
    "warning",
    title="Detections are capped or cut off",
    cause="Truncated output",
    detects=f"An image holds more objects than the cap of {CAP} detections allows, or objects are "
    "missed and none of {detections:g} or more detections scores under {score}.",
    why="Objects beyond the cap or under the cut can never be found, so mAP and recall understate "
    "the model, and do not compare with published figures.",
    remedy="Export detections down to a score of about 0.001, and tile crowded images.",
    tasks=("detection",),
)
def detection_cap(case: Case, *, score: float = 0.1, detections: float = 100) -> Outcome:
    matches, seen = case.summary.matches, []
    assert matches
    if crowded := _crowded_images(matches):
        seen.append(
            f"In {counted(crowded, 'image')}, the objects outnumber the cap of {CAP} detections."
        )
    lowest, highest = matches.score.min(initial=np.inf), matches.score.max(initial=-np.inf)
    missed = int(matches.sizes["all"].objects.sum() - matches.at_half_overlap()[0].sum())
    full_marks = 100 if highest > 1 else 1  # some tools give per cents
    if missed and len(matches.score) >= detections and lowest >= score * full_marks:
        seen.append(
            f"No detection scores under {figure(lowest)}, so they seem to have been cut there, "
            f"with {counted(missed, 'object')} still to find."
        )
    evidence = {"crowded_images": crowded, "lowest_score": lowest, "missed": missed}
    if seen:
        return flagged(" ".join(seen), **evidence)
    return passed("No image is too crowded for the cap, and no cut in scores shows.", **evidence)


def _crowded_images(matches: Matches) -> int:
    """The cap is on each class, but many models also stop at that number for a whole image."""
    objects = matches.sizes["all"].objects
    in_all = np.bincount(matches.image, objects, matches.images)
    detections = np.bincount(matches.image[matches.cell], minlength=matches.images)
    is_crowded = (in_all > CAP) & (detections == CAP)
    is_crowded[matches.image[objects > CAP]] = True
    return int(is_crowded.sum())
