"""Levels: probabilities such as alpha and delta, as exact fractions."""

from fractions import Fraction
from functools import lru_cache

from certcp.errors import InputError, LimitError, brief
from certcp.inputs.numbers import Number, rational

LEVEL_DIGITS = 1000
_LEVEL_CEILING = 10**LEVEL_DIGITS
_SNAP_DENOMINATOR = 10**6
_TYPED_DIGITS = 12
"""A float with no more significant digits was typed, not computed, and means what it says."""
_EXAMPLES = {"alpha": "for 90% coverage pass 0.1", "delta": "for 95% confidence pass 0.05"}


def level(value: Number, name: str) -> Fraction:
    """A probability strictly between 0 and 1."""
    exact = _meaning(value, name)
    if not 0 < exact.numerator < exact.denominator:
        remedy = _EXAMPLES.get(name, "pass it like 0.9 or '90%'")
        raise InputError(f"{name}={brief(value)} must lie strictly between 0 and 1; {remedy}")
    return exact


def optional_level(value: Number | None, name: str) -> Fraction | None:
    """A level, or None where the caller gave none."""
    return None if value is None else level(value, name)


def probability(value: Number, name: str) -> Fraction:
    """A probability from 0 to 1, both included."""
    exact = _meaning(value, name)
    if not 0 <= exact <= 1:
        raise InputError(f"{name}={brief(value)} must lie from 0 to 1; pass it like 0.9 or '90%'")
    return exact


def _meaning(value: Number, name: str) -> Fraction:
    if isinstance(value, float) and 0 < value < 1:
        return _float_meaning(value)
    exact = rational(value, name)
    top, bottom = exact.numerator, exact.denominator
    too_fine = bottom > _LEVEL_CEILING and (top >= _LEVEL_CEILING or top * _LEVEL_CEILING < bottom)
    if too_fine and 0 < top < bottom:
        raise LimitError(
            f"{name}={brief(value)} is past the limit on levels; "
            f"use at most {LEVEL_DIGITS:,} digits and nothing below 1e-{LEVEL_DIGITS}"
        )
    return exact


@lru_cache(maxsize=16)  # A loop over test points passes the same level each time.
def _float_meaning(value: float) -> Fraction:
    typed = float(f"{value:.{_TYPED_DIGITS}g}") == value
    return (None if typed else _nearby_fraction(value)) or rational(value, "level")


def _nearby_fraction(value: float) -> Fraction | None:
    """The fraction in (0, 1) with denominator <= 10**6 within 2**-52 of the float, if any.

    Float levels are often computed (``1 - 0.9``, ``0.1 / 3``). A fraction that close is a
    convergent of the float's continued fraction (Legendre), and the last one under the bound.
    ``Fraction.limit_denominator`` finds it too, but takes longer than a whole PAC rank.

    Proof: float-levels.
    """
    top, bottom = value.as_integer_ratio()
    dividend, divisor, previous, denominator = bottom, top, 0, 1
    while divisor:
        following = dividend // divisor * denominator + previous
        if following > _SNAP_DENOMINATOR:
            break
        previous, denominator = denominator, following
        dividend, divisor = divisor, dividend % divisor
    # Euclid's remainder is |value - convergent| * bottom * denominator.
    numerator = round(value * denominator)
    if divisor << 52 <= bottom * denominator and 0 < numerator < denominator:
        return Fraction(numerator, denominator)
    return None
