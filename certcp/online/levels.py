"""Levels as integers over one denominator, so that no number of updates makes them drift."""

import math
from collections.abc import Sequence
from fractions import Fraction
from operator import attrgetter, mul
from typing import NamedTuple

from certcp.errors import InputError, brief
from certcp.inputs.levels import level
from certcp.inputs.numbers import Number, rational

WHOLE = 2**48
"""Experts' probabilities are whole multiples of 1 / WHOLE."""
_TOP = attrgetter("top")


def as_step(value: Number) -> Fraction:
    step = rational(value, "step")
    if not 0 < step <= 1:
        raise InputError(f"step={brief(value)} must be above 0 and at most 1; pass one like 0.01")
    return step if step == 1 else level(value, "step")


def common_unit(alpha: Fraction, step: Fraction, first: Fraction) -> int:
    """A denominator for every level that the update can reach from the first."""
    return math.lcm(step.denominator, (step * alpha).denominator, first.denominator)


class Totals(NamedTuple):
    """Running terms of the identity, in `Account`'s names. A stretch of rounds is a difference."""

    level: Fraction
    lower: Fraction
    upper: Fraction
    switching: Fraction = Fraction(0)
    expected_misses: Fraction | None = None


class Level:
    """The level top / unit, which gains step * (alpha - miss) in each round.

    If projected, it is then moved back into [0, 1]; `lower` and `upper` add up those moves.

    Proofs: aci-bound, projected-identity.
    """

    def __init__(
        self, alpha: Fraction, step: Fraction, first: Fraction, unit: int, projected: bool
    ) -> None:
        self.top, self.unit, self.projected = int(first * unit), unit, projected
        self.gains = int(step * alpha * unit), int(step * (alpha - 1) * unit)
        self.lower = self.upper = 0

    def update(self, miss: bool) -> int:
        """Take one step, and say how far projection then moved `top`."""
        self.top = top = self.top + self.gains[miss]
        if not self.projected or 0 <= top <= self.unit:
            return 0
        if top < 0:
            self.lower, self.top = self.lower - top, 0
        else:
            self.upper, self.top = self.upper + top - self.unit, self.unit
        return self.top - top

    def totals(self) -> Totals:
        return Totals(*(Fraction(x, self.unit) for x in (self.top, self.lower, self.upper)))


class Experts:
    """Projected levels, each with a multiple of one step, and exact probabilities over them.

    If `tallied`, the terms of the mixture identity are added up too. Expert k's terms count
    1 / multiples[k] times, which puts them all on the scale of the one step.

    Proof: mixture-identity.
    """

    def __init__(self, own: Level, levels: list[Level], multiples: Sequence[Fraction]) -> None:
        self.levels, self.unit, self.tallied = levels, own.unit, own.projected
        self._scale = math.lcm(*(multiple.numerator for multiple in multiples))
        self._factors = [int(self._scale / multiple) for multiple in multiples]
        self.shares = whole_shares([1.0] * len(levels))
        self.lower = self.upper = self.switching = self.expected = 0

    def mean(self) -> int:
        """The mean level, over unit * WHOLE."""
        return sum(map(mul, self.shares, map(_TOP, self.levels)))

    def update(self, misses: Sequence[bool], weights: Sequence[float]) -> None:
        """Move each level by its own miss, then take probabilities in proportion to `weights`."""
        before, self.shares = self.shares, whole_shares(weights)
        if not self.tallied:
            for k, expert in enumerate(self.levels):
                expert.update(misses[k])
            return
        for k, expert in enumerate(self.levels):
            share, factor = before[k], self._factors[k]
            if (move := expert.update(misses[k])) > 0:
                self.lower += share * factor * move
            elif move:
                self.upper -= share * factor * move
            if misses[k]:
                self.expected += share
            self.switching += (self.shares[k] - share) * factor * expert.top

    def totals(self) -> Totals:
        weighted = sum(map(mul, map(mul, self.shares, self._factors), map(_TOP, self.levels)))
        terms = weighted, self.lower, self.upper, self.switching
        level, lower, upper, switching = (
            Fraction(x, self.unit * WHOLE * self._scale) for x in terms
        )
        return Totals(level, lower, upper, switching, Fraction(self.expected, WHOLE))


def whole_shares(weights: Sequence[float]) -> list[int]:
    """Integers that add up to WHOLE, in proportion to the weights to within a few units."""
    factor = WHOLE / math.fsum(weights)
    shares = [math.floor(weight * factor) for weight in weights]
    shares[shares.index(max(shares))] += WHOLE - sum(shares)
    return shares
