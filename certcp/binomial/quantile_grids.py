"""Binomial quantiles on a grid of sizes and levels: the cheapest route for each pair of levels.

Every route gives the same answers. The constants here say only where one overtakes another.
"""

import math
from collections import defaultdict
from collections.abc import Callable
from fractions import Fraction

import numpy as np

from certcp.binomial.float_tails import Unit, in_range
from certcp.binomial.quantile_arrays import Pairs, fewest_trials, most_misses
from certcp.binomial.quantiles import float_rate, float_target, is_mirrored
from certcp.binomial.spans import as_array, span
from certcp.binomial.sweep import sweep
from certcp.binomial.tails import HALF, MAX_TRIALS
from certcp.inputs.columns import Ints

Route = Callable[[Ints | range, Pairs], Ints]

_FEW_SIZES = 64
_LANES = 4096


def misses_grid(sizes: Ints | range, pairs: Pairs) -> Ints:
    """`most_misses` with one row for each pair of levels and one column for each size."""
    shape = len(pairs.alpha), len(sizes)
    if 0 in shape:
        return np.empty(shape, np.int64)
    if len(sizes) <= _FEW_SIZES:
        return _scattered(sizes, pairs)
    routes, ends = defaultdict(list), span(sizes)
    for row in range(shape[0]):
        routes[_cheapest(len(sizes), *ends, *pairs.at(row))].append(row)
    if len(routes) == 1:
        return next(iter(routes))(sizes, pairs)
    grid = np.empty(shape, np.int64)
    for route, rows in routes.items():
        grid[rows] = route(sizes, pairs.take(rows))
    return grid


def _cheapest(count: int, low: int, high: int, alpha: Fraction, delta: Fraction) -> Route:
    """For `count` sizes from low to high. A sweep needs a rate within the floats' range."""
    if alpha == delta == HALF:
        return _scattered  # It settles these ties by symmetry.
    p, t = float(alpha), float(delta)
    steps, variance = p * (high - low), high * p * (1 - p)
    # Stairs and sweeps need continued fractions, which are slow at the centre of a wide law.
    central, dense = 1 / 6 <= t <= 5 / 6, high - low <= 6 * count
    step_cost = 8000 if central and variance > 10**4 else 2
    if steps * step_cost < count and (steps < 4000 + count / 50 or not dense):
        return _stairs
    if dense and count >= 6000 and 2 * high < MAX_TRIALS and not (central and variance > 10**8):
        return _swept if in_range(float_rate(alpha, mirrored=False)) else _scattered
    return _scattered


def _scattered(sizes: Ints | range, pairs: Pairs) -> Ints:
    cells = np.tile(as_array(sizes), len(pairs.alpha))
    return most_misses(cells, pairs.each(len(sizes))).reshape(-1, len(sizes))


def _stairs(sizes: Ints | range, pairs: Pairs) -> Ints:
    """r rises with n about once in 1 / alpha, so find where it does: at `fewest_trials`.

    Proof: tail-monotone.
    """
    ends = _scattered(np.array(span(sizes)), pairs)
    heights = [np.arange(first, last + 1) for first, last in ends.tolist()]
    rises = ends[:, 1] - ends[:, 0]
    steps = fewest_trials(np.concatenate([row[1:] for row in heights]), pairs.each(rises))
    rows = []
    for row, stop in zip(heights, rises.cumsum().tolist(), strict=True):
        own = steps[stop + 1 - len(row) : stop]
        if isinstance(sizes, range) and sizes.step == 1:
            rows.append(row.repeat(np.diff(np.concatenate(([sizes.start], own, [sizes.stop])))))
        else:
            rows.append(row[own.searchsorted(as_array(sizes), side="right")])
    return _stacked(rows)


def _stacked(rows: list[Ints]) -> Ints:
    return rows[0][np.newaxis] if len(rows) == 1 else np.array(rows)  # One long row is not copied.


def _swept(sizes: Ints | range, pairs: Pairs) -> Ints:
    low, high = span(sizes)
    index = slice(None, None, sizes.step) if isinstance(sizes, range) else sizes - low
    return _stacked([_run(low, high, *pairs.at(row))[index] for row in range(len(pairs.alpha))])


def _run(low: int, high: int, alpha: Fraction, delta: Fraction) -> Ints:
    """`most_misses` for every n from low to high."""
    mirrored = is_mirrored(delta)
    rate, target = float_rate(alpha, mirrored), float_target(delta, mirrored)
    count = high + 1 - low
    length = count // min(_LANES, 4 * math.isqrt(count)) + 2
    starts = np.arange(low, high + 1, length)
    anchors = _crossings(starts, alpha, delta, mirrored)
    with np.errstate(all="ignore"):  # A lane that goes astray is not proved, and is redone.
        rows, proved = sweep(starts, anchors, length, rate, Unit(*target[:2]))
    unproved = (starts[~proved, np.newaxis] + np.arange(length)).ravel()
    rows[~proved] = _crossings(unproved, alpha, delta, mirrored).reshape(-1, length)
    found = rows.ravel()[:count]
    return np.arange(low - 2, high - 1) - found if mirrored else found


def _crossings(n: Ints, alpha: Fraction, delta: Fraction, mirrored: bool) -> Ints:
    only = np.zeros(len(n), np.int64)
    misses = most_misses(n, Pairs([alpha], [delta], only, only))
    return n - 2 - misses if mirrored else misses
