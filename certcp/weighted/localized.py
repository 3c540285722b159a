"""Guan's localized conformal prediction, decided exactly.

Among all n + 1 points, r_i is the share of row i of the kernel that lies on scores strictly below
score i. A test score is accepted when fewer than k = ceil((n + 1)(1 - alpha)) calibration points
have r_i below its own. Floats compare the shares, and integers settle the close ones.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from certcp.errors import InputError, brief
from certcp.inputs.columns import Column, Reals
from certcp.inputs.covariates import as_bandwidth, check_width, covariate_row, covariate_rows
from certcp.inputs.levels import level, with_complements
from certcp.inputs.matrices import as_matrix, column_names, require_names
from certcp.inputs.numbers import Number, extended, rational
from certcp.inputs.pairing import paired
from certcp.scores.columns import Scores, as_scores, plain
from certcp.scores.nearest_floats import key_of
from certcp.scores.weights import TINY, as_weights, exact_sums, rough_weights, sum_slack
from certcp.split.ranks import marginal_rank

KERNELS: dict[str, Callable[[Reals], Any]] = {
    "exponential": lambda distance: np.exp(-distance),
    "gaussian": lambda distance: np.exp(-0.5 * np.minimum(distance, 100) ** 2),
    "box": lambda distance: (distance <= 1).astype(np.int64),
}
_BLOCK = 2**15
"""So many kernel values at a time stay in the processor's cache."""


@dataclass(frozen=True, repr=False, eq=False)
class LocalizedSet:
    """The accepted scores: those below `threshold`, and the threshold itself if `closed`."""

    threshold: Number
    closed: bool
    _test: "_TestPoint"
    _points: int

    @property
    def level(self) -> Fraction:
        """The recalibrated level: the test row's share of weight at or below the threshold."""
        return self._test.share(self._points)

    def p_value(self, score: Number) -> Fraction:
        """Of a test score. It exceeds alpha exactly when the score is accepted."""
        return self._test.p_value(score)

    def __contains__(self, score: Number) -> bool:
        value, end = extended(score, "score"), extended(self.threshold, "threshold")
        return value <= end if self.closed else value < end

    def __eq__(self, other: object) -> bool:
        return isinstance(other, LocalizedSet) and self._parts() == other._parts()

    def __hash__(self) -> int:
        return hash(self._parts())

    def __repr__(self) -> str:
        return "LocalizedSet(threshold={!r}, closed={}, level={!r})".format(*self._parts())

    def _parts(self) -> tuple[Number, bool, Fraction]:
        return self.threshold, self.closed, self.level


class _Sums(NamedTuple):
    """Float sums of each kernel row, over smaller scores and over all n; see `rough_weights`."""

    below: Reals
    total: Reals
    spacing: Reals | float
    floor: Reals | float


class _Calibration:
    """The scores in ascending order. `row(i)` gives the weights from the i-th of them to all."""

    def __init__(self, scores: Scores, row: Callable[[int], Scores]) -> None:
        self.scores, self.keys, self._row = scores, scores.float_keys(), row
        self.smaller = [bisect_left(self.keys, key) for key in self.keys]
        self._exact: dict[int, tuple[Fraction, Fraction]] = {}

    def float_sums(self) -> _Sums:
        sums = np.empty((len(self.keys), 4))
        with np.errstate(over="ignore"):
            for place, smaller in enumerate(self.smaller):
                floats, spacing, floor = rough_weights(self._row(place))
                sums[place] = floats[:smaller].sum(), floats.sum(), spacing, floor
        return _Sums(*sums.T)

    def exact_sums(self, place: int) -> tuple[Fraction, Fraction]:
        if place not in self._exact:
            sums, scale = exact_sums(self._row(place))
            below = sums[self.smaller[place]]
            self._exact[place] = Fraction(below, scale), Fraction(sums[-1], scale)
        return self._exact[place]


