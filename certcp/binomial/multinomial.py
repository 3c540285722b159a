"""The chance that every class of a multinomial sample has at least so many members.

Independent Poisson counts with means in proportion to the shares, given that they add up to n, are
multinomial. So the chance is one coefficient of a product of polynomials, each of which is short
once its far tails are cut off. A class that can hardly fall short needs no polynomial.

Proof: class-budget.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

from flint import arb, fmpq, fmpq_poly, fmpz_poly

from certcp.exact.balls import ends, precision, to_ball, to_fmpq, widened
from certcp.exact.real import Known, Real

_SPARE_BITS = 52
"""Enough for 2**10 classes whose windows are under 2**20 long."""


class Classes:
    """Positive shares that add up to 1, and the count that each class must reach."""

    def __init__(self, least: int, shares: Sequence[Fraction]) -> None:
        self.least, self.shares = least, sorted(shares)
        self.product = cache(self._product)  # Sizes near one another share one.

    def filled(self, n: int) -> Real:
        """The chance that n draws fill every class."""
        if n < self.least * len(self.shares) or len(self.shares) == 1:
            return Known(Fraction(n >= self.least * len(self.shares)))
        return _Filled(self, n)

    def _product(self, mean: int, depth: int) -> tuple[int, list[arb], Fraction]:
        """For the classes that may fall short: lower bounds on the chance that they are all filled,
        by their total from some first total on; and the mean of the other classes' total.

        Rounding takes less than 2**-depth from all the bounds together.
        """
        bits = depth + _SPARE_BITS

        @cache
        def of(means: tuple[Fraction, ...]) -> tuple[int, fmpz_poly]:
            if len(means) == 1:
                return self.least, fmpz_poly(_floored_masses(means[0], self.least, depth, bits))
            half, kept = len(means) // 2, window(sum(means, Fraction(0)), depth)
            (a, left), (b, right) = of(means[:half]), of(means[half:])
            start = max(kept.start, a + b)
            product = (left * right).truncate(max(kept.stop - a - b, 0)).right_shift(start - a - b)
            return start, fmpz_poly([x >> bits for x in product.coeffs()])

        tight = tuple(mean * p for p in self.shares if window(mean * p, depth).start < self.least)
        start, chances = of(tight) if tight else (0, fmpz_poly([1 << bits]))
        unit = arb(2) ** -bits
        return start, [x * unit for x in chances.coeffs()], mean - sum(tight, Fraction(0))


def _floored_masses(mean: Fraction, least: int, depth: int, bits: int) -> list[int]:
    """Poisson masses from `least` to the window's end, outward from the largest, in units of
    2**-bits. The one that is i steps out lacks less than i + 2 units."""
    a, b = mean.as_integer_ratio()
    top = max(a // b, least)
    with precision(bits + 2 * top.bit_length() + 20):
        (mass,) = _poisson(mean, range(top, top + 1))
        first = max(math.floor(ends(mass * arb(2) ** bits + 1)[0]) - 1, 0)
    below, above = [first], [first]
    for j in range(top, least, -1):
        below.append(below[-1] * j * b // a)
    for j in range(top + 1, window(mean, depth).stop):
        above.append(above[-1] * a // (b * j))
    return below[:0:-1] + above


def window(mean: Fraction, bits: int) -> range:
    """A Poisson count falls on either side of this with chance at most 2**-bits, by Bernstein."""
    nats = 7 * bits // 10 + 1
    reach = math.isqrt(2 * nats * math.ceil(mean)) + 1
    return range(max(math.floor(mean) - reach, 0), math.ceil(mean) + reach + 2 * nats // 3 + 2)


@dataclass(frozen=True, eq=False, repr=False)
class _Filled(Real):
    classes: Classes
    n: int

    def _ball(self, bits: int) -> arb:
        n, cuts, step = self.n, 4 * len(self.classes.shares) + 1, 2 << self.n.bit_length() // 2
        mean = max(round(Fraction(n, step)), 1) * step
        depth = bits + cuts.bit_length() + mean.bit_length() // 2 + 4
        with precision(depth + 2 * mean.bit_length() + 20):
            start, chances, others = self.classes.product(mean, depth)
            totals, left = chances[: max(n + 1 - start, 0)], n + 1 - start
            rest = reversed(_poisson(others, range(left - len(totals), left)))
            joint = sum((x * y for x, y in zip(totals, rest, strict=True)), arb(0))
            (whole,) = _poisson(Fraction(mean), range(n, n + 1))
            return widened(joint, cuts * arb(2) ** -depth) / whole

    def _fraction(self) -> fmpq:
        least, shares = self.classes.least, self.classes.shares
        spare, product = self.n - least * len(shares), fmpq_poly([1])
        for share in map(to_fmpq, shares):
            terms = [share**j / math.factorial(j) for j in range(least, least + spare + 1)]
            product = product.mul_low(fmpq_poly(terms), spare + 1)
        return fmpq(product[spare] * math.factorial(self.n))

    def _length(self) -> float:
        least, shares = self.classes.least, self.classes.shares
        denominator = math.lcm(*(share.denominator for share in shares))
        spare = self.n + 1 - least * len(shares)
        return len(shares) * spare * self.n * math.log2(self.n * denominator)


def _poisson(mean: Fraction, counts: range) -> list[arb]:
    if not mean or not counts:
        return [arb(int(j == 0)) for j in counts]
    rate = to_ball(mean)
    masses = [(counts.start * rate.log() - rate - arb(counts.start + 1).lgamma()).exp()]
    for j in counts[1:]:
        masses.append(masses[-1] * rate / j)
    return masses
