"""CoNLL columns: a token on each line, its tags last, and a blank line between sentences."""

from dataclasses import dataclass

import numpy as np

from evalsheet.arrays import Array
from evalsheet.errors import EvalsheetError
from evalsheet.inputs.formats.table import ReadOptions, no_rows, open_text, reading
from evalsheet.inputs.sources import Source
from evalsheet.inputs.spans.tags import is_tag
from evalsheet.wording import counted

_IS_SPACE = np.isin(np.arange(256), list(b" \t\n\r\v\f"))
_MARKERS = (b"-DOCSTART-", b"-X-")


@dataclass(frozen=True)
class Conll:
    """The lines that hold a token."""

    words: Array
    """Every word of the file, as UTF-8."""
    first: Array
    last: Array
    """Each token's first and last column, as positions in `words`."""
    line: Array
    lengths: Array
    """The number of tokens in each sentence."""

    @property
    def width(self) -> int:
        return int((self.last - self.first).min()) + 1

    def has_one_tag(self) -> bool:
        """Whether the lines hold a tag alone, or a token and a tag."""
        if self.width != 2:
            return self.width == 1
        firsts = [word.decode() for word in self.words[self.first[:100]]]
        return 2 * sum(is_tag(word) or word.isdigit() for word in firsts) < len(firsts)

    def column(self, index: int) -> list[bytes]:
        """Counted from the end if negative, since a token may hold spaces."""
        return self.words[(self.last + 1 if index < 0 else self.first) + index].tolist()


def read_conll(source: Source, options: ReadOptions) -> Conll:
    # As bytes, which split at ASCII spaces only: a no-break space can be a token.
    with reading(source), open_text(source, options) as file:
        data = file.read().replace("\r\n", "\n").replace("\r", "\n").encode()
    words = np.array(data.split(), object)
    edges, initials = _line_edges(data)
    line = np.flatnonzero(np.diff(edges))  # those that hold a word
    initial = initials[edges[line]]
    line = np.delete(line, _not_tokens(words, edges, line, initial))
    if not line.size:
        raise no_rows(source)
    _require_even(source, np.diff(edges)[line], line, b"\t" in data)
    openings = np.flatnonzero(np.diff(line, prepend=-2) > 1)
    lengths = np.diff(openings, append=len(line))
    return Conll(words, edges[line], edges[line + 1] - 1, line + 1, lengths)


def _line_edges(data: bytes) -> tuple[Array, Array]:
    """The number of words before each line and in all, and each word's first byte."""
    characters = np.frombuffer(b" " + data, np.uint8)
    is_space = _IS_SPACE[characters]
    starts = np.flatnonzero(is_space[:-1] > is_space[1:]) + 1
    breaks = np.flatnonzero(characters == ord("\n"))
    return np.r_[0, np.searchsorted(starts, breaks), len(starts)], characters[starts]


def _not_tokens(words: Array, edges: Array, line: Array, initial: Array) -> list[int]:
    """Which of the lines are document markers, or comments above a sentence."""
    skipped: list[int] = []
    for at in np.flatnonzero((initial == ord("#")) | (initial == ord("-"))).tolist():
        first, last = words[edges[line[at]]], words[edges[line[at] + 1] - 1]
        is_above = at == 0 or line[at - 1] < line[at] - 1 or skipped[-1:] == [at - 1]
        is_comment = is_above and first.startswith(b"#") and not is_tag(last.decode())
        if first in _MARKERS or is_comment:
            skipped.append(at)
    return skipped


def _require_even(source: Source, widths: Array, line: Array, has_tabs: bool) -> None:
    """On a line that lacks a column, another would pass for the tag."""
    counts = np.bincount(widths)
    usual = len(counts) - 1 - int(counts[::-1].argmax())  # the widest of the commonest
    if (odd := np.flatnonzero(widths < usual if has_tabs else widths != usual)).size:
        raise EvalsheetError(
            f"{source.name}, line {line[odd[0]] + 1}: {counted(widths[odd[0]], 'column')}, where "
            f"most lines have {usual}. Give every token the same columns, with tabs between "
            "them if a token holds a space."
        )
