"""Full conformal prediction with the k nearest neighbours.

Each of the n + 1 points is scored against its neighbours among the other n: all that are no
farther than the k-th nearest, with equal weights.
"""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from certcp.errors import InputError, LimitError, brief
from certcp.full.features import Features, Point
from certcp.full.labels import OpenSet, accepted, read_labels
from certcp.full.neighbourhoods import Neighbourhoods, Sites
from certcp.full.regressors import Regressor
from certcp.full.residuals import Residuals, offset
from certcp.inputs.columns import Column
from certcp.inputs.levels import level, with_complements
from certcp.inputs.matrices import Row, Rows
from certcp.inputs.numbers import Number, count
from certcp.inputs.pairing import paired

MAX_VOTE_CELLS = 2 * 10**7
_UNSEEN = object()


class NeighboursRegressor(Regressor):
    """The score is the absolute residual from the mean of the neighbours' y.

    A row's neighbours are all the others no farther than its k-th nearest, so ties all count.
    Euclidean distances are compared exactly. That is slower where most of them tie, or where rows
    lie in clusters about 10^12 times farther apart than they are wide.

    With `signed`, the residual is tested on each side at alpha / 2 instead.

    Proof: neighbour-update.
    """

    @paired("X", "y")
    def __init__(self, X: Rows, y: Column, k: Number = 5, *, signed: bool = False) -> None:
        self.k = count(k, "k", 1)
        super().__init__(X, y, signed)
        sites = Sites(self._features)
        carried = np.zeros((sites.size, 2), object)
        np.add.at(carried[:, 0], sites.of_row, 1)
        np.add.at(carried[:, 1], sites.of_row, np.array(self._targets, object))
        self._site_of, self._near = sites.of_row, Neighbourhoods(sites, carried, self.k)
        self._offsets = np.array([offset(*self._row({}, i)[::2]) for i in range(self.n)])

    def __repr__(self) -> str:
        return f"<NeighboursRegressor on {self.n} rows, k = {self.k}>"

    def _row(self, moved: dict[int, tuple[int, int, int]], i: int) -> tuple[int, int, int]:
        """`Residuals.row`, given those of the rows that take the test point as a neighbour."""
        if i in moved:
            return moved[i]
        size, total = self._near.tallies[self._site_of[i]]
        return size * self._targets[i] - total, 0, (size - 1) * self._target_scale

    def _residuals(self, x: Point) -> Residuals:
        arrival, scale = self._near.arrival(x), self._target_scale
        own_size, own_total = arrival.tally
        tallies = dict(zip(arrival.sites, arrival.tallies.tolist(), strict=True))
        moved, offsets, slopes = {}, self._offsets.copy(), np.zeros(self.n)
        for i in np.flatnonzero(np.isin(self._site_of, arrival.sites)).tolist():
            size, total = tallies[self._site_of[i]]  # The candidate replaces row i in this tally.
            top = ((size + 1) * self._targets[i] - total) * own_size - own_total
            moved[i] = top, own_size * scale, size * own_size * scale
            offsets[i], slopes[i] = offset(top, size * own_size * scale), 1 / size
        line = own_total, own_size * scale, own_size * scale
        return Residuals.rounded(line, partial(self._row, moved), offsets, slopes)


class NeighboursClassifier:
    """The score is the share of the neighbours that have another label.

    `labels` is the label space, which must hold the true label. Without it any label can occur, and
    a set holds those that y lacks wherever their p-value says so: `in` is then true of them, though
    iterating gives only the labels in y. Neighbours are as for `NeighboursRegressor`. A small k
    gives few distinct scores, and so large sets. Distinct rows times labels may be up to 2 * 10^7.

    Proof: neighbour-update.
    """

    @paired("X", "y")
    def __init__(
        self, X: Rows, y: Iterable[Any], k: Number = 5, *, labels: Iterable[Any] | None = None
    ) -> None:
        self.k, self._features, given = count(k, "k", 1), Features(X), read_labels(y, "y")
        self._features.check_size(len(given))
        self.n = len(given)
        self.labels = list(
            dict.fromkeys(given if labels is None else read_labels(labels, "labels"))
        )
        self._is_open = labels is None
        self._code = {label: code for code, label in enumerate(self.labels, 1)}
        if strangers := [label for label in given if label not in self._code]:
            raise InputError(f"y holds {brief(strangers[0])}, which labels lacks; add it there")
        self._codes = np.array([self._code[label] for label in given], np.intp)
        sites = Sites(self._features)
        if sites.size * len(self.labels) > MAX_VOTE_CELLS:
            raise LimitError(
                f"{sites.size:,} distinct rows times {len(self.labels):,} labels is past the limit "
                f"of {MAX_VOTE_CELLS:,}; if y is a measurement, use NeighboursRegressor"
            )
        carried = np.zeros((sites.size, len(self.labels) + 2), np.int64)  # Last: an unseen label.
        np.add.at(carried, (sites.of_row, self._codes), 1)
        carried[:, 0] = carried.sum(1)
        self._site_of, self._near = sites.of_row, Neighbourhoods(sites, carried, self.k)

    def __repr__(self) -> str:
        return f"<NeighboursClassifier on {self.n} rows, k = {self.k}>"

    @with_complements
    def predict_set(self, x: Row, alpha: Number) -> set[Any]:
        """The labels with p > alpha, which hold the true one with probability at least 1 - alpha.

        Assumes that the training rows and the test row are exchangeable. Proof: full-coverage.
        """
        return self._set(self._features.point(x), level(alpha, "alpha"))

    @with_complements
    def predict_sets(self, X: Rows, alpha: Number) -> list[set[Any]]:
        """`predict_set` for each row. The guarantee is for each alone, not for all at once."""
        share = level(alpha, "alpha")
        return [self._set(x, share) for x in self._features.points(X)]

    def p_value(self, x: Row, y: Any) -> Fraction:
        """The p-value of the label y at x, even of one outside `labels`."""
        (label,) = read_labels([y], "y")
        return self._p_values(self._features.point(x), [label])[label]

    def p_function(self, x: Row) -> dict[Any, Fraction]:
        """The p-value of each label at x."""
        return self._p_values(self._features.point(x), self.labels)

    def p_functions(self, X: Rows) -> Iterator[dict[Any, Fraction]]:
        """`p_function` for each row, made as it is asked for."""
        return (self._p_values(x, self.labels) for x in self._features.points(X))

    def _set(self, x: Point, alpha: Fraction) -> set[Any]:
        candidates = [*self.labels, _UNSEEN] if self._is_open else self.labels
        found = accepted(self._p_values(x, candidates), alpha)
        return OpenSet(found - {_UNSEEN}, self.labels) if _UNSEEN in found else found

    def _p_values(self, x: Point, labels: list[Any]) -> dict[Any, Fraction]:
        arrival, sites, codes = self._near.arrival(x), self._site_of, self._codes
        sizes = self._near.tallies[sites, 0] - 1
        votes = self._near.tallies[sites, codes] - 1
        moved = np.isin(sites, arrival.sites)
        lines = np.searchsorted(arrival.sites, sites[moved])
        sizes[moved] = arrival.tallies[lines, 0]
        votes[moved] = arrival.tallies[lines, codes[moved]] - 1
        p_values = {}
        for label in labels:
            code = self._code.get(label, -1)
            agreeing = votes + (moved & (codes == code))
            as_strange = agreeing * arrival.tally[0] <= arrival.tally[code] * sizes
            p_values[label] = Fraction(1 + int(np.count_nonzero(as_strange)), self.n + 1)
        return p_values
