"""Arb balls: working precision, and conversion to and from Python's exact types."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction

from flint import arb, ctx, fmpq

_LOCK = threading.RLock()


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Work at this many bits, then give the caller's precision back.

    flint keeps one precision for the whole process, so threads take turns. A ball holds its
    value at any precision: code that changes it meanwhile can cost time but never an answer.
    """
    with _LOCK, ctx.workprec(bits):
        yield


def to_fmpq(value: Fraction) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def to_ball(value: Fraction) -> arb:
    return arb(value.numerator) / value.denominator


class _LowestTerms(Fraction):
    """Fraction copies one of these without a second gcd, which in Python takes quadratic time."""

    __slots__ = ("denominator", "numerator")
    numerator: int
    denominator: int


def to_fraction(value: fmpq) -> Fraction:
    lowest = object.__new__(_LowestTerms)
    lowest.numerator, lowest.denominator = int(value.p), int(value.q)
    return Fraction(lowest)


def midpoint(ball: arb) -> Fraction:
    """The exact centre of a ball whose exponent is of moderate size."""
    mantissa, exponent = ball.mid().man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)


def ends(ball: arb) -> tuple[Fraction, Fraction]:
    """The exact ends of a ball whose exponent is of moderate size."""
    return midpoint(ball.lower()), midpoint(ball.upper())


def widened(ball: arb, radius: arb) -> arb:
    return ball + radius * arb(0, 1)
