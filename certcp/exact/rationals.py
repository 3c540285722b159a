"""Arrays of exact rationals: the rung that settles whatever floats leave too close to call.

The integers are int64 where a bound shows that they fit, and otherwise Python's own, in arrays of
objects. Nothing is reduced or rounded.

Proof: exact-arrays.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Wholes: TypeAlias = Any
"""One Python integer, or an array of int64 or of Python's integers."""

_ROOM = 2**63
_LONG = 2**1400
"""Past any float's decimal. A denominator so long is not imposed on other numbers."""


@dataclass(frozen=True, eq=False)
class Rationals:
    """tops / bottom, where `bottom` is one positive integer, or one for each."""

    tops: NDArray[Any]
    bottom: Wholes = 1

    @classmethod
    def of_integers(cls, integers: NDArray[Any]) -> "Rationals":
        return cls(integers.astype(np.int64 if _size(integers) < _ROOM else object, copy=False))

    @classmethod
    def of_digits(cls, digits: NDArray[Any], powers: NDArray[np.int64]) -> "Rationals":
        """digits * 10**powers."""
        least = int(powers.min(initial=0))
        shifts = powers - least
        tens = np.array([10**shift for shift in range(shifts.max(initial=0) + 1)], object)
        if tens[-1] < _ROOM and not digits.dtype.hasobject:
            limits = ((_ROOM - 1) // tens).astype(np.int64)
            if (np.abs(digits) <= limits[shifts]).all():
                tens = tens.astype(np.int64)
        return cls(digits * tens[shifts], 10**-least)

    @classmethod
    def of(cls, values: Sequence[Fraction | int]) -> "Rationals":
        tops = np.array([value.numerator for value in values], object)
        bottoms = [value.denominator for value in values]
        if (common := _common(bottoms)) is None:
            return cls(tops, np.array(bottoms, object))
        tops *= common // np.array(bottoms, object)
        return cls(tops.astype(np.int64) if np.abs(tops).max(initial=0) < _ROOM else tops, common)

    @classmethod
    def joined(cls, parts: Sequence["Rationals"]) -> "Rationals":
        """End to end."""
        if len(parts) == 1:
            return parts[0]
        if all(x.share_bottom for x in parts) and (common := _common([x.bottom for x in parts])):
            return cls(np.concatenate([_times(x.tops, common // x.bottom) for x in parts]), common)
        bottoms = [np.full(len(x), x.bottom, object) for x in parts]
        return cls(np.concatenate([x.tops for x in parts]), np.concatenate(bottoms))

    @property
    def share_bottom(self) -> bool:
        return isinstance(self.bottom, int)

    def __len__(self) -> int:
        return len(self.tops)

    def __getitem__(self, positions: NDArray[Any]) -> "Rationals":
        bottom = self.bottom if self.share_bottom else self.bottom[positions]
        return Rationals(self.tops[positions], bottom)

    def __neg__(self) -> "Rationals":
        return Rationals(-self.tops, self.bottom)

    def __abs__(self) -> "Rationals":
        return Rationals(np.abs(self.tops), self.bottom)

    def __add__(self, other: "Rationals") -> "Rationals":
        left, right, bottom = self._aligned(other)
        fits = _size(left) + _size(right) < _ROOM
        return Rationals(np.add(left, right, dtype=np.int64 if fits else object), bottom)

    def __sub__(self, other: "Rationals") -> "Rationals":
        return self + -other

    def __rsub__(self, whole: int) -> "Rationals":
        return Rationals.of([whole]) - self

    def __mul__(self, other: "Rationals") -> "Rationals":
        return Rationals(_times(self.tops, other.tops), _times(self.bottom, other.bottom))

    def __truediv__(self, positive: "Rationals") -> "Rationals":
        """By a number for each."""
        left, right, _ = self._aligned(positive)
        return Rationals(left, right)

    def larger(self, other: "Rationals") -> "Rationals":
        left, right, bottom = self._aligned(other)
        return Rationals(np.maximum(left, right), bottom)

    def sums(self, lengths: NDArray[Any]) -> "Rationals":
        """Of consecutive runs of these lengths, which may be 0."""
        used = lengths > 0
        starts = (lengths.cumsum() - lengths)[used]
        fits = self.share_bottom and _size(self.tops) * _size(lengths) < _ROOM
        found = np.zeros(len(lengths), np.int64 if fits else object)
        terms = self.tops if self.share_bottom else np.array(self.fractions(), object)
        found[used] = np.add.reduceat(terms.astype(found.dtype, copy=False), starts)
        return Rationals(found, self.bottom) if self.share_bottom else Rationals.of(found.tolist())

    def signs(self, value: Fraction = Fraction(0)) -> NDArray[np.int64]:
        """-1, 0 or 1 for each number that is below, at or above the value."""
        if self.share_bottom:
            tops, scaled = self.tops, value * self.bottom
        else:
            tops, scaled = (self - Rationals.of([value])).tops, Fraction(0)
        return np.where(tops > math.floor(scaled), 1, np.where(tops < math.ceil(scaled), -1, 0))

    def keys(self) -> NDArray[np.int64]:
        """Integers that compare with one another as the numbers do."""
        wholes = self.tops
        if not self.share_bottom:  # Ratios that differ do so by 1 / largest**2 or more.
            if (largest := int(self.bottom.max(initial=1))) > _LONG:
                return np.unique(np.array(self.fractions(), object), return_inverse=True)[1]
            wholes = _times(self.tops, largest**2) // self.bottom
        return _ranks(wholes) if wholes.dtype.hasobject else wholes

    def floats(self) -> NDArray[np.float64]:
        """The nearest to each number, which must lie within their range."""
        fits = max(_size(self.tops), _size(self.bottom)) <= 2**53
        return np.asarray((self.tops if fits else self.tops.astype(object)) / self.bottom, float)

    def fractions(self) -> list[Fraction]:
        bottoms = np.full(len(self), self.bottom, object)
        return list(map(Fraction, self.tops.tolist(), bottoms.tolist()))

    def _aligned(self, other: "Rationals") -> tuple[Wholes, Wholes, Wholes]:
        """The tops of both over one bottom, and that bottom."""
        mine, theirs = self.bottom, other.bottom
        if self.share_bottom and other.share_bottom:
            shared = math.gcd(mine, theirs)
            mine, theirs = mine // shared, theirs // shared
        return _times(self.tops, theirs), _times(other.tops, mine), _times(self.bottom, theirs)


def _size(wholes: Wholes) -> int:
    """The largest absolute value. Python's integers in an array count as too large for int64."""
    if isinstance(wholes, int):
        return abs(wholes)
    if wholes.dtype.hasobject:
        return _ROOM
    return max(int(wholes.max(initial=0)), -int(wholes.min(initial=0)))


def _times(left: Wholes, right: Wholes) -> Wholes:
    if isinstance(right, int) and right == 1:
        return left
    if isinstance(left, int) and isinstance(right, int):
        return left * right
    fits = max(_size(left), 1) * max(_size(right), 1) < _ROOM
    return np.multiply(left, right, dtype=np.int64 if fits else object)


def _common(bottoms: Sequence[int]) -> int | None:
    """Their least common multiple, unless it is long and they differ."""
    common, distinct = 1, set(bottoms)
    for bottom in distinct:
        if (common := math.lcm(common, bottom)) > _LONG and len(distinct) > 1:
            return None
    return common


def _ranks(wholes: NDArray[Any]) -> NDArray[np.int64]:
    """Floats only guess the order: a stable sort is quick on what is nearly sorted."""
    ranks = np.zeros(len(wholes), np.int64)
    offsets = wholes - wholes[:1]
    excess = max(int(np.abs(offsets).max(initial=0)).bit_length() - 1000, 0)
    order = (offsets >> excess if excess else offsets).astype(float).argsort()
    order = order[wholes[order].argsort(kind="stable")]
    ordered = wholes[order]
    ranks[order[1:]] = np.cumsum(ordered[1:] != ordered[:-1])
    return ranks
