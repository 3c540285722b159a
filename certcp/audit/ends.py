"""One end of an accept rule. Ranks count inward-out, so a lower end mirrors an upper one."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from certcp.exact.numbers import Extended, Number, extended, float_above, nearest_float, to_text
from certcp.exact.scores import Scores, plain


@dataclass(frozen=True)
class End:
    """Accept a score s when sign * s <= sign * threshold, or < if strict."""

    scores: Scores
    sign: int
    strict: bool = False

    @property
    def rule(self) -> str:
        return ("<" if self.sign > 0 else ">") + ("" if self.strict else "=")

    def score(self, rank: int) -> Number:
        """The score of this rank, counted towards the end, as it was given."""
        size = len(self.scores)
        return plain(self.scores.order_statistic(rank if self.sign > 0 else size + 1 - rank))

    def height(self, value: Number) -> Extended:
        """A score or threshold, exact and turned so that higher means further out."""
        return self.sign * extended(value, "threshold")

    def position(self, height: Extended) -> tuple[int, int]:
        """How many scores lie short of this height, and how many at or short of it."""
        below, at_most = self.scores.position(self.sign * height)
        size = len(self.scores)
        return (below, at_most) if self.sign > 0 else (size - at_most, size - below)

    def ranks(self, height: Extended) -> tuple[int, int, bool]:
        """(first, last, between): the ranks that give this threshold, or the one that it passes."""
        below, at_most = self.position(height)
        ceiling = self.scores.ceiling if self.sign > 0 else math.inf
        loses_ceiling = self.strict and (ceiling < math.inf or below < at_most)
        if height > ceiling or (height == ceiling and not loses_ceiling):
            return below + 1, len(self.scores) + 1, False
        if self.strict or below == at_most:
            return below, below, True
        return below + 1, at_most, False

    def safe(self, score: Number) -> Number:
        """The threshold to deploy so that this score is accepted."""
        height = self.height(score)
        if self.strict and isinstance(score, int):
            return score + self.sign
        if self.strict and isinstance(score, np.floating):
            return np.nextafter(score, self.sign * math.inf)
        if self.strict:
            return self.sign * math.nextafter(nearest_float(height), math.inf)
        if isinstance(score, Fraction) and "/" in to_text(score):
            return self.sign * float_above(height)  # No decimal holds it.
        return score

    def as_compared(self, threshold: Number) -> Number:
        """A float32 that was widened to a Python float, or printed as one, still means itself."""
        kind = self.scores.keys.dtype
        if not (isinstance(threshold, float | str) and kind.kind == "f" and kind.itemsize < 8):
            return threshold
        exact = extended(threshold, "threshold")
        with np.errstate(over="ignore", under="ignore"):
            narrow = kind.type(nearest_float(exact))
        return narrow if extended(float(narrow), "threshold") == exact else threshold
