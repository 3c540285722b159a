"""Binomial probabilities as `Real`: the ball and integer rungs.

Everything is phrased through the lower tail F(j; n, p) = P(Bin(n, p) <= j).
"""

import math
from dataclasses import dataclass
from fractions import Fraction

from flint import acb, arb, fmpq, fmpz

from certcp.binomial.continued_fraction import brackets
from certcp.errors import LimitError, brief
from certcp.exact.balls import precision, to_ball, to_fmpq, widened
from certcp.exact.real import Known, Real
from certcp.exact.series import series_sum

MAX_TRIALS = 10**15
HALF = Fraction(1, 2)


def check_trials(n: int) -> None:
    """Refuse a size past the limit for binomial tails."""
    if n > MAX_TRIALS:
        raise LimitError(
            f"n={brief(n)} is past the limit of 10^15 for a binomial tail; use a smaller n"
        )


def lower_tail(j: int, n: int, p: Fraction) -> Real:
    """P(Bin(n, p) <= j), for any integer j and 0 <= p <= 1."""
    if j < 0 or j >= n:
        return Known(Fraction(j >= 0))
    if p in (0, 1):
        return Known(1 - p)
    if p == HALF and 2 * j + 1 == n:  # A tie that no precision could settle; symmetry does.
        return Known(HALF)
    if n * p - j >= HALF:
        return _Tail(j, n, p)
    return _Tail(n - 1 - j, n, 1 - p).complement()


def upper_tail(k: int, n: int, p: Fraction) -> Real:
    """P(Bin(n, p) >= k)."""
    return lower_tail(k - 1, n, p).complement()


@dataclass(frozen=True, eq=False, repr=False)
class Mass(Real):
    """`factor` times P(Bin(n, p) = j), for 0 <= j <= n and 0 < p < 1."""

    j: int
    n: int
    p: Fraction
    factor: int = 1

    def _ball(self, bits: int) -> arb:
        j, n = self.j, self.n
        with precision(bits + _guard_bits(n)):
            choices = arb(n + 1).lgamma() - arb(j + 1).lgamma() - arb(n - j + 1).lgamma()
            powers = j * to_ball(self.p).log() + (n - j) * to_ball(1 - self.p).log()
            return (choices + powers).exp() * self.factor

    def _fraction(self) -> fmpq:
        j, n, p = self.j, self.n, to_fmpq(self.p)
        return p**j * (1 - p) ** (n - j) * fmpz.bin_uiui(n, j) * self.factor

    def _length(self) -> float:
        return self.n * math.log2(self.p.denominator)


@dataclass(frozen=True, eq=False, repr=False)
class _Tail(Real):
    """F(j; n, p) on the side of the mean where it is the smaller tail: 0 <= j < np."""

    j: int
    n: int
    p: Fraction

    def _ball(self, bits: int) -> arb:
        j, n, p = self.j, self.n, self.p
        gap, variance = n * p - j, n * p * (1 - p)
        with precision(bits + 2 * _guard_bits(n)):
            # Within a few deviations of the mean of a wide law, the fraction converges slowly.
            if variance > 256 * bits and 32 * gap * gap < bits * variance:
                return self._by_inversion(bits)
            return self._by_fraction(bits)

    def _by_fraction(self, bits: int) -> arb:
        j, n, p = self.j, self.n, self.p
        kernel = Mass(j, n, p, n - j)._ball(bits + 8) * to_ball(p)
        tolerance = arb(2) ** -bits
        ratio = next(
            lower.union(upper)
            for _, lower, upper in brackets(j, to_ball(1 - p), to_ball(n * p - j))
            if not upper - lower > tolerance * lower
        )
        return kernel / ratio  # type: ignore[no-any-return]

    def _by_inversion(self, bits: int) -> arb:
        """Invert the characteristic function by the midpoint rule; about bits / 4 nodes count.

        Proof: tail-inversion.
        """
        j, n = self.j, self.n
        p, q, gap = to_ball(self.p), to_ball(1 - self.p), to_ball(n * self.p - j)
        variance = n * p * q
        nats = float(gap * gap / variance) / 2 + 0.7 * bits + 4
        nodes = math.ceil((float(gap) + math.sqrt(2 * nats * float(variance)) + nats) / 2)
        reach = 2 * nodes - gap - 1
        aliasing = 2 * (-reach * reach / (2 * variance + 2 * reach / 3)).exp()
        total, size, negligible = arb(0), arb(0), arb(-nats).exp()
        for node in range(nodes):
            angle = fmpq(2 * node + 1, 2 * nodes)  # in half turns
            half_sine, half_cosine = arb.sin_cos_pi_fmpq(angle / 2)
            base = acb(1 - 2 * p * half_sine**2, -2 * p * half_sine * half_cosine)
            logarithm = n * base.log()
            size = logarithm.real.exp() / half_sine
            total += size * (logarithm.imag + arb.pi() * (angle * fmpq(2 * j + 1, 2))).sin()
            if size < negligible:  # Sizes fall, so the terms left add at most this one's size.
                break
        return widened((1 + total / nodes) / 2, aliasing + size)

    def _fraction(self) -> fmpq:
        j, n, p = self.j, self.n, self.p
        if 2 * j > n:
            return 1 - _Tail(n - 1 - j, n, 1 - p)._fraction()
        hit, miss = p.numerator, p.denominator - p.numerator
        terms = series_sum(lambda i: ((n - i) * hit, (i + 1) * miss), j)
        return terms * to_fmpq(1 - p) ** n

    def _length(self) -> float:
        terms = min(self.j, self.n - self.j)
        return Mass(self.j, self.n, self.p)._length() + terms * math.log2(self.n) / 4


def _guard_bits(n: int) -> int:
    """Bits that a logarithm of the size of n log n spends before its binary point."""
    return n.bit_length() + 20
