"""Formats that state their own columns and rows: Parquet, .npy and JSON."""

import io
import json

import numpy as np
import polars as pl

from certcp.errors import InputError, brief

_JSON_SHAPE = 'write a list of rows like [{"score": 1.5}, {"score": 2}], or save it as CSV'
_OWN_KEYS = ("kind", "accept_rule", "assumption")


def binary_columns(raw: bytes) -> tuple[list[str], pl.DataFrame]:
    try:
        if raw.startswith(b"PAR1"):
            cells = pl.read_parquet(raw)
            names = cells.columns
        else:
            array = np.load(io.BytesIO(raw), allow_pickle=False)
            if array.ndim not in (1, 2) or array.dtype.kind == "c":
                raise ValueError(f"it holds {array.dtype} in shape {array.shape}")
            if array.dtype.kind == "f" and array.dtype.itemsize > 8:
                array = array.astype(str)  # Polars has no wider float.
            cells = pl.from_numpy(array.astype(array.dtype.newbyteorder("=")), orient="row")
            names = list(array.dtype.names or map(str, range(1, cells.width + 1)))
        if pl.Object in cells.dtypes:
            raise ValueError("a column holds neither numbers nor text")
    # A damaged file can raise nearly anything in either library, and a panic is no Exception.
    except (Exception, pl.exceptions.PanicException) as error:
        raise InputError(f"not a readable table ({brief(error)}); save it again") from None
    return names, cells


def json_columns(data: bytes) -> tuple[list[str], pl.DataFrame]:
    """A list of rows, alone or under "rows" as certcp writes it. Numbers keep their digits.

    A value beside the rows, such as a level, is a column that they all have.
    """
    try:
        document = json.loads(data, parse_float=str, parse_int=str, parse_constant=str)
        rows = document.get("rows") if isinstance(document, dict) else document
        if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
            raise ValueError("it holds no list of rows")
        beside = document if isinstance(document, dict) else {}
        for name in (key for key in beside if key not in ("rows", *_OWN_KEYS)):
            if isinstance(beside[name], list | dict):
                raise ValueError(f"{brief(name)} holds more data beside the rows")
            rows = [{name: beside[name]} | row for row in rows]
        names = list(dict.fromkeys(name for row in rows for name in row))
        columns = {
            str(place): [None if (cell := row.get(name)) is None else str(cell) for row in rows]
            for place, name in enumerate(names)
        }
        return names, pl.DataFrame(columns, dict.fromkeys(columns, pl.String))
    except (ValueError, RecursionError) as error:
        raise InputError(f"not a table in JSON ({error}); {_JSON_SHAPE}") from None
