"""The sliding window of scores, and its quantiles with equal weights or with kernel weights.

A window does not depend on the level. So a batch computes the weights of many rounds at once, by
the same operations in the same order as one round alone, and gets the same bits.
"""

import math
from array import array
from bisect import bisect_left, bisect_right, insort
from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from certcp.inputs.columns import Reals
from certcp.inputs.covariates import (
    as_bandwidth,
    check_width,
    covariate_names,
    covariate_row,
    covariate_rows,
    order_by_name,
)
from certcp.inputs.numbers import Number
from certcp.scores.weights import TINY, binary_reach, float_reach, sum_slack

MAX_WINDOW = 10**12
NEGLIGIBLE = 1e-12
"""A smaller deviation counts as 1, and a smaller total weight gives way to equal weights."""
_BLOCK_CELLS = 2**17


class View(Protocol):
    """One round's window: its keys in ascending order, and their weights."""

    keys: list[float]

    def place(self, top: int, bottom: int, kernel: int) -> int:
        """The index of the quantile at top / bottom in (0, 1], under that kernel's weights."""


def threshold_at(view: View, top: int, unit: int, clamped: bool, kernel: int = 0) -> float:
    """Q(1 - level) for the level top / unit: inf below 0 and -inf from 1 on, unless clamped.

    Proof: weighted-quantile.
    """
    if top >= unit:
        return view.keys[0] if clamped else -math.inf
    if top <= 0 and (clamped or top):
        return view.keys[-1] if clamped else math.inf
    return view.keys[view.place(unit - top, unit, kernel)]


def default_bandwidth(width: int, size: int) -> float:
    """The rule of thumb in Lai and Raskutti's code, for `width` standardized covariates."""
    return math.sqrt(width) * math.pow(4 / ((width + 2) * size), 1 / (width + 4))


class Window:
    """The latest scores, with equal weights. It is its own view, and ignores covariates."""

    names: list[str] | None = None
    """Of the covariates."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.keys: list[float] = []
        self.arrivals: deque[float] = deque()

    def place(self, top: int, bottom: int, kernel: int) -> int:
        return (top * len(self.keys) - 1) // bottom

    def point(self, x: Any) -> Any:
        """One case's covariates, checked."""

    def points(self, X: Any, size: int) -> Any:
        """Many cases' covariates, checked."""

    def view(self, point: Any) -> View:
        return self

    def push(self, key: float, point: Any) -> None:
        keys = self.keys
        if len(keys) == self.size:
            del keys[bisect_left(keys, self.arrivals.popleft())]
        insort(keys, key)
        self.arrivals.append(key)

    def slide(self, keys: list[float], points: Any) -> Iterator[tuple[View, float]]:
        """Take in each score. Yield it with the window that came before, if there was one."""
        for key in keys:
            if self.keys:
                yield self, key
            self.push(key, None)

    def covariates(self) -> list[list[float]] | None:
        """A row for each score, oldest first."""
        return None


class KernelView:
    """Row `first + kernel` of `weights` holds one kernel's weights; `sums` is their flat cumsum."""

    __slots__ = ("_first", "_size", "_slack", "_sums", "_weights", "keys")

    def __init__(self, keys: list[float], weights: Reals, sums: Any, first: int) -> None:
        self.keys, self._weights, self._sums, self._first = keys, weights, sums, first
        self._size = len(keys)
        self._slack = sum_slack(self._size)

    def place(self, top: int, bottom: int, kernel: int) -> int:
        size = self._size
        start = (self._first + kernel) * size
        total = self._sums[start + size - 1]
        if total < NEGLIGIBLE:
            return (top * size - 1) // bottom
        goal = top / bottom * total
        place = float_reach(self._sums, start, start + size, goal, goal * self._slack + TINY)
        if place is None:
            return binary_reach(self._weights.ravel()[start : start + size], top, bottom)
        return place


