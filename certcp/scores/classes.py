"""Scores for classes, exact in the decimals that the probabilities hold.

Proof: float-class-scores.
"""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from certcp.errors import InputError, brief
from certcp.inputs.columns import Column, Mask, Positions, Reals, as_array, nearest_floats
from certcp.inputs.labels import class_positions
from certcp.inputs.matrices import Rows, as_matrix, column_names
from certcp.inputs.numbers import Extended, Number
from certcp.inputs.pairing import paired
from certcp.scores.class_rules import ClassRule, blocks
from certcp.scores.class_sets import accepted_classes
from certcp.scores.columns import Listed, Scores, as_scores, doubles
from certcp.scores.derived import MOST_UNITS, Derived, derive, in_units
from certcp.scores.formulas import BINARY_CHANCE, BINARY_COMPLEMENT, COMPLEMENT
from certcp.scores.summed import Summed, radius_of


class ClassScores(Mapping[Any, Scores | NDArray[Any]]):
    """For each class, the scores that it would have. A column is made when it is asked for."""

    def __init__(
        self, rule: ClassRule, rows: Scores, names: Iterable[Any], draws: Scores | None
    ) -> None:
        self._rule, self._rows, self._draws = rule, rows, draws
        self._places = {name: place for place, name in enumerate(names)}

    def __getitem__(self, name: Any) -> Scores | NDArray[Any]:
        place = self._places[name]
        known = None if self._floats is None else self._floats[:, place]
        labels = np.full(len(self._rows), place)
        return _for_user(_of_labels(self._rule, self._rows, labels, self._draws, known))

    def __iter__(self) -> Iterator[Any]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)

    def __repr__(self) -> str:
        return (
            f"<{len(self._rows)} exact scores, {self._rule.name}, for each of {len(self)} classes>"
        )

    def at_most(self, thresholds: Sequence[Extended]) -> Mask:
        """Which scores are within one threshold, or within that of their class."""
        cells = self._rows.keys
        each = [thresholds[place % len(thresholds)] for place in range(len(self))]
        if isinstance(self._rows, Listed) or cells.shape[1] == 1:
            return np.column_stack(list(map(Scores.at_most, map(as_scores, self.values()), each)))
        if self._rule.name != "lac":
            return accepted_classes(self._rule, cells, self._draws, thresholds)
        columns = [cells.ravel()] if len(thresholds) == 1 else cells.T
        refused = [
            Scores(p).at_most(1 - q, strict=True) for p, q in zip(columns, each, strict=False)
        ]
        return ~np.array(refused).T.reshape(cells.shape)

    @cached_property
    def _floats(self) -> Reals | None:
        sorts = self._draws is None and self._rule.name != "lac"
        return self._rule.of_every_class(doubles(self._rows.keys)) if sorts else None


@paired("probabilities", "labels", "draws")
def class_scores(
    probabilities: Rows,
    labels: Iterable[Hashable] | None,
    score_type: str = "lac",
    *,
    classes: Iterable[Hashable] | None = None,
    penalty: Number | None = None,
    k_reg: Number | None = None,
    draws: Column | None = None,
) -> Scores | NDArray[Any] | ClassScores:
    """Each row's score for its label, as a column for `threshold` or an audit.

    With p the label's probability, "lac" is 1 - p, "aps" the sum of the probabilities >= p, and
    "rank" their number. "raps" is aps + penalty * max(rank - k_reg, 0). With uniform `draws`, one
    for each row, aps counts only that share of the probabilities equal to p.

    A label is a column's position, or its name in `classes` or in a frame. One plain column holds
    the probability of the second of two classes. The column that is returned yields exact numbers,
    and NumPy reads it as floats. With None for labels, the result maps each class to the scores
    that it would have, for `label_sets`.

    Proof: float-class-scores.

    Parameters
    ----------
    probabilities, labels, classes
        A row of probabilities for each case, its true class, and the columns' names.
    score_type, penalty, k_reg, draws
        The score and its settings, as above.

    Returns
    -------
    Scores

    Examples
    --------
    >>> certcp.class_scores([[0.7, 0.3], [0.4, 0.6]], [0, 0]).tolist()
    [Fraction(3, 10), Fraction(3, 5)]
    """
    rule = ClassRule.read(score_type, penalty, k_reg, draws is not None)
    rows = _as_probabilities(probabilities)
    size, width = rows.keys.shape
    names = list(classes) if classes is not None else column_names(probabilities)
    names = None if width == 1 and classes is None else names
    if names is not None and not len(set(names)) == len(names) == max(width, 2):
        raise InputError(f"there are {max(width, 2)} classes; name each of them once")
    shares = None if draws is None else as_shares(as_scores(draws, "draws"), "draws", size)
    if labels is None or rule.name != "lac":  # They are read later, when a buffer may be refilled.
        rows, shares = _copied(rows), None if shares is None else _copied(shares)
    if labels is None:
        if width == 1:
            _refuse_one_column(rule)
        return ClassScores(rule, rows, names or range(max(width, 2)), shares)
    positions = class_positions(labels, max(width, 2), names, by_name=classes is not None)
    if len(positions) != size:
        raise InputError(f"there are {size} rows but {len(positions)} labels; pass one for each")
    return _for_user(_of_labels(rule, rows, positions, shares))


