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

from flint import arb, arb_poly, fmpq, fmpq_poly

from certcp.exact.balls import precision, to_ball, to_fmpq, widened
from certcp.exact.real import Known, Real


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
        """For the classes that may fall short: the chance that they are all filled, by their total
        from some first total on; and the mean of the other classes' total."""

        @cache
        def of(means: tuple[Fraction, ...]) -> tuple[int, arb_poly]:
            if len(means) == 1:
                counts = range(self.least, window(means[0], depth).stop)
                return self.least, arb_poly(_poisson(means[0], counts))
            half, kept = len(means) // 2, window(sum(means, Fraction(0)), depth)
            (a, left), (b, right) = of(means[:half]), of(means[half:])
            start = max(kept.start, a + b)
            product = (left * right).truncate(max(kept.stop - a - b, 0))
            return start, product.right_shift(start - a - b)

        tight = tuple(mean * p for p in self.shares if window(mean * p, depth).start < self.least)
        start, chances = of(tight) if tight else (0, arb_poly([1]))
        return start, chances.coeffs(), mean - sum(tight, Fraction(0))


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
        n, cuts, step = self.n, 4 * len(self.classes.shares), 2 << self.n.bit_length() // 2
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
