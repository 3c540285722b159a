"""What labelled scores show of how they were sampled. These floats can only raise a doubt."""

from collections.abc import Callable

import numpy as np

from certcp.cases.statistics import grid_step
from certcp.inputs.columns import Mask, Reals
from certcp.inputs.numbers import Number, extended, nearest_float
from certcp.scores.columns import Scores, doubles

_ENDS = 0, 1, -1, 100
"""Where scales of scores end."""
_MOST = 4000
"""Of more rows, only about so many are ranked."""


def lead_of(scores: Scores, positive: Mask) -> float:
    """By how many deviations of Mann and Whitney's U the positive rows score higher."""
    wanted, rest = (
        np.sort(scores.keys[x[:: len(x) // _MOST + 1]])
        for x in map(np.flatnonzero, (positive, ~positive))
    )
    pairs = len(wanted) * len(rest)
    lead = sum(int(rest.searchsorted(wanted, x).sum()) for x in ("left", "right")) - pairs
    return float(lead / max(pairs * (len(wanted) + len(rest) + 1) / 3, 1) ** 0.5)


def takes_many_values(scores: Scores) -> bool:
    """As a model's scores do, and a table of counts does not."""
    return len(np.unique(scores.keys[:: len(scores) // _MOST + 1])) >= 20


def are_parted(scores: Scores, positive: Mask) -> bool:
    """Whether one threshold parts the classes with no error, on so many rows that few models do."""
    ours, theirs = scores.keys[positive], scores.keys[~positive]
    if len(scores) < 500 or min(len(ours), len(theirs)) < 50:
        return False
    return bool(ours.min() > theirs.max() or ours.max() < theirs.min()) and takes_many_values(
        scores
    )


def is_one_class_copied(scores: Scores, positive: Mask) -> bool:
    """Whether many unrounded scores repeat in one class, and hardly any in the other."""
    keys, shares = doubles(scores.keys), []
    if grid_step(keys):
        return False
    is_clear = np.abs(np.abs(keys) - 1) > 1e-3  # Probabilities near 1 run out of digits.
    for own in (positive, ~positive):
        counts = np.unique(keys[own & is_clear], return_counts=True)[1]
        if len(counts) < 50:
            return False
        shares.append(np.mean(counts > 1))
    return bool(max(shares) > 0.3 and min(shares) < 0.02)


def outside(scores: Scores, side: int) -> Callable[[Number], bool]:
    """Whether a threshold lies well below every score, or for the `side` -1 above."""
    edge = side * float(scores.keys.min() if side > 0 else scores.keys.max())
    keys = side * doubles(scores.keys[:: len(scores) // _MOST + 1])
    near = min(max(len(keys) // 100, 3), len(keys) - 1)
    limit = edge - (float(np.partition(keys, near)[near]) - edge) - 1e-6 * abs(edge)
    return lambda threshold: side * nearest_float(extended(threshold, "threshold")) < limit


def ends_the_scale(scores: Scores, threshold: Number, side: int) -> bool:
    """Whether no score could lie above a threshold that none does; for the `side` -1, below."""
    limit = extended(threshold, "threshold")
    is_at_end = limit >= 1 if side > 0 else limit <= 0
    if is_at_end and 0 <= scores.keys.min() <= scores.keys.max() <= 1:
        return not 2 < limit <= 100  # That is a percentage.
    return _has_a_floor(-side * doubles(scores.keys))


def _has_a_floor(keys: Reals) -> bool:
    """Whether the lowest score is heaped, as where trees give all their easy cases one value."""
    counts = np.unique(keys, return_counts=True)[1]
    return len(counts) >= 20 and bool(counts[0] >= 3 * np.median(counts[1:11]))


@np.errstate(all="ignore")
def cut_at(scores: Scores, wrong: Mask, side: int) -> float | None:
    """The lowest score, or for the `side` -1 the highest, if the rows seem to be cut off there.

    Scores thin out towards an end, unless it is the end of their scale. A cut matters only where
    rows of the wrong class come right up to it.
    """
    keys = side * doubles(scores.keys)
    few = max(len(keys) // 50, 20)
    if len(keys) < 5 * few or not takes_many_values(scores):
        # They are too few or too coarse to have a shape, but a probability can be under one half.
        is_high = len(keys) >= 20 and 0.5 <= keys.min() < keys.max() <= 1 and not wrong.all()
        lowest = keys <= np.sort(keys)[len(keys) // 5]
        return float(keys.min()) if is_high and wrong[lowest].sum() >= 2 else None
    edge, near, far = np.sort(np.partition(keys, 4 * few)[: 4 * few + 1])[[0, few, -1]]
    is_abrupt = near - edge < 0.6 * (far - near)
    is_natural = min(abs(side * edge - x) for x in _ENDS) <= 0.1 * (keys.max() - edge)
    if not is_abrupt or is_natural or wrong[keys <= far].sum() < 2:
        return None
    return None if _has_a_floor(keys) else float(side * edge)