def _copied(scores: Scores) -> Scores:
    return scores.take(np.arange(len(scores)))


def _for_user(scores: Scores) -> Scores | NDArray[Any]:
    """Ranks are plain integers."""
    return scores if isinstance(scores, Derived) else scores.keys


def as_shares(column: Scores, name: str, size: int) -> Scores:
    if len(column) != size:
        raise InputError(f"there are {size} rows but {len(column)} {name}; pass one for each")
    if (outside := column.at_most(0, strict=True) | ~column.at_most(1)).any():
        row = int(outside.argmax())
        raise InputError(f"{name}[{row}]={brief(column.element(row))} must lie from 0 to 1")
    return column


def of_binary(rule: ClassRule, chances: Scores, is_second: Any, as_chance: bool = False) -> Derived:
    """From the probability of the second of two classes: 1 - p(label), or `as_chance` p(label)."""
    _refuse_one_column(rule)
    if as_chance:
        return derive(BINARY_CHANCE, Scores(1 - is_second.astype(np.int64)), chances)
    return derive(BINARY_COMPLEMENT, Scores(is_second.astype(np.int64)), chances)


def _refuse_one_column(rule: ClassRule) -> None:
    if rule.name != "lac":
        raise InputError(f"the score {rule.name} needs each class's probability; give both columns")


def of_rows(
    rule: ClassRule, own: Scores, rows: Scores, draws: Scores | None, known: Reals | None = None
) -> Scores:
    """From each label's probability and its whole row. The floats may be `known` already."""
    if rule.name == "lac":
        return derive(COMPLEMENT, own)
    inputs = (own, rows) if draws is None else (own, rows, draws)
    formula, keys = rule.formula(draws is not None), known
    if keys is None and rule.name != "rank" and (keys := _in_whole_units(rule, inputs)) is not None:
        return Derived(keys, formula=formula, inputs=inputs)
    if keys is None:
        keys = np.empty(len(own))
        for span in blocks(rows.keys):
            keys[span] = rule.value(*(doubles(column.keys[span]) for column in inputs))
    radii = radius_of(keys, rows, *inputs)
    if isinstance(rows, Listed):  # Cells that differ may share their nearest float.
        radii[(rows.keys == own.keys[:, None]).sum(1) > 1] = np.inf
    scores = Summed(keys, formula=formula, inputs=inputs, radius=radii, rule=rule)
    if rule.name != "rank":
        return scores
    ranks, unsure = keys.astype(np.int64), np.flatnonzero(np.isinf(radii))
    ranks[unsure] = scores.take(unsure).rationals().tops
    return Scores(ranks)


def _in_whole_units(rule: ClassRule, inputs: Sequence[Scores]) -> Reals | None:
    """Short decimals add up exactly as whole numbers, however many rows tie."""
    own, rows, *draws = inputs
    if draws or isinstance(rows, Listed) or not in_units(own) or not (found := in_units(own, rows)):
        return None
    (p, whole), unit = found
    finer = 10 ** next((j for j in range(7) if (rule.penalty * 10**j).denominator == 1), 15)
    scaled = ClassRule(rule.name, rule.penalty * int(unit) * finer, rule.k_reg)
    sums = scaled.value(p * finer, whole * finer)
    fits = max(sums.max(initial=0), finer * unit) < MOST_UNITS
    return sums / (finer * unit) if fits else None


def _of_labels(
    rule: ClassRule, rows: Scores, labels: Positions, draws: Scores | None, known: Any = None
) -> Scores:
    is_binary = rows.keys.shape[1] == 1
    cells = np.arange(len(labels)), 0 if is_binary else labels
    own = Scores(rows.keys[cells])
    if isinstance(rows, Listed):
        own = Listed(own.keys, items=rows.items[cells])
    return of_binary(rule, own, labels) if is_binary else of_rows(rule, own, rows, draws, known)


def _as_probabilities(probabilities: Rows) -> Scores:
    """A matrix, as scores whose keys have a row for each case."""
    matrix = as_matrix(probabilities, "probabilities")
    if not matrix.shape[1]:
        raise InputError("probabilities has no columns; pass one for each class")
    if type(matrix) is not np.ndarray or matrix.dtype.kind != "f":
        matrix = as_array(matrix.ravel(), "probabilities").reshape(matrix.shape)
    if matrix.dtype.hasobject or matrix.itemsize > 8:
        items = np.fromiter(matrix.flat, object, matrix.size)
        keys = nearest_floats(items, "probabilities").reshape(matrix.shape)
        rows: Scores = Listed(keys, items=items.reshape(matrix.shape))
    else:
        rows = Scores(matrix if matrix.dtype.kind == "f" else matrix.astype(float))
    keys = rows.keys
    # Floats from +0 to 1 have the least bits, so one pass settles nearly every matrix.
    bits = np.dtype(f"{keys.dtype.byteorder}u{keys.itemsize}")
    may_stray = keys.view(bits).max(initial=0) > np.ones(1, keys.dtype).view(bits)[0]
    if may_stray and len(outside := np.argwhere(~((keys >= 0) & (keys <= 1)))):
        i, j = outside[0]
        raise InputError(
            f"probabilities[{i}, {j}]={brief(matrix[i, j])} must lie from 0 to 1; "
            "pass probabilities, not logits or percentages"
        )
    return rows
