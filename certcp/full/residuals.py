"""Residuals that are affine in the candidate, and where the candidate's is the larger.

Write the candidate as y = centre + stretch * t, where t is its own residual after the refit. Row i
then has the residual r_i - g_i t. A row *objects* to t if its score is below the candidate's. The
objections to t number ``#{opens < v} - #{closes <= v}`` plus a constant, where v is t or 1 / t,
so the whole set follows from the order statistics of two lists.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from certcp.exact.floats import U
from certcp.exact.ratios import ABOVE_ALL, BELOW_ALL, ZERO, Ratio, quotient
from certcp.inputs.columns import Reals
from certcp.scores.order_statistics import Order, select

Span: TypeAlias = tuple[Ratio, Ratio]
"""An open interval."""

FLOAT_RANGE = 2.0**400
"""Within this factor of 1, no product or quotient of two floats overflows or underflows."""


class Residuals(NamedTuple):
    """One test point's residuals, exactly and in floats. NaN stands for a float that is unknown."""

    centre: int
    stretch: int
    scale: int
    """The candidate is y = (centre + stretch * t) / scale, with stretch and scale positive."""
    row: Callable[[int], tuple[int, int, int]]
    """Integers (R, G, D) with r_i = R / D, g_i = G / D and D > 0. It must pickle."""
    offsets: Reals
    """Each r_i as `offset` rounds it."""
    slopes: Reals
    """Each g_i to within slack / 2."""
    slack: float
    """At least 16 U (1 + |slope|) for every slope, and far from overflow."""
    gentle: bool
    """Promises that no float is NaN, that every |slope| <= 1/2, and that slack <= 1/64."""

    @classmethod
    def rounded(
        cls,
        line: tuple[int, int, int],
        row: Callable[[int], tuple[int, int, int]],
        offsets: Reals,
        slopes: Reals,
    ) -> Self:
        """From the first three fields, and slopes from 0 to 1 that are correctly rounded."""
        return cls(*line, row, offsets, slopes, 32 * U, are_gentle(offsets, slopes, 32 * U))


def are_gentle(offsets: Reals, slopes: Reals, slack: float) -> bool:
    """`Residuals.gentle`, by looking at every float."""
    return bool(slack <= 1 / 64 and (np.abs(slopes) <= 1 / 2).all() and not np.isnan(offsets).any())


def offset(top: int, bottom: int) -> float:
    """The nearest float, or NaN if a number other than 0 is out of FLOAT_RANGE."""
    nearest = quotient(top, bottom)
    return nearest if 1 / FLOAT_RANGE < abs(nearest) < FLOAT_RANGE or not top else math.nan


class Absolute:
    """Objections |r_i - g_i t| < |t|.

    With v = 1 / t this reads |r_i v - g_i| < 1: one open interval of v for each row.

    Proofs: affine-objections, float-breakpoints.
    """

    def __init__(self, residuals: Residuals) -> None:
        self._row, slack = residuals.row, residuals.slack
        shifts = np.array([-1 - slack, -1 + slack, 1 - slack, 1 + slack])[:, None]
        with np.errstate(all="ignore"):
            bounds = np.copysign(1.0, residuals.offsets) * residuals.slopes + shifts
            bounds /= np.abs(residuals.offsets)
        self._opens = Order(bounds[:2], lambda i: _end(*residuals.row(i), -1))
        self._closes = Order(bounds[2:], lambda i: _end(*residuals.row(i), 1))

    def at(self, t: Ratio) -> int:
        return _net(self._opens, self._closes, t.reciprocal()) if t.top else 0

    def at_least(self, k: int) -> Iterable[Span]:
        """Open intervals whose union is where k or more rows object, for k >= 1."""
        return _reciprocals(_net_at_least(self._opens, self._closes, k))

    def spans(self) -> Iterable[Span]:
        """Open intervals such that `at(t)` of them hold each t."""
        rows = map(self._row, range(self._opens.size))
        return _reciprocals((_end(*row, -1), _end(*row, 1)) for row in rows)


class OneSided(NamedTuple):
    """Objections from rows whose residual is on one side of the candidate's: a ray of t for each.

    A row in `opens` objects above its value, one in `closes` below it, and `always` everywhere.

    Proof: affine-objections.
    """

    opens: Order
    closes: Order
    always: int

    def at(self, t: Ratio) -> int:
        return _net(self.opens, self.closes, t) + self.closes.size + self.always

    def at_least(self, k: int) -> Iterable[Span]:
        return _net_at_least(self.opens, self.closes, k - self.closes.size - self.always)

    def spans(self) -> Iterable[Span]:
        yield from ((self.opens[j + 1], ABOVE_ALL) for j in range(self.opens.size))
        yield from ((BELOW_ALL, self.closes[j + 1]) for j in range(self.closes.size))
        yield from [(BELOW_ALL, ABOVE_ALL)] * self.always


