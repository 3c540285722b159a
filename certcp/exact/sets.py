"""Sets of real numbers with exact ends: an interval, and a finite union of intervals."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Context
from fractions import Fraction
from typing import Any

from certcp.errors import InputError, brief
from certcp.inputs.numbers import (
    Extended,
    Number,
    extended,
    float_above,
    float_below,
    rational,
    to_text,
)

_SHOWN_DIGITS = 8
_SHOWN_PIECES = 4


@dataclass(frozen=True, init=False, repr=False)
class Interval:
    """The real numbers from `lower` to `upper`. It may be a ray, a single point or empty.

    A finite end belongs to it unless marked otherwise. ``lower, upper = interval`` unpacks it.
    """

    lower: Extended
    upper: Extended
    lower_closed: bool
    upper_closed: bool

    def __init__(
        self, lower: Number, upper: Number, lower_closed: bool = True, upper_closed: bool = True
    ) -> None:
        low, high = extended(lower, "lower"), extended(upper, "upper")
        vars(self).update(
            lower=low,
            upper=high,
            lower_closed=lower_closed and not isinstance(low, float),
            upper_closed=upper_closed and not isinstance(high, float),
        )

    @property
    def is_empty(self) -> bool:
        if self.lower == self.upper:
            return not (self.lower_closed and self.upper_closed)
        return self.lower > self.upper

    @property
    def length(self) -> Extended:
        if self.is_empty:
            return Fraction(0)
        return self.upper - self.lower if self.is_bounded else math.inf

    @property
    def is_bounded(self) -> bool:
        return self.is_empty or not (isinstance(self.lower, float) or isinstance(self.upper, float))

    def __contains__(self, value: Number) -> bool:
        point = rational(value, "value")
        return (self.lower <= point if self.lower_closed else self.lower < point) and (
            point <= self.upper if self.upper_closed else point < self.upper
        )

    def __iter__(self) -> Iterator[Extended]:
        return iter((self.lower, self.upper))

    def __getitem__(self, side: int) -> Extended:
        return (self.lower, self.upper)[side]

    def floats(self) -> tuple[float, float]:
        """The nearest floats that enclose the interval, each meaning its shortest decimal."""
        return float_below(self.lower), float_above(self.upper)

    def to_sympy(self) -> Any:
        import sympy

        if self.is_empty:
            return sympy.S.EmptySet
        ends = map(sympy.sympify, self)
        return sympy.Interval(*ends, not self.lower_closed, not self.upper_closed)

    def __str__(self) -> str:
        if self.is_empty:
            return "{}"
        if self.lower == self.upper:
            return f"{{{_short(self.lower)}}}"
        left, right = "[" if self.lower_closed else "(", "]" if self.upper_closed else ")"
        return f"{left}{_short(self.lower)}, {_short(self.upper)}{right}"

    def __repr__(self) -> str:
        return f"<Interval {self}>"


@dataclass(frozen=True, init=False, repr=False)
class RealSet:
    """A finite union of intervals, single points and rays.

    `intervals` holds its connected pieces from left to right, so equal sets compare equal.
    """

    intervals: tuple[Interval, ...]

    def __init__(self, intervals: Iterable[Interval | tuple[Number, Number]] = ()) -> None:
        pieces: list[Interval] = []
        for piece in sorted((x for x in map(_piece, intervals) if not x.is_empty), key=_start):
            if not pieces or _apart(pieces[-1], piece):
                pieces.append(piece)
            elif _end(piece) > _end(pieces[-1]):
                pieces[-1] = _spanning(pieces[-1], piece)
        vars(self).update(intervals=tuple(pieces))

    @property
    def is_empty(self) -> bool:
        return not self.intervals

    @property
    def is_bounded(self) -> bool:
        return self.hull.is_bounded

    @property
    def length(self) -> Extended:
        """The total length of the pieces, which is less than the hull's if there are gaps."""
        return sum((x.length for x in self.intervals), Fraction(0)) if self.is_bounded else math.inf

    @property
    def hull(self) -> Interval:
        """The least interval that holds the set."""
        if self.is_empty:
            return Interval(math.inf, -math.inf)
        return _spanning(self.intervals[0], self.intervals[-1])

    def __contains__(self, value: Number) -> bool:
        point = rational(value, "value")
        return any(point in piece for piece in self.intervals)

    def __bool__(self) -> bool:
        return not self.is_empty

    def __or__(self, other: "RealSet") -> "RealSet":
        return RealSet(self.intervals + other.intervals)

    def __and__(self, other: "RealSet") -> "RealSet":
        return ~(~self | ~other)

    def __invert__(self) -> "RealSet":
        starts = [(-math.inf, False), *((x.upper, not x.upper_closed) for x in self.intervals)]
        ends = [*((x.lower, not x.lower_closed) for x in self.intervals), (math.inf, False)]
        return RealSet(Interval(a, b, c, d) for (a, c), (b, d) in zip(starts, ends, strict=True))

    def floats(self) -> list[tuple[float, float]]:
        """`Interval.floats` of each piece."""
        return [piece.floats() for piece in self.intervals]

    def to_sympy(self) -> Any:
        import sympy

        parts = [x.to_sympy() for x in self.intervals if x.lower != x.upper]
        if points := [x.lower for x in self.intervals if x.lower == x.upper]:
            parts.append(sympy.FiniteSet(*points))
        # The pieces lie apart, so SymPy need not try to merge each pair.
        return sympy.Union(*parts, evaluate=len(parts) < 2)

    def __str__(self) -> str:
        if len(self.intervals) <= _SHOWN_PIECES:
            return " U ".join(map(str, self.intervals)) or "{}"
        first, *middle, last = self.intervals
        return f"{first} U ({len(middle)} more) U {last}"

    def __repr__(self) -> str:
        return f"<RealSet {self}>"


def closed_set(lower: Fraction, upper: Fraction) -> RealSet:
    """RealSet([(lower, upper)]) for lower <= upper, without comparing two long fractions."""
    piece, union = object.__new__(Interval), object.__new__(RealSet)
    vars(piece).update(lower=lower, upper=upper, lower_closed=True, upper_closed=True)
    vars(union).update(intervals=(piece,))
    return union


def _piece(given: Any) -> Interval:
    if isinstance(given, Interval):
        return given
    ends = tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else ()
    if len(ends) != 2:
        raise InputError(f"{brief(given)} is not an interval; pass a list of pairs, as [(0, 1)]")
    return Interval(*ends)


def _start(piece: Interval) -> tuple[Extended, bool]:
    return piece.lower, not piece.lower_closed


def _end(piece: Interval) -> tuple[Extended, bool]:
    return piece.upper, piece.upper_closed


def _apart(left: Interval, right: Interval) -> bool:
    if left.upper == right.lower:
        return not (left.upper_closed or right.lower_closed)
    return left.upper < right.lower


def _spanning(left: Interval, right: Interval) -> Interval:
    return Interval(left.lower, right.upper, left.lower_closed, right.upper_closed)


def _short(value: Extended) -> str:
    """The number itself if that is short; else its leading digits, marked with ~."""
    if isinstance(value, float):
        return str(value)
    top, bottom = value.as_integer_ratio()
    if max(abs(top), bottom) < 10**20 and len(text := to_text(value)) <= 2 * _SHOWN_DIGITS:
        return text
    return f"~{Context(_SHOWN_DIGITS).divide(top, bottom):g}"
