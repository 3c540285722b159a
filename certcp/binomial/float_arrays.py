"""The float rung on NumPy arrays: its kit, its blocks, and enclosures of many tails at once."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any, TypeVar

import numpy as np

from certcp.binomial.float_tails import (
    NORMAL_REACH,
    NORMAL_VARIANCE,
    SATURATION,
    Rate,
    Unit,
    by_fraction,
    by_normal,
    gap_below_mean,
    least_gap,
    tangent_at,
)
from certcp.exact.floats import FloatOps, Floats, U
from certcp.inputs.columns import Ints, Reals

Fields = TypeVar("Fields", bound=tuple[Any, ...])

BLOCK = 8192
"""Cells handled at once, so that the temporaries stay in the processor's cache."""


def _look_up(table: tuple[float, ...], x: Reals, otherwise: Reals) -> Reals:
    small = x < len(table)
    if small.any():
        otherwise[small] = np.take(table, x[small].astype(np.intp))
    return otherwise


ARRAYS = FloatOps(
    sqrt=np.sqrt,
    floor=np.floor,
    frexp=np.frexp,
    ldexp=np.ldexp,
    integer=lambda x: x.astype(np.intc),
    minimum=np.minimum,
    maximum=np.maximum,
    every=np.ndarray.all,
    look_up=_look_up,
    rough_log1p=np.log1p,
    rough_log=np.log,
    patience=8192,
)


def blocks(size: int) -> Iterator[slice]:
    return (slice(start, start + BLOCK) for start in range(0, size, BLOCK))


def pick(fields: Fields, index: Any) -> Fields:
    """Index each array of a named tuple; floats stand for every cell and stay as they are."""
    make: Callable[..., Fields] = type(fields)
    return make(*(field if isinstance(field, float) else field[index] for field in fields))


def exact_integers(values: Ints, level: Fraction) -> Any:
    """Non-negative values in a type where (value + 1) times the level's parts cannot overflow."""
    fits = (int(values.max(initial=0)) + 1) * level.denominator < 2**63
    return values if fits else values.astype(object)


def tail_bounds(j: Reals, n: Reals, rate: Rate, unit: Unit, accuracy: Reals) -> tuple[Reals, Reals]:
    """Bounds on F(j; n, p) / unit for whole 0 <= j < n, aiming at each cell's relative accuracy.

    Proof: float-tail.
    """
    lower, upper = np.empty(len(j)), np.empty(len(j))
    with np.errstate(under="ignore", over="ignore"):
        for block in blocks(len(j)):
            lower[block], upper[block] = _bounds(
                j[block], n[block], pick(rate, block), pick(unit, block), accuracy[block]
            )
    return lower, upper


def _bounds(j: Reals, n: Reals, rate: Rate, unit: Unit, accuracy: Reals) -> tuple[Reals, Reals]:
    gap = gap_below_mean(j, n, rate)
    variance = n * (rate.p * rate.q)
    z = (0.5 - gap) / np.sqrt(variance)
    central = (variance >= NORMAL_VARIANCE) & (np.abs(z) <= NORMAL_REACH)
    central &= accuracy * variance * np.exp(-0.5 * z * z) > 1 + np.abs(z)
    below = ~central & (gap >= least_gap(n, rate))
    above = ~central & ~below
    lower, upper = np.empty(len(j)), np.empty(len(j))
    if central.any():
        tangent = tangent_at(ARRAYS, z[central])
        centre, radius = by_normal(ARRAYS, n[central], pick(rate, central), gap[central], tangent)
        lower[central], upper[central] = _in_unit(centre, radius, pick(unit, central))
    if below.any():
        lower[below], upper[below] = _by_fraction(
            j[below], n[below], pick(rate, below), gap[below], pick(unit, below), accuracy[below]
        )
    if above.any():  # 1 - F is the lower tail of the mirrored law, whose gap is 1 - gap.
        p, q, _ = pick(rate, above)
        mirrored = Rate(q, p, np.nan)  # What q's rounding lost matters only to the gap.
        size, one = n[above], Unit(1.0, 0.0)
        least, most = _by_fraction(
            size - 1 - j[above], size, mirrored, 1 - gap[above], one, accuracy[above]
        )
        most = np.minimum(most, 1.0)
        centre, radius = 1 - (most + least) / 2, (most - least) / 2 + 4 * U
        lower[above], upper[above] = _in_unit(centre, radius, pick(unit, above))
    return lower, upper


def _by_fraction(
    j: Reals, n: Reals, rate: Rate, gap: Reals, unit: Unit, accuracy: Reals
) -> tuple[Reals, Reals]:
    width = accuracy / (gap + np.sqrt(j * rate.q))
    kernel, lower, upper, error = by_fraction(ARRAYS, j, n, rate, gap, unit, width)
    edge = 2.0 ** (SATURATION - 32)
    return (
        np.where(kernel > 1 / edge, kernel * lower * (1 - error), 0.0),
        np.where(kernel < edge, kernel * upper * (1 + error), np.inf),
    )


def _in_unit(centre: Reals, radius: Floats, unit: Unit) -> tuple[Reals, Reals]:
    """The ends of an interval within about [0, 1], divided by the unit and rounded outward."""
    radius = radius + 8 * U
    lower, upper = np.maximum(centre - radius, 0) / unit.mantissa, (centre + radius) / unit.mantissa
    shift = np.asarray(-unit.exponent).astype(np.intc)
    return np.ldexp(lower, np.minimum(shift, int(SATURATION))), np.ldexp(upper, shift)
