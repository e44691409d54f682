"""Results to documents. Nothing here reads anything but the results, or does any statistics."""

from collections.abc import Sequence
from typing import get_args

from evalsheet.errors import EvalsheetError
from evalsheet.results import Format
from evalsheet.wording import quoted, suggestion


def chosen_formats(names: str | Sequence[str] | None) -> list[Format]:
    """
    >>> chosen_formats("PDF, csv"), chosen_formats(None)
    (['pdf', 'csv'], ['html', 'json'])
    """
    words = names.split(",") if isinstance(names, str) else names or []
    wanted = [word.strip().lower() for word in words if word.strip()] or ["html", "json"]
    for word in wanted:
        if word not in get_args(Format):
            raise EvalsheetError(f"No format {quoted(word)}. {suggestion(word, get_args(Format))}")
    return [name for name in get_args(Format) if name in wanted]
