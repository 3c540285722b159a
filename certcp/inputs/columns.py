"""The door for columns: any container of numbers becomes an array, and nothing is rounded."""

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from certcp.errors import InputError, brief
from certcp.inputs.digits import float_digits
from certcp.inputs.numbers import extended, nearest_float, shortest

Column: TypeAlias = Iterable[Any]
"""Any sequence of numbers, NumPy array, or pandas or Polars column."""

Ints: TypeAlias = NDArray[np.int64]
Reals: TypeAlias = NDArray[np.float64]
Positions: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]

_PLAIN = {float, int, Decimal, Fraction}
_TENS = np.array([float(10**power) for power in range(23)])
"""The powers of ten that floats hold exactly."""
_BULK = 20_000
"""More texts than this are read by Polars, which takes a moment to import."""


def one_column(column: Any, name: str) -> Any:
    """The values that a user passed, if they lie in one column and have an order."""
    kind = type(column)
    if kind is list or (kind is np.ndarray and column.ndim == 1):
        return column
    refuse_lazy(column, name)
    if hasattr(kind, "columns"):
        names = list(column.column_names if hasattr(kind, "column_names") else column.columns)
        if len(names) != 1:
            raise InputError(
                f"{name} is a whole data frame, with the columns {brief(names)}; pass one of them"
            )
        return one_column(column[names[0]], name)
    if is_polars(column):  # NumPy has no integers of 128 bits.
        return column.to_list() if type(column.dtype).__name__.endswith("Int128") else column
    if not hasattr(kind, "__array__"):
        if not is_column(column) or isinstance(column, Mapping | bytes | set | frozenset):
            raise InputError(f"{name}={brief(column)} is not a column; pass a list or an array")
        return column
    if isinstance(column, np.ma.MaskedArray) and np.ma.is_masked(column):
        position = np.flatnonzero(np.ma.getmaskarray(column))[0]
        raise InputError(f"{name}[{position}] is masked; fill it in or leave it out")
    if hasattr(kind, "factorize"):  # pandas.
        return column
    array = np.asarray(column)
    if array.shape[1:] not in ((), (1,)) or not array.ndim:
        raise InputError(f"{name} has shape {array.shape}; pass one column")
    return array.reshape(len(array))


def is_polars(column: Column) -> bool:
    return hasattr(type(column), "has_nulls")


def refuse_lazy(values: object, name: str) -> None:
    if hasattr(kind := type(values), "collect"):
        raise InputError(
            f"{name} is a {kind.__name__}, which holds no values yet; call .collect() first"
        )


def is_column(value: object) -> bool:
    """Whether a user passed many values rather than one."""
    return (
        isinstance(value, Iterable) and not isinstance(value, str) and getattr(value, "ndim", 1) > 0
    )


def as_array(column: Column, name: str) -> NDArray[Any]:
    """An array of the same numbers: integers, floats with no NaN, or objects yet to be checked."""
    column = one_column(column, name)
    values = column.to_numpy() if hasattr(column, "to_numpy") else column
    array = values if isinstance(values, np.ndarray) else unrounded(values)
    if array.ndim != 1:  # Polars has columns of arrays.
        raise InputError(f"{name} has shape {array.shape}; pass one column")
    kind = array.dtype.kind
    if kind == "f" and len(array) and math.isnan(np.maximum.reduce(array)):
        raise _missing(name, int(np.isnan(array).argmax()), "NaN")
    if kind in "iuf":
        return array
    if kind not in "bOUT":
        raise InputError(f"{name} holds {array.dtype}; pass real numbers")
    return array.astype(np.int64 if kind == "b" else object, copy=False)


def nearest_floats(items: NDArray[np.object_], name: str) -> Reals:
    """The float nearest to what each item means."""
    listed, floats = items.tolist(), np.full(len(items), np.nan)
    kinds = set(map(type, listed))
    if kinds == {str} and (text := "".join(listed)).isascii() and "_" not in text:
        kinds = {float}  # Then float() and Polars read no text that the door would refuse.
        if len(listed) > _BULK:
            import polars as pl

            floats = pl.Series(listed).cast(pl.Float64, strict=False).to_numpy(writable=True)
    if kinds <= _PLAIN:
        with suppress(ValueError, OverflowError):  # The loop below reads or names what is left.
            unread = np.isnan(floats)
            floats[unread] = items[unread].astype(np.float64)
    for position in np.isnan(floats).nonzero()[0].tolist():
        item = listed[position]
        if item is None or (isinstance(item, float) and math.isnan(item)):
            raise _missing(name, position, "missing" if item is None else "NaN")
        floats[position] = nearest_float(extended(item, f"{name}[{position}]"))
    return floats


def unrounded(column: Column) -> NDArray[Any]:
    """An array of Python's values. NumPy alone would round a mixed list to floats."""
    items = column if isinstance(column, Sequence) else list(column)
    kinds = set(map(type, items))
    if kinds <= {float, np.float64}:
        return np.fromiter(items, np.float64, len(items))
    if kinds == {int}:
        with suppress(OverflowError):
            return np.fromiter(items, np.int64, len(items))
    if len(kinds) == 1 and issubclass(type(items[0]), np.number):
        return np.array(items)
    if arrays := {x for x in kinds if hasattr(x, "__array__") and not issubclass(x, np.generic)}:
        items = [np.asanyarray(x)[()] if type(x) in arrays else x for x in items]  # No dimensions.
    return np.fromiter(items, object, len(items))


def _missing(name: str, position: int, what: str) -> InputError:
    return InputError(f"{name}[{position}] is {what}; fix it or leave it out, which changes n")


def widened(array: NDArray[Any]) -> NDArray[Any]:
    """Narrow floats as the float64 of the same meaning: float32 0.1 is 0.1, not 0.100000001.

    Proof: shortest-digits.
    """
    if array.dtype.kind != "f" or array.dtype.itemsize >= 8:
        return array
    found = array.astype(np.float64)
    ordinary = np.isfinite(array) & (array != 0)
    digits, powers = float_digits(narrow := array[ordinary])
    tens = _TENS.take(np.abs(powers), mode="clip")
    wide = np.where(powers < 0, digits / tens, digits * tens)
    far = np.abs(powers) >= len(_TENS)
    values, codes = np.unique(narrow[far], return_inverse=True)
    wide[far] = np.fromiter(map(float, map(shortest, values)), float)[codes]
    found[ordinary] = wide
    return found
