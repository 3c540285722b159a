"""Exact order statistics of numbers that are cheap to enclose and dear to compute."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable

import numpy as np

from certcp.exact.ratios import ABOVE_ALL, BELOW_ALL, Ratio
from certcp.inputs.columns import Reals


class Order:
    """Numbers in increasing order, from rank 1 to n. Rank 0 is -inf and rank n + 1 is +inf.

    Number i lies from ``bounds[0, i]`` to ``bounds[1, i]``, where NaN means unknown, and equals
    ``exact(i)``. Sorting each row of bounds encloses every rank: ``lower[k] <= self[k] <=
    upper[k]``. Asking for a rank computes only the numbers whose enclosures chain to its own.

    Proof: enclosed-order.
    """

    def __init__(self, bounds: Reals, exact: Callable[[int], Ratio]) -> None:
        self._bounds, self._exact, self.size = bounds, exact, len(bounds[0])
        self._known = {0: BELOW_ALL, self.size + 1: ABOVE_ALL}
        self._sort()
        first, last = self.lower[1], self.lower[-2]
        if self.size and not (-math.inf < first <= last and self.upper[-2] < math.inf):
            self._tighten()
            self._sort()

    def __getitem__(self, rank: int) -> Ratio:
        if rank not in self._known:
            if self.upper[rank] == -math.inf or self.lower[rank] == math.inf:
                return BELOW_ALL if self.upper[rank] < 0 else ABOVE_ALL
            self._resolve(rank)
        return self._known[rank]

    def counts(self, value: Ratio) -> tuple[int, int]:
        """How many numbers lie below a finite value, and how many at or below it."""
        low, high = _around(value)
        close = int(self.upper.searchsorted(low)), int(self.lower.searchsorted(high, "right"))
        ranks, start, stop = range(self.size + 2), max(close[0], 1), min(close[1], self.size + 1)
        return (
            bisect_left(ranks, value, start, stop, key=self.__getitem__) - 1,
            bisect_right(ranks, value, start, stop, key=self.__getitem__) - 1,
        )

    def _sort(self) -> None:
        padded = np.empty((2, self.size + 2))
        padded[:, 0], padded[:, 1:-1], padded[:, -1] = -math.inf, self._bounds, math.inf
        padded[:, 1:-1].sort()
        self.lower, self.upper = padded[0], padded[1]

    def _tighten(self) -> None:
        """Compute the numbers with no finite enclosure, which would chain all the rest."""
        lower, upper = self._bounds = self._bounds.copy()
        for i in np.flatnonzero(~np.isfinite(self._bounds).all(0) & (lower != upper)).tolist():
            lower[i], upper[i] = _around(self._exact(i))

    def _resolve(self, rank: int) -> None:
        lower, upper, first, last = self.lower, self.upper, rank, rank
        while first > 1 and upper[first - 1] >= lower[first]:
            first -= 1
        while last < self.size and upper[last] >= lower[last + 1]:
            last += 1
        starts = self._bounds[0]
        chained = ((starts >= lower[first]) & (starts <= lower[last])).nonzero()[0]
        values = sorted(map(self._exact, chained.tolist()), key=Ratio.key)
        self._known.update(enumerate(values, first))


def select(floats: Reals, error: float, exact: Callable[[int], Ratio], rank: int) -> Ratio:
    """The number of one rank from 1 to n, without a sort.

    Number i is ``exact(i)``, and within error * |floats[i]| of floats[i]. Needs 32 U <= error <=
    1/32, and floats far from overflow and underflow.

    Proof: enclosed-order.
    """
    parted = floats.copy()
    parted.partition(rank - 1)
    guess = parted.item(rank - 1)
    low, high = guess - 4 * error * abs(guess), guess + 4 * error * abs(guess)
    close = ((floats >= low) & (floats <= high)).nonzero()[0].tolist()
    if len(close) == 1:
        return exact(close[0])
    return sorted(map(exact, close), key=Ratio.key)[rank - 1 - int(np.count_nonzero(floats < low))]


def _around(value: Ratio) -> tuple[float, float]:
    nearest = float(value)
    if not value.bottom:
        return nearest, nearest
    return math.nextafter(nearest, -math.inf), math.nextafter(nearest, math.inf)
