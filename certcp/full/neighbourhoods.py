"""Exact nearest neighbours by Euclidean distance, in memory linear in n.

A point's neighbours are all the others that are no farther than its k-th nearest. That rule looks
at distances alone, so it is symmetric in the rows however many distances tie.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from certcp.errors import InputError, LimitError
from certcp.exact.float_arrays import Reals
from certcp.exact.floats import U
from certcp.exact.ratios import quotient
from certcp.full.features import Features, Point
from certcp.full.residuals import FLOAT_RANGE

MAX_SITES = 100_000
_BLOCK_CELLS = 2**17

Tallies = NDArray[Any]
"""Sums over sets of rows, one set to a line: first the number of rows, then what they carry."""


class Arrival(NamedTuple):
    """What a test point changes. The tallies leave the test point out."""

    tally: Tallies
    """Of its own neighbours."""
    sites: list[int]
    """The sites that take it as a neighbour."""
    tallies: Tallies
    """Of the training rows that stay in reach of each of those sites, its own rows included."""


class Sites:
    """The distinct training points. Row i lies at the site ``of_row[i]``."""

    def __init__(self, features: Features) -> None:
        seen: dict[tuple[int, ...], int] = {}
        self.of_row = np.array([seen.setdefault(row, len(seen)) for row in features.rows], np.intp)
        self.size = len(seen)
        if self.size > MAX_SITES:
            raise LimitError(
                f"X has {self.size:,} distinct rows, past the limit of {MAX_SITES:,} for nearest "
                "neighbours; use a random sample of the rows"
            )
        self.integers = np.array(list(seen), object).reshape(self.size, features.width)
        self.scale = features.scale


class Neighbourhoods:
    """For each site, the tally of the rows in reach of it, its own included: `tallies`.

    `carried` has each site's own tally. Floats enclose all distances, and integers settle those
    near the k-th.

    Proofs: neighbour-update, float-distances.
    """

    def __init__(self, sites: Sites, carried: Tallies, k: int) -> None:
        if len(sites.of_row) <= k:
            raise InputError(
                f"k={k} needs at least {k + 1} rows, but X has {len(sites.of_row)}; lower k"
            )
        self._k, self._carried, self._counts = k, carried, carried[:, 0].astype(np.int64)
        # Distances do not change with the origin, but their rounding errors do.
        self._scale, self._origin = sites.scale, np.sort(sites.integers, 0)[sites.size // 2]
        self._integers = sites.integers - self._origin
        self._unit = np.abs(self._integers).max(initial=1)
        self._floats = (self._integers / self._unit).astype(float)
        self._inner, self.tallies = np.empty_like(carried), np.empty_like(carried)
        self._radii = np.empty(sites.size, object)
        for site, (lower, upper) in enumerate(self._enclosures(self._floats)):
            ball = self._ball(self._integers[site], 1, lower, upper, k + 1)
            self._radii[site], self._inner[site], self.tallies[site] = ball
        self._radii_upper = np.nextafter((self._radii / self._unit**2).astype(float), math.inf)

    def arrival(self, x: Point) -> Arrival:
        top, q = Fraction(self._scale, x.scale).as_integer_ratio()
        point = np.array(x.integers, object) * top - self._origin * q
        floats = np.array([[quotient(entry, q * self._unit) for entry in point]])
        if np.abs(floats).max(initial=0) < FLOAT_RANGE:
            lower, upper = next(self._enclosures(floats))
        else:
            lower, upper = np.zeros(len(self._radii)), np.full(len(self._radii), math.inf)
        close = np.flatnonzero(lower <= self._radii_upper)
        gaps = self._radii[close] * q**2 - self._distances(point, q, close)
        sites, inside = close[gaps >= 0], gaps[gaps >= 0] > 0
        # The rim drops out only if the rows inside it, with the new one, fill all k places.
        displaced = inside & (self._inner[sites, 0] == self._k)
        tallies = np.where(displaced[:, None], self._inner[sites], self.tallies[sites])
        return Arrival(self._ball(point, q, lower, upper, self._k)[2], sites.tolist(), tallies)

    def _enclosures(self, points: Reals) -> Iterator[tuple[Reals, Reals]]:
        """Bounds on the squared distances from each point to every site, in `_unit` squared."""
        error = 4 * U * (points.shape[1] + 8)
        step = max(1, _BLOCK_CELLS // len(self._floats))
        with np.errstate(under="ignore"):
            norms = np.einsum("ij,ij->i", self._floats, self._floats)
        for start in range(0, len(points), step):
            block = points[start : start + step]
            with np.errstate(under="ignore"):
                sums = np.einsum("ij,ij->i", block, block)[:, None] + norms
                middle = (-2 * block) @ self._floats.T
                middle += sums
                errors = sums * error + 1 / FLOAT_RANGE**2
            yield from zip(middle - errors, middle + errors, strict=True)

    def _distances(self, point: NDArray[Any], q: int, sites: NDArray[np.intp]) -> NDArray[Any]:
        """The squared distances from point / q to some sites, times q squared."""
        differences = (self._integers[sites] if q == 1 else self._integers[sites] * q) - point
        distances: NDArray[Any] = (differences * differences).sum(1)
        return distances

    def _ball(
        self, point: NDArray[Any], q: int, lower: Reals, upper: Reals, rows: int
    ) -> tuple[int, Tallies, Tallies]:
        """The least ball with so many rows: its squared radius, and its open and closed tally."""
        place = min(rows, len(upper)) - 1
        near = (lower <= np.partition(upper, place)[place]).nonzero()[0]
        near = near[lower[near].argsort()]
        last = self._counts[near].cumsum().searchsorted(rows)
        reach = upper[near]
        inside = reach < lower[near[last]]
        doubtful = near[~inside & (lower[near] <= reach[: last + 1].max())]
        distances = self._distances(point, q, doubtful)
        order, core = distances.argsort(), self._carried[near[inside]].sum(0)
        radius = distances[
            order[self._counts[doubtful[order]].cumsum().searchsorted(rows - core[0])]
        ]
        carried = self._carried[doubtful]
        return (
            radius,
            core + carried[distances < radius].sum(0),
            core + carried[distances <= radius].sum(0),
        )
