"""The decimals that whole arrays of floats or of text mean, as digits * 10**powers.

Proof: shortest-digits.
"""

from decimal import Decimal
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from certcp.inputs.numbers import shortest

Digits: TypeAlias = tuple[NDArray[Any], NDArray[np.int64]]

_LEAST, _MOST = -1074, 971
"""The spacings of floats are 2 to these powers, and to those between."""
_POINT = 56
_DOUBT = 2.0**-40
_BLOCK = 2**13
"""So many floats stay in the processor's cache from one pass over them to the next."""
_PLACES = 400


def float_digits(floats: NDArray[Any]) -> Digits:
    """`shortest` of each of a column of finite floats of 16, 32 or 64 bits."""
    digits, powers = np.empty((2, len(floats)), np.int64)
    unsure = np.empty(len(floats), bool)
    for start in range(0, len(floats), _BLOCK):
        span = slice(start, start + _BLOCK)
        digits[span], powers[span], unsure[span] = _nearest_short(np.abs(floats[span]))
    if unsure.any():
        sizes, codes = np.unique(np.abs(floats[unsure]), return_inverse=True)
        digits[unsure], powers[unsure] = np.array(list(map(_printed, sizes)))[codes].T
    return np.where(floats < 0, -digits, digits), np.where(digits == 0, 0, powers)


def _nearest_short(sizes: NDArray[Any]) -> tuple[NDArray[Any], ...]:
    """Digits, powers, and which of them are too close to call.

    In the unit that makes a float's spacing lie from 1 to 10, its decimal is the multiple of 10
    within half a spacing if there is one, and otherwise the nearest whole number.
    """
    kind = np.finfo(sizes.dtype)
    bits = sizes.view(f"i{sizes.itemsize}").astype(np.int64, copy=False)
    binade = np.maximum((bits >> kind.nmant) - 1, 0)
    steps = bits - (binade << kind.nmant)  # The float is so many of its spacings.
    entry = binade + (kind.minexp - kind.nmant - _LEAST)
    powers, spacing, leading, trailing = (column.take(entry) for column in _spacings())

    base = (steps * spacing / 10).astype(np.int64) * 10
    wrapped = steps.view(np.uint64) * leading - (base.view(np.uint64) << np.uint64(_POINT))
    rest = wrapped.view(np.int64) * 2.0**-_POINT + steps * trailing
    tens, ones = np.rint(rest / 10) * 10, np.rint(rest)
    spare = spacing / 2 - np.abs(rest - tens)
    digits = base + (ones + (tens - ones) * (spare > 0)).astype(np.int64)

    unsure = (np.abs(spare) < _DOUBT) | ((spare < 0) & (np.abs(rest - ones) > 0.5 - _DOUBT))
    # Below a power of two, the spacing is half as wide.
    unsure |= (steps == 1 << kind.nmant) & (spare < spacing / 4 + _DOUBT)
    for zeros in (16, 8, 4, 2, 1):
        fewer = digits // 10**zeros
        if (divides := fewer * 10**zeros == digits).any():
            digits += (fewer - digits) * divides
            powers += zeros * divides
    return digits, powers, unsure


@cache
def _spacings() -> tuple[NDArray[Any], ...]:
    """For each spacing g * 10**power, with 1 <= g < 10: the power, g, and g in two parts."""
    rows = []
    for exponent in range(_LEAST, _MOST + 1):
        power = exponent * 30103 // 100000
        top = 10 ** max(-power, 0) << max(exponent, 0)
        bottom = 10 ** max(power, 0) << max(-exponent, 0)
        leading, rest = divmod(top << _POINT, bottom)
        rows.append((power, top / bottom, leading, rest / (bottom << _POINT)))
    kinds = np.int64, np.float64, np.uint64, np.float64
    return tuple(map(np.array, zip(*rows, strict=True), kinds))


def _printed(size: Any) -> tuple[int, int]:
    _, digits, power = Decimal(shortest(size)).as_tuple()
    return int("".join(map(str, digits))), int(power)


def text_digits(text: Any) -> Digits | None:
    """Of a Polars column of text that reads as floats; None past 38 digits or 400 places."""
    import polars as pl

    parts = text.str.replace("E", "e", literal=True).str.splitn("e", 2).struct.unnest()
    mantissa, exponent = parts.get_columns()
    digits = mantissa.str.replace(".", "", literal=True).cast(pl.Int128, strict=False)
    places = mantissa.str.len_bytes() - mantissa.str.find(".", literal=True) - 1
    powers = exponent.fill_null("0").cast(pl.Int64, strict=False) - places.fill_null(0)
    if digits.has_nulls() or not powers.is_between(-_PLACES, _PLACES).fill_null(False).all():
        return None
    if digits.is_between(1 - 2**63, 2**63 - 1).all():
        return digits.cast(pl.Int64).to_numpy(), powers.to_numpy()
    return np.array(digits.to_list(), object), powers.to_numpy()
