"""The door for matrices: a row for each case, from any container, with nothing rounded."""

from collections.abc import Container, Iterable, Mapping, Set
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from certcp.errors import InputError, brief
from certcp.inputs.columns import Column, is_column, refuse_lazy, unrounded

Rows: TypeAlias = Any
"""A matrix with a row for each case: nested sequences, an array, a pandas or Polars frame, or a
mapping from names to columns. One plain column stands for one feature."""

Row: TypeAlias = Any
"""The features of one case: a sequence, a matrix of one row, or a mapping from names."""


def column_names(rows: Rows, *, one_case: bool = False) -> list[Any] | None:
    """Of a frame or a mapping; or for `one_case`, of a row from pandas."""
    if isinstance(rows, Mapping):
        return list(rows)
    if not hasattr(type(rows), "collect") and hasattr(
        rows, "columns"
    ):  # A lazy frame is refused later.
        return list(rows.columns)
    return list(rows.index) if one_case and hasattr(rows, "iloc") else None


def require_names(given: Container[Any], wanted: Iterable[Any]) -> None:
    if missing := [name for name in wanted if name not in given]:
        raise InputError(
            f"the test features have no column {brief(missing[0])}; "
            "pass the columns that the model was fitted on"
        )


def columns_of(X: Rows, name: str, names: list[Any] | None = None) -> dict[str, Column]:
    """Each column, or those with these names, under what an error would call it."""
    refuse_lazy(X, name)
    if (names := names or column_names(X)) is not None:
        return {f"{name}[{label!r}]": X[label] for label in names}
    return {f"{name}[:, {j}]": column for j, column in enumerate(as_matrix(X, name).T)}


def as_matrix(X: Rows, name: str, *, or_column: bool = True) -> NDArray[Any]:
    """A two-dimensional array. NumPy alone would round mixed columns, or widen rows of float32."""
    refuse_lazy(X, name)
    if hasattr(X, "toarray"):
        raise InputError(f"{name} is sparse; pass {name}.toarray()")
    if (names := column_names(X)) and len(set(map(str, getattr(X, "dtypes", ())))) != 1:
        columns = [entries(X[label], f"{name}[{label!r}]") for label in names]
        matrix = _from_rows(columns, name).T
    elif hasattr(X, "__array__"):
        matrix = X if isinstance(X, np.ma.MaskedArray) else np.asarray(X)
    elif is_column(X) and not isinstance(X, Mapping | Set | bytes):
        matrix = _from_rows(list(X), name)
    else:
        raise InputError(f"{name}={brief(X)} is not a matrix; pass a row for each case")
    if matrix.ndim == 1 and or_column:
        return matrix[:, None]
    if matrix.ndim != 2:
        raise InputError(
            f"{name} is not a matrix: it has shape {matrix.shape}; pass a row for each case"
        )
    return matrix


def entries(row: Row, name: str) -> list[Any]:
    """The values of one case, by position. A lone number is one value."""
    if isinstance(row, Mapping | Set):
        raise InputError(f"{name} is {brief(row)}, which has no positions; pass lists, or a frame")
    if hasattr(row, "to_numpy"):  # To iterate over a series would widen float32.
        row = row.to_numpy()
    return list(row) if is_column(row) else [row]


def _from_rows(rows: list[Any], name: str) -> NDArray[Any]:
    if set(map(type, rows)) == {np.ndarray} and len({(x.dtype, x.shape) for x in rows}) == 1:
        return np.array(rows)
    listed = [x if type(x) is list else entries(x, f"a row of {name}") for x in rows]
    if len(widths := set(map(len, listed))) > 1:
        raise InputError(f"{name} is not a matrix: its rows differ in length; fill in every row")
    flat = unrounded([value for row in listed for value in row])
    return flat.reshape(len(rows), *widths) if rows and is_column(rows[0]) else flat
