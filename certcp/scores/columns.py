"""Columns of scores: exact order statistics and counts at the speed of their NumPy keys.

Each score has a key, and a smaller key always means a smaller score. A NumPy column is its own
key. Anything else (text, fractions, integers that no float holds) is keyed by its nearest float,
and only scores whose keys tie are compared exactly.

Proof: float-keys.
"""

import math
import sys
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate, chain, count
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from certcp.errors import InputError, LimitError, brief
from certcp.exact.rationals import Rationals
from certcp.inputs.columns import (
    Ints,
    Mask,
    Positions,
    Reals,
    as_array,
    is_polars,
    nearest_floats,
    widened,
)
from certcp.inputs.digits import float_digits, text_digits
from certcp.inputs.numbers import Extended, Number, extended, nearest_float, rational
from certcp.scores.nearest_floats import WHOLE, comparable, key_of, spells

Precision: TypeAlias = Literal["double", "either", "single", "stated"]
_Bounds: TypeAlias = tuple[NDArray[Any], NDArray[Any]]

MAX_EXTREME_BITS = 3 * 10**7
FEW = 16
"""So few numbers are read sooner one at a time."""
_DOUBLE = np.dtype(np.float64)
_LARGEST = sys.float_info.max


@dataclass(frozen=True)
class Scores:
    """A checked NumPy column, whose keys are the scores."""

    keys: NDArray[Any]
    ceiling: Extended = math.inf
    """What no score of this kind can exceed."""
    precision: Precision = "double"
    """Which floats the numbers seem to have been computed in, once an audit has looked."""

    def __len__(self) -> int:
        return len(self.keys)

    def element(self, position: int) -> Any:
        return self.keys[int(position)]

    def elements(self) -> Iterable[Any]:
        return self.keys

    def exact(self, position: int) -> Extended:
        return extended(self.element(position), "score")

    def take(self, positions: Positions | slice) -> "Scores":
        return Scores(self.keys[positions], self.ceiling, self.precision)

    def rationals(self) -> Rationals:
        """Every score exactly. None may be infinite."""
        if self.keys.dtype.kind in "iu":
            return Rationals.of_integers(self.keys)
        if len(self) > FEW and self.keys.itemsize <= 8:
            return Rationals.of_digits(*float_digits(self.keys))
        return Rationals.of([rational(score, "score") for score in self.keys])

    def float_keys(self) -> list[float]:
        """Python floats that compare as the scores do."""
        if self.keys.dtype == np.float64:
            return list(self.keys.tolist())
        return list(map(key_of, self.keys if self.keys.dtype.kind == "f" else self.keys.tolist()))

    def floats(self) -> tuple[Reals, Reals]:
        """(centre, radius): each finite score lies within radius of its float64 centre."""
        centre = doubles(self.keys).copy()
        with np.errstate(under="ignore"):
            return centre, _spacing(centre, _inexact_type(self) or np.finfo(_DOUBLE))

    def spellings(self) -> tuple["Scores", Positions]:
        """One score of each distinct spelling, and which of them each position holds."""
        keys, codes = np.unique(self.keys, return_inverse=True)
        return Scores(keys), codes

    def distinct(self, positions: Positions) -> tuple[list[Extended], Positions]:
        """The exact value of each distinct spelling, and which of them each position holds."""
        found, codes = self.take(positions).spellings()
        return [extended(score, "score") for score in found.elements()], codes

    def order_statistic(self, k: int) -> Number:
        """The k-th smallest score as it was given; -inf for k = 0 and +inf for k = n + 1."""
        if not 1 <= k <= len(self):
            return math.inf if k else -math.inf
        score: Number = self._kth(k)
        return score

    def ascending(self) -> Positions:
        """The positions of the scores, from the smallest score to the largest."""
        return self.keys.argsort()

    def position(self, value: Number, name: str = "score") -> tuple[int, int]:
        """How many scores lie below the value, and how many at or below it."""
        if self._is_key(value):
            below, at_most = self.keys < value, self.keys <= value
            return int(np.count_nonzero(below)), int(np.count_nonzero(at_most))
        below, _, signs = self._sides(extended(value, name))
        certain = int(np.count_nonzero(below))
        return certain + int((signs < 0).sum()), certain + int((signs <= 0).sum())

    def at_most(self, limit: Number, name: str = "threshold", *, strict: bool = False) -> Mask:
        """Which scores are <= the limit, or < if strict."""
        if self._is_key(limit):
            return np.asarray(self.keys < limit if strict else self.keys <= limit)
        accepted, close, signs = self._sides(extended(limit, name))
        accepted[close] = signs < 0 if strict else signs <= 0
        return accepted

    def counts(self, tests: "Scores") -> tuple[Ints, Ints]:
        """`position` for each test score."""
        if len(tests) == 1:  # It needs no sort.
            smaller, no_larger = self.position(tests.element(0))
            return np.array([smaller]), np.array([no_larger])
        if self.keys.dtype == tests.keys.dtype and not any(
            isinstance(x, Listed) for x in (self, tests)
        ):
            return _brackets(self._key_bounds(), tests._key_bounds())
        lower, upper = self._key_bounds()
        ours, theirs = (doubles(lower), doubles(upper)), _key_bounds_for(tests, self)
        below, at_most = _brackets(ours, theirs)
        if len(close := np.flatnonzero(below < at_most)):
            # Count the scores near these tests again, exactly, in place of by their keys.
            theirs = _chosen(theirs, close)
            near = np.flatnonzero(np.less(*_brackets(theirs, ours)))
            left, right = _exact_keys(self.take(near), tests.take(close))
            exact = _brackets((left, left), (right, right))
            rough = _brackets(_chosen(ours, near), theirs)
            below[close] += exact[0] - rough[0]
            at_most[close] += exact[1] - rough[1]
        return below, at_most

    def _key_bounds(self) -> _Bounds:
        """Bounds on the key that each score would have, had it been rounded just once."""
        return self.keys, self.keys

    def _is_key(self, value: Any) -> bool:
        """Whether NumPy's comparison of the keys with this value is that of their meanings."""
        kind, own = type(value), self.keys.dtype.type
        if kind is own or (kind is float and own is np.float64):
            return not math.isnan(value)
        return kind in (int, float) and own in (np.float64, np.int64) and abs(value) < WHOLE

    def _sides(self, value: Extended) -> tuple[Mask, Positions, Ints]:
        """Which keys show a score below the value; the undecided positions; their exact signs."""
        nearest, kind = np.float64(nearest_float(value)), _inexact_type(self)
        least, most = (nearest, nearest) if kind is None else _window(nearest, kind)
        lower, upper = self._key_bounds()
        below = upper < least
        close = (~below & (lower <= most)).nonzero()[0]
        return below, close, self._signs(close, value) if len(close) else close

    def _signs(self, close: Positions, value: Extended) -> Ints:
        """The sign of each of these scores less the value. Few of them differ."""
        distinct = np.unique(keys := self.keys[close])
        return _each_sign(distinct, value)[distinct.searchsorted(keys)]

    def _kth(self, k: int) -> Any:
        return np.partition(self.keys, k - 1)[k - 1]


