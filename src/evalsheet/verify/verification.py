"""What `verify` found, and how a stored figure is held against a recomputed one."""

import math
from collections import Counter
from dataclasses import dataclass, field

TOLERANCE = 1e-9
"""Absolute, or relative above 1. Sums taken in another order differ by far less."""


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

    def compare(self, kind: str, name: str, stored: float | None, recomputed: float) -> None:
        """An undefined figure is stored as None, and recomputed as NaN."""
        if stored is None:
            agrees = math.isnan(recomputed)
        else:
            agrees = math.isclose(stored, recomputed, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
        if agrees:
            self.agreed[kind] += 1
        else:
            self.differ(f"{name}: stored as {_shown(stored)}, recomputed as {_shown(recomputed)}.")

    def differ(self, sentence: str) -> None:
        self.found.mismatches.append(sentence)


def _shown(value: float | None) -> str:
    return "undefined" if value is None or math.isnan(value) else f"{value:.12g}"
