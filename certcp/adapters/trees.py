"""scikit-learn's trees, and the marks that the rows they were fitted on leave in them."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from certcp.adapters.parts import Part
from certcp.inputs.columns import Mask, Positions, Reals

_MOST_SPLITS = 2000


class Tree(NamedTuple):
    """Each array has an entry for each node. The root is the first, and a leaf has no `left`."""

    column: Positions
    threshold: Reals
    left: Positions
    right: Positions
    counts: Reals
    """Of the rows that were fitted."""
    precision: type

    def walk(self, rows: Reals) -> Iterator[tuple[int, Positions, Mask]]:
        """Each split that several of the rows reach: those rows, and which of them go left."""
        waiting = [(0, np.arange(len(rows)))]
        while waiting:
            node, inside = waiting.pop()
            if self.left[node] > 0 and len(inside) > 1:
                values = rows[inside, self.column[node]].astype(self.precision)
                left, right = values <= self.threshold[node], values > self.threshold[node]
                waiting += [(self.left[node], inside[left]), (self.right[node], inside[right])]
                yield node, inside, left


def tree_of(part: Part) -> Tree | None:
    """If the part is a plain tree, or one of histogram boosting, on numbers."""
    for tree, _ in _trees([part]):
        return _of_scikit(tree)
    if type(part.fitted).__name__ != "TreePredictor" or part.features is None:
        return None
    nodes = part.fitted.nodes
    if nodes["is_categorical"].any() or nodes["feature_idx"].max() >= part.features.shape[1]:
        return None
    names = "feature_idx", "num_threshold", "left", "right", "count"
    return Tree._make([*(nodes[name] for name in names), np.float64])


def _of_scikit(tree: Any) -> Tree:
    splits = tree.feature, tree.threshold, tree.children_left, tree.children_right
    return Tree(*splits, tree.weighted_n_node_samples, np.float32)


def _trees(parts: Sequence[Part]) -> Iterator[tuple[Any, Any]]:
    """scikit-learn's, each with the rows in the floats that it compares."""
    for fitted, features in parts:
        tree = vars(fitted).get("tree_")
        if features is not None and getattr(tree, "n_features", None) == features.shape[1]:
            yield tree, np.ascontiguousarray(features, np.float32)


def fill_the_leaves(parts: Sequence[Part]) -> bool:
    """Each leaf records how many rows it was fitted on. Other rows would leave some leaf short."""
    telling = 0
    for tree, rows in _trees(parts):
        leaves = tree.feature < 0
        recorded = tree.n_node_samples[leaves]
        found = np.bincount(tree.apply(rows), minlength=tree.node_count)[leaves]
        if len(rows) != tree.weighted_n_node_samples[0] or (found < recorded).any():
            return False
        telling += len(recorded) - 1 if (found == recorded).all() else int((recorded < 3).sum())
    return telling >= 25


def midway_splits(parts: Sequence[Part]) -> int:
    """A split lies midway between the nearest rows that were fitted, or on one of them.

    Other rows can be so on a grid of values, but then more splits miss by a few of its steps.
    """
    exact, near = set[float](), set[float]()
    for values, split, step in islice(_splits(parts), _MOST_SPLITS):
        left = values <= split
        if left.any() and not left.all():
            below, above = split - values[left].max(), values[~left].min() - split
            if (miss := min(abs(above - below), below)) <= 3.5 * step:
                (near if miss else exact).add(split)
    return len(exact) if len(exact) >= 6 + 2 * len(near) else 0


def _splits(parts: Sequence[Part]) -> Iterator[tuple[Reals, float, float]]:
    """Each split of a column with many values: the values that reach it, and their least step."""
    for fitted, features in parts:
        if features is not None and (edges := vars(fitted).get("bin_thresholds_")):
            for values, step, own in zip(features.T, _steps(features), edges, strict=False):
                yield from ((values, split, step) for split in own if step)
    for tree, rows in _trees(parts):
        steps = _steps(rows)
        for node, inside, _ in _of_scikit(tree).walk(rows):
            if step := steps[column := tree.feature[node]]:
                yield rows[inside, column].astype(float), tree.threshold[node], step


def _steps(rows: Reals) -> list[float]:
    """The least gap between each column's values; 0 if they fill much of their grid."""
    gaps = [np.diff(np.unique(column[np.isfinite(column)])) for column in rows.T]
    return [float(x.min()) if len(x) and x.mean() > 8 * x.min() else 0.0 for x in gaps]
