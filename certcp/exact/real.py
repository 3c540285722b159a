"""`Real`: a number that may be too long to write out, but compares exactly."""

import math
import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from decimal import (
    MAX_EMAX,
    MIN_EMIN,
    ROUND_CEILING,
    ROUND_FLOOR,
    ROUND_HALF_EVEN,
    Context,
    Decimal,
    localcontext,
)
from fractions import Fraction
from typing import Any

from flint import arb, fmpq

from certcp.errors import LimitError
from certcp.exact.balls import ends, precision, to_ball, to_fmpq, to_fraction
from certcp.inputs.numbers import MAX_EXPONENT, Number, count, extended

PRECISIONS = (48, 128, 512, 1280, 3584, 7168, 16384)
"""Bits on each ball rung. 3,584 resolves a level of 1,000 digits, 7,168 a ratio of two such."""

MAX_EXACT_BITS = 2**22
MAX_DIGITS_SHOWN = 2000
_SHORT_BITS = 4096
"""A Real up to this long is written out before it is compared."""


def decimal_context(digits: int, rounding: str) -> Context:
    """A context that owes nothing to the caller's ``decimal`` settings."""
    return Context(digits, rounding, MIN_EMIN, MAX_EMAX, capitals=1, clamp=0, flags=[], traps=[])


class Real(ABC):
    """A real number that compares exactly with rationals and gives enclosures on request.

    A subclass says how to enclose its value in a ball and, if it can, how to write it out.
    """

    @abstractmethod
    def _ball(self, bits: int) -> arb:
        """A ball that holds the value, with about `bits` correct bits."""

    @abstractmethod
    def _fraction(self) -> fmpq:
        """The value written out."""

    @abstractmethod
    def _length(self) -> float:
        """About how many bits `_fraction` has to handle."""

    def _compare(self, other: Fraction) -> int:
        return _climb(self, Known(other))

    def compare(self, other: "Real | Number") -> int:
        """-1, 0 or 1 as this number is below, equal to or above the other."""
        if isinstance(other, Real):
            if type(self) is type(other) and vars(self) == vars(other):
                return 0
            if other._length() <= _SHORT_BITS:
                return self._compare(other.exact())
            return -other.compare(self) if self._length() <= _SHORT_BITS else _climb(self, other)
        exact = extended(other, "the other number")
        return self._compare(exact) if isinstance(exact, Fraction) else 1 if exact < 0 else -1

    def __eq__(self, other: object) -> bool:
        if not hasattr(other, "__float__") or hasattr(other, "__len__"):
            return NotImplemented
        return (isinstance(other, Real) or other == other) and self.compare(other) == 0

    def __lt__(self, other: "Real | Number") -> bool:
        return self.compare(other) < 0

    def __le__(self, other: "Real | Number") -> bool:
        return self.compare(other) <= 0

    def __gt__(self, other: "Real | Number") -> bool:
        return self.compare(other) > 0

    def __ge__(self, other: "Real | Number") -> bool:
        return self.compare(other) >= 0

    def __bool__(self) -> bool:
        return self.compare(0) != 0

    def complement(self) -> "Real":
        """One minus this number, with no loss to cancellation."""
        return _Complement(self)

    def exact(self) -> Fraction:
        """The value as a fraction; a LimitError if that is too long or there may be none."""
        if self._length() > MAX_EXACT_BITS:
            raise LimitError(
                f"the exact value of {self!r} is past the limit of {MAX_EXACT_BITS:,} bits; "
                "use .bounds(digits) or compare it directly"
            )
        return to_fraction(self._fraction())

    def bounds(self, digits: int = 15) -> tuple[Decimal, Decimal]:
        """The value rounded down and rounded up to this many significant digits."""
        digits = count(digits, "digits", 1)
        if digits > MAX_DIGITS_SHOWN:
            raise LimitError(f"digits={digits} is past the limit; ask for {MAX_DIGITS_SHOWN:,}")
        down, up = decimal_context(digits, ROUND_FLOOR), decimal_context(digits, ROUND_CEILING)
        lower, upper = self._decimal_ends(digits + 3)
        lower, inside, upper = down.plus(lower), down.plus(upper), up.plus(upper)
        if lower < inside and abs(inside.adjusted()) <= MAX_EXPONENT:
            side = self._compare(Fraction(inside))
            lower, upper = (inside if side >= 0 else lower), (inside if side <= 0 else upper)
        return down.normalize(lower), up.normalize(upper)

    def __float__(self) -> float:
        """The nearest float."""
        lower, upper = map(float, self._decimal_ends(22))
        if lower == upper:
            return upper
        halfway = (Fraction(lower) + Fraction(upper)) / 2
        return (float(halfway), upper, lower)[self._compare(halfway)]

    def to_mpf(self, digits: int = 15) -> Any:
        """An mpmath number with this many correct digits, whatever ``mp.dps`` is."""
        import mpmath

        digits = count(digits, "digits", 1, MAX_DIGITS_SHOWN)
        lower, _ = self._decimal_ends(digits + 3)
        return mpmath.mpf(str(lower), dps=digits + 1)

    def __repr__(self) -> str:
        return f"Real({self})"

    def __str__(self) -> str:
        """Twelve digits, with ``~`` in front if they are not the whole value."""
        value = self._stand_in(13)
        shown = decimal_context(12, ROUND_HALF_EVEN).normalize(value)
        return f"{'' if shown == value else '~'}{shown:g}"

    def __format__(self, specification: str) -> str:
        """Rounded to nearest at the precision asked for, or else cut to 50 digits."""
        places = re.search(r"\.(\d+)", specification)
        if not places:
            return format(self.bounds(50)[0] if specification else str(self), specification)
        digits = int(places[1]) + 20  # A density, as a percentage, has up to 18 before the point.
        with localcontext(decimal_context(digits, ROUND_HALF_EVEN)):
            return format(self._stand_in(digits), specification)

    def _stand_in(self, digits: int) -> Decimal:
        """A decimal that rounds as the value does, to any fewer digits than this."""
        lower, upper = self.bounds(digits)
        return (
            lower if lower == upper else lower.next_plus(decimal_context(digits + 1, ROUND_FLOOR))
        )

    def _decimal_ends(self, digits: int) -> tuple[Decimal, Decimal]:
        """Decimals either side of the value that agree to about this many digits."""
        wanted = math.ceil(digits * math.log2(10))
        bits = wanted + 8
        while True:
            with precision(bits + 128):
                ball = self._ball(bits)
                if ball.contains(0) and self._length() <= _SHORT_BITS and not self._fraction():
                    return Decimal(0), Decimal(0)
                if ball.rel_accuracy_bits() >= wanted:
                    size = abs(ball.mid()).log() / arb(10).log()
                    shift = digits + 1 - math.floor(ends(size)[0])
                    lower, upper = ends(ball * arb(10) ** shift)
                    context = decimal_context(digits + 9, ROUND_FLOOR)
                    return (
                        context.scaleb(math.floor(lower), -shift),
                        context.scaleb(math.ceil(upper), -shift),
                    )
            bits *= 2


