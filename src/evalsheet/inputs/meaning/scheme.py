"""Settle what the files mean, once all are seen: task, classes, positive class and slices."""

from dataclasses import dataclass

from evalsheet.config import Config
from evalsheet.config.yaml_text import as_yaml
from evalsheet.errors import EvalsheetError
from evalsheet.inputs.layout import PREDICTION, TRUTH, Key
from evalsheet.inputs.meaning.classes import (
    MISSING,
    Codebook,
    add_unknown,
    build_codebook,
    looks_like_scores,
    refuse_case_twins,
)
from evalsheet.inputs.rows import Problem
from evalsheet.inputs.shard import MOST_CLASSES, Shard, refuse_too_many
from evalsheet.inputs.sources import natural_order
from evalsheet.inputs.values import label_sets
from evalsheet.inputs.values.cells import canonical, caseless
from evalsheet.results import Average, Task
from evalsheet.wording import listing, quoted, quoted_listing

# Pairs of labels, negative first, that say themselves which class is positive.
CONVENTIONS = (("0", "1"), ("-1", "1"), ("no", "yes"), ("negative", "positive"))
AVERAGES: dict[Task, tuple[Average, ...]] = {
    "binary": ("binary", "macro", "weighted", "micro"),
    "multiclass": ("macro", "weighted", "micro"),
    "multilabel": ("macro", "weighted", "micro", "samples"),
    "spans": ("micro", "macro", "weighted"),
}


@dataclass(frozen=True)
class Scheme:
    problem: Problem
    book: Codebook
    separator: str | None = None
    """Multilabel: what separates the labels in one cell."""


def settle(config: Config, shards: list[Shard]) -> Scheme:
    truths, predictions = _seen(shards, TRUTH), _seen(shards, PREDICTION)
    own_columns = {
        key.name
        for shard in shards
        for key in shard.plan.layout.columns
        if key.name and key.role != "slice"
    }
    place = _place(shards, TRUTH)
    separator = None
    if config.task == "multilabel":
        separator = label_sets.find_separator(truths | predictions, config, place)
        truths, predictions = (label_sets.labels_in(c, separator) for c in (truths, predictions))
        truths |= own_columns
    else:
        _refuse_non_labels(config, shards, truths, place)
    book = build_codebook(config, truths, predictions, own_columns, place)
    task = config.task or ("binary" if book.known <= 2 else "multiclass")
    positive = _positive(config, book, place) if task == "binary" else None
    add_unknown(book, predictions)
    _refuse_unusable(config, shards, book, task)
    averaging = _averaging(config, task)
    classes, unknown = book.labels[: book.known], book.labels[book.known :]
    problem = Problem(task, classes, positive, averaging, unknown, _slice_values(shards))
    return Scheme(problem, book, separator)


def scheme_for_counts(config: Config) -> Scheme:
    """Where every model is given as counts, there is no file to take the classes from."""
    positive = config.positive or "positive"
    negative = f"not {positive}" if config.positive else "negative"
    names = config.classes or {negative: negative, positive: positive}
    book = Codebook(known=len(names))
    for spelling, name in names.items():
        book.add(name, spelling)
    if not config.positive and book.code("1") >= 0:
        positive = "1"
    code = book.named(positive, config, "positive")
    task = config.task or ("binary" if len(names) == 2 else "multiclass")
    return Scheme(Problem(task, book.labels, code, _averaging(config, task)), book)


def _averaging(config: Config, task: Task) -> Average:
    if config.averaging and config.averaging not in AVERAGES[task]:
        raise config.error(
            f"`averaging: {config.averaging}` does not apply to a {task} task. "
            f"Choose {listing(AVERAGES[task], last='or')}.",
            "averaging",
        )
    return config.averaging or AVERAGES[task][0]


def refuse_stray_classes(
    config: Config, scheme: Scheme, subject: list[Shard], everything: list[Shard]
) -> None:
    """A third class in another file must not turn the subject's binary headline into an average."""
    if config.classes or config.task or scheme.problem.task != "multiclass":
        return

    def labels_of(shards: list[Shard]) -> set[str]:
        scored = {label for shard in shards for label in shard.plan.layout.classes("score")}
        return _seen(shards, TRUTH) | scored

    own = set(map(scheme.book.code, labels_of(subject))) - {MISSING}
    if len(own) > 2:
        return
    for shard in everything:
        if strays := [s for s in labels_of([shard]) if scheme.book.code(s) not in (*own, MISSING)]:
            raise EvalsheetError(
                f"{shard.table.source.name}: has the class {quoted(min(strays))}, which the test "
                "rows never do. Correct that, or list every class under `classes`."
            )


def _seen(shards: list[Shard], key: Key) -> set[str]:
    return {spelling for shard in shards for spelling in shard.spellings.get(key, ())}


def _place(shards: list[Shard], key: Key) -> str:
    for shard in shards:
        if key in shard.spellings:
            return shard.column_place(key)
    return shards[0].table.source.name


