"""Binomial quantiles on a grid of sizes and levels: the cheaper route for each pair of levels."""

import math
from fractions import Fraction

import numpy as np

from certcp.exact import quantiles
from certcp.exact.binomial import HALF, MAX_TRIALS
from certcp.exact.float_arrays import Ints
from certcp.exact.float_tails import Unit
from certcp.exact.quantile_arrays import Pairs, most_misses
from certcp.exact.quantiles import fewest_trials, float_rate, float_target, is_mirrored
from certcp.exact.search import least_true
from certcp.exact.sweep import sweep

_FEW_SIZES = 64
_FLATNESS = 8000
"""Finding one step costs about as much as sweeping this many n."""
_LANES = 4096
_SHORTEST_SWEEP = 6000
_SWEEP_ADVANTAGE = 6
"""A sweep passes about this many n in the time that one scattered n takes."""


def misses_grid(sizes: Ints | range, pairs: Pairs) -> Ints:
    """`most_misses` with one row for each pair of levels and one column for each size."""
    count = len(pairs.alpha)
    if len(sizes) <= _FEW_SIZES:
        return _scattered(sizes, pairs)
    low, high = span(sizes)
    rows = [_by_structure(sizes, low, high, *pairs.at(row)) for row in range(count)]
    if count == 1 and rows[0] is not None:
        return rows[0][np.newaxis]
    grid = np.empty((count, len(sizes)), np.int64)
    left = [row for row, found in enumerate(rows) if found is None]
    grid[left] = _scattered(sizes, pairs.take(left))
    for row, found in enumerate(rows):
        if found is not None:
            grid[row] = found
    return grid


def _scattered(sizes: Ints | range, pairs: Pairs) -> Ints:
    shape = len(pairs.alpha), len(sizes)
    if 0 in shape:
        return np.empty(shape, np.int64)
    return most_misses(np.tile(as_array(sizes), shape[0]), pairs.each(shape[1])).reshape(shape)


def _by_structure(
    sizes: Ints | range, low: int, high: int, alpha: Fraction, delta: Fraction
) -> Ints | None:
    """One row, if something makes it cheaper than its cells."""
    if alpha == delta == HALF:  # Every odd n is a tie, which symmetry settles.
        return (as_array(sizes) - 1) >> 1
    top, bottom = alpha.as_integer_ratio()
    if min(top, bottom - top) * high * _FLATNESS < bottom * len(sizes):
        return _nearly_flat(sizes, low, high, alpha, delta)
    dense = len(sizes) >= _SHORTEST_SWEEP and high - low < _SWEEP_ADVANTAGE * len(sizes)
    if dense and _sweeps_well(high, alpha, delta):
        run = _run(low, high, alpha, delta)
        return run[:: sizes.step] if isinstance(sizes, range) else run[sizes - low]
    return None


def span(sizes: Ints | range) -> tuple[int, int]:
    """The smallest and the largest of some sizes."""
    if isinstance(sizes, range):
        return min(sizes[0], sizes[-1]), max(sizes[0], sizes[-1])
    return int(sizes.min()), int(sizes.max())


def as_array(sizes: Ints | range) -> Ints:
    if not isinstance(sizes, range):
        return sizes
    if sizes.step == 1:
        return np.arange(sizes.start, sizes.stop, dtype=np.int64)
    # np.arange works out its length in floats, which goes wrong for large steps.
    step = sizes.step if len(sizes) > 1 else 0
    return sizes.start + step * np.arange(len(sizes), dtype=np.int64)


def _nearly_flat(
    sizes: Ints | range, low: int, high: int, alpha: Fraction, delta: Fraction
) -> Ints:
    """Where alpha is so near 0 that r hardly rises with n, or so near 1 that n - r hardly does.

    Both are monotone in n, so it is enough to find their few steps. This route also takes every
    alpha that is out of the floats' range.
    """
    turned = alpha > HALF
    levels = (1 - alpha, 1 - delta) if turned else (alpha, delta)

    def height(n: int) -> int:
        misses = quantiles.most_misses(n, alpha, delta)
        return n - 2 - misses if turned else misses

    def step_to(reached: int) -> int:
        guess = fewest_trials(reached, *levels)  # Only a tie can move a turned step from here.
        return least_true(lambda n: height(n) >= reached, low, high, guess)

    stairs = np.arange(height(low), height(high) + 1)
    steps = np.array(list(map(step_to, stairs[1:].tolist())), np.int64)
    if isinstance(sizes, range) and sizes.step == 1:
        heights = stairs.repeat(np.diff(steps, prepend=low, append=high + 1))
    else:
        heights = stairs[np.searchsorted(steps, as_array(sizes), side="right")]
    return as_array(sizes) - 2 - heights if turned else heights


def _sweeps_well(high: int, alpha: Fraction, delta: Fraction) -> bool:
    """A sweep starts from continued fractions, which are slow at the centre of a wide law."""
    narrow = high * alpha * (1 - alpha) < 10**8
    return (narrow or min(delta, 1 - delta) * 6 < 1) and 2 * high < MAX_TRIALS


def _run(low: int, high: int, alpha: Fraction, delta: Fraction) -> Ints:
    """`most_misses` for every n from low to high."""
    mirrored = is_mirrored(delta)
    rate, target = float_rate(alpha, mirrored), float_target(delta, mirrored)
    # Below `first`, even j = 0 has too large a tail. One more keeps clear of a tie.
    first = fewest_trials(0, 1 - alpha, 1 - delta) if mirrored else fewest_trials(0, alpha, delta)
    start = min(max(first + 1, low), high + 1)
    head = np.full(start - low, -1)
    if low <= first <= high:
        head[-1] = _crossings(np.array([first]), alpha, delta, mirrored)[0]
    found = head
    if start <= high:
        lanes = min(_LANES, 4 * math.isqrt(high + 1 - start))
        length = (high + 1 - start) // lanes + 2
        starts = np.arange(start, high + 1, length)
        anchors = _crossings(starts, alpha, delta, mirrored)
        with np.errstate(all="ignore"):  # A lane that goes astray is not proved, and is redone.
            rows, proved = sweep(starts, anchors, length, rate, Unit(*target[:2]))
        unproved = (starts[~proved, np.newaxis] + np.arange(length)).ravel()
        rows[~proved] = _crossings(unproved, alpha, delta, mirrored).reshape(-1, length)
        body = rows.ravel()[: high + 1 - start]
        found = np.concatenate((head, body)) if len(head) else body
    return np.arange(low - 2, high - 1) - found if mirrored else found


def _crossings(n: Ints, alpha: Fraction, delta: Fraction, mirrored: bool) -> Ints:
    only = np.zeros(len(n), np.int64)
    misses = most_misses(n, Pairs([alpha], [delta], only, only))
    return n - 2 - misses if mirrored else misses
