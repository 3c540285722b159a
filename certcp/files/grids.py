"""Delimited text as a grid of text cells that remember their lines."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np
import polars as pl

from certcp.errors import InputError
from certcp.files.delimiters import find_delimiter
from certcp.files.layout import HEAD, Layout, Row, below_rule, find_layout, is_numeral
from certcp.files.reading import Reading

_MARKUP = re.compile(rb"(?m)^\s*(\\begin\{(tabular|longtable)|<(table|html)\b)")
_FENCED = re.compile(rb"(?s)```\w*(\n.*\n)```\s*")
"""A table that was copied from Markdown with its code fence."""
_WIDE, _SLICE = 2 * 10**11, 2**24
"""Polars keeps a buffer for each column of each small piece of a file. Past so many bytes times
columns, those take gigabytes, so the file is read in slices, each copied into snug buffers."""


class Grid(NamedTuple):
    header: Row | None
    cells: pl.DataFrame
    """One String column for each column of the file, and null for a cell that is absent."""
    lines: pl.Series
    delimiter: str = ""
    """Empty for a workbook."""
    first_line: int = 1
    """Below any title and header."""
    totals: Collection[int] = ()
    """A workbook's lines that lie just below a table, or hold a formula of their own column."""
    remarks: tuple[str, ...] = ()
    title: str = ""
    """The text above the header."""


def text_grid(data: bytes, expected: Collection[str], reading: Reading) -> Grid:
    """From UTF-8 whose lines end in a line feed."""
    if not data or data.isspace():
        raise InputError("the file is empty; check the path or the export")
    if _MARKUP.search(data, 0, 1024):
        raise InputError("tables in LaTeX or HTML are not read; use the same table as CSV")
    if fenced := _FENCED.fullmatch(data):
        data = fenced[1]
    lines = list(islice(_lines(data), 4 * HEAD))
    delimiter = reading.delimiter or find_delimiter(lines, expected, reading.decimal)
    if delimiter == " ":
        data = _unpadded(data)
    head = first_rows(_rows(data, delimiter))
    layout = find_layout(head, expected, reading.header_line)
    layout = below_rule(head, layout) if delimiter == "|" else layout
    width = _width(head, layout)
    cells = _in_bulk(data, delimiter, layout.data_line, width) or _row_by_row(
        _rows(data, delimiter), layout, width
    )
    header = (
        _with_row_names(layout.header, head, lines, width) if delimiter != "," else layout.header
    )
    return Grid(header, *cells, delimiter, layout.data_line, title=_title(head, layout))


def grid_of_rows(rows: list[Row], expected: Collection[str], header_line: int | None) -> Grid:
    head = first_rows(rows)
    layout = find_layout(head, expected, header_line)
    cells = _row_by_row(rows, layout, _width(head, layout))
    return Grid(layout.header, *cells, first_line=layout.data_line, title=_title(head, layout))


def first_rows(rows: Iterable[Row]) -> list[Row]:
    return list(islice((row for row in rows if row.filled or row.cells == [""]), HEAD))


def _unpadded(data: bytes) -> bytes:
    """With one space between cells, and none in "# name"."""
    while b"  " in data:
        data = data.replace(b"  ", b" ")
    return data.replace(b" \n", b"\n").replace(b"\n ", b"\n").replace(b"# ", b"#").strip(b" ")


def _with_row_names(
    header: Row | None, head: list[Row], lines: list[str], width: int
) -> Row | None:
    """R leaves its quoted row names out of the header."""
    if header is None or len(header.cells) != width - 1:
        return header
    quoted = all(x.startswith('"') for x in lines[header.line - 1 : header.line + 20] if x.strip())
    named = quoted and any(row.cell(width - 1) for row in head if row.line > header.line)
    return Row(header.line, ["", *header.cells]) if named else header


def _lines(data: bytes) -> Iterator[str]:
    return map(bytes.decode, io.BytesIO(data))