@dataclass(frozen=True, kw_only=True)
class Listed(Scores):
    """Scores that NumPy cannot hold. Each key is the float nearest to its item."""

    items: Any = ()

    def element(self, position: int) -> Any:
        return self.items[int(position)]

    def elements(self) -> Iterable[Any]:
        items: Iterable[Number] = self.items
        return items

    def take(self, positions: Positions | slice) -> "Listed":
        return Listed(
            self.keys[positions], self.ceiling, self.precision, items=self.items[positions]
        )

    def rationals(self) -> Rationals:
        found, codes = self.spellings()
        if len(found) > FEW and is_polars(found.items) and (digits := text_digits(found.items)):
            return Rationals.of_digits(*digits)[codes]
        return Rationals.of([rational(score, "score") for score in found.elements()])[codes]

    def float_keys(self) -> list[float]:
        pairs = zip(self.keys.tolist(), self.elements(), strict=True)
        return [key if type(x) is str and spells(x, key) else key_of(x) for key, x in pairs]

    def spellings(self) -> tuple["Listed", Positions]:
        if len(self) > FEW and is_polars(self.items):
            first = self.items.arg_unique()
            codes = self.items.replace_strict(self.items[first], np.arange(len(first))).to_numpy()
        else:
            first, codes = _first_of_each(list(self.items))
        _limit_extremes(found := self.take(np.asarray(first)))
        return found, codes

    def ascending(self) -> Positions:
        lower, upper = self._key_bounds()
        order = lower.argsort()
        overlaps = np.zeros(len(self) + 1, bool)
        overlaps[1:-1] = np.maximum.accumulate(upper[order[:-1]]) >= lower[order[1:]]
        close = overlaps[:-1] | overlaps[1:]
        order[close] = self._in_exact_order(order[close])
        return order

    def _kth(self, k: int) -> Any:
        return self._kth_among(*contenders(*self._key_bounds(), k))

    def _kth_among(self, close: Positions, k: int) -> Any:
        return self.element(self._in_exact_order(close)[k - 1])

    def _signs(self, close: Positions, value: Extended) -> Ints:
        found, codes = self.take(close).spellings()
        return _each_sign(found.elements(), value)[codes]

    def _is_key(self, value: Any) -> bool:
        return False

    def _in_exact_order(self, positions: Positions) -> Positions:
        if len(positions) <= 1:
            return positions
        (keys,) = _exact_keys(self.take(positions))
        return positions[keys.argsort(kind="stable")]


