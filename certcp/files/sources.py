"""From a source, whatever its format, to a `Sheet`."""

import csv
import os
import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

from certcp.errors import InputError
from certcp.files.frames import frame_columns
from certcp.files.grids import Grid, text_grid
from certcp.files.json_tables import json_columns
from certcp.files.reading import Reading, as_utf8, read_bytes, source_name, unzipped
from certcp.files.rows import column_names, refuse_doubtful_rows, without_blank_rows
from certcp.files.sheets import Sheet
from certcp.files.structured import binary_columns, folder_columns, is_binary
from certcp.files.workbooks import workbook_grid

Source: TypeAlias = Any
"""A path, "-" for standard input, a data frame, a dictionary of columns, or an array."""

_JSON = re.compile(
    rb'\s*((\[\s*)?\{|\[\s*\[)\s*"|(\s*\[)+\s*(-?([0-9][0-9.eE+-]*|Infinity)|null|NaN)\s*[],]'
)
_ENDS = re.compile(rb"(?:.*\n){2}.*?lower([,;\t]).*upper")
"""The third line of a header that sktime wrote, and its delimiter."""


def is_path(source: Source) -> bool:
    return isinstance(source, str | os.PathLike)


def read_sheet(
    source: Source,
    expected: Collection[str] = (),
    reading: Reading | None = None,
    *,
    shared: bool = False,
) -> Sheet:
    """Read a source. `expected` names tell a header from a title.

    An option that this kind of source has no use for is refused, unless it is `shared` with
    another. A sheet that was read before stays as it is.

    In a folder, names that start with _ or . are passed over. In JSON, if an expected column is
    only in a record's list of objects, each of those is a row, and "record" numbers its record.
    """
    if isinstance(source, Sheet):
        return source
    reading = reading or Reading()

    def takes(kind: str, *options: str) -> None:
        for option, value in vars(reading).items():
            if value is not None and option not in options and not shared:
                raise InputError(
                    f"{kind} has no use for --{option.replace('_', '-')}; leave it out"
                )

    if not is_path(source):
        takes("a data frame", "decimal")
        return replace(Sheet.of("the data frame", frame_columns(source)), decimal=reading.decimal)
    name = source_name(source)
    data = b"" if (is_folder := source != "-" and Path(source).is_dir()) else read_bytes(source)
    try:
        if is_folder:
            takes("a binary table", "decimal")
            return replace(Sheet.of(name, folder_columns(Path(source))), decimal=reading.decimal)
        if is_binary(data := unzipped(data)):
            takes("a binary table", "decimal")
            cells, remarks = binary_columns(data, expected)
            return replace(Sheet.of(name, cells), decimal=reading.decimal, remarks=tuple(remarks))
        if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            takes("a workbook", "decimal", "header_line", "sheet")
            return _from_grid(name, workbook_grid(data, expected, reading), expected, reading)
        data = as_utf8(data, reading.encoding)
        if _JSON.match(data):
            takes("JSON", "decimal", "encoding")
            names, cells, placeholders = json_columns(data, expected)
            sheet = replace(Sheet.of(name, cells), names=names, placeholders=placeholders)
            return replace(sheet, decimal=reading.decimal)
        takes("delimited text", "delimiter", "decimal", "header_line", "encoding")
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if reading.header_line is None and (ends := _ENDS.match(data[: 2**16])):
            data = _with_one_header(data, ends[1].decode())
        grid = text_grid(data, expected, reading)
        del data  # As large as the file.
        return _from_grid(name, grid, expected, reading)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _with_one_header(data: bytes, delimiter: str) -> bytes:
    """sktime's three header lines as one, with names like y_0.9_lower. No row changes its line."""
    *top, rest = data.split(b"\n", 4)
    head = list(csv.reader((line.decode() for line in top), delimiter=delimiter))
    if len(head) < 4 or len(set(map(len, head))) > 1 or not {"lower", "upper"} <= set(head[2]):
        return data
    if not re.fullmatch(r"0[.,]\d+", head[1][head[2].index("lower")]):
        return data
    levels = [cell.replace(",", ".") for cell in head[1]]
    names = ["_".join(filter(None, x)) for x in zip(head[0], levels, head[2], strict=True)]
    names_index = not any(cell for name, cell in zip(names[1:], head[3][1:], strict=True) if name)
    if names_index:
        names = [name or index for name, index in zip(names, head[3], strict=True)]
    header = delimiter.join('"' + name.replace('"', '""') + '"' for name in names).encode()
    lines = [b"", header] if names_index else [header, top[3]]
    return b"\n".join([b"", b"", *lines, rest])


def _from_grid(source: str, grid: Grid, expected: Collection[str], reading: Reading) -> Sheet:
    unit = "line" if grid.delimiter else "row"
    grid, blanks = without_blank_rows(grid)
    names = column_names(grid)
    if reading.header_line is None:
        refuse_doubtful_rows(grid, expected, unit)
    remarks = list(grid.remarks)
    if (top := grid.header.line if grid.header else grid.first_line) > 1:
        remarks.append(f"{'header on' if grid.header else 'data from'} {unit} {top}")
    if blanks:
        remarks.append(f"{blanks} blank {'row' if blanks == 1 else 'rows'} passed over")
    cells, notation = grid.cells[:, : len(names)], (reading.decimal, grid.delimiter)
    return Sheet(
        source,
        names,
        cells,
        grid.lines,
        unit,
        *notation,
        tuple(remarks),
        expected,
        title=grid.title,
    )
