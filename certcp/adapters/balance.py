"""Marks that rows agree with a fitted estimator better than new rows could.

A fit makes certain sums over its own rows zero: its errors along each feature, or the rows that a
tree's split sends left, less their recorded share. Over new, independent rows such sums are at
least as large as chance makes them. Over rows that were among those fitted they are smaller. This
only raises a doubt, so an approximate test is enough.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np

from certcp.adapters.parts import Part
from certcp.adapters.trees import tree_of
from certcp.cases.samples import some_rows
from certcp.inputs.columns import Reals

_CHANCE = 1e-5
_MOST_SPLITS, _CURVES = 600, 300
_LEAST_VARIANCE = 1
"""Of a split's count. With fewer rows on one side, its sum is far from normal."""
_FEWEST_SUMS = 20
"""Of splits. A sample that was stratified in some unseen way could balance fewer."""


@np.errstate(all="ignore")
def leaves_no_trend(part: Part, outputs: Reals, y: Any) -> bool:
    """A linear fit leaves no straight trend in its errors, and a flexible one few curved ones."""
    assert part.features is not None
    classes = getattr(part.fitted, "classes_", None)
    truth = np.ravel(y).astype(float) if classes is None else np.ravel(y) == classes[0]
    errors, features = (truth - outputs[:, 0])[:, None], part.features
    features = features[:, np.isfinite(features).all(0) & (np.ptp(features, axis=0) > 0)]
    n, width = features.shape
    if n * width**2 > 10**9 or width > 2000 or not np.isfinite(errors).all():
        return False
    straight = np.column_stack([np.ones(n), (features - features.mean(0)) / features.std(0)])
    if _is_balanced(errors * _directions(straight, n), n):
        return True
    rows, random = some_rows(n), np.random.default_rng(0)
    bent = np.maximum(straight[rows] @ random.normal(size=(width + 1, _CURVES)), 0)
    return _is_balanced(errors[rows] * _directions(bent, n // 10), n, _strata(part))


def follows_the_splits(parts: Sequence[Part]) -> bool:
    """Whether the splits of trees divide these rows just as they divided those that were fitted."""
    found = list(islice(((part, x) for part in parts for x in _contrasts(part)), _MOST_SPLITS))
    if not found or _is_designed(last := found[-1][0]):
        return False
    spare = max(_strata(Part(x.fitted, last.features)) for x in (parts[0], last))
    terms = np.column_stack([x for _, x in found])
    return _is_balanced(terms, len(terms) // 3, spare, _FEWEST_SUMS)


def _contrasts(part: Part) -> Iterator[Reals]:
    """For each split, whether each row goes left, less the share of the fitted rows that did."""
    if part.features is None or (tree := tree_of(part)) is None:
        return
    rows = part.features[some_rows(len(part.features))]
    for node, inside, goes_left in tree.walk(rows):
        share, left = tree.counts[node] / tree.counts[0], tree.counts[tree.left[node]]
        chance = left / tree.counts[node]
        variance = share * chance * (1 - chance)
        if variance * len(rows) >= _LEAST_VARIANCE:
            terms = np.zeros(len(rows))
            terms[inside] = (goes_left - chance) / math.sqrt(variance)
            yield terms


def _is_balanced(terms: Reals, most: int, spare: int = 0, fewest: int = 1) -> bool:
    """Whether the columns' sums are too small, in their leading directions less `spare` of those.

    The statistic is the score test's, and the bound is Chernoff's for the lower tail of a beta.
    """
    directions = _directions(terms, most)
    n, freedom = len(terms), directions.shape[1] - spare
    size = max(float((directions.sum(0) ** 2).sum()), 1e-300)
    if not (size < freedom < n and fewest <= freedom):
        return False
    rest = n - freedom
    exponent = freedom * math.log(size / freedom) + rest * math.log((n - size) / rest)
    return bool(exponent / 2 < math.log(_CHANCE))


def _directions(matrix: Reals, most: int) -> Reals:
    """Orthonormal columns that span the leading principal directions."""
    squares, axes = np.linalg.eigh(matrix.T @ matrix)
    kept = np.flatnonzero(squares > 1e-11 * squares.max(initial=0))[::-1][:most]
    return np.asarray(matrix @ (axes[:, kept] / np.sqrt(squares[kept])))


def _strata(part: Part) -> int:
    """So many sums a right split balances, if it is stratified by the class or by some column."""
    assert part.features is not None
    sizes = (len(np.unique(column)) for column in part.features.T)
    few = [size for size in sizes if size <= len(part.features) // 10]
    return max([*few, np.size(getattr(part.fitted, "classes_", ()))])


def _is_designed(part: Part) -> bool:
    """Whether some column has each value equally often, as the hours of whole days are."""
    assert part.features is not None
    counts = (np.unique(column, return_counts=True)[1] for column in part.features.T)
    return any(len(x) > 2 and x.min() > 1 and np.ptp(x) <= 1 for x in counts)
