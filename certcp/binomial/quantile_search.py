"""Find, in floats, where a binomial tail crosses a target t <= 1/2.

A walk is a line of points (j, n) along which F(j; n, p) rises. The crossing is the last position
with F < t. A guess costs nothing if it is wrong: a position is confirmed only when enclosures put
F strictly below t there and strictly above t one step on.

Proof: tail-steps.
"""

import math
from abc import ABC, abstractmethod
from statistics import NormalDist
from typing import NamedTuple

from certcp.binomial.float_tails import (
    NORMAL_VARIANCE,
    Rate,
    Tangent,
    Unit,
    by_fraction,
    by_normal,
    gap_below_mean,
    least_gap,
    unit_of,
)
from certcp.binomial.tails import MAX_TRIALS
from certcp.exact.floats import LN2, FloatOps, Floats

TOLERANCES = (2.0**-6, 2.0**-12, 2.0**-24, *[0.0] * 9)
"""For each try, how narrow to make the enclosure, as a share of one step."""

_LAST = float(MAX_TRIALS)
_INSIDE = 1 - 2.0**-49
_normal_quantile = NormalDist().inv_cdf


class Target(NamedTuple):
    """A level t <= 1/2 as a unit, as a float (0 if it underflows) and as a rough normal score."""

    mantissa: Floats
    exponent: Floats
    value: Floats
    z: Floats


def target_of(top: int, bottom: int) -> Target:
    mantissa, exponent = unit_of(top, bottom)
    value = top / bottom
    if value > 1e-300:
        return Target(mantissa, exponent, value, _normal_quantile(value))
    twice_log = -2 * (math.log(mantissa) + exponent * LN2)
    return Target(mantissa, exponent, value, -math.sqrt(twice_log - math.log(math.tau * twice_log)))


class Walk(ABC):
    """A family of lines; `fixed` picks the line and `position` the point on it."""

    dj: float
    dn: float

    @abstractmethod
    def point(self, fixed: Floats, position: Floats) -> tuple[Floats, Floats]:
        """(j, n) at this position."""

    @abstractmethod
    def divisor(self, j: Floats, n: Floats, rate: Rate) -> Floats:
        """One step raises F by K over this number."""

    @abstractmethod
    def guess(self, ops: FloatOps, fixed: Floats, rate: Rate, z: Floats) -> Floats:
        """The crossing by Cornish and Fisher's expansion."""

    @abstractmethod
    def clamp(self, ops: FloatOps, fixed: Floats, rate: Rate, position: Floats) -> Floats:
        """The nearest whole position with 0 <= j < np and n within the limit."""


class _Misses(Walk):
    """n is fixed and j rises. The position is j."""

    dj, dn = 1.0, 0.0

    def point(self, fixed: Floats, position: Floats) -> tuple[Floats, Floats]:
        return position, fixed

    def divisor(self, j: Floats, n: Floats, rate: Rate) -> Floats:
        return (j + 1.0) * rate.q

    def guess(self, ops: FloatOps, fixed: Floats, rate: Rate, z: Floats) -> Floats:
        p, q, _ = rate
        spread, square = p * q, z * z
        deviation = ops.sqrt(fixed * spread)
        skew = (q - p) * (square - 1.0) / 6.0 - 0.5
        bend = z * (14.0 * spread - 2.0 - (1.0 + 2.0 * spread) * square) / 72.0
        return fixed * p + z * deviation + skew + bend / (deviation + 0.25)

    def clamp(self, ops: FloatOps, fixed: Floats, rate: Rate, position: Floats) -> Floats:
        return ops.floor(ops.maximum(ops.minimum(position, fixed * (rate.p * _INSIDE)), 0.0))


class _Trials(Walk):
    """j is fixed and n falls. The position is -n."""

    dj, dn = 0.0, -1.0

    def point(self, fixed: Floats, position: Floats) -> tuple[Floats, Floats]:
        return fixed, -position

    def divisor(self, j: Floats, n: Floats, rate: Rate) -> Floats:
        return n * rate.q

    def guess(self, ops: FloatOps, fixed: Floats, rate: Rate, z: Floats) -> Floats:
        return -_waiting_time(ops, fixed + 1.0, rate.p, rate.q, -z)

    def clamp(self, ops: FloatOps, fixed: Floats, rate: Rate, position: Floats) -> Floats:
        fewest = fixed / (rate.p * _INSIDE) + 2.0**-20
        return ops.floor(ops.maximum(ops.minimum(position, -fewest), -_LAST))


