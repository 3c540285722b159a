"""Binomial quantiles for a small grid, by adding up the masses of each law.

On a few dozen cells the number of NumPy calls is the whole cost, and a continued fraction makes
hundreds. Here each law keeps a window that holds nearly all of its mass, and the windows are laid
end to end. One running product then gives every mass, one running sum every distribution function,
and one search every quantile.

Proof: float-sums.
"""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from certcp.exact.float_arrays import Ints
from certcp.exact.floats import U
from certcp.exact.quantile_arrays import Pairs

_MOST_MASSES = 2**14
"""Past this, continued fractions are as quick."""
_SPARE_BITS, _MOST_BITS = 12, 36
"""A window leaves out 2**-_SPARE_BITS of the smallest level, if rounding leaves room for that."""
_RANGE = 2.0**250


def by_summation(sizes: Ints, pairs: Pairs) -> tuple[Ints, NDArray[np.bool_]] | None:
    """(r, open) with a row for each pair and a column for each size; None if the grid is too large.

    Where a cell is not open, r is the largest with F(r; n, alpha) <= delta.
    """
    if (bits := _SPARE_BITS + _finest(pairs.deltas)) > _MOST_BITS:
        return None
    ratios = [alpha.as_integer_ratio() for alpha in pairs.alphas]
    levels = np.array([(top / bottom, (bottom - top) / bottom) for top, bottom in ratios])
    n = sizes[np.newaxis].repeat(len(ratios), axis=0).ravel().astype(np.float64)
    p, q = levels.repeat(len(sizes), axis=0).T

    # By Bernstein's inequality, at most 2**-bits of a law lies beyond this reach on each side.
    mean, third = n * p, 0.7 * bits / 3
    reach = np.sqrt(mean * q * (6 * third) + third * third) + third
    first = np.maximum(np.floor(mean - reach), 0.0)
    widths = (np.minimum(mean + reach + 1.0, n) - first).astype(np.intp) + 1
    ends = widths.cumsum()
    if ends[-1] > _MOST_MASSES:
        return None
    starts = ends - widths
    shifts = first - starts

    with np.errstate(all="ignore"):  # Masses that leave the floats' range are refused below.
        j = shifts.repeat(widths) + np.arange(ends[-1], dtype=np.float64)
        steps = ((n + 1.0).repeat(widths) - j) * (p / q).repeat(widths) / j
        steps[starts] = 1.0
        steps[starts[1:]] = 1.0 / np.multiply.reduceat(steps, starts)[:-1]  # Start again near 1.
        masses = steps.cumprod()
        totals = np.add.reduceat(masses, starts)
    if not (masses.min() > 1 / _RANGE and totals.max() < _RANGE):
        return None
    running = (masses / totals.repeat(widths)).cumsum()  # Law i runs from i to i + 1.

    law = np.arange(len(n)).reshape(len(ratios), -1)[pairs.alpha]
    deltas = np.array([delta.numerator / delta.denominator for delta in pairs.deltas])
    target = law + deltas[pairs.delta, np.newaxis]
    margin = 2.0**-bits + (len(n) + 20) * len(running) * U
    below = running.searchsorted(target - margin)
    return below + (shifts.astype(np.int64) - 1)[law], running[below] <= target + margin


def _finest(deltas: Sequence[Fraction]) -> int:
    """About how many bits lie between the most extreme level and 0 or 1."""
    ratios = map(Fraction.as_integer_ratio, deltas)
    return max(bottom // min(top, bottom - top) for top, bottom in ratios).bit_length()
