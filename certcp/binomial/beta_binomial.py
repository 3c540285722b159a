"""The Beta-binomial law of a holdout count, through the tail of a two-by-two table.

Pool n calibration scores and m new ones, in a uniformly random order. At most c new scores lie
below the k-th calibration score exactly when the first k + c places hold at least k calibration
scores: a hypergeometric tail.

Proofs: holdout-count, table-tail.
"""

import math
from dataclasses import dataclass
from fractions import Fraction

from flint import arb, fmpq, fmpz

from certcp.binomial.tails import HALF
from certcp.exact.balls import precision, to_ball, to_fmpq, widened
from certcp.exact.real import Known, Real
from certcp.exact.series import series_sum


def count_at_most(covered: int, total: int, n: int, k: int) -> Real:
    """P(at most `covered` of `total` new scores fall at or below the k-th of n)."""
    if covered < 0 or covered >= total or k > n:
        return Known(Fraction(covered >= total))
    a, b, c, d = k, covered, n - k, total - covered
    mirror = b + 1, a - 1, d - 1, c + 1  # The opposite tail, with the columns swapped.
    if {a, d} == {b + 1, c + 1}:
        return Known(HALF)  # The two tails are one table, and no precision could show the tie.
    if b * c <= (a - 1) * (d - 1):  # Sum the tail whose terms start by falling faster.
        return _TableTail(a, b, c, d)
    return _TableTail(*mirror).complement()


def count_exactly(covered: int, total: int, n: int, k: int) -> Real:
    """P(exactly `covered` of `total` new scores fall at or below the k-th of n)."""
    if k > n:
        return Known(Fraction(covered == total))
    # The factor is the chance, given the table, that place k + covered holds a calibration score.
    return _Table(k, covered, n - k, total - covered, Fraction(k, k + covered))


@dataclass(frozen=True, eq=False, repr=False)
class _Table(Real):
    """`factor` times the chance of the table [[a, b], [c, d]], given its margins."""

    a: int
    b: int
    c: int
    d: int
    factor: Fraction = Fraction(1)

    def _margins(self) -> list[tuple[int, int, int, int]]:
        """Each margin's two cells, and the sizes of the two groups that they are drawn from."""
        a, b, c, d = self.a, self.b, self.c, self.d
        columns, rows = (a + c, b + d), (a + b, c + d)
        return [(a, b, *columns), (c, d, *columns), (a, c, *rows), (b, d, *rows)]

    def _ball(self, bits: int) -> arb:
        a, b, c, d = self.a, self.b, self.c, self.d
        size = a + b + c + d
        with precision(bits + size.bit_length() + 20):
            above = sum(arb(x + 1).lgamma() for x in (a + b, c + d, a + c, b + d))
            below = sum(arb(x + 1).lgamma() for x in (size, a, b, c, d))
            return arb(above - below).exp() * to_ball(self.factor)

    def _fraction(self) -> fmpq:
        x, y, first, second = min(self._margins(), key=lambda margin: margin[0] + margin[1])
        mass = fmpq(_choose(first, x) * _choose(second, y), _choose(first + second, x + y))
        return mass * to_fmpq(self.factor)

    def _length(self) -> float:
        smallest = min(x + y for x, y, _, _ in self._margins())
        return smallest * (self.a + self.b + self.c + self.d).bit_length()


class _TableTail(_Table):
    """The chance, given its margins, that the table's first cell is a or more."""

    def _ratio(self, i: int) -> tuple[int, int]:
        return (self.b - i) * (self.c - i), (self.a + 1 + i) * (self.d + 1 + i)

    def _ball(self, bits: int) -> arb:
        with precision(bits + 32):
            term = total = arb(1)
            negligible = arb(2) ** -bits
            for i in range(min(self.b, self.c)):
                top, bottom = self._ratio(i)
                if i % 16 == 0 and top < bottom:  # Ratios fall, so a geometric sum bounds the rest.
                    rest = term * top / (bottom - top)
                    if rest < negligible:
                        total = widened(total, rest)
                        break
                term = term * top / bottom
                total += term
            return super()._ball(bits) * total

    def _fraction(self) -> fmpq:
        return super()._fraction() * series_sum(self._ratio, min(self.b, self.c))


def _choose(n: int, k: int) -> fmpz:
    return fmpz.bin_uiui(n, k) if n < 2**32 else fmpz(math.comb(n, k))
