"""Guan's localized conformal prediction, decided exactly.

Among all n + 1 points, r_i is the share of row i of the kernel that lies on scores strictly below
score i. A test score is accepted when fewer than k = ceil((n + 1)(1 - alpha)) calibration points
have r_i below its own. Floats compare the shares, and integers settle the close ones.
"""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import accumulate
from typing import Any

import numpy as np

from certcp.errors import InputError, brief
from certcp.exact.covariates import as_bandwidth, check_width, covariate_row, covariate_rows
from certcp.exact.decimals import scaled_integers
from certcp.exact.float_arrays import Reals
from certcp.exact.keys import ascending, key_of, keys_of
from certcp.exact.levels import level
from certcp.exact.numbers import Number, extended, rational
from certcp.exact.ratios import quotient
from certcp.exact.scores import Column, Scores, as_scores, is_column, plain
from certcp.exact.weights import as_weights, rough_weights
from certcp.split.ranks import marginal_rank

KERNELS: dict[str, Callable[[Reals], Any]] = {
    "exponential": lambda distance: np.exp(-distance),
    "gaussian": lambda distance: np.exp(-0.5 * np.minimum(distance, 100) ** 2),
    "box": lambda distance: distance <= 1,
}


@dataclass(frozen=True)
class LocalizedSet:
    """The accepted scores: those below `threshold`, and the threshold itself if `closed`."""

    threshold: Number
    closed: bool
    level: Fraction
    """The recalibrated level: the test row's share of weight at or below the threshold."""
    p_value: Callable[[Number], Fraction] = field(repr=False, compare=False)
    """Of a test score. It exceeds alpha exactly when the score is accepted."""

    def __contains__(self, score: Number) -> bool:
        value, end = extended(score, "score"), extended(self.threshold, "threshold")
        return value <= end if self.closed else value < end


class _Calibration:
    """The scores in ascending order, and two sums of each kernel row over calibration points.

    `row(i)` gives the weights from point i to the n calibration points, in the user's order.
    """

    def __init__(self, scores: Scores, row: Callable[[int], Scores]) -> None:
        self.scores, self.order, self._row = scores, ascending(scores), row
        self.keys = keys_of(scores.take(self.order))
        self._smaller = [bisect_left(self.keys, key) for key in self.keys]
        self._exact: dict[int, tuple[Fraction, Fraction]] = {}
        sums = np.empty((len(scores), 4))
        with np.errstate(over="ignore"):
            for place, point in enumerate(self.order.tolist()):
                floats, slack, floor = rough_weights(row(point))
                below = floats[self.order[: self._smaller[place]]].sum()
                sums[place] = below, floats.sum(), slack, floor
        self.below, self.total, self.slack, self.floor = sums.T

    def exact_sums(self, place: int) -> tuple[Fraction, Fraction]:
        if place not in self._exact:
            row = self._row(int(self.order[place])).take(self.order)
            integers, scale = scaled_integers(row, "kernel")
            below = sum(integers[: self._smaller[place]])
            self._exact[place] = Fraction(below, scale), Fraction(sum(integers), scale)
        return self._exact[place]


