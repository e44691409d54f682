"""Keep users' text as text in each format."""

import re
from typing import Any

from markupsafe import Markup

from evalsheet.wording import one_line, printable

_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
_ZERO_WIDTH_SPACE, _LEFT_TO_RIGHT = "\u200b", "\u200e"


def for_html(value: Any) -> Any:
    """Jinja escapes what this returns."""
    if isinstance(value, Markup) or not isinstance(value, str) or _is_plain(value):
        return value
    # Without the mark, a right-to-left label would pull the figure after it to its other side.
    return re.sub("(?<=[\u0590-\u08ff])(?=[”,]|$)", _LEFT_TO_RIGHT, printable(value))


def with_code(sentence: str) -> Markup:
    """HTML in which the config keys that a sentence sets in backticks are code.

    >>> print(with_code("Set `columns.fold` for “`a` <b>”."))
    Set <code>columns.fold</code> for “`a` &lt;b&gt;”.
    """
    html = str(Markup.escape(for_html(sentence)))
    return Markup(re.sub(r"`([a-z_-][^`“”]*)`(?![^“]*”)", r"<code>\1</code>", html))


def _is_plain(text: str) -> bool:
    return text.isascii() and text.isprintable()


def for_markdown(value: Any) -> Markup:
    r"""One line, in which nothing is markup.

    >>> print(for_markdown("a|b *c* <img>\n# d [e](f) snake_case"))
    a\|b \*c\* &lt;img&gt; \# d \[e\](f) snake_case
    """
    if isinstance(value, Markup):
        return value
    text = one_line(str(value))
    text = re.sub(r"[\\`*\[\]|~#${}]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)
    return Markup(re.sub("[&<>]", lambda sign: _ENTITIES[sign[0]], text))


def without_references(markdown: str) -> str:
    """Break what GitHub would turn into a mention, a link or an emoji."""
    starts = r"@|#(?=\d)|\bGH(?=-\d)|:(?=//|[a-z+-][\w+-]*:|:)|\bwww(?=\.)"
    starts += r"|\b(?=\d*[a-f])[\da-f](?=[\da-f]{6,39}\b)"  # a commit's hash
    return re.sub(starts, rf"\g<0>{_ZERO_WIDTH_SPACE}", markdown, flags=re.IGNORECASE)


def for_spreadsheet(value: Any) -> Any:
    """A leading apostrophe keeps a cell from becoming a formula.

    >>> for_spreadsheet("=1+1"), for_spreadsheet("-1"), for_spreadsheet("a;=b")
    ("'=1+1", '-1', "a;'=b")
    """
    if not isinstance(value, str) or re.fullmatch(r"[-+]?[0-9.]+", value):
        return value
    # Also after what a spreadsheet in another locale takes for the end of a cell.
    return re.sub(r"(^|[;\t\n])(?=[\s\"]*[-+=@])", r"\1'", printable(value))
