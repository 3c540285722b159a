"""Marks that an estimator was fitted on certain rows.

Each only raises a doubt, so floats and approximate tests are enough.
"""

import math
from collections import Counter
from contextlib import suppress
from typing import Any

import numpy as np

from certcp.adapters.balance import follows_the_splits, leaves_no_trend
from certcp.adapters.parts import Part, as_matrix, parts_of
from certcp.adapters.trees import fill_the_leaves, midway_splits
from certcp.inputs.columns import Reals

_FEWEST_ROWS = 10
# So many rows are each moved towards so many neighbours, by each share of the way.
_PROBED_ROWS, _PROBES, _STEPS = 1000, 4, (0.4, 0.15)
_NEIGHBOURS = 5
_DEVIATIONS, _SHARPER = 3.3, 1.25
"""A bend at the rows must be this significant, and this many times that beside them."""


def mark_of_fitting(estimator: Any, X: Any, rows: Any, y: Any = None) -> str | None:
    """What shows that it has seen these rows of X, as the end of a sentence about it."""
    parts = parts_of(estimator, X, rows)
    if kept := max(map(_rows_kept, parts), default=0):
        return f"keeps {kept:,} of them among its own data"
    if any(map(_keeps_their_mean, parts)):
        return "is centred on exactly their mean"
    if fill_the_leaves(parts):
        return "has trees whose leaves hold just these rows"
    if splits := midway_splits(parts):
        return f"has trees with {splits:,} splits exactly midway between two of them"
    if follows_the_splits(parts):
        return "has trees whose splits divide these rows just as they divided those fitted"
    for part in parts:
        if (outputs := _outputs(part)) is not None:
            if y is not None and leaves_no_trend(part, outputs, y):
                return "leaves less of a trend in their errors than chance would"
            if any(_bends_at_rows(part, share) for share in _STEPS):
                return "bends towards each of them"
            break
    return None


def _rows_kept(part: Part) -> int:
    """Neighbours, kernels and support vectors keep their rows. Rows may also recur by chance."""
    if part.features is None:
        return 0
    for value in vars(part.fitted).values():
        shape = getattr(value, "shape", None)
        if not isinstance(shape, tuple) or shape[1:] != part.features.shape[1:]:
            continue
        if (matrix := as_matrix(value)) is None:
            continue
        own, kept = _counted_rows(part.features), _counted_rows(matrix)
        shared, twins = len(own.keys() & kept.keys()), sum(math.comb(x, 2) for x in own.values())
        by_chance = 2 * (twins + 1) * kept.total() / own.total()
        if shared >= _FEWEST_ROWS and (own == kept or shared >= 5 * by_chance):
            return shared
    return 0


def _keeps_their_mean(part: Part) -> bool:
    """As a scaler does that was fitted with the estimator."""
    kept = vars(part.fitted).get("mean_")
    if part.features is None or np.shape(kept) != part.features.shape[1:]:
        return False
    means, spreads = part.features.mean(0), part.features.std(0)
    is_telling = len(np.unique(means[np.abs(means) > 1e-5 * spreads])) > 1
    return bool(is_telling and (np.abs(kept - means) <= 1e-7 * spreads).all())


@np.errstate(over="ignore")
def _counted_rows(rows: Reals) -> Counter[bytes]:
    return Counter(row.tobytes() for row in rows.astype(np.float32))


def _outputs(part: Part, rows: Reals | None = None) -> Reals | None:
    """A row of numbers for each row; None if the part predicts nothing from such rows."""
    rows = part.features if rows is None else rows
    for name in ("predict_proba", "predict", "apply"):
        if rows is not None and callable(method := getattr(part.fitted, name, None)):
            with suppress(Exception):  # It may know only rows of another kind.
                return np.asarray(method(rows), float).reshape(len(rows), -1)
    return None


@np.errstate(all="ignore")
def _bends_at_rows(part: Part, share: float) -> bool:
    """A flexible fit has a bump at each of its rows, and none a short step away."""
    assert part.features is not None
    random = np.random.default_rng(0)
    rows = np.unique(part.features, axis=0)
    if len(rows) < 0.98 * len(part.features):  # Rows that recur may rightly have been seen.
        return False
    rows = random.permutation(rows)[:_PROBED_ROWS]
    if len(rows) < 10 * _NEIGHBOURS:
        return False
    near, every = _neighbours(rows), np.arange(len(rows))

    def step() -> Any:
        """Along the data, since a model may behave in any way off them."""
        others = rows[near[every, random.integers(_NEIGHBOURS, size=len(rows))]]
        return share * random.choice([-1, 1], (len(rows), 1)) * np.nan_to_num(others - rows)

    def bend(centres: Reals) -> Any:
        steps = [step() for _ in range(_PROBES)]
        probes = np.vstack([centres, *(centres + x for x in steps), *(centres - x for x in steps)])
        if (outputs := _outputs(part, probes)) is None:
            return np.nan
        at, *around = np.split(outputs, 1 + 2 * _PROBES)
        size = np.linalg.norm(at - np.mean(around, axis=0), axis=1)
        return np.where(size > 1e-5 * np.abs(at).max(), size, 0)

    at_rows, beside = bend(rows), bend(_snapped(rows + step(), rows))
    gaps = np.nan_to_num((at_rows - beside) / (at_rows + beside + np.mean(beside) / 2))
    is_clear = np.sum(gaps) > _DEVIATIONS * np.sqrt(np.sum(gaps**2))
    return bool(is_clear and np.sum(at_rows) > _SHARPER * np.sum(beside))


def _neighbours(rows: Reals) -> Any:
    standard = np.nan_to_num((rows - np.nanmean(rows, 0)) / np.nanstd(rows, 0), posinf=0, neginf=0)
    distances = (standard**2).sum(1) - 2 * standard @ standard.T
    np.fill_diagonal(distances, np.inf)
    return np.argpartition(distances, _NEIGHBOURS)[:, :_NEIGHBOURS]


def _snapped(points: Reals, rows: Reals) -> Reals:
    """A right model may jump at a value that many rows have, so such a value goes to another."""
    columns = []
    for moved, own in zip(points.T, rows.T, strict=True):
        values, places, counts = np.unique(own, return_inverse=True, return_counts=True)
        nearest = values[((values[1:] + values[:-1]) / 2).searchsorted(moved)]
        columns.append(np.where((counts[places] > 1) & ~np.isnan(own), nearest, moved))
    return np.column_stack(columns)
