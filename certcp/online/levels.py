"""Levels as integers over one denominator, so that no number of updates makes them drift."""

import math
from collections.abc import Sequence
from fractions import Fraction
from operator import mul, sub
from typing import NamedTuple

import numpy as np

from certcp.errors import InputError, brief
from certcp.exact.levels import level
from certcp.exact.numbers import Number, rational

WHOLE = 2**48
"""Experts' probabilities are whole multiples of 1 / WHOLE."""


def as_step(value: Number) -> Fraction:
    step = rational(value, "step")
    if not 0 < step <= 1:
        raise InputError(f"step={brief(value)} must be above 0 and at most 1; pass one like 0.01")
    return step if step == 1 else level(value, "step")


def as_flag(value: object, name: str) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name}={brief(value)} is not a flag; pass True or False")
    return bool(value)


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
        return sum(map(mul, self.shares, [x.top for x in self.levels]))

    def update(self, misses: Sequence[bool], weights: Sequence[float]) -> None:
        """Move each level by its own miss, then take probabilities in proportion to `weights`."""
        shares = whole_shares(weights)
        moves = list(map(Level.update, self.levels, misses))
        if self.tallied:
            if any(moves):
                terms = list(map(mul, map(mul, self.shares, self._factors), moves))
                self.lower += sum(term for term in terms if term > 0)
                self.upper -= sum(term for term in terms if term < 0)
            self.expected += sum(map(mul, self.shares, misses))
            self.switching += self._weighted(list(map(sub, shares, self.shares)))
        self.shares = shares

    def totals(self) -> Totals:
        terms = self._weighted(self.shares), self.lower, self.upper, self.switching
        level, lower, upper, switching = (
            Fraction(x, self.unit * WHOLE * self._scale) for x in terms
        )
        return Totals(level, lower, upper, switching, Fraction(self.expected, WHOLE))

    def _weighted(self, shares: list[int]) -> int:
        return sum(map(mul, map(mul, shares, self._factors), [x.top for x in self.levels]))


def whole_shares(weights: Sequence[float]) -> list[int]:
    """Integers that add up to WHOLE, in proportion to the weights to within a few units."""
    factor = WHOLE / math.fsum(weights)
    shares = [int(weight * factor) for weight in weights]
    shares[shares.index(max(shares))] += WHOLE - sum(shares)
    return shares
