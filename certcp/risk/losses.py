"""A matrix of losses: a row for each case and a column for each candidate, checked and exact."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from operator import mul
from typing import Any

import numpy as np
from numpy.typing import NDArray

from certcp.errors import InputError, brief
from certcp.exact.real import Real
from certcp.inputs.columns import Mask, Positions, Reals, widened
from certcp.inputs.matrices import Rows, as_matrix, column_names
from certcp.inputs.numbers import rational, to_text
from certcp.risk.betting import BettingPValue, betting_order, looks_ordered
from certcp.risk.promises import BETTING, Promise
from certcp.risk.written import Written
from certcp.scores.columns import Scores, as_finite, doubles
from certcp.scores.decimals import common_scale, scaled_integers
from certcp.scores.nearest_floats import WHOLE


@dataclass(frozen=True, eq=False)
class Losses:
    """Each loss is what its entry in `values` means, over `scale`. Floats have the scale 1.

    A float means its shortest decimal, or else its text in `written`.
    """

    values: NDArray[Any]
    names: Sequence[Any]
    scale: int = 1
    place: Callable[[int], str] = "row {} of losses".format
    written: Written | None = None

    def __len__(self) -> int:
        return len(self.names)

    def count(self, candidate: int) -> int:
        return len(self.values)

    def meaning(self, value: Any) -> Fraction:
        """Of one entry."""
        exact = value if self.written is None else self.written.of(np.array([value]))[0]
        return rational(exact, "a loss") / self.scale

    def as_integers(self, entries: NDArray[Any]) -> tuple[list[int], int]:
        """Their meanings, over one scale."""
        if entries.dtype.kind != "f":
            return list(map(int, entries.tolist())), self.scale
        return scaled_integers(self.written.of(entries) if self.written else entries, "losses")

    def distinct(self, candidate: int) -> tuple[list[int], int, Positions]:
        """A column's values as integers over one scale, and which of them each row holds."""
        values, codes = np.unique(self.values[:, candidate], return_inverse=True)
        return *self.as_integers(values), codes

    def total(self, candidate: int) -> Fraction:
        if self.values.dtype == bool:
            return Fraction(int(np.count_nonzero(self.values[:, candidate])))
        if candidate not in self._totals:
            integers, scale, codes = self.distinct(candidate)
            total = sum(map(mul, integers, np.bincount(codes).tolist()))
            self._totals[candidate] = Fraction(total, scale)
        return self._totals[candidate]

    @cached_property
    def _totals(self) -> dict[int, Fraction]:
        return {}

    def rough_total(self, candidate: int) -> float:
        return float(self.rough(candidate).sum())

    def rough(self, candidate: int) -> Reals:
        """A column as floats, where a float32 stays the binary number that it is."""
        if self.values.dtype.kind == "f":
            return doubles(self.values[:, candidate])
        return self.nearest(candidate)

    def rate(self, candidate: int) -> Fraction:
        return self.total(candidate) / len(self.values)

    def take(self, rows: Positions) -> "Losses":
        return replace(
            self, values=self.values[rows], place=partial(_place_among, self.place, rows)
        )

    def meets(self, candidate: int, promise: Promise) -> bool:
        """Floats are added up exactly only if the ends of their rounded total disagree.

        Proof: float-totals.
        """
        n = len(self.values)
        if promise.test == BETTING and promise.delta:
            return self.p_value(candidate, promise) <= promise.delta
        if self.values.dtype.kind == "f" and candidate not in self._totals:
            lower, upper = self.enclosed_total(candidate)
            step = promise.bound / 10**6  # Outward, since long fractions slow the tests.
            lower, upper = lower // step * step, -(-upper // step) * step
            if (met := promise.is_met(lower, n)) == promise.is_met(upper, n):
                return met
        return promise.is_met(self.total(candidate), n)

    def enclosed_total(self, candidate: int) -> tuple[Fraction, Fraction]:
        """Of a column of floats that are at least 0."""
        kind = np.finfo(self.values.dtype if self.values.itemsize < 8 else np.float64)
        n, rough = len(self.values), Fraction(self.rough_total(candidate))
        error = rough * (Fraction(float(kind.eps)) + Fraction(n + 1, 2**52))
        error += n * Fraction(float(kind.smallest_subnormal))
        return max(rough - error, Fraction(0)), rough + error

    def p_value(self, candidate: int, promise: Promise) -> Real:
        if promise.test != BETTING or promise.delta is None:
            return promise.p_value(self.total(candidate), len(self.values))
        order, bound = betting_order(len(self.values)), promise.bound

        def exactly(rows: int) -> tuple[list[int], Fraction]:
            integers, scale, codes = self.distinct(candidate)
            return [integers[code] for code in codes[order[:rows]].tolist()], scale * bound

        floats = self.nearest(candidate)[order] / float(bound)
        level = promise.staked_for or promise.delta
        return BettingPValue(floats, exactly, promise.alpha / bound, level)

    def looks_ordered(self, candidate: int) -> bool:
        return looks_ordered(self.rough(candidate))

    def nearest(self, candidate: int) -> Reals:
        """A column as floats."""
        column = self.values[:, candidate]
        if self.scale == 1 and column.dtype in (np.float64, np.bool_):
            return column.astype(np.float64)
        if column.dtype.kind in "iu" and max(self.scale, column.max()) <= WHOLE:
            return np.asarray(column / self.scale)
        integers, scale, codes = self.distinct(candidate)
        return np.array([x / scale for x in integers])[codes]

    @cached_property
    def extremes(self) -> tuple[Fraction, Fraction]:
        return self.meaning(self.values.min()), self.meaning(self.values.max())

    def is_binary(self, bound: Fraction) -> Mask:
        """Which losses are 0 or the bound."""
        at_bound = (self.values == self.values.max()) & (self.extremes[1] == bound)
        return np.asarray((self.values == 0) | at_bound)

    def refuse(self, bad: Mask, fault: str) -> None:
        """Name the first entry that is marked."""
        if bad.any():
            row, column = map(int, np.unravel_index(bad.argmax(), bad.shape))
            value = self.values[row, column]
            finite = self.values.dtype.kind != "f" or math.isfinite(value)
            shown = to_text(self.meaning(value)) if finite else value
            raise InputError(
                f"{self.place(row)}: the loss of candidate {brief(self.names[column])} is "
                f"{shown}, {fault}"
            )

    def check_range(self, bound: Fraction) -> None:
        if self.values.dtype.kind == "f":
            self.refuse(~np.isfinite(self.values), "which is no number; fix that row")
        fault = f"outside 0 to {to_text(bound)}; fix that row, or state the loss's bound"
        self.refuse(self.values < 0, fault)
        if self.extremes[1] > bound:
            self.refuse(self.values == self.values.max(), fault)

    def by_caution(self) -> "Losses":
        """With the largest total first."""
        order = sorted(range(len(self)), key=self.rough_total, reverse=True)
        return replace(self, values=self.values[:, order], names=[self.names[j] for j in order])

    def rises(self) -> Mask:
        """Which losses exceed that of the candidate before."""
        rises = np.zeros(self.values.shape, bool)
        rises[:, 1:] = self.values[:, 1:] > self.values[:, :-1]
        return rises

    def check_monotone(self) -> None:
        if (rises := self.rises()).any():
            falls = (self.values[:, 1:] < self.values[:, :-1]).any()
            remedy = "with delta, choose a correction such as holm" if falls else "reverse them"
            self.refuse(
                rises,
                "more than that of the one before. Losses must be monotone, with the least "
                f"cautious candidate first; {remedy}",
            )


