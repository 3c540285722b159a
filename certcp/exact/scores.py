"""Columns of scores: exact order statistics and counts at the speed of their NumPy keys.

Each score has a key, and a smaller key always means a smaller score. A NumPy column is its own
key. Anything else (text, fractions, integers that no float holds) is keyed by its nearest float,
and only scores whose keys tie are compared as fractions.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from certcp.errors import InputError, brief
from certcp.exact.float_arrays import Ints, Reals
from certcp.exact.numbers import Extended, Number, extended, nearest_float

Column: TypeAlias = Any
"""Any sequence of numbers, NumPy array, or pandas or Polars column."""


@dataclass(frozen=True)
class Scores:
    """A checked column. `items` holds the scores themselves where the keys do not."""

    keys: NDArray[Any]
    items: Any = None

    def __len__(self) -> int:
        return len(self.keys)

    def element(self, position: int) -> Number:
        return (self.keys if self.items is None else self.items)[int(position)]

    def exact(self, position: int) -> Extended:
        return extended(self.element(position), "score")

    def take(self, positions: NDArray[np.intp]) -> "Scores":
        return Scores(self.keys[positions], None if self.items is None else self.items[positions])

    def order_statistic(self, k: int) -> Number:
        """The k-th smallest score as it was given; -inf for k = 0 and +inf for k = n + 1."""
        if not 1 <= k <= len(self):
            return math.inf if k else -math.inf
        key = np.partition(self.keys, k - 1)[k - 1]
        if self.items is None:
            return key
        tied = self._in_exact_order(np.flatnonzero(self.keys == key))
        return self.element(tied[k - 1 - np.count_nonzero(self.keys < key)])

    def counts(self, tests: "Scores") -> tuple[Ints, Ints]:
        """For each test score, how many of these lie below it, and how many at or below it."""
        if self.items is None and tests.items is None and self.keys.dtype == tests.keys.dtype:
            return _positions(self.keys, tests.keys, tests.keys)
        below, at_most = _positions(*_near(self.keys, tests.keys))
        for cell in np.flatnonzero(below < at_most).tolist():
            value, close = tests.exact(cell), (below[cell], at_most[cell])
            below[cell] = bisect_left(self._order, value, *close, key=self.exact)
            at_most[cell] = bisect_right(self._order, value, *close, key=self.exact)
        return below, at_most

    def at_most(self, limit: Number, name: str = "threshold") -> NDArray[np.bool_]:
        """Which scores are <= the limit."""
        value = extended(limit, name)
        keys, lower, upper = _near(self.keys, np.array([nearest_float(value)]))
        accepted: NDArray[np.bool_] = keys < lower[0]
        close = np.flatnonzero(~accepted & (keys <= upper[0]))
        distinct, inverse = self._distinct(close)
        accepted[close] = np.array([exact <= value for exact in distinct], bool)[inverse]
        return accepted

    def floats(self) -> tuple[Reals, Reals]:
        """(centre, radius): each finite score lies within radius of its float64 centre."""
        kind = self.keys.dtype if self.keys.dtype.kind == "f" else np.dtype(np.float64)
        coarse = np.finfo(kind if kind.itemsize < 8 else np.float64)
        with np.errstate(over="ignore", under="ignore"):
            centre = self.keys.astype(np.float64)
            return centre, np.abs(centre) * float(coarse.eps) + float(coarse.smallest_subnormal)

    @cached_property
    def _order(self) -> NDArray[np.intp]:
        """The positions of the scores, from the smallest score to the largest."""
        order = np.argsort(self.keys)
        if self.items is not None:
            keys = self.keys[order]
            edges = np.flatnonzero(np.diff(keys[1:] == keys[:-1], prepend=False, append=False))
            for start, last in edges.reshape(-1, 2):
                order[start : last + 1] = self._in_exact_order(order[start : last + 1])
        return order

    def _in_exact_order(self, positions: NDArray[np.intp]) -> NDArray[np.intp]:
        distinct, inverse = self._distinct(positions)
        places = np.argsort(sorted(range(len(distinct)), key=distinct.__getitem__))
        return positions[np.argsort(places[inverse], kind="stable")]

    def _distinct(self, positions: NDArray[np.intp]) -> tuple[list[Extended], NDArray[np.intp]]:
        """The exact value of each distinct spelling, and which of them each position holds."""
        if self.items is None:
            values, inverse = np.unique(self.keys[positions], return_inverse=True)
            return [extended(value, "score") for value in values], inverse
        seen: dict[tuple[type, Any], int] = {}
        codes = [seen.setdefault((type(x), x), len(seen)) for x in self.items[positions]]
        return [extended(value, "score") for _, value in seen], np.array(codes, np.intp)


def as_scores(column: Column, name: str = "scores") -> Scores:
    """Check a user's column. It is never modified, and copied only where it must be."""
    if isinstance(column, Scores):
        return column
    if isinstance(column, np.ma.MaskedArray) and np.ma.is_masked(column):
        position = np.flatnonzero(np.ma.getmaskarray(column))[0]
        raise InputError(f"{name}[{position}] is masked; fill it in or leave it out")
    array = np.asarray(column) if hasattr(column, "__array__") else _from_python(column, name)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise InputError(f"{name} has shape {array.shape}; pass one column of numbers")
    if array.dtype.kind in "OUT":
        items = array.astype(object, copy=False)
        keys = [_key(item, name, position) for position, item in enumerate(items)]
        return Scores(np.array(keys, np.float64), items)
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} holds {array.dtype}; pass real numbers")
    if array.dtype.kind == "f" and array.size and np.isnan(array.max()):
        raise _missing(name, int(np.argmax(np.isnan(array))), "NaN")
    return Scores(array.astype(np.int64) if array.dtype.kind == "b" else array)


