"""Exact nearest neighbours by Euclidean distance, in memory linear in n.

A point's neighbours are all the others that are no farther than its k-th nearest. That rule looks
at distances alone, so it is symmetric in the rows however many distances tie.
"""

import math
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from certcp.errors import InputError, LimitError
from certcp.exact.floats import U
from certcp.exact.ratios import quotient
from certcp.full.features import Features, Point
from certcp.full.residuals import FLOAT_RANGE
from certcp.inputs.columns import Reals

MAX_SITES = 100_000
_BLOCK_CELLS = 2**17
_TINY = 1 / FLOAT_RANGE**2
_LOOSE = 2.0**-22
"""The relative error that `_subtract` allows itself, for a far smaller absolute one."""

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
        self.integers = _narrowed(np.array(list(seen), object).reshape(self.size, features.width))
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
        origin = np.sort(sites.integers, 0)[sites.size // 2]
        self._scale, self._origin = sites.scale, origin.astype(object)
        self._integers = _narrowed(sites.integers - origin)
        # Lengths in floats are in this unit. As a power of two, it adds no second rounding.
        self._unit = 1 << int(np.abs(self._integers).max(initial=0)).bit_length()
        floats = (self._integers / self._unit).astype(float)
        self._error = 4 * U * (floats.shape[1] + 8)
        with np.errstate(under="ignore"):
            norms = np.einsum("ij,ij->i", floats, floats)
            self._lifted = np.vstack(
                [-2 * floats.T, (1 - self._error) * norms, np.ones(sites.size)]
            )
        step = max(1, _BLOCK_CELLS // max(sites.size, k * carried.shape[1]))
        balls = [
            self._balls(self._integers[part], 1, *self._search(floats[part], k + 1), k + 1)
            for part in (slice(i, i + step) for i in range(0, sites.size, step))
        ]
        radii, self._inner, self.tallies = map(np.concatenate, zip(*balls, strict=True))
        self._radii = radii.astype(object)
        self._radii_upper = np.nextafter((self._radii / self._unit**2).astype(float), math.inf)

    def arrival(self, x: Point) -> Arrival:
        top, q = Fraction(self._scale, x.scale).as_integer_ratio()
        point = np.array([x.integers], object) * top - self._origin * q
        floats = np.array([[quotient(entry, q * self._unit) for entry in point[0]]])
        if np.abs(floats).max(initial=0) < FLOAT_RANGE:
            lower, widths, reach = self._search(floats, self._k)
        else:
            lower, (widths, reach) = np.zeros((1, len(self._radii))), np.full((2, 1), math.inf)
        point, close = _narrowed(point), np.flatnonzero(lower <= self._radii_upper)
        gaps = self._radii[close] * q**2 - self._distances(point, q, close).astype(object)
        sites, inside = close[gaps >= 0], gaps[gaps >= 0] > 0
        # The rim drops out only if the rows inside it, with the new one, fill all k places.
        displaced = inside & (self._inner[sites, 0] == self._k)
        tallies = np.where(displaced[:, None], self._inner[sites], self.tallies[sites])
        own = self._balls(point, q, lower, widths, reach, self._k)[2][0]
        return Arrival(own, sites.tolist(), tallies)

    def _search(self, points: Reals, rows: int) -> tuple[Reals, Reals, Reals]:
        """`_enclose`, and for each point a squared distance that has so many rows within it."""
        lower, widths = self._enclose(points)
        beyond = _beyond(lower, rows)
        if (blurred := beyond < 16 * widths).any():  # As in a tight cluster far from the origin.
            lower[blurred], widths[blurred] = self._subtract(points[blurred])
            beyond = _beyond(lower, rows)
        return lower, widths, self._upper(beyond, widths)

    def _enclose(self, points: Reals) -> tuple[Reals, Reals]:
        """Lower bounds on the squared distances to every site, and the widths for `_upper`."""
        with np.errstate(under="ignore"):
            norms = np.einsum("ij,ij->i", points, points)
            own = (1 - self._error) * norms - _TINY
            lifted = np.column_stack([points, np.ones(len(points)), own])
            if self._lifted.size <= 2 * _BLOCK_CELLS:  # By rows, BLAS waits for no other thread.
                lifted = lifted[:, None]
            lower = (lifted @ self._lifted).reshape(len(points), -1)
            return lower, 8 * self._error * norms + 4 * _TINY

    def _subtract(self, points: Reals) -> tuple[Reals, Reals]:
        """`_enclose` by differences: slower, but sharper for sites that lie close to a point."""
        total = np.zeros((len(points), self._lifted.shape[1]))
        with np.errstate(under="ignore"):
            for own, others in zip(points.T, self._lifted[:-2] / -2, strict=True):
                total += np.square(own[:, None] - others)
            blur = 16 * U * U / _LOOSE * np.einsum("ij,ij->i", points, points) + _TINY
            return total * (1 - _LOOSE) - blur[:, None], 3 * blur

    def _upper(self, lower: Reals, widths: Reals) -> Reals:
        """Upper bounds on the same distances. From one point, they rise with the lower bounds."""
        with np.errstate(under="ignore"):
            upper: Reals = lower * (1 + 3 * _LOOSE) + widths
        return upper

    def _distances(self, points: NDArray[Any], q: int, sites: NDArray[np.intp]) -> NDArray[Any]:
        """The squared distances from points / q to these sites, times q squared."""
        others = self._integers[sites]
        differences = (others if q == 1 else others.astype(object) * q) - points
        # Where many distances tie, most differences are 0.
        cells = np.flatnonzero(differences != 0)
        steps, width = differences.take(cells), differences.shape[1]
        if width * int(np.abs(steps).max(initial=0)) ** 2 >= 2**63:
            steps = steps.astype(object)
        distances = np.zeros(len(sites), steps.dtype)
        np.add.at(distances, cells // width, steps * steps)
        return distances

    def _balls(
        self, points: NDArray[Any], q: int, lower: Reals, widths: Reals, reach: Reals, rows: int
    ) -> tuple[NDArray[Any], Tallies, Tallies]:
        """The least ball with so many rows at each point: squared radius, open and closed tally."""
        pairs = np.flatnonzero(lower <= reach[:, None])
        (owners, sites), lower = np.divmod(pairs, lower.shape[1]), lower.take(pairs)
        starts, counts = owners.searchsorted(np.arange(len(points))), self._counts[sites]

        def rim(keys: NDArray[Any]) -> NDArray[np.intp]:
            """For each point, the pair that fills its ball when pairs enter by these keys."""
            order = np.lexsort((keys, owners))
            entered = np.append(0, counts[order].cumsum())
            last: NDArray[np.intp] = order[entered.searchsorted(entered[starts] + rows) - 1]
            return last

        def tally(members: NDArray[np.bool_]) -> Tallies:
            return np.add.reduceat(self._carried[sites] * members[:, None], starts)

        guess = lower[rim(lower)][owners]
        inside = self._upper(lower, widths[owners]) < guess
        doubtful = ~inside & (lower <= self._upper(guess, widths[owners]))
        exact = self._distances(points[owners[doubtful]], q, sites[doubtful])
        ranks = np.where(inside, -1, len(exact))
        distances, ranks[doubtful] = np.unique(exact, return_inverse=True)
        radii = ranks[rim(ranks)]
        return distances[radii], tally(ranks < radii[owners]), tally(ranks <= radii[owners])


def _narrowed(integers: NDArray[Any]) -> NDArray[Any]:
    """Machine integers if every difference of two fits them, and otherwise Python's."""
    return integers.astype(np.int64 if np.abs(integers).max(initial=0) < 2**62 else object)


def _beyond(lines: Reals, rank: int) -> Reals:
    """For each line, an entry no smaller than the one of this rank, or else its largest.

    Any subset of the entries will do. The least of each group is a close one, and cheap to find.
    """
    count, size = lines.shape
    depth = max(1, size // (32 * rank))
    least = lines[:, : size - size % depth].reshape(count, depth, -1).min(1)
    place = min(rank, size) - 1
    least.partition(place)
    chosen: Reals = least[:, place]
    return chosen
