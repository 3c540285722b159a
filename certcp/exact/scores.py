"""Columns of scores: exact order statistics and counts at the speed of their NumPy keys.

Each score has a key, and a smaller key always means a smaller score. A NumPy column is its own
key. Anything else (text, fractions, integers that no float holds) is keyed by its nearest float,
and only scores whose keys tie are compared as fractions.

Proof: float-keys.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from certcp.errors import InputError, brief
from certcp.exact.float_arrays import Ints, Reals
from certcp.exact.numbers import Extended, Number, extended, nearest_float

Column: TypeAlias = Any
"""Any sequence of numbers, NumPy array, or pandas or Polars column."""

_PLAIN = {float, int, Decimal, Fraction}


@dataclass(frozen=True)
class Scores:
    """A checked column. `items` holds the scores themselves where the keys do not."""

    keys: NDArray[Any]
    items: Any = None
    ceiling: Extended = math.inf
    """What no score of this kind can exceed."""

    def __len__(self) -> int:
        return len(self.keys)

    def element(self, position: int) -> Number:
        return (self.keys if self.items is None else self.items)[int(position)]

    def exact(self, position: int) -> Extended:
        return extended(self.element(position), "score")

    def take(self, positions: NDArray[np.intp]) -> "Scores":
        items = None if self.items is None else self.items[positions]
        return Scores(self.keys[positions], items, self.ceiling)

    def order_statistic(self, k: int) -> Number:
        """The k-th smallest score as it was given; -inf for k = 0 and +inf for k = n + 1."""
        if not 1 <= k <= len(self):
            return math.inf if k else -math.inf
        if self.items is None:
            return np.partition(self.keys, k - 1)[k - 1]
        lower, upper = self._key_bounds()
        floor = np.partition(lower, k - 1)[k - 1]
        ceiling = floor if upper is lower else np.partition(upper, k - 1)[k - 1]
        close = self._in_exact_order(np.flatnonzero((upper >= floor) & (lower <= ceiling)))
        return self.element(close[k - 1 - np.count_nonzero(upper < floor)])

    def position(self, value: Extended) -> tuple[int, int]:
        """How many scores lie below the value, and how many at or below it."""
        below, _, signs = self._sides(value)
        certain = int(np.count_nonzero(below))
        return certain + int((signs < 0).sum()), certain + int((signs <= 0).sum())

    def at_most(self, limit: Number, name: str = "threshold") -> NDArray[np.bool_]:
        """Which scores are <= the limit."""
        accepted, close, signs = self._sides(extended(limit, name))
        accepted[close] = signs <= 0
        return accepted

    def counts(self, tests: "Scores") -> tuple[Ints, Ints]:
        """`position` for each test score."""
        if len(tests) == 1:
            smaller, no_larger = self.position(tests.exact(0))
            return np.array([smaller]), np.array([no_larger])
        keys, lower, upper = self.keys, tests.keys, tests.keys
        alike = self.items is None and tests.items is None and keys.dtype == lower.dtype
        if not alike:
            kind = _coarser(keys, lower)
            keys, (lower, upper) = _cast(keys, kind), _window(_cast(lower, kind))
        keys = np.sort(keys)
        below, at_most = np.searchsorted(keys, lower), np.searchsorted(keys, upper, "right")
        for cell in () if alike else np.flatnonzero(below < at_most).tolist():
            value, close = tests.exact(cell), (below[cell], at_most[cell])
            below[cell] = bisect_left(self._order, value, *close, key=self.exact)
            at_most[cell] = bisect_right(self._order, value, *close, key=self.exact)
        return below, at_most

    def _key_bounds(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """Bounds on the key that each score would have, had it been rounded just once."""
        return self.keys, self.keys

    def _sides(self, value: Extended) -> tuple[NDArray[np.bool_], NDArray[np.intp], Ints]:
        """Which keys show a score below the value; the undecided positions; their exact signs."""
        kind = _coarser(self.keys)
        least, most = _window(_cast(np.array([nearest_float(value)]), kind))
        lower, upper = self._key_bounds()
        below = _cast(upper, kind) < least
        close = np.flatnonzero(~below & (_cast(lower, kind) <= most))
        values, inverse = self.distinct(close) if len(close) else ([], close)
        signs = np.array([(exact > value) - (exact < value) for exact in values], np.int64)
        return below, close, signs[inverse]

    def floats(self) -> tuple[Reals, Reals]:
        """(centre, radius): each finite score lies within radius of its float64 centre."""
        coarse = np.finfo(_coarser(self.keys))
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
        if len(positions) == 1:
            return positions
        values, inverse = self.distinct(positions)
        places = np.argsort(sorted(range(len(values)), key=values.__getitem__))
        return positions[np.argsort(places[inverse], kind="stable")]

    def distinct(self, positions: NDArray[np.intp]) -> tuple[list[Extended], NDArray[np.intp]]:
        """The exact value of each distinct spelling, and which of them each position holds."""
        if self.items is None:
            values, inverse = np.unique(self.keys[positions], return_inverse=True)
            return [extended(value, "score") for value in values], inverse
        seen: dict[tuple[type, Any], int] = {}
        items = self.items[positions] if len(positions) > 4 else map(self.element, positions)
        codes = [seen.setdefault((type(x), x), len(seen)) for x in items]
        return [extended(value, "score") for _, value in seen], np.array(codes, np.intp)


def as_scores(column: Column, name: str = "scores") -> Scores:
    """Check a user's column. It is never modified, and copied only where it must be."""
    if isinstance(column, Scores):
        return column
    column = one_column(column, name)
    array = np.asarray(column) if hasattr(column, "__array__") else _from_python(column)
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


