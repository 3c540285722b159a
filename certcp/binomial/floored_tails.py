"""Many binomial tails and Beta quantiles at once, each rounded down to a number of places.

Floats decide a digit only where their proved bounds agree on it. The rest go up the ladder.
"""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from certcp.binomial.float_arrays import pick, tail_bounds
from certcp.binomial.float_tails import Rate, Unit, in_range, rate_of
from certcp.binomial.quantile_arrays import Pairs, most_misses, stack
from certcp.binomial.tails import lower_tail
from certcp.exact.search import least_true
from certcp.inputs.columns import Ints, Reals


def confidence_floor(r: Ints, n: Ints, alphas: Sequence[Fraction], which: Ints, scale: int) -> Ints:
    """The floor of scale (1 - F(r; n, alpha)), for r >= 0. Each cell has its own of the alphas.

    Proofs: float-tail, reached-levels.
    """
    rates = [rate_of(*alpha.as_integer_ratio()) for alpha in alphas]
    low, high = np.zeros(len(n), np.int64), np.where(r < n, scale - 1, 0)
    cells = np.flatnonzero((r < n) & np.take(list(map(in_range, rates)), which))
    if len(cells):
        accuracy = np.full(len(cells), max(1e-4 / scale, 1e-14))
        arrays = r[cells].astype(np.float64), n[cells].astype(np.float64)
        least, most = tail_bounds(
            *arrays, pick(stack(rates), which[cells]), Unit(1.0, 0.0), accuracy
        )
        # 2**-50 covers the rounding of each product. The tail lies strictly between 0 and 1.
        low[cells] = scale - np.ceil(np.clip(most * scale * (1 + 2.0**-50), 1, scale))
        high[cells] = scale - np.ceil(np.clip(least * scale * (1 - 2.0**-50), 1, scale))
    for cell in np.flatnonzero(low < high).tolist():
        tail = lower_tail(int(r[cell]), int(n[cell]), alphas[which[cell]])
        first, last = int(low[cell]) + 1, int(high[cell])
        low[cell] = -1 + least_true(
            lambda j: tail > 1 - Fraction(j, scale),  # noqa: B023
            first,
            last,
            (first + last) // 2,
        )
    return low


def coverage_floor(r: Ints, n: Ints, deltas: Sequence[Fraction], which: Ints, scale: int) -> Ints:
    """The greatest j under scale with F(r; n, 1 - j / scale) <= delta, or 0.

    Proof: reached-levels.
    """
    low, high = np.zeros(len(n), np.int64), np.where(r < n, scale, 1)
    guess = _guessed_coverage(r, n, np.take([float(x) for x in deltas], which), scale)
    probes = iter([guess, guess + 1])
    while len(cells := np.flatnonzero(low + 1 < high)):
        middle = np.clip(next(probes, (low + high) // 2), low + 1, high - 1)[cells]
        tried, place = np.unique(middle, return_inverse=True)
        alphas = [Fraction(scale - j, scale) for j in tried.tolist()]
        holds = most_misses(n[cells], Pairs(alphas, deltas, place, which[cells])) >= r[cells]
        low[cells[holds]], high[cells[~holds]] = middle[holds], middle[~holds]
    return low


def _guessed_coverage(r: Ints, n: Ints, delta: Reals, scale: int) -> Ints:
    """By bisection in plain floats."""
    low, high = np.zeros(len(n), np.int64), np.where(r < n, scale, 1)
    while len(cells := np.flatnonzero(low + 1 < high)):
        middle = (low[cells] + high[cells]) // 2
        rate = Rate((scale - middle) / scale, middle / scale, 0.0)
        accuracy = np.maximum((high - low)[cells] / scale / 100, 1e-14)
        tails = tail_bounds(
            r[cells].astype(float), n[cells].astype(float), rate, Unit(1.0, 0.0), accuracy
        )
        holds = sum(tails) <= 2 * delta[cells]
        low[cells[holds]], high[cells[~holds]] = middle[holds], middle[~holds]
    return low