class _Shares:
    """Float bounds on part / whole, which are sums of up to `size` weights. NaN means unknown."""

    def __init__(self, part: Reals, whole: Any, size: int, spacing: Any, floor: Any) -> None:
        with np.errstate(all="ignore"):
            shares = part / np.where(np.isfinite(whole), whole, np.nan)
            error = shares * (sum_slack(size) + 2 * spacing) + floor / whole + TINY
            self.lower, self.upper = shares - error, shares + error


class _TestPoint:
    """The kernel's last row and column, in ascending order of scores, against one calibration."""

    def __init__(self, calibration: _Calibration, sums: _Sums, row: Scores, column: Scores) -> None:
        self._calibration, self._size = calibration, len(column)
        self._row, self._column = row, column
        with np.errstate(over="ignore"):
            floats, *grain = rough_weights(row)
            running = np.append(0, floats).cumsum()
            self._own = _Shares(running, running[-1], len(row), *grain)
            floats, spacing, floor = rough_weights(column)
            rest = sums.total + floats, len(row), sums.spacing + spacing, sums.floor + floor
            self._before = _Shares(sums.below + floats, *rest)
            self._after = _Shares(sums.below, *rest)

    @cached_property
    def _sums(self) -> list[int]:
        return exact_sums(self._row)[0]

    def _beaten(self, below: int, at_most: int) -> int:
        """How many r_i are below the test's, if so many scores are below it and at most it."""
        lower = np.append(self._after.lower[:at_most], self._before.lower[at_most:])
        upper = np.append(self._after.upper[:at_most], self._before.upper[at_most:])
        smaller, larger = upper < self._own.lower[below], lower > self._own.upper[below]
        beaten, close = int(np.count_nonzero(smaller)), np.flatnonzero(~(smaller | larger)).tolist()
        if close and (share := self.share(below)):
            for place in close:
                part, whole = self._calibration.exact_sums(place)
                own = rational(self._column.element(place), "kernel")
                beaten += part + own * (place >= at_most) < share * (whole + own)
        return beaten

    def _position(self, key: float) -> tuple[int, int]:
        keys = self._calibration.keys
        return bisect_left(keys, key), bisect_right(keys, key)

    def p_value(self, score: Number) -> Fraction:
        return 1 - Fraction(self._beaten(*self._position(key_of(score))), self._size + 1)

    def share(self, points: int) -> Fraction:
        """Of the test row's weight, on so many of the lowest points. Its own is the last."""
        return Fraction(self._sums[points], self._sums[-1])

    def accepted(self, alpha: Fraction) -> LocalizedSet:
        calibration, k = self._calibration, marginal_rank(self._size, alpha)

        def rejects_above(key: float) -> bool:
            _, at_most = self._position(key)
            return self._beaten(at_most, at_most) >= k

        place = bisect_left(calibration.keys, True, key=rejects_above)
        if place == self._size:
            return LocalizedSet(math.inf, True, self, self._size + 1)
        below, at_most = self._position(calibration.keys[place])
        threshold = plain(calibration.scores.element(place))
        return LocalizedSet(threshold, self._beaten(below, at_most) < k, self, at_most)


@with_complements
def localized_set(scores: Column, kernel: Any, alpha: Number) -> LocalizedSet:
    """The accepted scores, given the kernel between all n + 1 points with the test point last.

    They cover at least 1 - alpha if the points are exchangeable, and the kernel treats all n + 1
    of them alike.

    Proofs: localized-coverage, float-weights.

    Parameters
    ----------
    scores
        The n calibration scores.
    kernel
        A matrix whose row i holds the weights that point i gives. Its diagonal is positive.
    alpha
        The miscoverage allowed, or give `coverage`.

    Returns
    -------
    LocalizedSet
        It says whether a score is ``in`` it.

    Examples
    --------
    >>> certcp.weighted.localized_set([1, 2], [[1, 0, 0], [0, 1, 9], [1, 0, 1]], 0.5)
    LocalizedSet(threshold=2, closed=False, level=Fraction(1, 2))
    """
    column, miscoverage = as_scores(scores), level(alpha, "alpha")
    size = len(column)
    matrix = as_matrix(kernel, "kernel")
    rows = [as_weights(row, f"kernel[{i}]") for i, row in enumerate(matrix)]
    if {len(rows), *map(len, rows)} != {size + 1}:
        raise InputError(
            f"{size} scores need a kernel of {size + 1} rows and columns; put the test point last"
        )
    for i, row in enumerate(rows):
        if not row.keys[i] and not row.exact(i):
            raise InputError(f"kernel[{i}][{i}] is 0; give each point a positive weight on itself")
    order = column.ascending()
    points = [rows[i].take(order) for i in order.tolist()]
    calibration = _Calibration(column.take(order), points.__getitem__)
    last_row = rows[size].take(np.append(order, size))
    last_column = as_scores([rows[i].element(size) for i in order.tolist()], "kernel")
    test = _TestPoint(calibration, calibration.float_sums(), last_row, last_column)
    return test.accepted(miscoverage)


