"""Quantiles of Beta(k, n + 1 - k): roots of a binomial tail, as `Real`."""

import math
from dataclasses import dataclass
from fractions import Fraction
from statistics import NormalDist

from flint import arb, fmpq

from certcp.binomial.tails import HALF, Mass, upper_tail
from certcp.errors import LimitError
from certcp.exact.balls import ends, midpoint, precision, to_ball, to_fmpq
from certcp.exact.real import Known, Real

_SIMPLE = 10**30
"""A rational quantile is recognised if its denominator is at most this."""


def beta_quantile(n: int, k: int, level: Fraction) -> Real:
    """The v with P(Bin(n, v) >= k) = level, for 1 <= k <= n and 0 <= level <= 1.

    Proof: beta-law.
    """
    if n == 1 or level in (0, 1):
        return Known(level)
    if upper_tail(k, n, HALF) >= level:
        return _Root(n, k, level)
    return _Root(n, n + 1 - k, 1 - level).complement()


@dataclass(frozen=True, eq=False, repr=False)
class _Root(Real):
    """A quantile in (0, 1/2]. Comparing it with v is comparing its level with the tail at v."""

    n: int
    k: int
    level: Fraction

    def _compare(self, other: Fraction) -> int:
        return -upper_tail(self.k, self.n, min(max(other, Fraction(0)), Fraction(1))).compare(
            self.level
        )

    def _ball(self, bits: int) -> arb:
        """Newton's method proposes an interval, and the tails at its ends confirm it."""
        v, working = self._guess(), 32
        while True:
            working = min(2 * working, bits + 16)
            with precision(working + 64):
                step = self._newton_step(v, working)
                odds = to_ball(v / (1 - v)) * step.mid().exp()
                v = midpoint(odds / (1 + odds)) if odds.mid() < 1 else HALF
                if working > bits and abs(step.mid()) < arb(2) ** -(bits // 2 + 4):
                    lower, upper = v * (1 - Fraction(1, 2**bits)), v * (1 + Fraction(1, 2**bits))
                    if self._compare(lower) >= 0 >= self._compare(upper):
                        return to_ball(lower).union(to_ball(upper))
                if abs(step.mid()) > arb(2) ** -(working // 4):
                    working = max(working // 2, 32)  # Not yet quadratic: bits would be wasted.

    def _guess(self) -> Fraction:
        """ln(v / (1 - v)) is nearly normal."""
        a, b = self.k, self.n + 1 - self.k
        z = NormalDist().inv_cdf(min(max(float(self.level), 1e-12), 1 - 1e-12))
        skew = (z * z + 2) * (1 / b - 1 / a) / 6
        odds = a / b * math.exp(z * math.sqrt(1 / a + 1 / b) + skew)
        return min(Fraction(odds / (1 + odds)), HALF)

    def _newton_step(self, v: Fraction, bits: int) -> arb:
        """A step in ln(v / (1 - v)), in which ln tail is concave: so any start converges."""
        tail, level, sign = upper_tail(self.k, self.n, v), self.level, 1
        if level > HALF:
            tail, level, sign = tail.complement(), 1 - level, -1
        value = tail._ball(bits)
        slope = Mass(self.k, self.n, v, self.k)._ball(bits) * to_ball(1 - v)
        return sign * (to_ball(level) / value).log() * value / slope

    def exact(self) -> Fraction:
        with precision(512):
            candidate = ends(self._ball(256))[0].limit_denominator(_SIMPLE)
        if self._compare(candidate) != 0:
            raise LimitError(
                f"{self!r} is not a fraction with a denominator of up to 10^30; "
                "use .bounds(digits) or compare it directly"
            )
        return candidate

    def _fraction(self) -> fmpq:
        return to_fmpq(self.exact())

    def _length(self) -> float:
        return math.inf