def _rows(data: bytes, delimiter: str) -> Iterator[Row]:
    lines = _lines(data)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != " ", strict=True)
    line = 1
    try:
        for cells in reader:
            if reader.line_num > line and _holds_rows(cells, delimiter):
                raise csv.Error("a quoted cell runs on over lines that look like rows")
            yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        fault = "text follows a quoted cell" if "expected after" in str(error) else error
        raise InputError(f"line {line}: {fault}; check its quotation marks") from None


def _holds_rows(cells: list[str], delimiter: str) -> bool:
    """Whether, without the quotation marks, two of its lines would be rows of this shape."""
    numeric = [place for place, cell in enumerate(cells) if is_numeral(cell)]
    lines = (line.split(delimiter) for line in delimiter.join(cells).split("\n"))
    shapes = ([*map(is_numeral, parts)] for parts in lines if len(parts) == len(cells))
    return sum(any(shape) and all(shape[place] for place in numeric) for shape in shapes) > 1


def _title(head: list[Row], layout: Layout) -> str:
    top = layout.header.line if layout.header else layout.data_line
    return " ".join(cell for row in head if row.line < top for cell in row.cells)


def _width(head: list[Row], layout: Layout) -> int:
    rows = [row for row in head if row.line >= layout.data_line or row is layout.header]
    return max((len(row.cells) for row in rows), default=1)


def _in_bulk(
    data: bytes, delimiter: str, first: int, width: int
) -> tuple[pl.DataFrame, pl.Series] | None:
    """The cells, if Polars finds one row on each line; anything else needs a closer look."""
    if f'{delimiter} "'.encode() in data[: 2**16]:
        return None
    schema = {f"column_{column + 1}": pl.String for column in range(width)}
    read = partial(pl.read_csv, has_header=False, separator=delimiter, schema=schema)
    try:
        if len(data) * width < _WIDE:
            cells = read(data, skip_lines=first - 1)
        else:
            parts = (read(x).rechunk().select(pl.all() + "") for x in _slices(data, first))
            cells = pl.concat(parts)
    except (pl.exceptions.PolarsError, OSError):  # It takes text that starts with x^ for zlib.
        return None
    last = _line_feeds(data) + 1 - data.endswith(b"\n")
    lines = pl.int_range(first, last + 1, dtype=pl.UInt32, eager=True)
    return (cells, lines) if len(lines) == cells.height else None


def _line_feeds(data: bytes) -> int:
    """Five times as fast as `bytes.count`."""
    pieces = np.array_split(np.frombuffer(data, np.uint8), len(data) // 2**18 + 1)
    return sum(int(np.count_nonzero(piece == ord("\n"))) for piece in pieces)


def _slices(data: bytes, first: int) -> Iterator[bytes]:
    """Whole lines, from this one on."""
    stream = io.BytesIO(data)
    for _ in range(first - 1):
        stream.readline()
    while part := stream.read(_SLICE) + stream.readline():
        if part.count(b'"') % 2:
            raise pl.exceptions.ComputeError("the slice may end inside a quoted cell")
        yield part


def _row_by_row(rows: Iterable[Row], layout: Layout, width: int) -> tuple[pl.DataFrame, pl.Series]:
    columns: list[list[str | None]] = [[] for _ in range(width)]
    lines = []
    for row in rows:
        if row.line >= layout.data_line and row.cells:
            if any(cell.strip() for cell in row.cells[width:]):
                raise too_many_cells(row.line, width)
            lines.append(row.line)
            for index, column in enumerate(columns):
                column.append(row.cells[index] if index < len(row.cells) else None)
    series = [pl.Series(str(index), column, pl.String) for index, column in enumerate(columns)]
    return pl.DataFrame(series), pl.Series(lines, dtype=pl.UInt32)


def too_many_cells(line: int, width: int) -> InputError:
    return InputError(
        f"line {line} has more cells than the {width} that the header names; name every column, "
        "even one of row numbers, quote any cell that holds the delimiter, such as a number with "
        "a decimal comma, or pass --delimiter"
    )
