"""The betting p-value of Waudby-Smith and Ramdas for a bounded mean, in one pass.

Proof: risk-betting.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from certcp.exact.balls import precision, to_ball, to_fmpq
from certcp.exact.real import PRECISIONS, Real
from certcp.inputs.columns import Positions, Reals

_BLOCK = 240
"""So many factors from 1/16 to 2 neither overflow nor underflow."""


def betting_order(n: int) -> Positions:
    """A fixed order that strides through the rows, which evens out a slow drift."""
    stride = n * 618_034 // 10**6
    while math.gcd(stride, n) > 1:
        stride += 1
    return np.arange(n) * stride % n


def looks_ordered(losses: Reals) -> bool:
    """Whether the losses are sorted, or bunched as random orders are once in 10,000 (Kuiper).

    No fixed order of bets is valid for such rows. This only ever withholds a pass.
    """
    steps = np.diff(losses)
    if not ((steps > 0).any() and (steps < 0).any()):
        return bool(steps.any())
    gaps = losses - losses.mean()
    return bool(np.ptp(gaps.cumsum()) > 2.6 * np.sqrt(gaps @ gaps))


def stakes(losses: Reals, delta: Fraction) -> Reals:
    """Each row's bet, in 1024ths up to 15/16, from the variance of the rows before it alone.

    Any such bets are valid, so these floats decide nothing.
    """
    seen = np.arange(2.0, len(losses) + 2)
    gaps = losses - (0.5 + losses.cumsum()) / seen
    variances = np.append(0.25, (0.25 + (gaps * gaps).cumsum()) / seen)[:-1]
    twice_log = 0.0866 * math.ceil(delta**-16).bit_length()
    sizes: Reals = np.floor(1024 * np.sqrt(twice_log / (len(losses) * variances)))
    return np.minimum(sizes, 960) / 1024


@dataclass(frozen=True, eq=False, repr=False)
class BettingPValue(Real):
    """One over the most that a capital of 1 ever reaches, by bets that losses stay under alpha."""

    floats: Reals
    """The losses from 0 to 1 in the order of betting, each to within 4 U."""
    losses: Callable[[int], tuple[Sequence[int], Fraction]]
    """So many of the first, exactly, as integers over one scale."""
    alpha: Fraction
    delta: Fraction

    def compare(self, other: Any) -> int:
        if isinstance(other, BettingPValue):  # Their arrays have no one truth value.
            return 0 if other is self else self._compare(other.exact())
        return super().compare(other)

    @cached_property
    def _stakes(self) -> Reals:
        return stakes(self.floats, self.delta)

    @cached_property
    def _peak(self) -> tuple[float, int, int]:
        """The mantissa and exponent of about the largest capital, and the rows that reach it."""
        factors = np.ones(-(-len(self.floats) // _BLOCK) * _BLOCK)
        factors[: len(self.floats)] += self._stakes * (float(self.alpha) - self.floats)
        products = factors.reshape(-1, _BLOCK).cumprod(axis=1)
        capital, power, peaks = 0.5, 1, [(1, 0.5)]
        for most, last in zip(products.max(axis=1).tolist(), products[:, -1].tolist(), strict=True):
            mantissa, shift = math.frexp(capital * most)
            peaks.append((power + shift, mantissa))
            capital, shift = math.frexp(capital * last)
            power += shift
        power, mantissa = max(peaks)
        blocks = max(block for block, peak in enumerate(peaks) if peak[0] >= power - 1)
        return mantissa, power, min(blocks * _BLOCK, len(self.floats))

    def _factors(self) -> tuple[Iterator[int], int]:
        """Each 1 + stake (alpha - loss), over one denominator."""
        losses, scale = self.losses(self._peak[2])
        top, bottom = self.alpha.as_integer_ratio()
        alpha, unit = top * scale.numerator, bottom * scale.denominator
        common, sizes = 1024 * bottom * scale.numerator, (1024 * self._stakes).astype(int).tolist()
        bets = zip(sizes, losses, strict=False)
        return (common + size * (alpha - unit * loss) for size, loss in bets), common

    def _ball(self, bits: int) -> Any:
        with precision(bits + 48):
            if bits <= PRECISIONS[0]:
                mantissa, power, _ = self._peak
                error = Fraction(len(self.floats), 2**45)
                ends = [to_ball(Fraction(mantissa) * (1 + side * error)) for side in (-1, 1)]
                return to_ball(Fraction(2)) ** -power / ends[0].union(ends[1])
            capital = peak = to_ball(Fraction(1))
            factors, common = self._factors()
            share = to_ball(Fraction(1, common))
            for factor in factors:
                capital *= share * factor
                peak = peak.max(capital)
            return 1 / peak

    def _fraction(self) -> Any:
        capital = peak = to_fmpq(Fraction(1))
        factors, common = self._factors()
        for factor in factors:
            capital *= to_fmpq(Fraction(factor, common))
            peak = max(peak, capital)
        return 1 / peak

    def _length(self) -> float:
        return self._peak[2] * (64 + self.alpha.denominator.bit_length())
