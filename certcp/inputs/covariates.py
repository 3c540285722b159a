"""Covariates as float64. They only set kernel weights, which are then taken as exact data."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from certcp.errors import InputError, brief
from certcp.inputs.columns import Reals
from certcp.inputs.matrices import as_matrix, column_names
from certcp.inputs.numbers import Number, nearest_float, rational

LARGEST = 1e100
"""With covariates and 1 / bandwidth below this, no distance overflows."""


def covariate_rows(X: Any, size: int) -> Reals:
    """A row for each of `size` cases. One plain column stands for one covariate."""
    rows = _floats(X if X is None or hasattr(X, "columns") else as_matrix(X, "X"), "X")
    if len(rows) != size or not rows.shape[1]:
        raise InputError(f"X has shape {rows.shape} for {size} scores; pass a row for each score")
    if not (usable := np.abs(rows) <= LARGEST).all():
        row, column = np.argwhere(~usable)[0]
        raise _unusable(f"X[{row}, {column}]", rows[row, column])
    return rows


def covariate_row(x: Any) -> list[float]:
    """The covariates of one case."""
    array = _floats(x, "x")
    if not array.size or (array.ndim > 1 and array.size != array.shape[-1]):
        raise InputError(f"x has shape {array.shape}; pass the covariates of one case")
    row: list[float] = array.ravel().tolist()
    for value in row:
        if not -LARGEST <= value <= LARGEST:
            raise _unusable(f"x[{row.index(value)}]", value)
    return row


def covariate_names(values: Any, *, one_case: bool) -> list[str] | None:
    """A frame's columns, or the index of a pandas row, if they are all words."""
    names = None if type(values) is np.ndarray else column_names(values, one_case=one_case)
    return names if names and len({x for x in names if isinstance(x, str)}) == len(names) else None


def order_by_name(given: Sequence[str], known: Sequence[str]) -> list[int]:
    """Where each of the known covariates is among those given."""
    if set(given) != set(known):
        raise InputError(
            f"the covariates are {brief(list(given))} but earlier cases have {brief(list(known))}; "
            "pass the same ones"
        )
    return list(map(given.index, known))


def check_width(width: int, expected: int) -> None:
    if width != expected:
        raise InputError(
            f"there are {width} covariates but earlier cases have {expected}; pass the same ones"
        )


def as_bandwidth(value: Number) -> float:
    bandwidth = nearest_float(rational(value, "bandwidth"))
    if not 1 / LARGEST <= bandwidth <= LARGEST:
        raise InputError(f"bandwidth={brief(value)} is not usable; pass one from 1e-100 to 1e100")
    return bandwidth


def _floats(values: Any, name: str) -> Reals:
    if type(values) is np.ndarray and values.dtype == np.float64:
        return values
    if values is None:
        raise InputError(f"{name} is missing; a localized method needs each case's covariates")
    try:
        if isinstance(values, Mapping) or np.ma.is_masked(values):
            raise TypeError
        if (array := np.asarray(values)).dtype.kind not in "biufOUT":
            raise TypeError
        return array.astype(np.float64)
    except (TypeError, ValueError, OverflowError):
        raise InputError(
            f"{name}={brief(values)} is not an array of real numbers; encode or fill in the others"
        ) from None


def _unusable(name: str, value: float) -> InputError:
    return InputError(f"{name} is {value}; covariates must be finite and within +-1e100")
