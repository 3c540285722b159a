"""Scores worked out from other columns, exact in the decimals that those columns hold.

Floats with an error bound place nearly every score. Only those too close to call are worked out
in fractions, once for each distinct row.

Proof: float-residuals.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Context, DecimalException, Inexact, InvalidOperation, localcontext
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from certcp.exact.float_arrays import Reals
from certcp.exact.floats import U
from certcp.exact.numbers import rational
from certcp.exact.scores import Positions, Scores

_TINY = 2.0**-1070
_MOST_UNITS = 1e14
_UNROUNDED = Context(100, Emin=-400, Emax=400, traps=[Inexact, InvalidOperation])


@dataclass(frozen=True, kw_only=True)
class Derived(Scores):
    """`formula` of each row of `inputs`, which lies within `radius` of its key.

    Where `items` is None, each key means exactly its score, and the formula is not needed.
    """

    formula: Callable[..., Fraction]
    inputs: tuple[Scores, ...]
    radius: Reals

    @property
    def is_scaled(self) -> bool:
        return self.formula is not overshoot and len(self.inputs) == 3

    def element(self, position: int) -> Fraction:
        if self.items is None:
            return rational(self.keys[position], "score")
        return self.formula(*(rational(x.element(position), "cell") for x in self.inputs))

    def elements(self) -> Iterable[Fraction]:
        """Decimals work them out several times sooner, unless one would have to be rounded."""
        with suppress(DecimalException), localcontext(_UNROUNDED) as context:
            cells = [map(context.create_decimal, map(_text, x.elements())) for x in self.inputs]
            return list(map(Fraction, map(self.formula, *cells)))
        return map(self.formula, *map(_fractions, self.inputs))

    def take(self, positions: Positions) -> "Derived":
        inputs = tuple(column.take(positions) for column in self.inputs)
        keys, radius = self.keys[positions], self.radius[positions]
        return replace(self, keys=keys, inputs=inputs, radius=radius)

    def floats(self) -> tuple[Reals, Reals]:
        return super().floats() if self.items is None else (self.keys.copy(), self.radius)

    def _key_bounds(self) -> tuple[Reals, Reals]:
        return self._bounds

    @cached_property
    def _bounds(self) -> tuple[Reals, Reals]:
        with np.errstate(all="ignore"):
            lower, upper = self.keys - self.radius, self.keys + self.radius
        lost = ~np.isfinite(self.radius)  # After an overflow, only fractions can tell.
        lower[lost], upper[lost] = -np.inf, np.inf
        return lower, upper

    def spellings(self) -> tuple[Scores, Positions]:
        if self.items is None:
            return super().spellings()
        codes = [column.spellings()[1].tolist() for column in self.inputs]
        return self._one_of_each(zip(*codes, strict=True))


def _text(cell: object) -> str:
    """What a cell of text or a float64 means; any other is no decimal."""
    if isinstance(cell, float):
        return float.__repr__(cell)
    return cell if isinstance(cell, str) else ""


def _fractions(column: Scores) -> Iterable[Fraction]:
    return (rational(cell, "cell") for cell in column.elements())


def signed_residual(y: Fraction, prediction: Fraction, scale: Fraction | int = 1) -> Fraction:
    return (y - prediction) / scale


def absolute_residual(y: Fraction, prediction: Fraction, scale: Fraction | int = 1) -> Fraction:
    return abs(y - prediction) / scale


def overshoot(y: Fraction, lower: Fraction, upper: Fraction) -> Fraction:
    return max(lower - y, y - upper)


def complement(probability: Fraction) -> Fraction:
    return 1 - probability


def residuals(y: Scores, prediction: Scores, scale: Scores | None, *, signed: bool) -> Derived:
    """(y - prediction) / scale or its size, for finite columns and a positive scale."""
    inputs, formula = [y, prediction], signed_residual if signed else absolute_residual
    if scale is None and (whole := _in_units(y, prediction)):
        (left, right), unit = whole
        return _faithful((left - right if signed else np.abs(left - right)) / unit, formula, inputs)
    with np.errstate(all="ignore"):
        keys, radius = _difference(y, prediction)
        if scale is not None:
            inputs.append(scale)
            divisor, error = scale.floats()
            keys = keys / divisor
            radius = (radius + np.abs(keys) * error) / np.maximum(divisor - error, 0)
            radius = radius * (1 + 16 * U) + 4 * U * np.abs(keys) + _TINY
    keys = keys if signed else np.abs(keys)
    return Derived(keys, (), formula=formula, inputs=tuple(inputs), radius=radius)


def overshoots(y: Scores, lower: Scores, upper: Scores) -> Derived:
    """max(lower - y, y - upper), for finite columns."""
    if whole := _in_units(y, lower, upper):
        (middle, low, high), unit = whole
        return _faithful(
            np.maximum(low - middle, middle - high) / unit, overshoot, [y, lower, upper]
        )
    with np.errstate(all="ignore"):
        (under, under_radius), (over, over_radius) = _difference(lower, y), _difference(y, upper)
    keys, radius = np.maximum(under, over), np.maximum(under_radius, over_radius)
    return Derived(keys, (), formula=overshoot, inputs=(y, lower, upper), radius=radius)


def complements(probabilities: Scores) -> Derived:
    """1 - p, for a column of probabilities."""
    ones = Scores(np.ones(len(probabilities), np.int8))
    scores = residuals(ones, probabilities, None, signed=True)
    return replace(scores, formula=complement, inputs=(probabilities,), ceiling=Fraction(1))


def sides(scores: Scores) -> tuple[Scores, Scores]:
    """What a lower and an upper threshold apply to: for `overshoots`, y less each quantile."""
    if not isinstance(scores, Derived) or scores.formula is not overshoot:
        return scores, scores
    y, lower, upper = scores.inputs
    return residuals(y, lower, None, signed=True), residuals(y, upper, None, signed=True)


def _in_units(*columns: Scores) -> tuple[list[Reals], float] | None:
    """Short decimals as whole numbers of one unit, so that floats subtract them exactly."""
    if not all(map(_keys_are_exact, columns)):
        return None
    keys = [column.keys.astype(np.float64, copy=False) for column in columns]
    largest = max(np.abs(x).max(initial=1) for x in keys)
    for unit in (float(10**places) for places in range(13)):
        if largest >= _MOST_UNITS / unit:
            break
        if all((np.rint(x[:100] * unit) / unit == x[:100]).all() for x in keys):
            whole = [np.rint(x * unit) for x in keys]
            if all((x / unit == key).all() for x, key in zip(whole, keys, strict=True)):
                return whole, unit
    return None


def _keys_are_exact(column: Scores) -> bool:
    """Text of up to 15 characters reads back from its float, unless it underflowed."""
    if column.items is None:
        return column.keys.dtype == np.float64 or column.keys.dtype.kind in "iu"
    text = getattr(column.items, "str", None)  # A Polars column.
    if text is None or (text.len_bytes().max() or 0) > 15:
        return False
    return not column.items.filter(column.keys == 0).str.contains("[eE]").any()


def _faithful(keys: Reals, formula: Callable[..., Fraction], inputs: list[Scores]) -> Derived:
    return Derived(keys, formula=formula, inputs=tuple(inputs), radius=np.zeros(len(keys)))


def _difference(left: Scores, right: Scores) -> tuple[Any, Reals]:
    """The float difference, and a radius that also covers the roundings of key -+ radius."""
    (x, x_radius), (y, y_radius) = left.floats(), right.floats()
    difference = x - y
    return difference, (x_radius + y_radius) * (1 + 16 * U) + 4 * U * np.abs(difference)
