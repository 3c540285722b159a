"""Scores worked out from other columns, exact in the decimals that those columns hold.

Floats with an error bound place nearly every score. Only those too close to call are worked out
exactly, all at once.

Proof: float-residuals.
"""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from certcp.exact.rationals import Rationals
from certcp.inputs.columns import Ints, Mask, Positions, Reals
from certcp.inputs.numbers import Extended, Number, rational
from certcp.scores.columns import Listed, Scores
from certcp.scores.formulas import RESIDUAL, Enclosure, Formula

MOST_UNITS = 1e14


@dataclass(frozen=True, kw_only=True, repr=False)
class Derived(Scores):
    """`formula` of each row of `inputs`. Here each key means exactly its score."""

    formula: Formula
    inputs: tuple[Scores, ...]

    def element(self, position: int) -> Fraction:
        return rational(self.keys[position], "score")

    def take(self, positions: Positions | slice) -> Self:
        inputs = tuple(column.take(positions) for column in self.inputs)
        return replace(self, keys=self.keys[positions], inputs=inputs)

    # What a user does with the result of `class_scores`.

    def __getitem__(self, rows: Any) -> Any:
        return self.element(int(rows)) if isinstance(rows, int | np.integer) else self.take(rows)

    def __iter__(self) -> Iterator[Fraction]:
        return iter(self.rationals().fractions())

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(list(self) if dtype == np.dtype(object) else self.keys, dtype)

    def __le__(self, threshold: Number) -> Mask:
        return self.at_most(threshold)

    def tolist(self) -> list[Fraction]:
        return list(self)

    def __repr__(self) -> str:
        return f"<{len(self)} exact scores, {self.formula}: about {self.keys}>"


@dataclass(frozen=True, kw_only=True, repr=False)
class Enclosed(Derived, Listed):
    """Here each score lies within `radius` of its key."""

    radius: Reals

    def element(self, position: int) -> Fraction:
        cells = (rational(column.element(position), "cell") for column in self.inputs)
        return Fraction(self.formula.value(*cells))

    def elements(self) -> Iterable[Fraction]:
        return self.rationals().fractions()

    def rationals(self) -> Rationals:
        found: Rationals = self.formula.value(*(column.rationals() for column in self.inputs))
        return found

    def take(self, positions: Positions | slice) -> Self:
        return replace(super().take(positions), radius=self.radius[positions])

    def floats(self) -> tuple[Reals, Reals]:
        return self.keys.copy(), self.radius

    def spellings(self) -> tuple[Self, Positions]:
        _, first, codes = np.unique(self.rationals().keys(), return_index=True, return_inverse=True)
        return self.take(first), codes

    def _signs(self, close: Positions, value: Extended) -> Ints:
        if isinstance(value, float):  # It is infinite, and no score is.
            return np.full(len(close), -1 if value > 0 else 1)
        return self.take(close).rationals().signs(value)

    def _key_bounds(self) -> tuple[Reals, Reals]:
        return self._bounds

    @cached_property
    def _bounds(self) -> tuple[Reals, Reals]:
        with np.errstate(all="ignore"):
            lower, upper = self.keys - self.radius, self.keys + self.radius
        lost = ~np.isfinite(self.radius)  # After an overflow, only fractions can tell.
        lower[lost], upper[lost] = -np.inf, np.inf
        return lower, upper


@np.errstate(all="ignore")
def derive(formula: Formula, *inputs: Scores) -> Derived:
    """The scores of these finite columns. A scale must be positive."""
    if not formula.is_scaled and (found := in_units(*inputs)):
        whole, unit = found  # The formula is then linear in pieces, with a constant to be scaled.
        keys = (formula.value(*whole) + formula.value(*[0] * len(whole)) * (unit - 1)) / unit
        return Derived(keys, formula.ceiling, formula=formula, inputs=inputs)
    ball = formula.value(*(Enclosure(*column.floats()) for column in inputs))
    return Enclosed(
        ball.centre, formula.ceiling, formula=formula, inputs=inputs, radius=ball.radius
    )


def sides(scores: Scores) -> tuple[Scores, Scores]:
    """What a lower and an upper threshold apply to."""
    if not isinstance(scores, Derived) or not scores.formula.ends:
        return scores, scores
    named = dict(zip(scores.formula.roles, scores.inputs, strict=True))
    lower, upper = (derive(RESIDUAL, named[y], named[end]) for y, end in scores.formula.ends)
    return lower, upper


def in_units(*columns: Scores) -> tuple[list[Reals], float] | None:
    """Short decimals as whole numbers of one unit, so that floats subtract them exactly."""
    if not all(map(keys_are_exact, columns)):
        return None
    keys = [column.keys.astype(np.float64, copy=False) for column in columns]
    largest = max(np.abs(x).max(initial=1) for x in keys)
    for unit in (float(10**places) for places in range(13)):
        if largest >= MOST_UNITS / unit:
            break
        if all((np.rint(x[:100] * unit) / unit == x[:100]).all() for x in keys):
            whole = [np.rint(x * unit) for x in keys]
            if all((x / unit == key).all() for x, key in zip(whole, keys, strict=True)):
                return whole, unit
    return None


def keys_are_exact(column: Scores) -> bool:
    """Text of up to 15 characters reads back from its float, unless that is subnormal or 0."""
    if not isinstance(column, Listed):
        return column.keys.dtype == np.float64 or column.keys.dtype.kind in "iu"
    text = getattr(column.items, "str", None)  # A Polars column.
    if text is None or (text.len_bytes().max() or 0) > 15:
        return False
    tiny = column.items.filter(np.abs(column.keys) <= sys.float_info.min)
    return not tiny.str.contains("[eE]").any()
