"""What a stretch of rounds did, in exact numbers."""

from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray


def miss_rate_bound(step: Fraction, first_level: Fraction, rounds: int) -> Fraction:
    """How far from alpha the miss rate of the unprojected update can be, on any stream.

    Proof: aci-bound.
    """
    return (max(first_level, 1 - first_level) + step) / (step * rounds)


@dataclass(frozen=True, kw_only=True)
class Account:
    """The counts of some consecutive rounds, and the terms of the identity that they satisfy:

        misses - alpha * rounds = (first_level - next_level + lower - upper + switching) / step

    For projected DtACI and OLCP-Hedge, `expected_misses` stands in place of `misses`.

    Proofs: aci-bound, projected-identity, mixture-identity.
    """

    method: str
    projected: bool
    alpha: Fraction
    step: Fraction
    rounds: int
    misses: int
    infinite: int
    """How many rounds had the threshold inf."""
    empty: int
    """How many rounds had the threshold -inf."""
    first_level: Fraction
    next_level: Fraction
    lower: Fraction
    """The sum of what projection added at 0."""
    upper: Fraction
    """The sum of what projection took off at 1."""
    switching: Fraction
    """What changes in the experts' probabilities added to their mean level."""
    expected_misses: Fraction | None
    """Of an expert drawn by those probabilities; None where one level makes the output."""

    @property
    def excess(self) -> Fraction:
        """The right side of the identity."""
        moves = self.lower - self.upper + self.switching
        return (self.first_level - self.next_level + moves) / self.step

    @property
    def bound(self) -> Fraction | None:
        """The most that |misses / rounds - alpha| can be on any stream; None if projected."""
        if self.projected or not self.rounds:
            return None
        return miss_rate_bound(self.step, self.first_level, self.rounds)

    @property
    def coverage(self) -> Fraction | None:
        return self._share(self.rounds - self.misses)

    @property
    def infinite_share(self) -> Fraction | None:
        return self._share(self.infinite)

    @property
    def empty_share(self) -> Fraction | None:
        return self._share(self.empty)

    def _share(self, count: int) -> Fraction | None:
        return Fraction(count, self.rounds) if self.rounds else None


@dataclass(frozen=True, kw_only=True, eq=False)
class Run(Account):
    """An account with an entry for each round. A method's first score ever makes no round."""

    thresholds: NDArray[Any] = field(repr=False)
    errors: NDArray[np.bool_] = field(repr=False)
    """True where the score exceeded the threshold."""
    scores: NDArray[Any] = field(repr=False)
    level_numerators: list[int] = field(repr=False)
    level_denominator: int = field(repr=False)

    __eq__, __hash__ = object.__eq__, object.__hash__

    @cached_property
    def levels(self) -> list[Fraction]:
        """The level in each round, before its update."""
        return [Fraction(top, self.level_denominator) for top in self.level_numerators]
