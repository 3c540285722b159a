"""Levels: probabilities such as alpha and delta, as exact fractions."""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, wraps
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Protocol, TypeVar, cast, overload

from certcp.errors import InputError, LimitError, brief
from certcp.inputs.numbers import Number, rational

if TYPE_CHECKING:
    from numpy.typing import NDArray

P = ParamSpec("P")
Bound = ParamSpec("Bound")
T_co = TypeVar("T_co", covariant=True)

LEVEL_DIGITS = 1000
_LEVEL_CEILING = 10**LEVEL_DIGITS
_SNAP_DENOMINATOR = 10**6
_TYPED_DIGITS = 12
"""A float with no more significant digits was typed, not computed, and means what it says."""
_COMPLEMENTS = {"coverage": "alpha", "confidence": "delta"}
_EXAMPLES = {"alpha": "for 90% coverage pass 0.1", "delta": "for 95% confidence pass 0.05"}


def level(value: Any, name: str) -> Fraction:
    """A probability strictly between 0 and 1."""
    exact = _meaning(value, name)
    if not 0 < exact.numerator < exact.denominator:
        remedy = _EXAMPLES.get(name, "pass it like 0.9 or '90%'")
        raise InputError(f"{name}={brief(value)} must lie strictly between 0 and 1; {remedy}")
    return exact


def optional_level(value: Number | None, name: str) -> Fraction | None:
    """A level, or None where the caller gave none."""
    return None if value is None else level(value, name)


def probability(value: Any, name: str) -> Fraction:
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


def may_move(values: "NDArray[Any]") -> "NDArray[Any]":
    """Which float64 levels from 0 to 1 may have a `_nearby_fraction`. No other has one.

    Proof: float-levels.
    """
    import numpy as np

    found, rows = np.zeros(len(values), bool), np.arange(len(values))
    dividend, divisor = np.full(len(values), 2**62), (values * 2.0**62).astype(np.int64)
    previous, denominator = np.zeros_like(divisor), np.ones_like(divisor)
    while len(rows):
        simple, close = denominator <= _SNAP_DENOMINATOR, divisor >> 11 < denominator
        found[rows[simple & close]] = True
        going = np.flatnonzero(simple & ~close)
        rows, dividend, divisor = rows[going], dividend[going], divisor[going]
        whole, rest = np.divmod(dividend, divisor)
        previous, denominator = denominator[going], whole * denominator[going] + previous[going]
        dividend, divisor = divisor, rest
    return found


class Complement(Fraction):
    """An alpha that was given as a coverage, or a delta as a confidence. No slip explains it."""


def complement(value: Number, name: str) -> Complement:
    return Complement(1 - level(value, name))


class WithComplements(Protocol[P, T_co]):
    """A function that takes `coverage` in place of alpha, and `confidence` in place of delta."""

    @overload
    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> T_co: ...
    @overload
    def __call__(self, *args: Any, coverage: Any, **kwargs: Any) -> T_co: ...
    @overload
    def __call__(self, *args: Any, confidence: Any, **kwargs: Any) -> T_co: ...
    def __get__(
        self: "WithComplements[Concatenate[Any, Bound], T_co]", instance: object, owner: type
    ) -> "WithComplements[Bound, T_co]":
        """As a method, it is given its first argument."""


def with_complements(function: Callable[P, T_co]) -> WithComplements[P, T_co]:
    """Lets a public function's levels be given in either word: one, a list, or a mapping."""
    code = getattr(function, "__wrapped__", function).__code__
    names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    words = {word: own for word, own in _COMPLEMENTS.items() if own in names}

    @wraps(function)
    def calling(*args: Any, **kwargs: Any) -> T_co:
        for word in words.keys() & kwargs.keys() if kwargs else ():
            if (value := kwargs.pop(word)) is None:
                continue
            if kwargs.get(words[word]) is not None or words[word] in names[: len(args)]:
                raise InputError(f"{words[word]} and {word} say the same thing; give exactly one")
            kwargs[words[word]] = _complements(value, word)
        return function(*args, **kwargs)

    return cast(WithComplements[P, T_co], calling)


def _complements(value: Any, name: str) -> Any:
    if hasattr(value, "items"):
        return {key: complement(item, name) for key, item in value.items()}
    if isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0:
        return [complement(item, name) for item in value]
    return complement(value, name)