def both_sides(residuals: Residuals) -> list[OneSided]:
    """Objections r_i < (1 + g_i) t, to a high candidate, and r_i > (1 + g_i) t, to a low one.

    Proof: float-breakpoints.
    """
    with np.errstate(all="ignore"):
        gains = residuals.slopes + np.array([[1 - residuals.slack], [1 + residuals.slack]])
        cuts = residuals.offsets / gains
    bounds = np.array([np.minimum(*cuts), np.maximum(*cuts)])
    rising, falling, flat = gains[0] > 0, gains[1] < 0, []
    for i in (rising == falling).nonzero()[0].tolist():
        r, g, d = residuals.row(i)
        rising[i], falling[i], bounds[:, i] = d + g > 0, d + g < 0, math.nan
        if d + g == 0:
            flat.append(r)

    def order(rows: NDArray[np.intp], sign: int) -> Order:
        def cut(j: int) -> Ratio:
            r, g, d = residuals.row(int(rows[j]))
            return Ratio(sign * r, sign * (d + g))

        return Order(bounds.take(rows, 1), cut)

    up, down = order(rising.nonzero()[0], 1), order(falling.nonzero()[0], -1)
    return [
        OneSided(up, down, sum(r < 0 for r in flat)),
        OneSided(down, up, sum(r > 0 for r in flat)),
    ]


def lone_interval(residuals: Residuals, signed: bool, k: int) -> tuple[Ratio, Ratio]:
    """The ends of the closed interval of t that fewer than k <= n rows object to on each side.

    For gentle residuals only. They are the usual case, and need just two order statistics.

    Proofs: affine-objections, float-breakpoints.
    """
    _, _, _, row, offsets, slopes, slack, _ = residuals
    # Row i's residual is the candidate's at meets[i], and minus the candidate's at mirrors[i].
    lows = highs = meets = offsets / (slopes + 1.0)
    if not signed:
        mirrors = offsets / (slopes - 1.0)
        lows, highs = np.minimum(meets, mirrors), np.maximum(meets, mirrors)

    def low(i: int) -> Ratio:
        r, g, d = row(i)
        return Ratio(r, d + g) if signed or r < 0 else Ratio(-r, d - g)

    def high(i: int) -> Ratio:
        r, g, d = row(i)
        return Ratio(r, d + g) if signed or r > 0 else Ratio(-r, d - g)

    return select(lows, 2 * slack, low, len(offsets) + 1 - k), select(highs, 2 * slack, high, k)


def _end(r: int, g: int, d: int, side: int) -> Ratio:
    """The lower (-1) or upper (+1) end of {v: |r v - g| < d}; both are alike if it is empty."""
    top = (-g if r < 0 else g) + side * d
    return Ratio(top if top or r else -side, abs(r))


def _net(opens: Order, closes: Order, v: Ratio) -> int:
    return opens.counts(v)[0] - closes.counts(v)[1]


def _net_at_least(opens: Order, closes: Order, k: int) -> Iterator[Span]:
    """Where `_net` is k or more: the union over j of (opens[j + k - 1], closes[j]).

    Both ends rise with j. Floats join the intervals that surely overlap and drop those that are
    surely empty, so that only the ends that remain are computed.

    Proof: affine-objections.
    """
    shift = max(k, -closes.size) - 1
    first, last = max(1, -shift), min(closes.size + 1, opens.size - shift)
    if first > last:
        return
    apart = opens.upper[first + shift + 1 : last + shift + 1] >= closes.lower[first:last]
    start = first
    for stop in [*(first + j for j in apart.nonzero()[0].tolist()), last]:
        if opens.lower[start + shift] < closes.upper[stop]:
            low, high = opens[start + shift], closes[stop]
            if low < high:
                yield low, high
        start = stop + 1


def _reciprocals(spans: Iterable[Span]) -> Iterator[Span]:
    """The same intervals of v, as intervals of t = 1 / v."""
    for low, high in spans:
        if not low < high:
            continue
        if low < ZERO:
            yield high.reciprocal() if high < ZERO else BELOW_ALL, low.reciprocal()
        if high.top > 0:
            yield high.reciprocal(), low.reciprocal() if low.top > 0 else ABOVE_ALL
