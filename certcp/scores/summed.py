"""The scores aps, raps and rank as columns, which climb from floats to exact sums.

A confident model puts most scores closer to 1 than floats can tell apart. Between the two rungs
there is therefore a third: a row's few large cells are added exactly, and the rest in floats.

Proof: float-class-scores.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from certcp.exact.floats import U
from certcp.exact.rationals import Rationals
from certcp.inputs.columns import Ints, Mask, Positions, Reals
from certcp.inputs.numbers import Extended, nearest_float
from certcp.scores.class_rules import ClassRule, blocks, radius
from certcp.scores.columns import FEW, Listed, Scores, contenders, doubles
from certcp.scores.derived import Enclosed

_ONE = Rationals.of([1])


@dataclass(frozen=True, kw_only=True, repr=False)
class Summed(Enclosed):
    """The inputs are the label's probability, its whole row, and perhaps a draw."""

    rule: ClassRule

    def element(self, position: int) -> Fraction:
        return self.take(np.array([position])).rationals().fractions()[0]

    def rationals(self) -> Rationals:
        parts = ([x.take(span) for x in self.inputs] for span in _spans(self.inputs[1]))
        return Rationals.joined([exact_scores(self.rule, *columns) for columns in parts])

    def _signs(self, close: Positions, value: Extended) -> Ints:
        if len(close) <= FEW:
            return super()._signs(close, value)
        (lower, upper), gap = self._tight_bounds(close), nearest_float(value - 1)
        signs, closer = np.where(upper < gap, -1, 1), (lower <= gap) & (gap <= upper)
        signs[closer] = super()._signs(close[closer], value)
        return signs

    def _kth_among(self, close: Positions, k: int) -> Any:
        if len(close) > FEW:
            closer, k = contenders(*self._tight_bounds(close), k)
            close = close[closer]
        return super()._kth_among(close, k)

    def _tight_bounds(self, rows: Positions) -> tuple[Reals, Reals]:
        """`_less_one` of these rows. An audit asks about the same ones many times."""
        lower, upper, known = self._found
        new = rows[~known[rows]]
        lower[new], upper[new] = self.take(new)._less_one()
        known[new] = True
        return lower[rows], upper[rows]

    @cached_property
    def _found(self) -> tuple[Reals, Reals, Mask]:
        return np.empty(len(self)), np.empty(len(self)), np.zeros(len(self), bool)

    def _less_one(self) -> tuple[Reals, Reals]:
        """Bounds on each score less 1, which are tight if it is near 1."""
        own, rows, *draws = self.inputs
        small, heads, tails = small_cell(rows), np.empty(len(self)), np.empty(len(self))
        for span in _spans(rows):
            floats = [doubles(column.keys[span]) for column in self.inputs]
            tails[span] = self.rule.value(*floats, up_to=small)
            least = np.nextafter(floats[0], np.inf) if draws else floats[0]
            large = floats[1] >= np.maximum(least, np.nextafter(small, 1))[:, None]
            heads[span] = sums_less_one(rows.take(span), large)
        radii = np.where(np.isinf(self.radius), np.inf, radius_of(tails, rows, own, *draws))
        return bounds_of(heads, tails, radii)


def exact_scores(
    rule: ClassRule, own: Scores, rows: Scores, draws: Scores | None = None
) -> Rationals:
    above, tied = rows.keys > own.keys[:, None], rows.keys == own.keys[:, None]
    chances = (own if isinstance(rows, Listed) else Scores(own.keys)).rationals()
    if isinstance(rows, Listed):  # Cells that differ may share their nearest float.
        places = tied.nonzero()
        signs = (_cells(rows, tied) - chances[places[0]]).signs()
        above[places], tied[places] = signs > 0, signs == 0
    higher, ties = _counts(above), _counts(tied)
    if rule.name == "rank":
        return Rationals.of_integers(higher + ties)
    share = chances * Rationals.of_integers(ties)
    found = _cells(rows, above).sums(higher) + (share * draws.rationals() if draws else share)
    if rule.penalty:
        past = np.maximum(higher + ties - rule.k_reg, 0)
        found += Rationals.of_integers(past) * Rationals.of([rule.penalty])
    return found


def small_cell(rows: Scores) -> float:
    """Cells up to this size are added in floats. Any size is right; these are the quickest."""
    return 2.0**-26 if rows.keys.itemsize == 8 else 2.0**-18


def sums_less_one(rows: Scores, chosen: Mask) -> Reals:
    """For each row, the float nearest to the exact sum of its chosen cells, less 1."""
    return (_cells(rows, chosen).sums(_counts(chosen)) - _ONE).floats()


def bounds_of(heads: Reals, tails: Reals, radii: Reals) -> tuple[Reals, Reals]:
    """On the sum of two parts: one was rounded once, and the other has a radius."""
    slack = 4 * U * np.abs(heads) + 2.0**-1070
    return (heads - slack) + (tails - radii), (heads + slack) + (tails + radii)


def radius_of(values: Reals, rows: Scores, *others: Scores) -> Reals:
    """Of sums in float64 of the cells of these rows."""
    kinds = [column.keys.dtype for column in (rows, *others) if column.keys.dtype.kind == "f"]
    return radius(values, rows.keys.shape[1], [np.dtype(float), *kinds])


def _counts(chosen: Mask) -> Ints:
    """In each row. This is several times quicker than a sum, where rows are short."""
    return np.asarray(np.einsum("ij->i", chosen, dtype=np.int64))


def _spans(rows: Scores) -> list[slice]:
    return list(blocks(rows.keys, 2**19)) or [slice(0)]


def _cells(rows: Scores, chosen: Mask) -> Rationals:
    """Row by row. A file's cells are a Polars frame."""
    if not isinstance(rows, Listed):
        return Scores(rows.keys[chosen]).rationals()
    if isinstance(rows.items, np.ndarray):
        return Listed(rows.keys[chosen], items=rows.items[chosen]).rationals()
    row, column = chosen.nonzero()
    text = rows.items.unpivot()["value"][column * len(rows) + row]
    return Listed(rows.keys[chosen], items=text).rationals()
