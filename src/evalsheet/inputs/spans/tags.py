"""Tags such as B-PER: a letter for the token's place in a span, then the span's type."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from evalsheet.arrays import Array
from evalsheet.errors import EvalsheetError
from evalsheet.inputs.names import tidy
from evalsheet.wording import quoted

UNTYPED = "span"
"""The type of tags that are only a letter."""

_TAG = re.compile(r"O|[BIESLU]([-_].+)?")


def is_tag(text: str) -> bool:
    return _TAG.fullmatch(text) is not None


@dataclass(frozen=True)
class Tags:
    """A tag for each token, as its position among the distinct ones."""

    codes: Array
    names: list[str]
    place: Callable[[int], str]
    """The file and line of a token."""

    @property
    def types(self) -> set[str]:
        return {_type(name) for name in self.names if name != "O"}

    def letters(self) -> Array:
        return np.array([ord(name[0]) for name in self.names], np.uint8)[self.codes]

    def labels(self, types: list[str]) -> Array:
        """Each token's position in `types`, or -1 outside a span."""
        codes = [-1 if name == "O" else types.index(_type(name)) for name in self.names]
        return np.array(codes, np.intp)[self.codes]

    def agree(self, other: "Tags") -> Array:
        """Which tokens have the same tag in both."""
        own = {name: code for code, name in enumerate(self.names)}
        theirs = np.array([own.get(name, -1) for name in other.names], np.intp)
        return self.codes == theirs[other.codes]

    def refusal(self, code: int, complaint: str) -> EvalsheetError:
        """An error at the first token with this tag."""
        place = self.place(int(np.argmax(self.codes == code)))
        return EvalsheetError(f"{place}: {quoted(self.names[code])} {complaint}")


def _type(tag: str) -> str:
    return tag[2:] or UNTYPED


def read_tags(cells: Sequence[str] | Sequence[bytes], place: Callable[[int], str]) -> Tags:
    texts = {
        cell: tidy(cell.decode() if isinstance(cell, bytes) else str(cell))
        for cell in dict.fromkeys(cells)
    }
    names = {name: code for code, name in enumerate(dict.fromkeys(texts.values()))}
    codes = {cell: names[text] for cell, text in texts.items()}
    tags = Tags(np.fromiter(map(codes.__getitem__, cells), np.intp), list(names), place)
    has_types = any(len(name) > 1 and is_tag(name) for name in names)
    for name, code in names.items():
        if not is_tag(name) or (has_types and len(name) == 1 and name != "O"):
            raise tags.refusal(code, f"is not a tag. {_remedy(name)}")
    return tags


def _remedy(text: str) -> str:
    if text.lstrip("-").isdigit():
        return "Save the tags' names, not their ids, and leave out padding."
    return (
        "A tag is O, or one of B, I, E, S, L and U with a type, as in B-PER. "
        "Where tags are types alone, put I- before each."
    )
