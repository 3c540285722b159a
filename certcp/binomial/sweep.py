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

    Returns the crossings, one row for each lane, and whether each lane is proved. A lane that
    starts with no crossing, which is -1, is not.
    """
    n, j = np.maximum(starts, 1.0), np.maximum(crossings, 0.0)
    gap, floor = gap_below_mean(j, n, rate), least_gap(n, rate)
    kernel, lower, upper, error = by_fraction(ARRAYS, j, n, rate, np.maximum(gap, floor), unit, 0.0)
    sound = (crossings >= 0) & (gap >= floor)
    start_error = kernel * (upper * (1 + error) - lower * (1 - error))

    excess = kernel * lower - 1.0  # F over the target, less one
    a, size = j + 1.0, n + 1.0
    closest, travelled = np.full(len(n), np.inf), np.zeros(len(n))
    stayed = np.zeros((length, len(n)), np.min_scalar_type(length))
    for step in range(1, length):  # In place where it can be: new arrays cost as much as the sums.
        risen = kernel / a
        risen += excess
        stay = risen > 0.0
        np.add(stayed[step - 1], stay, out=stayed[step])
        np.minimum(closest, np.abs(risen, out=risen), out=closest)
        stays = stay.astype(np.float64)
        kernel /= a - size * stays  # For now, the change in F.
        excess += kernel
        travelled += np.abs(kernel, out=risen)
        a -= stays
        a += 1.0
        kernel *= np.subtract(rate.p, stays, out=stays)
        kernel *= size
        size += 1.0

    kernel_error = error + length * (5 + rate.p / rate.q) * U
    bound = 2 * (start_error + (travelled + 1) * kernel_error + 2 * length * U)
    rises = np.arange(length, dtype=stayed.dtype) - stayed.T
    found = np.add(rises, np.maximum(crossings, 0)[:, np.newaxis], order="C", dtype=np.int64)
    return found, sound & (kernel_error < 2.0**-10) & (closest > bound)
