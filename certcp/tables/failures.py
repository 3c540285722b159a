"""Upper bounds on each cell's chance of covering less than 1 - alpha."""

from fractions import Fraction

import numpy as np

from certcp.binomial.float_arrays import pick, tail_bounds
from certcp.binomial.float_tails import Unit, in_range
from certcp.binomial.quantile_arrays import Pairs, stack
from certcp.binomial.quantiles import float_rate
from certcp.binomial.tails import lower_tail
from certcp.inputs.columns import Ints, Reals
from certcp.inputs.numbers import float_above

_DIGITS = 6
_POWERS = np.array([float(10**exponent) for exponent in range(230)])


def failure_upper(n: Ints, ranks: Ints, pairs: Pairs) -> Reals:
    """P(Bin(n, 1 - alpha) >= rank), rounded up to six digits and never above the cell's delta.

    Proofs: pac-bound, float-tail.
    """
    bounds = np.zeros(ranks.shape)
    if not bounds.size:
        return bounds
    rates = [float_rate(alpha, mirrored=False) for alpha in pairs.alphas]
    usable = np.take(list(map(in_range, rates)), pairs.alpha)[:, np.newaxis]
    rows, columns = np.nonzero((ranks <= n) & usable)
    size = n[columns].astype(np.float64)
    _, upper = tail_bounds(
        size - ranks[rows, columns],
        size,
        pick(stack(rates), pairs.alpha[rows]),
        Unit(1.0, 0.0),
        np.full(len(size), 10.0 ** -(_DIGITS + 1)),
    )
    bounds[rows, columns] = _rounded_up(upper)
    for row, column in np.argwhere((ranks <= n) & ~usable):
        alpha, trials = pairs.alphas[pairs.alpha[row]], int(n[column])
        tail = lower_tail(trials - int(ranks[row, column]), trials, alpha)
        bounds[row, column] = 1e-200 if tail < 1e-200 else float(tail.bounds(_DIGITS)[1])
    ceilings = [float_above(delta) for delta in pairs.deltas or [Fraction(1)]]
    np.minimum(bounds, np.take(ceilings, pairs.delta)[:, np.newaxis], out=bounds)
    return bounds


def _rounded_up(values: Reals) -> Reals:
    """Short decimals above the values; the margin covers the roundings made here."""
    values = np.clip(values, 1e-200, 1.0)
    scale = _POWERS[_DIGITS - 1 - np.floor(np.log10(values)).astype(np.intp)]
    digits = np.ceil(values * scale * (1 + 2.0**-48))
    rounded: Reals = digits / scale
    if (inexact := scale > 1e22).any():  # No float holds such a scale, so read the decimal.
        exponents = np.log10(scale[inexact]).round()
        rounded[inexact] = list(
            map(float, map("{:.0f}e-{:.0f}".format, digits[inexact], exponents))
        )
    return rounded
