"""From the spellings seen in every file to the classes, and the code of each spelling."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from evalsheet.config import Config
from evalsheet.errors import EvalsheetError
from evalsheet.inputs.rows import Problem
from evalsheet.inputs.sources import natural_order
from evalsheet.inputs.values.cells import canonical, caseless, is_missing_word, is_number, is_rule
from evalsheet.wording import quoted, quoted_listing, suggestion

MISSING, UNLISTED = -1, -2


@dataclass
class Codebook:
    """The classes in order, then the predicted labels that are not classes."""

    labels: list[str] = field(default_factory=list)
    known: int = 0
    notes: list[str] = field(default_factory=list)
    _codes: dict[str, int] = field(default_factory=dict)
    _any_case: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))

    @classmethod
    def of(cls, problem: Problem) -> "Codebook":
        """For a task whose labels have only one spelling."""
        book = cls(known=len(problem.classes))
        for label in problem.labels:
            book.add(label)
        return book

    def reserve(self, spellings: Iterable[str]) -> None:
        """Give these the codes from 0, whichever labels are added later."""
        self._codes = {canonical(spelling): code for code, spelling in enumerate(spellings)}

    def add(self, name: str, *spellings: str) -> None:
        for spelling in map(canonical, (name, *spellings)):
            self._codes.setdefault(spelling, len(self.labels))
            self._any_case[spelling.casefold()].add(len(self.labels))
        self.labels.append(name)

    def code(self, spelling: str) -> int:
        """A label's position, or else MISSING or UNLISTED."""
        text = canonical(spelling)
        if text in self._codes:
            return self._codes[text]
        if len(alike := self._any_case.get(text.casefold(), ())) == 1:
            return min(alike)
        return MISSING if is_missing_word(text) else UNLISTED

    def named(self, label: str, config: Config, *keys: str | int) -> int:
        """The class that a config entry names."""
        if not 0 <= (code := self.code(label)) < self.known:
            advice = suggestion(label, self.labels[: self.known])
            raise config.error(f"`{keys[-1]}`: no class {quoted(label)}. {advice}", *keys)
        return code


def build_codebook(
    config: Config, truths: set[str], predictions: set[str], scored: set[str], place: str
) -> Codebook:
    """`scored` holds the classes that have columns of their own."""
    book = Codebook()
    if config.classes:
        _add_listed(book, config, config.classes)
    else:
        _add_found(book, truths, predictions | scored, scored, place)
    book.known = len(book.labels)
    _note_merged(book, truths | predictions)
    return book


def add_unknown(book: Codebook, predictions: Iterable[str]) -> None:
    """A prediction that is no class is simply wrong, and keeps its place in the counts."""
    for spelling in sorted(predictions, key=natural_order):
        if book.code(spelling) == UNLISTED:
            book.add(canonical(spelling))


def _add_listed(book: Codebook, config: Config, classes: dict[str, str]) -> None:
    for names in (classes, classes.values()):
        label, times = Counter(map(canonical, names)).most_common(1)[0]
        if times > 1 or not all(map(str.strip, names)):
            raise config.error(f"`classes` has a blank, or has {quoted(label)} twice.", "classes")
    # Codes first: where a display name is also another class's code, the files mean the code.
    book.reserve(classes)
    for code, name in classes.items():
        book.add(name if name != code else _shown(code, classes), code)


def _add_found(
    book: Codebook, truths: set[str], predicted: set[str], scored: set[str], place: str
) -> None:
    spelt = {canonical(spelling): spelling for spelling in sorted(truths)}
    real = [label for label in spelt if not is_missing_word(label)]
    if not all(map(is_number, real)) or not real:
        # Among words, None or NA can be a class, if the model uses it as well.
        used = {label for label in map(caseless, predicted) if label and not is_rule(label)}
        words = [label for label in spelt if is_missing_word(label) and label.casefold() in used]
        if words:
            book.notes.append(
                f"{quoted_listing(words)}: read as a class, not as a missing value, since truth "
                "and predictions both use it."
            )
        real += words
    refuse_case_twins(real, place, "List both under `classes` if they are two classes")
    folded = {label.casefold() for label in real}
    extra = {canonical(label) for label in scored if caseless(label) not in folded}
    for label in sorted([*real, *extra], key=natural_order):
        book.add(_shown(spelt.get(label, label), real))


def _shown(spelling: str, labels: Iterable[str]) -> str:
    """Among words, "true" stays a word."""
    label = canonical(spelling)
    is_flag = spelling.casefold() in ("true", "false")
    if is_flag and not all(is_number(canonical(other)) for other in labels):
        return spelling.casefold()
    return label


def refuse_case_twins(labels: Iterable[str], place: str, remedy: str) -> None:
    seen: dict[str, str] = {}
    for label in labels:
        if (twin := seen.setdefault(label.casefold(), label)) != label:
            raise EvalsheetError(
                f"{place}: {quoted(twin)} and {quoted(label)} differ only in case. "
                f"{remedy}, or else spell them alike."
            )


def _note_merged(book: Codebook, spellings: set[str]) -> None:
    merged = defaultdict(list)
    for spelling in sorted(spellings):
        merged[book.code(spelling)].append(spelling)
    groups = [group for code, group in sorted(merged.items()) if code >= 0 and len(group) > 1]
    if groups:
        more = f", and likewise for {len(groups) - 1:,} more" if len(groups) > 1 else ""
        book.notes.append(f"{quoted_listing(groups[0])} were read as one label{more}.")


def looks_like_scores(labels: Iterable[str]) -> bool:
    """Whether most of these labels are fractions under 1, as no sensible class codes are."""
    texts = list(labels)
    values = [abs(float(text.replace(",", "."))) for text in texts if is_number(text)]
    return sum(0 < value < 1 for value in values) > max(len(texts) / 2, 1)