class KernelWindow(Window):
    """The latest cases, weighted by exp(-distance / h) for each multiple h of one bandwidth.

    Each covariate is standardized by the window's own mean and population deviation.
    """

    def __init__(self, size: int, bandwidth: Number | None, multiples: Sequence[float]) -> None:
        super().__init__(size)
        self.bandwidth = None if bandwidth is None else as_bandwidth(bandwidth)
        self._multiples = multiples
        self._serials, self._seen = array("q"), 0  # When each of `keys` arrived.
        self._columns, self._end = np.empty((0, 0)), 0  # The window's covariates stop at `_end`.
        self._rates: Any = None

    def point(self, x: Any) -> list[float]:
        point = covariate_row(x)
        check_width(len(point), len(self._columns) or len(point))
        order = self._order(covariate_names(x, one_case=True))
        return point if order is None else [point[place] for place in order]

    def points(self, X: Any, size: int) -> Reals:
        points = covariate_rows(X, size)
        if size:
            check_width(points.shape[1], len(self._columns) or points.shape[1])
        order = self._order(covariate_names(X, one_case=False))
        return points if order is None else points[:, order]

    def _order(self, names: list[str] | None) -> list[int] | None:
        """Covariates with names are matched by them. The first that are seen fix the order."""
        if names is None:
            return None
        if self.names is None or not self.keys:
            self.names = names
        return order_by_name(names, self.names)

    def view(self, point: Any) -> View:
        order = np.frombuffer(self._serials, np.int64) - (self._seen - len(self.keys))
        held = self._held()
        differences = held[0] - point[0] if len(point) == 1 else held - np.array(point)[:, None]
        weights = self._weights(differences, order)
        return KernelView(self.keys, weights, np.add.accumulate(weights, -1).ravel().data, 0)

    def push(self, key: float, point: Any) -> None:
        self._reserve(len(point), 1)
        self._columns[:, self._end] = point
        self._end += 1
        self._insert(key)

    def slide(self, keys: list[float], points: Any) -> Iterator[tuple[View, float]]:
        filling = min(self.size - len(self.keys), len(keys))
        for key, point in zip(keys[:filling], points, strict=False):
            if self.keys:
                yield self.view(point), key
            self.push(key, point)
        rounds = _BLOCK_CELLS // (self.size * max(points.shape[1], len(self._multiples))) + 1
        for start in range(filling, len(keys), rounds):
            yield from self._block(keys[start : start + rounds], points[start : start + rounds])

    def covariates(self) -> list[list[float]]:
        rows: list[list[float]] = self._held().T.tolist()
        return rows

    def _block(self, keys: list[float], points: Reals) -> Iterator[tuple[View, float]]:
        """Many rounds of a full window."""
        rounds, size, oldest = len(keys), self.size, self._seen - self.size
        self._reserve(points.shape[1], rounds)
        self._columns[:, self._end : self._end + rounds] = points.T
        span = self._columns[:, self._end - size : self._end + rounds - 1]
        self._end += rounds
        windows = sliding_window_view(span, size, axis=1).transpose(1, 0, 2)
        ordered, serials = [], array("q")
        for key in keys:
            ordered.append(self.keys.copy())
            serials += self._serials
            self._insert(key)
        shifts = np.arange(rounds)[:, None] * (size - 1) - oldest  # Into the flattened block.
        order = np.frombuffer(serials, np.int64).reshape(rounds, size) + shifts
        differences = np.subtract(windows, points[:, :, None], order="C")
        weights = self._weights(differences, order[:, None, :])
        sums, kernels = np.add.accumulate(weights, -1).ravel().data, len(self._multiples)
        for row, key in enumerate(keys):
            yield KernelView(ordered[row], weights, sums, row * kernels), key

    @np.errstate(under="ignore")
    def _weights(self, differences: Reals, order: Any) -> Reals:
        """From (..., covariate, case) in order of arrival to (..., kernel, case) by score.

        An axis of length 1 may be left out, since NumPy takes long to broadcast a short array.
        """
        size = float(differences.shape[-1])
        stacked: Any = differences.ndim > 1
        centred = differences - np.add.reduce(differences, -1, keepdims=stacked) / size
        centred *= centred
        variance: Any = np.add.reduce(centred, -1, keepdims=stacked) / size
        if stacked:
            variance[variance < NEGLIGIBLE**2] = 1.0
        elif variance < NEGLIGIBLE**2:
            variance = 1.0
        differences *= differences
        differences /= variance
        squares = np.add.reduce(differences, -2) if len(self._columns) > 1 else differences
        exponents = np.sqrt(squares.take(order)) * self._rates
        weights: Reals = np.exp(exponents, out=exponents)
        return weights

    def _held(self) -> Reals:
        return self._columns[:, self._end - len(self.keys) : self._end]

    def _reserve(self, width: int, more: int) -> None:
        """Make room for more covariates. The first case fixes their number, and the bandwidth."""
        if self._end + more <= self._columns.shape[1]:
            return
        size = len(self.keys)
        columns = np.empty((width, 2 * size + more))
        if size:
            columns[:, :size] = self._held()
        else:
            self.bandwidth = self.bandwidth or default_bandwidth(width, self.size)
            rates = [-1 / (self.bandwidth * multiple) for multiple in self._multiples]
            self._rates = np.array(rates)[:, None] if len(rates) > 1 else rates[0]
        self._columns, self._end = columns, size

    def _insert(self, key: float) -> None:
        """Tied scores stay in order of arrival, so the oldest is the first of its ties."""
        keys = self.keys
        if len(keys) == self.size:
            place = bisect_left(keys, self.arrivals.popleft())
            del keys[place], self._serials[place]
        place = bisect_right(keys, key)
        keys.insert(place, key)
        self._serials.insert(place, self._seen)
        self.arrivals.append(key)
        self._seen += 1
