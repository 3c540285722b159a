"""Binomial quantiles for a run of consecutive n, by carrying the tail from each n to the next.

As n grows by one, the crossing j stays or rises by one. With a = j + 1, b = n - j and K as in
`float_tails`, the tail and K follow at once:

    rise:   F + K / a,   K p (n + 1) / a          stay:   F - K / b,   K q (n + 1) / b

and j rises exactly when F + K / a is below the target. The run is cut into lanes that advance
together. Each lane keeps its closest call and a bound on its error; it counts only if the first
exceeds the second.

Proofs: tail-steps, float-sweep.
"""

import numpy as np
from numpy.typing import NDArray

from certcp.binomial.float_arrays import ARRAYS
from certcp.binomial.float_tails import Rate, Unit, by_fraction, gap_below_mean, least_gap
from certcp.exact.floats import U
from certcp.inputs.columns import Ints


def sweep(
    starts: Ints, crossings: Ints, length: int, rate: Rate, unit: Unit
) -> tuple[Ints, NDArray[np.bool_]]:
    """Carry each lane's known crossing at n = start through `length` values of n.

    Returns the crossings, one row for each lane, and whether each lane is proved.
    """
    n, j = starts.astype(np.float64), np.maximum(crossings, 0).astype(np.float64)
    gap, floor = gap_below_mean(j, n, rate), least_gap(n, rate)
    kernel, lower, upper, error = by_fraction(ARRAYS, j, n, rate, np.maximum(gap, floor), unit, 0.0)
    sound = (crossings >= 0) & (gap >= floor)
    start_error = kernel * (upper * (1 + error) - lower * (1 - error))

    excess = kernel * lower - 1.0  # F over the target, less one
    a, size = j + 1.0, n + 1.0
    closest, travelled = np.full(len(n), np.inf), np.zeros(len(n))
    heights = np.empty((length, len(n)))
    heights[0] = a
    for step in range(1, length):
        risen = excess + kernel / a
        np.minimum(closest, np.abs(risen), out=closest)
        stays = (risen > 0.0).astype(np.float64)
        change = kernel / (a - size * stays)
        excess += change
        travelled += np.abs(change)
        kernel = change * (rate.p - stays) * size
        size += 1.0
        a = np.add(a, 1.0 - stays, out=heights[step])

    kernel_error = error + length * (5 + rate.p / rate.q) * U
    bound = 2 * (start_error + (travelled + 1) * kernel_error + 2 * length * U)
    found = np.empty((len(n), length), np.int64)
    np.subtract(heights.T, 1.0, out=found, casting="unsafe")
    return found, sound & (kernel_error < 2.0**-10) & (closest > bound)