def as_finite(
    column: Column, name: str, place: Callable[[int], str] | None = None, *, floats: bool = False
) -> Scores:
    """`as_scores`, with no infinite number; with `floats`, none past the range of floats either.

    `place` says where a row lies in its file.
    """
    scores = as_scores(column, name)
    keys = _cast(scores.keys, np.dtype(np.float64)) if floats else scores.keys
    for row in np.isinf(keys).nonzero()[0].tolist():
        if floats or isinstance(scores.exact(row), float):
            cell = f"{place(row)}: {brief(name)}" if place else f"{name}[{row}]"
            fault = "must be finite and below 1e308" if floats else "is infinite"
            raise InputError(f"{cell} {fault}; fix it or leave that row out")
    return scores


def one_column(column: Column, name: str) -> Column:
    """The values that a user passed, if they lie in one column and have an order."""
    kind = type(column)
    if kind is list or (kind is np.ndarray and column.ndim == 1):
        return column
    if hasattr(kind, "collect"):
        raise InputError(
            f"{name} is a {kind.__name__}, which holds no values yet; "
            "call .collect() and pass one column of the result"
        )
    if hasattr(kind, "columns"):
        if len(names := list(column.columns)) != 1:
            raise InputError(
                f"{name} is a whole data frame, with the columns {brief(names)}; pass one of them"
            )
        column = column[names[0]]
    if isinstance(column, np.ma.MaskedArray) and np.ma.is_masked(column):
        position = np.flatnonzero(np.ma.getmaskarray(column))[0]
        raise InputError(f"{name}[{position}] is masked; fill it in or leave it out")
    if len(shape := getattr(column, "shape", (0,))) != 1:
        if shape[1:] != (1,) or not hasattr(column, "__array__"):
            raise InputError(f"{name} has shape {tuple(shape)}; pass one column")
        return np.asarray(column)[:, 0]
    if hasattr(type(column), "has_nulls") and str(column.dtype).endswith("Int128"):
        return column.to_list()  # Polars has that type, and NumPy has not.
    ordered = is_column(column) and not isinstance(column, Mapping | bytes | set | frozenset)
    if not ordered and not hasattr(column, "__array__"):
        raise InputError(f"{name}={brief(column)} is not a column; pass a list or an array")
    return column


def is_column(value: object) -> bool:
    """Whether a user passed many values rather than one."""
    return (
        isinstance(value, Iterable) and not isinstance(value, str) and getattr(value, "ndim", 1) > 0
    )


def plain(element: Number) -> Number:
    """A Python number where one means the same; a float32 keeps its type, and so its meaning."""
    return element.item() if isinstance(element, np.float64 | np.integer) else element


def _from_python(column: Column) -> NDArray[Any]:
    """An array that holds the same numbers; NumPy alone would round a mixed list to floats."""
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
    # Where float() takes the same spellings as the door, it gives the same key ten times sooner.
    if type(item) in _PLAIN or (type(item) is str and item.isascii() and "_" not in item):
        try:
            if (key := float(item)) == key:
                return key
        except (ValueError, OverflowError):
            pass
    if item is None or (isinstance(item, float) and math.isnan(item)):
        raise _missing(name, position, "missing" if item is None else "NaN")
    return nearest_float(extended(item, f"{name}[{position}]"))


def _missing(name: str, position: int, what: str) -> InputError:
    return InputError(f"{name}[{position}] is {what}; fix it or leave it out, which changes n")


def _coarser(*arrays: NDArray[Any]) -> np.dtype[Any]:
    """The narrowest float type among the arrays, and float64 at the widest."""
    kinds = [array.dtype for array in arrays if array.dtype.kind == "f"]
    return min([np.dtype(np.float64), *kinds], key=lambda kind: kind.itemsize)


def _cast(keys: NDArray[Any], kind: np.dtype[Any]) -> NDArray[Any]:
    if keys.dtype == kind:
        return keys
    with np.errstate(over="ignore", under="ignore"):
        return keys.astype(kind)


def _window(keys: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Two floats down and two up.

    A cast key is within one spacing of the number that it stands for, so another key outside this
    window lies on the same side in exact arithmetic.
    """
    with np.errstate(over="ignore", under="ignore"):
        lower, upper = np.nextafter(keys, -np.inf), np.nextafter(keys, np.inf)
        return np.nextafter(lower, -np.inf), np.nextafter(upper, np.inf)