def _place_among(place: Callable[[int], str], rows: Positions, row: int) -> str:
    return place(int(rows[row]))


def as_losses(losses: Rows, *, or_column: bool = False) -> Losses:
    if isinstance(losses, Losses):
        return losses
    matrix, names = as_matrix(losses, "losses", or_column=or_column), column_names(losses)
    if not matrix.shape[1]:
        raise InputError("losses has no columns: the grid is empty; pass one for each candidate")
    if not len(matrix):
        raise InputError("losses has no rows; pass one for each calibration case")
    names = names or list(range(matrix.shape[1]))
    if matrix.dtype.hasobject and set(map(type, matrix.flat)) <= {bool, np.bool_}:
        matrix = matrix.astype(bool)
    if type(matrix) is np.ndarray and matrix.dtype.kind in "biuf":
        return Losses(matrix, names)
    row = next((i for i, own in enumerate(matrix) if any(map(_is_missing, own))), None)
    if row is not None:
        raise InputError(f"row {row} of losses has a loss that is NaN or missing; fix that row")
    columns = [as_finite(x, f"losses[:, {j}]") for j, x in enumerate(matrix.T)]
    return of_columns(columns, names)


def of_columns(columns: Sequence[Scores], names: Sequence[Any]) -> Losses:
    """From finite numbers of any kind."""
    if all(type(x) is Scores and x.keys.dtype == columns[0].keys.dtype for x in columns):
        return Losses(np.column_stack([x.keys for x in columns]), names)
    if (written := Written.of_columns(columns)) is not None:
        return Losses(np.column_stack([x.keys for x in columns]), names, written=written)
    spelt = [column.spellings() for column in columns]
    scaled = [scaled_integers(_listed(distinct), "losses") for distinct, _ in spelt]
    scale = common_scale((own for _, own in scaled), "losses")
    integers = [np.array(x, object) * (scale // own) for x, own in scaled]
    if all(np.abs(x).max() < 2**63 for x in integers):
        integers = [x.astype(np.int64) for x in integers]
    parts = [x[codes] for x, (_, codes) in zip(integers, spelt, strict=True)]
    return Losses(np.column_stack(parts), names, scale)


def _listed(column: Scores) -> Any:
    return widened(column.keys) if type(column) is Scores else list(column.elements())


def _is_missing(loss: Any) -> bool:
    return loss is None or (isinstance(loss, float) and math.isnan(loss))
