"""Formats that state their own columns and rows: Parquet, Feather, NumPy's files and JSON."""

import io
import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from certcp.errors import InputError, brief
from certcp.files.reading import read_bytes

Columns = tuple[list[str], pl.DataFrame]

_JSON_SHAPE = 'write a list of rows like [{"score": 1.5}, {"score": 2}], or save it as CSV'
_OWN_KEYS = ("kind", "accept_rule", "assumption")


def is_binary(raw: bytes) -> bool:
    """An .npz is a zip archive, as a workbook is, whose first member is an .npy."""
    first_member = raw[30 : 30 + int.from_bytes(raw[26:28], "little")]
    is_npz = raw.startswith(b"PK\x03\x04") and first_member.endswith(b".npy")
    return is_npz or raw.startswith((b"PAR1", b"ARROW1", b"\x93NUMPY"))


@contextmanager
def _damage_is_bad_input() -> Iterator[None]:
    try:
        yield
    # A damaged file can raise nearly anything in either library, and a panic is no Exception.
    except (Exception, pl.exceptions.PanicException) as error:
        raise InputError(f"not a readable table ({brief(error)}); save it again") from None


@_damage_is_bad_input()
def binary_columns(raw: bytes) -> Columns:
    if raw.startswith((b"PAR1", b"ARROW1")):
        cells = pl.read_parquet(raw) if raw.startswith(b"PAR1") else pl.read_ipc(raw)
    elif isinstance(loaded := np.load(io.BytesIO(raw), allow_pickle=False), np.ndarray):
        cells = _of_array(loaded, "")
    else:
        parts = {name: _of_array(loaded[name], name) for name in loaded}
        if len({part.height for part in parts.values()}) > 1:
            heights = ", ".join(f"{name} {part.height}" for name, part in parts.items())
            raise ValueError(f"arrays of unequal rows: {heights}")
        cells = pl.DataFrame([column for part in parts.values() for column in part])
    if pl.Object in cells.dtypes:
        raise ValueError("a column holds neither numbers nor text")
    return cells.columns, cells


def _of_array(array: Any, name: str) -> pl.DataFrame:
    """The columns of a matrix p in an archive are p_0, p_1, ...; those of a lone one 1, 2, ..."""
    if array.ndim not in (1, 2) or array.dtype.kind == "c":
        raise ValueError(f"{name or 'it'} holds {array.dtype} in shape {array.shape}")
    if array.dtype.kind == "f" and array.dtype.itemsize > 8:
        array = array.astype(str)  # Polars has no wider float.
    cells = pl.from_numpy(array.astype(array.dtype.newbyteorder("=")), orient="row")
    numbered = [f"{name}_{i}" if name else str(i + 1) for i in range(cells.width)]
    cells.columns = array.dtype.names or ([name] if name and array.ndim == 1 else numbered)
    return cells


def frame_columns(frame: Any) -> pl.DataFrame:
    """Of a data frame or a dictionary of columns. A missing value stays one."""
    if isinstance(frame, pl.DataFrame):
        return frame
    try:
        return pl.DataFrame([_series(str(name), frame[name]) for name in frame])
    except (TypeError, ValueError, LookupError, pl.exceptions.PolarsError):
        raise InputError(
            f"{brief(frame)} is not a table; pass a path, a data frame or a dictionary of columns "
            "of one length"
        ) from None


def _series(name: str, column: Any) -> pl.Series:
    array = column if isinstance(column, list | tuple) else np.asarray(column)
    if isinstance(array, np.ndarray) and array.dtype.kind in "iuf":
        return pl.Series(name, array)
    gaps = column.isna().tolist() if hasattr(column, "isna") else [x is None for x in array]
    cells = [None if gap else _cell(x) for x, gap in zip(array, gaps, strict=True)]
    return pl.Series(name, cells, pl.String)


def _cell(value: Any) -> str:
    return str(value.tolist() if isinstance(value, np.ndarray) else value)


def folder_columns(folder: Path) -> Columns:
    """The parts of a Parquet data set. A folder named like day=3 gives its parts that column."""
    if (folder / "_delta_log").exists():
        raise InputError("a Delta table keeps rows that were deleted; export it as Parquet")
    found = (x for x in sorted(folder.rglob("*")) if x.is_file())
    parts = [x for x in found if not any(name[0] in "._" for name in x.relative_to(folder).parts)]
    for other in (part for part in parts if not read_bytes(part).startswith(b"PAR1")):
        raise InputError(f"{other.name} is not Parquet; name a file, or a folder of Parquet parts")
    if not parts:
        raise InputError("the folder holds no Parquet file; check the path")
    with _damage_is_bad_input():
        cells = pl.scan_parquet(parts, glob=False, hive_partitioning=True).collect()
    return cells.columns, cells


def json_columns(data: bytes) -> Columns:
    """Rows, columns or a list of numbers, whole or a row to a line. Numbers keep their digits."""
    try:
        try:
            document = _parsed(data.decode())
        except json.JSONDecodeError as error:
            if error.msg != "Extra data":
                raise
            document = [_line(*x) for x in enumerate(data.splitlines(), 1) if x[1].strip()]
        rows = _rows(document)
        names = list(dict.fromkeys(name for row in rows for name in row))
        columns = {
            str(place): [None if (cell := row.get(name)) is None else str(cell) for row in rows]
            for place, name in enumerate(names)
        }
        return names, pl.DataFrame(columns, dict.fromkeys(columns, pl.String))
    except (ValueError, RecursionError) as error:
        raise InputError(f"not a table in JSON ({error}); {_JSON_SHAPE}") from None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A repeated key would hide a row or a cell."""
    if len(found := dict(pairs)) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {brief(key)} repeats")
    return found


_parsed = json.JSONDecoder(
    parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=_object
).decode


def _line(number: int, line: bytes) -> Any:
    try:
        return _parsed(line.decode())
    except json.JSONDecodeError as error:
        raise ValueError(f"line {number}: {error.msg}") from None


def _rows(document: Any) -> list[dict[str, Any]]:
    if isinstance(document, list):
        if len({type(row) for row in document if isinstance(row, dict | list)}) > 1:
            raise ValueError("some rows are lists and some are objects")
        return [row if isinstance(row, dict) else _numbered(row) for row in document]
    if isinstance(document.get("rows"), list):  # As certcp writes it.
        beside = {key: x for key, x in document.items() if key not in ("rows", *_OWN_KEYS)}
        for name in (name for name, x in beside.items() if isinstance(x, list | dict)):
            raise ValueError(f"{brief(name)} holds more data beside the rows")
        return [beside | row for row in _rows(document["rows"])]
    if document.keys() - {"index"} == {"columns", "data"}:  # pandas' orient="split".
        return [dict(zip(document["columns"], row, strict=True)) for row in document["data"]]
    if document.keys() == {"schema", "data"}:  # Its orient="table".
        return _rows(document["data"])
    first = next(iter(document.values()), None)
    unnamed = isinstance(first, dict) and all(map(str.isdigit, first))
    if all(map(str.isdigit, document)) and not unnamed:  # A Series, or a frame by its index.
        return _rows(list(document.values()))
    columns = [x if isinstance(x, dict) else _numbered(x) for x in document.values()]
    if any(column.keys() != columns[0].keys() for column in columns):
        raise ValueError("its columns differ in their rows")
    return [dict(zip(document, (x[row] for x in columns), strict=True)) for row in columns[0]]


def _numbered(cells: Any) -> dict[str, Any]:
    return {str(i): x for i, x in enumerate(cells if isinstance(cells, list) else [cells], 1)}
