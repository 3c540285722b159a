"""Ratios of long integers, left unreduced: most are only compared, and a gcd costs far more."""

import math
from fractions import Fraction

from flint import fmpq, fmpz

from certcp.exact.balls import to_fraction
from certcp.inputs.numbers import Extended


def quotient(top: int, bottom: int) -> float:
    """The float nearest to top / bottom, for bottom >= 0; infinite past the range of floats."""
    try:
        return top / bottom
    except (OverflowError, ZeroDivisionError):
        return math.inf if top > 0 else -math.inf


class Ratio:
    """top / bottom with bottom >= 0. A bottom of 0 means infinity, with the sign of the top."""

    __slots__ = ("bottom", "top")

    def __init__(self, top: int, bottom: int) -> None:
        self.top, self.bottom = top, bottom

    def __lt__(self, other: "Ratio") -> bool:
        if (self.top < 0) != (other.top < 0):
            return self.top < 0
        return self.top * other.bottom < other.top * self.bottom

    def __float__(self) -> float:
        return quotient(self.top, self.bottom)

    def key(self) -> tuple[float, "Ratio"]:
        """A sort key. Rounding keeps order, so only ratios that round alike are multiplied out."""
        return quotient(self.top, self.bottom), self

    def reciprocal(self) -> "Ratio":
        """1 / self, with 1 / 0 = +inf."""
        return Ratio(-self.bottom, -self.top) if self.top < 0 else Ratio(self.bottom, self.top)

    def reduced(self, shift: int = 0, factor: int = 1, scale: int = 1) -> Extended:
        """(shift + factor * self) / scale in lowest terms, for a positive factor and scale."""
        return self.fraction(shift, factor, scale) if self.bottom else float(self)

    def fraction(self, shift: int, factor: int, scale: int) -> Fraction:
        """`reduced`, for a finite ratio."""
        bottom = fmpz(self.bottom)
        return to_fraction(fmpq(bottom * shift + fmpz(self.top) * factor, scale) / bottom)


BELOW_ALL = Ratio(-1, 0)
ZERO = Ratio(0, 1)
ABOVE_ALL = Ratio(1, 0)
