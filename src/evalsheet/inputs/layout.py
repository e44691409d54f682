"""Which column of a file plays which role."""

import difflib
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from evalsheet.config import Columns
from evalsheet.errors import EvalsheetError
from evalsheet.inputs.formats import Table
from evalsheet.inputs.names import DEFAULTS, OUTPUT_NAMES, folded, tidy
from evalsheet.inputs.values.cells import caseless
from evalsheet.wording import quoted, quoted_listing

PLACEHOLDER = "{class}"
_INDEX = re.compile(r"(unnamed: \d+|index|__index_level_\d+__)?", re.IGNORECASE)

KnownLabels = Callable[[], list[str]]
Setting = str | dict[str, str] | None
"""The value of an entry of `columns` in a config."""


class Key(NamedTuple):
    """A role, with the class or slice column where the role has several columns."""

    role: str
    name: str = ""


TRUTH, PREDICTION, SCORE = Key("truth"), Key("prediction"), Key("score")
CONFIDENCE, ID, WEIGHT, GROUP = Key("confidence"), Key("id"), Key("weight"), Key("group")


@dataclass
class Layout:
    columns: dict[Key, str] = field(default_factory=dict)
    inferred: dict[str, Setting] = field(default_factory=dict)
    """The entries of `columns` in a config that would say what was inferred."""

    def has(self, *roles: str) -> bool:
        return any(key.role in roles for key in self.columns)

    def classes(self, role: str) -> list[str]:
        """The classes that have a column of their own in this role."""
        return [key.name for key in self.columns if key.role == role and key.name]

    def settings(self) -> dict[str, Setting]:
        """The `columns` of a config that would give this layout."""
        return {key.role: name for key, name in self.columns.items()} | self.inferred

    def free(self, table: Table) -> list[str]:
        """The named columns that have no role yet."""
        taken = set(self.columns.values())
        return [n for n in table.header if n not in taken and not _INDEX.fullmatch(tidy(n))]

    def bind(self, table: Table, key: Key, name: str, required: bool = True) -> None:
        if found := table.find(name):
            self.columns[key] = table.header[found[0]]
        elif required:
            raise no_column(table, name, key)

    def bind_role(
        self, table: Table, role: str, columns: Columns, labels: KnownLabels = list
    ) -> None:
        """Bind what the config names for a role, or else the role's default column."""
        wanted = getattr(columns, role)
        if isinstance(wanted, str) and PLACEHOLDER in wanted:
            wanted = self._expand(table, wanted, role, labels)
        if isinstance(wanted, dict):
            for label, name in wanted.items():
                self.bind(table, Key(role, label), name)
        elif wanted is not None:
            self.bind(table, Key(role), wanted)
        elif role in DEFAULTS and role not in columns.model_fields_set:
            named = {folded(name) for _, name in columns if isinstance(name, str)}
            if DEFAULTS[role] not in named:
                self.bind(table, Key(role), DEFAULTS[role], required=False)

    def _expand(self, table: Table, pattern: str, role: str, labels: KnownLabels) -> dict[str, str]:
        """The column of each class that a pattern such as p_{class} finds."""
        free = self.free(table)
        if pattern != PLACEHOLDER:
            # .pred_class has the prefix of .pred_{class}, but is no class's score.
            found = match_pattern(pattern, (n for n in free if folded(n) not in OUTPUT_NAMES))
        elif known := labels():
            spelt = {caseless(name): name for name in free}
            found = {k: k if k in free else spelt.get(caseless(k), k) for k in known}
        else:
            found = {tidy(name): name for name in free}
        if not found:
            raise no_column(table, pattern, Key(role))
        return found


def match_pattern(pattern: str, names: Iterable[str]) -> dict[str, str]:
    prefix, _, suffix = tidy(pattern).partition(PLACEHOLDER)
    shape = re.compile(f"{re.escape(prefix)}(.+){re.escape(suffix)}", re.IGNORECASE)
    return {match[1]: name for name in names if (match := shape.fullmatch(tidy(name)))}


def no_column(table: Table, name: str, key: Key) -> EvalsheetError:
    setting = "slices" if key.role == "slice" else f"columns.{key.role}"
    near = difflib.get_close_matches(name, table.header, n=1)
    advice = f"Did you mean {quoted(near[0])}? " if near else ""
    return EvalsheetError(
        f"{table.source.name}: no column {quoted(name)}, for `{setting}`. "
        f"{advice}The file has {quoted_listing(table.header, most=12)}."
    )
