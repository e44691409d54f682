"""Find a score column for each class, bare or after a prefix such as prob_."""

import re

from evalsheet.config.yaml_text import as_yaml
from evalsheet.inputs.columns.sample import Sample, TrueLabels
from evalsheet.inputs.layout import PLACEHOLDER, Layout, match_pattern
from evalsheet.inputs.names import OUTPUT_NAMES, folded, tidy
from evalsheet.inputs.values.cells import caseless
from evalsheet.wording import quoted_listing

_PREFIX = re.compile(r"(.*_)?(p|pr|prob\w*|pred\w*|scores?|logits?|confidence)(_\w+)?")
_SCORE_LIKE = re.compile(r"(?i)\.?(p|pr|prob[a-z]*|pred[a-z]*|scores?|logits?)[ _.-](.+)")
_WORD_START = re.compile(r"^|(?<=[\W_])|(?<=\D)(?=\d)|(?<=[a-z])(?=[A-Z])")

Family = tuple[str | dict[str, str], dict[str, str]]
"""The value of `columns.score` that gives some columns, and those columns by class."""


def class_score_families(sample: Sample, layout: Layout, labels: TrueLabels) -> list[Family]:
    free = [name for name in layout.free(sample.table) if folded(name) not in OUTPUT_NAMES]
    if not free:
        return []
    families = _families(sample, free, labels.as_in(free, labels.some))
    if all(_is_whole(sample, family, free) for family in families):
        return families
    return _families(sample, free, labels.as_in(free, labels.all))  # a class may come up late


def _is_whole(sample: Sample, family: Family, free: list[str]) -> bool:
    """Whether these columns hold all the probability, whichever classes the later rows have."""
    setting, names = family[0], set(family[1].values())
    rivals = [name for name in free if name not in names] if setting == PLACEHOLDER else []
    sample.load(rivals)
    return sample.sum_to_one(names) and not any(map(sample.are_shares, rivals))


def _families(sample: Sample, free: list[str], labels: list[str]) -> list[Family]:
    classes = set(map(caseless, labels))
    families: list[Family] = []
    for prefix in _prefixes(free, classes):
        pattern = prefix + PLACEHOLDER
        found = match_pattern(pattern, free)
        own = {label: name for label, name in found.items() if caseless(label) in classes}
        is_positive_only = len(classes) == 2 and prefix and len(found) == 1
        if (len(own) == len(classes) or is_positive_only) and sample.are_numbers(own.values()):
            # A bare name says nothing for itself: it may be that of a rare flag.
            is_enough = own == found or (not prefix and sample.sum_to_one(own.values()))
            whole = own if is_enough else _completed(sample, own, found)
            is_exact = whole == (found if prefix else own)
            if prefix or len(whole) > 1:
                families.append((pattern if is_exact else whole, whole))
    return families


def _completed(sample: Sample, own: dict[str, str], found: dict[str, str]) -> dict[str, str]:
    """With the columns of classes that never occur, if those complete the probability."""
    sample.load(found.values())
    whole = {label: name for label, name in found.items() if sample.are_shares(name)}
    return whole if own.keys() <= whole.keys() and sample.sum_to_one(whole.values()) else own


def _prefixes(names: list[str], classes: set[str]) -> list[str]:
    """What stands before a class in these names, where that is nothing or suggests a score."""
    prefixes = {
        name[: cut.start()]
        for name in map(tidy, names)
        for cut in _WORD_START.finditer(name)
        if caseless(name[cut.start() :]) in classes
    }
    return sorted(p for p in prefixes if not p or _PREFIX.fullmatch(folded(p)))


def score_like(names: list[str]) -> list[str]:
    """Names such as prob_rumor, whatever follows the prefix."""
    return [n for n in names if _SCORE_LIKE.fullmatch(tidy(n)) and folded(n) not in OUTPUT_NAMES]


def unused_scores(sample: Sample, layout: Layout, labels: TrueLabels) -> str | None:
    """What to say of columns that look like scores, but whose names are not the classes."""
    names = score_like(layout.free(sample.table))
    if not names or layout.has("score", "confidence") or not sample.are_numbers(names):
        return None
    if len(names) == 1:
        line = as_yaml(layout.inferred | {"score": names[0]})
        return f"If {quoted_listing(names)} is the positive class's score, set `columns: {line}`."
    return (
        f"{quoted_listing(names, most=3)} look like scores, but not one for each true label: "
        f"{quoted_listing(labels.some, most=3)}. To use them, say which is which, as in "
        f"`columns: {as_yaml({'score': {'LABEL': names[0], '...': '...'}})}`."
    )