def _first_of_each(items: list[Any]) -> tuple[Positions, Positions]:
    """Where each distinct item lies, and which of them each position holds."""
    kinds = list(map(type, items))  # The float 0.1 equals a Fraction that means another number.
    marks = items if len(set(kinds)) == 1 else zip(kinds, items, strict=True)
    seen: dict[Hashable, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(seen.__getitem__, marks), np.intp)
    chosen = np.empty(len(seen), np.intp)
    chosen[codes] = np.arange(len(codes))
    return chosen, codes


def _each_sign(scores: Iterable[Number], value: Extended) -> Ints:
    values = (extended(score, "score") for score in scores)
    return np.array([(exact > value) - (exact < value) for exact in values], np.int64)


def contenders(lower: Reals, upper: Reals, k: int) -> tuple[Positions, int]:
    """Which numbers within these bounds may be the k-th smallest, and its rank among them."""
    floor = np.partition(lower, k - 1)[k - 1]
    ceiling = floor if upper is lower else np.partition(upper, k - 1)[k - 1]
    under = upper < floor
    return np.flatnonzero(~under & (lower <= ceiling)), k - int(np.count_nonzero(under))


def _limit_extremes(distinct: Scores) -> None:
    """Scores that no float holds are compared as fractions, whose cost grows with their digits."""
    extreme = np.flatnonzero(np.isinf(distinct.keys) | (distinct.keys == 0))
    if len(extreme) > 1000:
        values = (distinct.exact(x) for x in extreme[:: len(extreme) // 10])
        bits = max(
            max(map(int.bit_length, x.as_integer_ratio()))
            for x in values
            if isinstance(x, Fraction)
        )
        if len(extreme) * bits > MAX_EXTREME_BITS:
            raise LimitError(
                f"{len(extreme):,} scores lie too far outside the range of floats, 1e-308 to "
                "1e308; rescale them, or take their logarithms"
            )


def as_scores(column: Any, name: str = "scores") -> Scores:
    """Check a user's column. It is never modified, and copied only where it must be."""
    if isinstance(column, Scores):
        return column
    array = as_array(column, name)
    return (
        Listed(nearest_floats(array, name), items=array) if array.dtype.hasobject else Scores(array)
    )


def as_finite(
    column: Any, name: str, place: Callable[[int], str] | None = None, *, floats: bool = False
) -> Scores:
    """`as_scores`, with no infinite number; with `floats`, none past the range of floats either.

    `place` says where a row lies in its file.
    """
    scores = as_scores(column, name)
    keys = doubles(scores.keys) if floats else scores.keys
    for row in np.isinf(keys).nonzero()[0].tolist():
        if floats or isinstance(scores.exact(row), float):
            cell = f"{place(row)}: {brief(name)}" if place else f"{name}[{row}]"
            fault = "must be finite and below 1e308" if floats else "is infinite"
            raise InputError(f"{cell} {fault}; fix it or leave that row out")
    return scores


def plain(element: Number) -> Number:
    """A Python number where one means the same; a float32 keeps its type, and so its meaning."""
    return element.item() if isinstance(element, np.float64 | np.integer) else element


def _key_bounds_for(tests: Scores, scores: Scores) -> _Bounds:
    """Bounds on the tests, outside which a key of the scores is surely smaller or larger."""
    lower, upper = map(doubles, tests._key_bounds())
    kind = _inexact_type(tests, scores)
    return (lower, upper) if kind is None else (_window(lower, kind)[0], _window(upper, kind)[1])


def _brackets(bounds: _Bounds, tests: _Bounds) -> tuple[Ints, Ints]:
    """For each test, how many intervals lie wholly below it, and how many not wholly above."""
    lowers = np.sort(bounds[0])
    uppers = lowers if bounds[1] is bounds[0] else np.sort(bounds[1])
    order = tests[0].argsort()  # Searches in ascending order stay in the processor's cache.
    below, at_most = np.empty_like(order), np.empty_like(order)
    below[order] = uppers.searchsorted(tests[0][order])
    at_most[order] = lowers.searchsorted(tests[1][order], "right")
    return below, at_most


def _chosen(bounds: _Bounds, positions: Positions) -> _Bounds:
    return bounds[0][positions], bounds[1][positions]


def _exact_keys(*columns: Scores) -> list[NDArray[Any]]:
    """An array for each column. They compare as the scores do, within a column and across."""
    listed = [column for column in columns if isinstance(column, Listed)]
    if not listed and all(x.keys.dtype.kind == "f" and x.keys.itemsize <= 8 for x in columns):
        return [widened(column.keys) for column in columns]
    has_objects = any(isinstance(column.items, np.ndarray) for column in listed)
    if not has_objects and all(np.isfinite(column.keys).all() for column in columns):
        joint = Rationals.joined([column.rationals() for column in columns]).keys()
        return np.split(joint, np.cumsum([len(column) for column in columns[:-1]], dtype=np.intp))
    spelt = [column.spellings() for column in columns]
    keys = [distinct.float_keys() for distinct, _ in spelt]
    joint = comparable(list(chain.from_iterable(keys)))
    starts = accumulate(map(len, keys), initial=0)
    return [joint[start + codes] for start, (_, codes) in zip(starts, spelt, strict=False)]


def _inexact_type(*columns: Scores) -> "np.finfo[Any] | None":
    """The coarsest type of float in play, unless every key is the float64 nearest to its score."""
    kinds = [x.keys.dtype for x in columns if x.keys.dtype.kind == "f" and x.keys.itemsize != 8]
    return np.finfo(min([_DOUBLE, *kinds], key=lambda kind: kind.itemsize)) if kinds else None


def doubles(keys: NDArray[Any]) -> Reals:
    """The nearest float64 to each key."""
    if keys.itemsize <= 8:
        return keys.astype(np.float64, copy=False)
    with np.errstate(over="ignore", under="ignore"):
        return keys.astype(np.float64)


def _window(centre: Any, kind: "np.finfo[Any]") -> _Bounds:
    """At least one spacing of this type of float, to each side."""
    finite = np.minimum(np.maximum(centre, -_LARGEST), _LARGEST)
    with np.errstate(over="ignore", under="ignore"):
        radius = _spacing(finite, kind)
        return finite - radius, finite + radius


def _spacing(centre: Reals, kind: "np.finfo[Any]") -> Reals:
    return np.abs(centre) * float(kind.eps) + float(kind.smallest_subnormal)