class _Diagonal(Walk):
    """n - j is fixed and both rise. The position is j."""

    dj, dn = 1.0, 1.0

    def point(self, fixed: Floats, position: Floats) -> tuple[Floats, Floats]:
        return position, position + fixed

    def divisor(self, j: Floats, n: Floats, rate: Rate) -> Floats:
        return j + 1.0

    def guess(self, ops: FloatOps, fixed: Floats, rate: Rate, z: Floats) -> Floats:
        return _waiting_time(ops, fixed, rate.q, rate.p, z) - fixed

    def clamp(self, ops: FloatOps, fixed: Floats, rate: Rate, position: Floats) -> Floats:
        most = ops.minimum(fixed * (rate.p * _INSIDE / rate.q), _LAST - fixed)
        return ops.floor(ops.maximum(ops.minimum(position, most), 0.0))


MISSES, TRIALS, DIAGONAL = _Misses(), _Trials(), _Diagonal()


def _waiting_time(ops: FloatOps, successes: Floats, p: Floats, q: Floats, z: Floats) -> Floats:
    """Roughly the n by which that many successes have come with probability Phi(z)."""
    root, square = ops.sqrt(successes * q), z * z
    skew = (1.0 + q) * (square - 1.0) / 6.0
    bend = z * ((4.0 * q - 1.0 - q * q) * square - 2.0 - 10.0 * q - 2.0 * q * q) / 72.0
    # A small p magnifies the error. The law is then nearly a gamma law, whose next terms these are.
    fourth = (16.0 - square * (7.0 + 3.0 * square)) / 810.0
    fifth = z * (square * (256.0 + 9.0 * square) - 433.0) / 38880.0
    inverse = 1.0 / (root + 0.125 * p)
    late = bend + inverse * (q * q) * (fourth + inverse * fifth)
    return (successes + z * root + skew + inverse * late) / p - 0.5


def confirmed_by_normal(
    ops: FloatOps,
    walk: Walk,
    fixed: Floats,
    position: Floats,
    rate: Rate,
    t: Floats,
    tangent: Tangent,
) -> Floats:
    """Whether the normal approximation proves that this position is the crossing."""
    j, n = walk.point(fixed, position)
    gap = gap_below_mean(j, n, rate)
    here, here_radius = by_normal(ops, n, rate, gap, tangent)
    next_gap = gap + (walk.dn * rate.p - walk.dj)
    there, there_radius = by_normal(ops, n + walk.dn, rate, next_gap, tangent)
    return (here + here_radius < t) & (there - there_radius > t)


def is_wide(n: Floats, rate: Rate) -> Floats:
    """Whether the law is wide enough for `confirmed_by_normal`, here and one step on."""
    return n * (rate.p * rate.q) >= NORMAL_VARIANCE + 1.0


def try_position(
    ops: FloatOps,
    walk: Walk,
    fixed: Floats,
    position: Floats,
    rate: Rate,
    unit: Unit,
    tolerance: float,
) -> tuple[Floats, Floats]:
    """(confirmed, position): the crossing if confirmed, else a better guess.

    A crossing of -1 says that F exceeds t already at j = 0.
    """
    j, n = walk.point(fixed, position)
    gap, floor = gap_below_mean(j, n, rate), least_gap(n, rate)
    step = 1.0 / walk.divisor(j, n, rate)
    kernel, lower, upper, error = by_fraction(
        ops, j, n, rate, ops.maximum(gap, floor), unit, tolerance * step
    )
    least, most, usable = kernel * (1.0 - error), kernel * (1.0 + error), gap >= floor
    crossing = usable & (most * upper < 1.0) & (least * (lower + step) > 1.0)
    nowhere = usable & (position == 0.0) & (least * lower > 1.0)
    if ops.every(crossing):
        return crossing, position
    # ln F is concave along every walk, so the secant through two neighbours leads to the crossing.
    middle = 0.5 * (lower + upper)
    move = -ops.rough_log(kernel * middle) / ops.rough_log1p(step / middle)
    confirmed = crossing | nowhere
    better = walk.clamp(ops, fixed, rate, position + move)
    return confirmed, position - nowhere + (better - position) * (1.0 - confirmed)
