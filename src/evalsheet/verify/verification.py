"""What `verify` found, and how a stored figure is held against a recomputed one."""

import math
from collections import Counter
from dataclasses import dataclass, field

TOLERANCE = 1e-9
"""Absolute, or relative above 1. Sums taken in another order differ by far less."""
MOST_NAMED = 20


@dataclass
class Verification:
    """Sentences. The folder is as it was written, and its figures right, if nothing mismatches."""

    mismatches: list[str] = field(default_factory=list)
    confirmed: list[str] = field(default_factory=list)
    not_checked: list[str] = field(default_factory=list)


@dataclass
class Ledger:
    """Counts the figures that agree, by kind, and names each one that does not."""

    found: Verification
    agreed: Counter[str] = field(default_factory=Counter)
    faults: list[str] = field(default_factory=list)

    def compare(self, kind: str | None, name: str, stored: float | None, recomputed: float) -> None:
        """Undefined is stored as None, and recomputed as NaN. Without a kind, none is counted."""
        if stored is None:
            agrees = math.isnan(recomputed)
        else:
            agrees = math.isclose(stored, recomputed, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
        if not agrees:
            self.faults.append(
                f"{name}: stored as {_shown(stored)}, recomputed as {_shown(recomputed)}."
            )
        elif kind:
            self.agreed[kind] += 1

    def close(self) -> None:
        """One changed row can move thousands of figures, which would bury the changed file."""
        self.found.mismatches += self.faults[:MOST_NAMED]
        if rest := self.faults[MOST_NAMED:]:
            self.found.mismatches.append(f"Further figures that differ: {len(rest):,}.")


def _shown(value: float | None) -> str:
    return "undefined" if value is None or math.isnan(value) else f"{value:.12g}"