def is_column(value: object) -> bool:
    """Whether a user passed many values rather than one."""
    return (
        isinstance(value, Iterable) and not isinstance(value, str) and getattr(value, "ndim", 1) > 0
    )


def _from_python(column: Column, name: str) -> NDArray[Any]:
    """An array that holds the same numbers; NumPy alone would round a mixed list to floats."""
    if not is_column(column) or isinstance(column, Mapping | bytes | set | frozenset):
        raise InputError(f"{name}={brief(column)} is not a column; pass a list or an array")
    items = column if isinstance(column, Sequence) else list(column)
    kinds = set(map(type, items))
    if kinds <= {float, np.float64}:
        return np.array(items, np.float64)
    if kinds == {int} and min(items) >= -(2**63) and max(items) < 2**63:
        return np.array(items, np.int64)
    if len(kinds) == 1 and issubclass(kinds.pop(), np.number):
        return np.array(items)
    return np.fromiter(items, object, len(items))


def _key(item: Number, name: str, position: int) -> float:
    if item is None or (isinstance(item, float) and math.isnan(item)):
        raise _missing(name, position, "missing" if item is None else "NaN")
    if isinstance(item, float) or (isinstance(item, Decimal) and item.is_finite()):
        return float(item)
    return nearest_float(extended(item, f"{name}[{position}]"))


def _missing(name: str, position: int, what: str) -> InputError:
    return InputError(f"{name}[{position}] is {what}; fix it or leave it out, which changes n")


def _near(
    keys: NDArray[Any], tests: NDArray[Any]
) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """The keys in the coarser float type of the two, and a window around each test.

    Each cast value is within one spacing of the number that it stands for, so a key outside a
    test's window lies on the same side of that test in exact arithmetic.
    """
    kinds = [array.dtype for array in (keys, tests) if array.dtype.kind == "f"]
    kind = min([np.dtype(np.float64), *kinds], key=lambda dtype: dtype.itemsize)
    with np.errstate(over="ignore", under="ignore"):
        lower = upper = tests.astype(kind)
        for _ in range(2):
            lower, upper = np.nextafter(lower, -np.inf), np.nextafter(upper, np.inf)
        return keys.astype(kind, copy=False), lower, upper


def _positions(keys: NDArray[Any], lower: NDArray[Any], upper: NDArray[Any]) -> tuple[Ints, Ints]:
    """How many keys lie below each `lower`, and how many at or below each `upper`."""
    if len(lower) == 1:
        below, at_most = np.count_nonzero(keys < lower[0]), np.count_nonzero(keys <= upper[0])
        return np.array([below]), np.array([at_most])
    ordered = np.sort(keys)
    return np.searchsorted(ordered, lower, "left"), np.searchsorted(ordered, upper, "right")
