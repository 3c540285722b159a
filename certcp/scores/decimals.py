"""Whole columns of numbers as integers over one denominator."""

import math
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np

from certcp.errors import LimitError
from certcp.inputs.numbers import rational, shortest
from certcp.scores.columns import Listed, as_finite

MAX_SCALE_DIGITS = 10_000
_SCALE_CEILING = 10**MAX_SCALE_DIGITS
_SHORT = 100
"""So few floats are printed sooner than NumPy finds their digits."""
_PLAIN_DECIMAL = re.compile(r"[+-]?\d{1,50}(?:\.\d{0,50})?(?:e[+-]?\d{1,3})?", re.ASCII)


def scaled_integers(column: Any, name: str) -> tuple[list[int], int]:
    """(integers, scale) such that number i of the column means exactly integers[i] / scale."""
    is_double = type(column) is np.ndarray and column.ndim == 1 and column.dtype == np.float64
    if is_double and len(column) <= _SHORT:
        with suppress(ValueError):  # NaN and inf have no digits, and are named below.
            return _from_decimals(map(shortest, column.tolist()))
    if isinstance(column, list) and _are_plain(column):
        return _from_decimals(column)
    scores = as_finite(column, name)
    if not isinstance(scores, Listed):
        if scores.keys.itemsize > 8:
            return _from_decimals(map(shortest, scores.keys))
        exact = scores.rationals()
        return exact.tops.tolist(), exact.bottom
    if _are_plain(items := list(scores.elements())):
        return _from_decimals(items)
    values = [rational(item, f"{name}[{i}]") for i, item in enumerate(items)]
    scale = common_scale({value.denominator for value in values}, name)
    return [value.numerator * (scale // value.denominator) for value in values], scale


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