class _TestPoint:
    """The kernel's last row and column, against one calibration."""

    def __init__(self, calibration: _Calibration, row: Scores, column: Scores) -> None:
        self._calibration, self._size = calibration, len(calibration.keys)
        integers, _ = scaled_integers(row.take(np.append(calibration.order, self._size)), "kernel")
        self._sums = list(accumulate(integers, initial=0))
        self._column = column.take(calibration.order)
        floats, slack, floor = rough_weights(self._column)
        with np.errstate(all="ignore"):
            total = calibration.total + floats
            self._before = (calibration.below + floats) / total
            self._after = calibration.below / total
            self._error = calibration.slack + slack + (calibration.floor + floor) / total
        self._error[~np.isfinite(total)] = np.inf

    def _beaten(self, below: int, at_most: int) -> int:
        """How many r_i are below the test's, if so many scores are below it and at most it."""
        top, bottom = self._sums[below], self._sums[-1]
        if not top:
            return 0
        gap = quotient(top, bottom) - np.append(self._after[:at_most], self._before[at_most:])
        beaten = int(np.count_nonzero(gap > self._error))
        for place in np.flatnonzero(~(np.abs(gap) > self._error)).tolist():
            smaller, total = self._calibration.exact_sums(place)
            own = rational(self._column.element(place), "kernel")
            beaten += (smaller + own * (place >= at_most)) * bottom < top * (total + own)
        return beaten

    def _position(self, key: float) -> tuple[int, int]:
        keys = self._calibration.keys
        return bisect_left(keys, key), bisect_left(keys, True, key=lambda other: other > key)

    def p_value(self, score: Number) -> Fraction:
        return 1 - Fraction(self._beaten(*self._position(key_of(score))), self._size + 1)

    def accepted(self, alpha: Fraction) -> LocalizedSet:
        calibration, k = self._calibration, marginal_rank(self._size, alpha)

        def rejects_above(key: float) -> bool:
            _, at_most = self._position(key)
            return self._beaten(at_most, at_most) >= k

        place = bisect_left(calibration.keys, True, key=rejects_above)
        if place == self._size:
            return LocalizedSet(math.inf, True, Fraction(1), self.p_value)
        below, at_most = self._position(calibration.keys[place])
        return LocalizedSet(
            plain(calibration.scores.element(calibration.order[place])),
            self._beaten(below, at_most) < k,
            Fraction(self._sums[at_most], self._sums[-1]),
            self.p_value,
        )


def localized_set(scores: Column, kernel: Any, alpha: Number) -> LocalizedSet:
    """The accepted scores, given the kernel between all n + 1 points with the test point last.

    They cover at least 1 - alpha if the points are exchangeable, and the kernel treats all n + 1
    of them alike.

    Proofs: localized-coverage, float-weights.
    """
    column, miscoverage = as_scores(scores), level(alpha, "alpha")
    size = len(column)
    matrix = kernel.to_numpy() if hasattr(kernel, "to_numpy") else kernel
    given = matrix if is_column(matrix) else ()
    rows = [as_weights(row, f"kernel[{i}]") for i, row in enumerate(given)]
    if {len(rows), *map(len, rows)} != {size + 1}:
        raise InputError(
            f"{size} scores need a kernel of {size + 1} rows and columns; put the test point last"
        )
    for i, row in enumerate(rows):
        if not row.keys[i] and not row.exact(i):
            raise InputError(f"kernel[{i}][{i}] is 0; give each point a positive weight on itself")
    points = np.arange(size)
    calibration = _Calibration(column, lambda i: rows[i].take(points))
    last = as_scores([row.element(size) for row in rows[:size]], "kernel")
    return _TestPoint(calibration, rows[size], last).accepted(miscoverage)


class Localized:
    """`localized_set` for a kernel of the Euclidean distance over the bandwidth.

    Setting up takes time n^2 and memory n; a test point then takes time n log n. Choose the
    bandwidth and the scale of X without looking at the calibration points.

    Proof: localized-coverage.
    """

    def __init__(
        self, scores: Column, X: Any, *, bandwidth: Number, kernel: str = "exponential"
    ) -> None:
        if not isinstance(kernel, str) or kernel not in KERNELS:
            raise InputError(f"kernel={brief(kernel)} is unknown; choose from {', '.join(KERNELS)}")
        column = as_scores(scores)
        column = column.take(np.arange(len(column)))  # The caller may reuse its array.
        self._kernel, self._bandwidth = kernel, as_bandwidth(bandwidth)
        self._columns = covariate_rows(X, len(column)).T.copy()
        self._calibration = _Calibration(column, self._row)

    def predict_set(self, x: Any, alpha: Number) -> LocalizedSet:
        point = covariate_row(x)
        check_width(len(point), len(self._columns))
        weights = self._weights(np.array(point))
        test = _TestPoint(self._calibration, Scores(np.append(weights, 1)), Scores(weights))
        return test.accepted(level(alpha, "alpha"))

    def _row(self, point: int) -> Scores:
        return Scores(self._weights(self._columns[:, point]))

    def _weights(self, point: Reals) -> Any:
        with np.errstate(under="ignore"):
            distances = np.sqrt(np.square(self._columns - point[:, None]).sum(axis=0))
            return KERNELS[self._kernel](distances / self._bandwidth) + 0