def _refuse_non_labels(config: Config, shards: list[Shard], truths: set[str], place: str) -> None:
    if any(map(label_sets.is_list, truths)):
        raise EvalsheetError(
            f"{place}: holds lists. Set `task: multilabel` for sets of labels, or `task: spans` "
            "for the tags of sentences."
        )
    if not (config.classes or config.task) and (cell := label_sets.seeming_set(truths)):
        raise EvalsheetError(
            f"{place}: {quoted(cell)} looks like a set of labels. Set `task: multilabel` if it is, "
            "or `task: multiclass` if it is one class."
        )
    rows = sum(shard.read for shard in shards if TRUTH in shard.spellings)
    look_like_ids = len(truths) >= max(50, 0.95 * rows)
    if not config.classes and (look_like_ids or looks_like_scores(truths)):
        raise EvalsheetError(
            f"{place}: {quoted_listing(sorted(truths), most=3)} look like scores or ids, not "
            "labels. Name the true labels with `columns.truth`, or list these under `classes`."
        )


def _refuse_unusable(config: Config, shards: list[Shard], book: Codebook, task: Task) -> None:
    unknown = book.labels[book.known :]
    if looks_like_scores(unknown):
        raise EvalsheetError(
            f"{_place(shards, PREDICTION)}: {quoted_listing(unknown, most=3)} look like scores, "
            "not labels. Name that column under `columns.score`, with `prediction: null`. "
            "In Python, pass them as `y_score`."
        )
    if task != "multilabel" and book.known:
        _refuse_other_vocabulary(shards, book)
    if len(book.labels) > MOST_CLASSES:
        raise EvalsheetError(f"{_place(shards, TRUTH)}: more than {MOST_CLASSES:,} classes.")
    if not book.labels:
        raise EvalsheetError(f"{_place(shards, TRUTH)}: every label is missing.")
    for key in ("positive", "costs", "prevalence"):
        if task != "binary" and getattr(config, key) is not None:
            raise config.error(
                f"`{key}` is for binary tasks, and this one is {task}, with the classes "
                f"{quoted_listing(book.labels[: book.known])}. Remove it, or correct the labels.",
                key,
            )


def _refuse_other_vocabulary(shards: list[Shard], book: Codebook) -> None:
    """Predictions that never name a class are in other words, and would all count as wrong."""
    for shard in shards:
        codes = set(map(book.code, shard.spellings.get(PREDICTION, ()))) - {MISSING}
        if len(codes) > 1 and min(codes) >= book.known:
            theirs = [book.labels[code] for code in sorted(codes)]
            raise EvalsheetError(
                f"{_place([shard], PREDICTION)}: none of {quoted_listing(theirs, most=3)} is one "
                f"of the true labels {quoted_listing(book.labels[: book.known], most=3)}. If one "
                "side has codes and the other names, say which is which, as in "
                "`classes: {CODE: NAME, ...}`. Or name another column as the `prediction`."
            )


def _positive(config: Config, book: Codebook, place: str) -> int | None:
    """The positive class. Completes the pair where only one class occurs."""
    if book.known > 2:
        raise EvalsheetError(
            f"{place}: a binary task has two classes, but here are {quoted_listing(book.labels)}."
        )
    present = {caseless(label) for label in config.classes or book.labels}
    pair = next((pair for pair in CONVENTIONS if present and present <= set(pair)), None)
    if book.known == 1:
        _complete_pair(config, book, pair)
    if config.positive is not None:
        return book.named(config.positive, config, "positive")
    # Not where the codes say one class and their display names the other.
    if pair and not _is_negative(book.labels[book.code(pair[1])]):
        return book.code(pair[1])
    if config.averaging in (None, "binary") and book.known:
        choices = listing((f"`positive: {as_yaml(label)}`" for label in book.labels), last="or")
        raise EvalsheetError(
            f"{place}: which class is the positive one, that the model should find? Add "
            f"{choices} to the config, or pass it as --positive or `positive=`. For neither, set "
            "`averaging: macro`."
        )
    return None


def _is_negative(label: str) -> bool:
    return any(caseless(label) == negative for negative, _ in CONVENTIONS)


def _complete_pair(config: Config, book: Codebook, pair: tuple[str, str] | None) -> None:
    if pair:
        book.add(next(label for label in pair if book.code(label) < 0))
    elif config.positive is not None and book.code(config.positive) < 0:
        book.add(canonical(config.positive))
    else:
        raise config.error(
            f"the truth has only the class {quoted(book.labels[0])}. List every class under "
            "`classes`, and name the `positive` one if there are two."
        )
    book.known = 2


def slice_value(spelling: str) -> str:
    return spelling.casefold() if spelling.casefold() in ("true", "false") else canonical(spelling)


def _slice_values(shards: list[Shard]) -> dict[str, list[str]]:
    values = {}
    for shard in shards:
        for key in shard.spellings:
            if key.role != "slice" or key.name in values:
                continue
            if key.name in shard.plan.edges:
                values[key.name] = list(shard.spellings[key])
                continue
            found = {slice_value(spelling) for spelling in _seen(shards, key)}
            refuse_too_many(shard, key, len(found))
            values[key.name] = sorted(found, key=lambda value: (not value, natural_order(value)))
            refuse_case_twins(values[key.name], _place(shards, key), "Rename one if they differ")
    return values