def _climb(left: Real, right: Real) -> int:
    """The ladder: balls at rising precision, then integers, which alone can show a tie.

    Proof: real-ladder.
    """
    length = left._length() + right._length()
    for bits in PRECISIONS:
        if length <= 32 * bits:  # Integers are now the cheaper rung.
            break
        with precision(bits + 16):
            gap = left._ball(bits) - right._ball(bits)
            if gap > 0:  # Overlapping balls answer False to both questions.
                return 1
            if gap < 0:
                return -1
    if length > MAX_EXACT_BITS:
        raise LimitError(
            f"two numbers near {left} agree to {PRECISIONS[-1]:,} bits and are too long to "
            "compare in integers; move the level slightly"
        )
    difference = left._fraction() - right._fraction()
    return (difference > 0) - (difference < 0)


@dataclass(frozen=True, eq=False, repr=False)
class Known(Real):
    """A Real that is already written out."""

    value: Fraction

    def _ball(self, bits: int) -> arb:
        return to_ball(self.value)

    def _fraction(self) -> fmpq:
        return to_fmpq(self.value)

    def _length(self) -> float:
        return 0

    def _compare(self, other: Fraction) -> int:
        return (self.value > other) - (self.value < other)

    def complement(self) -> Real:
        return Known(1 - self.value)


@dataclass(frozen=True, eq=False, repr=False)
class _Complement(Real):
    inner: Real

    def _ball(self, bits: int) -> arb:
        return 1 - self.inner._ball(bits)

    def _fraction(self) -> fmpq:
        return 1 - self.inner._fraction()

    def _length(self) -> float:
        return self.inner._length()

    def _compare(self, other: Fraction) -> int:
        return -self.inner._compare(1 - other)

    def compare(self, other: "Real | Number") -> int:
        if isinstance(other, _Complement):  # Both may be too near 1 for any ball to part them.
            return other.inner.compare(self.inner)
        return super().compare(other)

    def exact(self) -> Fraction:
        return 1 - self.inner.exact()

    def complement(self) -> Real:
        return self.inner


@dataclass(frozen=True, eq=False, repr=False)
class Sum(Real):
    """The sum of two non-negative Reals."""

    left: Real
    right: Real

    def _ball(self, bits: int) -> arb:
        return self.left._ball(bits) + self.right._ball(bits)

    def _fraction(self) -> fmpq:
        return self.left._fraction() + self.right._fraction()

    def _length(self) -> float:
        return self.left._length() + self.right._length()
