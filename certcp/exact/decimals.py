"""Whole columns of numbers as integers over one denominator, and back."""

import gc
import math
import re
from collections.abc import Iterable
from fractions import Fraction
from functools import cache
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from certcp.errors import LimitError
from certcp.exact.float_arrays import Ints
from certcp.exact.numbers import rational
from certcp.exact.scores import Column, as_finite

MAX_SCALE_DIGITS = 10_000
_SCALE_CEILING = 10**MAX_SCALE_DIGITS
_PLAIN_DECIMAL = re.compile(r"[+-]?\d{1,50}(?:\.\d{0,50})?(?:e[+-]?\d{1,3})?", re.ASCII)


def scaled_integers(column: Column, name: str) -> tuple[list[int], int]:
    """(integers, scale) such that number i of the column means exactly integers[i] / scale."""
    if type(column) is np.ndarray and column.ndim == 1 and column.dtype == np.float64:
        try:
            return _from_decimals(map(repr, column.tolist()))
        except ValueError:
            pass  # NaN and inf have no digits, and are named below.
    if isinstance(column, list) and _are_plain(column):
        return _from_decimals(column)
    scores = as_finite(column, name)
    if scores.items is None:
        if scores.keys.dtype.kind != "f":
            return scores.keys.tolist(), 1
        if scores.keys.dtype == np.float64:
            return _from_decimals(map(repr, scores.keys.tolist()))
        return _from_decimals(map(np.format_float_scientific, scores.keys))
    if _are_plain(items := list(scores.elements())):
        return _from_decimals(items)
    values = [rational(item, f"{name}[{i}]") for i, item in enumerate(items)]
    scale = common_scale({value.denominator for value in values}, name)
    return [value.numerator * (scale // value.denominator) for value in values], scale


def fractions_of(counts: Ints, scale: int) -> NDArray[np.object_]:
    """counts / scale, for counts from 0 to the scale. Equal counts share one Fraction."""
    present = np.zeros(scale + 1, bool)
    present[counts] = True
    tops = present.nonzero()[0]
    common = np.gcd(tops, scale)
    fractions = _blank_fractions(len(tops))
    # The constructor takes several times as long, to check types and to find each gcd again.
    pairs = zip(fractions, (tops // common).tolist(), (scale // common).tolist(), strict=True)
    for fraction, top, bottom in pairs:
        fraction._numerator, fraction._denominator = top, bottom
    codes: Ints = present.cumsum()[counts] - 1
    return fractions[codes]


def _blank_fractions(size: int) -> NDArray[np.object_]:
    """Made with the cycle collector paused, or it would walk the whole heap again and again."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        return np.fromiter(map(object.__new__, repeat(Fraction)), object, size)
    finally:
        if collecting:
            gc.enable()


def common_scale(scales: Iterable[int], name: str) -> int:
    common = 1
    for scale in scales:
        common = math.lcm(common, scale)
        if common > _SCALE_CEILING:
            raise LimitError(
                f"the common denominator of {name} is past the limit of {MAX_SCALE_DIGITS:,} "
                "digits; round the fractions to decimals"
            )
    return common


def _are_plain(items: list[object]) -> bool:
    return all(type(item) is str and _PLAIN_DECIMAL.fullmatch(item) for item in items)


def _from_decimals(texts: Iterable[str]) -> tuple[list[int], int]:
    digits, places = [], []
    for text in texts:
        mantissa, _, exponent = text.partition("e")
        whole, _, part = mantissa.partition(".")
        digits.append(int(whole + part))
        places.append(len(part) - int(exponent) if exponent else len(part))
    most = max([0, *places])
    integers = [x * _ten_to(most - place) for x, place in zip(digits, places, strict=True)]
    return integers, _ten_to(most)


@cache
def _ten_to(power: int) -> int:
    return int(10**power)
