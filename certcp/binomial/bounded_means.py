"""The Hoeffding-Bentkus p-value for the mean of independent observations from 0 to 1.

It tests "the mean is alpha or more" from the total of n observations. To test from the other
side, pass n - total and 1 - alpha.
"""

import math
from dataclasses import dataclass
from fractions import Fraction

from flint import arb, fmpq

from certcp.binomial.tails import check_trials, lower_tail
from certcp.exact.balls import precision, to_ball
from certcp.exact.real import Known, Real

Powers = list[tuple[Fraction, Fraction]]
"""A product, as the base and the exponent of each factor. Bases are positive."""


def mean_is_below(total: Fraction, n: int, alpha: Fraction, delta: Fraction) -> bool:
    """Whether the p-value is <= delta. If the mean is alpha or more, that has chance <= delta.

    Needs 0 <= total <= n, and alpha and delta strictly between 0 and 1.

    Proof: hoeffding-bentkus.
    """
    return any(bound <= delta for bound in _bounds(total, n, alpha))


def hoeffding_bentkus(total: Fraction, n: int, alpha: Fraction) -> Real:
    """The lesser of Hoeffding's bound and e P(Bin(n, alpha) <= ceil(total)).

    Proof: hoeffding-bentkus.
    """
    return min(_bounds(total, n, alpha))


def _bounds(total: Fraction, n: int, alpha: Fraction) -> list[Real]:
    check_trials(n)
    if total >= n * alpha:  # Bentkus's bound is then at least e / 2.
        return [Known(Fraction(1))]
    return [_Hoeffding(Fraction(total), n, alpha), _Bentkus(math.ceil(total), n, alpha)]


class _Enclosed(Real):
    """A number that need not be rational."""

    def _fraction(self) -> fmpq:
        raise AssertionError("nothing of infinite length is written out")

    def _length(self) -> float:
        return math.inf


@dataclass(frozen=True, eq=False, repr=False)
class _Bentkus(_Enclosed):
    """e F(j; n, alpha), which is irrational and so ties with no level."""

    j: int
    n: int
    alpha: Fraction

    def _ball(self, bits: int) -> arb:
        with precision(bits + 16):
            return arb.const_e() * lower_tail(self.j, self.n, self.alpha)._ball(bits + 4)


@dataclass(frozen=True, eq=False, repr=False)
class _Hoeffding(_Enclosed):
    """(alpha / r)**total ((1 - alpha) / (1 - r))**(n - total), with r = total / n < alpha."""

    total: Fraction
    n: int
    alpha: Fraction

    def _powers(self) -> Powers:
        shares = (self.alpha, self.total), (1 - self.alpha, self.n - self.total)
        return [(self.n * rate / part, part) for rate, part in shares if part]

    def _ball(self, bits: int) -> arb:
        with precision(bits + self.n.bit_length() + 32):
            logarithms = (to_ball(power) * to_ball(base).log() for base, power in self._powers())
            return sum(logarithms, arb(0)).exp()

    def _compare(self, other: Fraction) -> int:
        if other > 0 and _is_one([*self._powers(), (other, Fraction(-1))]):
            return 0
        return super()._compare(other)


def _is_one(product: Powers) -> bool:
    """Split the bases by their common factors. Powers of coprime integers never cancel."""
    waiting = [(x.numerator, power) for x, power in product]
    waiting += [(x.denominator, -power) for x, power in product]
    coprime: dict[int, Fraction] = {}
    while waiting:
        x, power = waiting.pop()
        if x == 1 or not power:
            continue
        if y := next((y for y in coprime if math.gcd(x, y) > 1), None):
            common, other = math.gcd(x, y), coprime.pop(y)
            waiting += [(x // common, power), (y // common, other), (common, power + other)]
        else:
            coprime[x] = power
    return not coprime