class Localized:
    """`localized_set` for a kernel of the Euclidean distance over the bandwidth.

    With d that distance, the kernel is "exponential" for exp(-d), "gaussian" for exp(-d^2 / 2), or
    "box" for d <= 1. Its values are worked out in float64, and then taken as exact.

    Setting up takes time n^2 and memory n; a test point then takes time n log n. Choose the
    bandwidth and the scale of X without looking at the calibration points. If X and a test point
    both have names, they are matched by name.

    Proof: localized-coverage.
    """

    @paired("scores", "X")
    def __init__(
        self, scores: Column, X: Any, *, bandwidth: Number, kernel: str = "exponential"
    ) -> None:
        if not isinstance(kernel, str) or kernel not in KERNELS:
            raise InputError(f"kernel={brief(kernel)} is unknown; choose from {', '.join(KERNELS)}")
        column = as_scores(scores)
        order = column.ascending()
        self._kernel, self._bandwidth = kernel, as_bandwidth(bandwidth)
        self._names = column_names(X)
        self._columns = covariate_rows(X, len(column))[order].T.copy()
        self._calibration = _Calibration(column.take(order), self._row)
        self._sums = self._float_sums()

    @with_complements
    def predict_set(self, x: Any, alpha: Number) -> LocalizedSet:
        names = column_names(x, one_case=True)
        if names is not None and self._names is not None:
            require_names(names, self._names)
            x = x[self._names] if hasattr(x, "columns") else [x[name] for name in self._names]
        point = covariate_row(x)
        check_width(len(point), len(self._columns))
        (weights,) = self._weights(np.array(point)[:, None], self._columns)
        row, column = Scores(np.append(weights, 1)), Scores(weights)
        return _TestPoint(self._calibration, self._sums, row, column).accepted(
            level(alpha, "alpha")
        )

    def _float_sums(self) -> _Sums:
        """The kernel is symmetric, so each block of rows needs only the columns up to its own."""
        smaller = np.array(self._calibration.smaller, np.intp)
        below, total = np.zeros((2, len(smaller)))
        height = _BLOCK // (len(smaller) + 1) + 1
        for top in range(0, len(smaller), height):
            rows = slice(top, top + height)
            block = self._weights(self._columns[:, rows], self._columns[:, : rows.stop])
            total[rows] = block.sum(axis=1)
            total[:top] += block[:, :top].sum(axis=0)
            mixed = block[:, smaller[top] :]
            mixed *= np.arange(smaller[top], block.shape[1]) < smaller[rows, None]
            below[rows] = block.sum(axis=1)
        return _Sums(below, total, *rough_weights(Scores(total))[1:])

    def _row(self, place: int) -> Scores:
        return Scores(self._weights(self._columns[:, place, None], self._columns)[0])

    def _weights(self, points: Reals, others: Reals) -> Any:
        """A row for each point. A pair gets the same float in any block, and either way round."""
        with np.errstate(under="ignore"):
            squares = np.zeros((points.shape[1], others.shape[1]))
            for ours, theirs in zip(points, others, strict=True):
                gaps = theirs - ours[:, None]
                squares += np.square(gaps, out=gaps)
            return KERNELS[self._kernel](np.sqrt(squares, out=squares) / self._bandwidth)
