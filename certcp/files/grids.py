"""Text files and workbooks as grids of text cells that remember their lines."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import polars as pl

from certcp.errors import InputError, brief
from certcp.files.delimiters import find_delimiter
from certcp.files.layout import HEAD, Layout, Row, find_layout, is_numeral

_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252"]


class Reading(NamedTuple):
    """What a user may say where a file alone is ambiguous."""

    delimiter: str | None = None
    decimal: str | None = None
    header_line: int | None = None
    """0 if there is no header."""
    sheet: str | None = None
    encoding: str | None = None


class Grid(NamedTuple):
    header: Row | None
    cells: pl.DataFrame
    """One String column for each column of the file, and null for a cell that is absent."""
    lines: pl.Series
    delimiter: str = ""


def text_grid(raw: bytes, expected: Collection[str], reading: Reading) -> Grid:
    from charset_normalizer import from_bytes

    encodings = [reading.encoding] if reading.encoding else _ENCODINGS
    decoded = from_bytes(raw, threshold=1.0, cp_isolation=encodings).best()
    if decoded is None or "\0" in (text := str(decoded)):
        raise InputError(
            "this is not text in a known encoding; pass --encoding, or save it as CSV in UTF-8"
        )
    if not text or text.isspace():
        raise InputError("the file is empty; check the path or the export")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    lines = [match[0] for match in islice(re.finditer(r".*\n?", text), 4 * HEAD)]
    delimiter = reading.delimiter or find_delimiter(lines, expected, reading.decimal)
    if delimiter == " ":
        text = re.sub(r"(?m)^ +| +$|(?<=[ #]) +", "", text)  # Padding, and the gap in "# name".
    head = _head(_rows(text, delimiter))
    layout = find_layout(head, expected, reading.header_line)
    width = _width(head, layout)
    return Grid(
        _with_row_names(layout.header, lines, width, delimiter),
        *(
            _in_bulk(text, delimiter, layout.data_line, width)
            or _row_by_row(_rows(text, delimiter), layout, width)
        ),
        delimiter,
    )


def workbook_grid(raw: bytes, expected: Collection[str], reading: Reading) -> Grid:
    # Polars' own reader rounds a number to nine places when its column also holds text.
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names
        }
    except CalamineError as error:
        raise InputError(f"the workbook cannot be read ({error}); save it again") from None
    names = [name for name, sheet in sheets.items() if sheet.height]
    chosen = [name for name in names if reading.sheet in (None, name)]
    if len(chosen) != 1:
        raise InputError(f"choose a sheet with --sheet, from {', '.join(map(brief, names))}")
    values: list[list[Any]] = sheets[chosen[0]].to_python(
        skip_empty_area=False, preserve_errors=True
    )
    rows = [Row(line, list(map(_cell_text, cells))) for line, cells in enumerate(values, 1)]
    head = _head(rows)
    layout = find_layout(head, expected, reading.header_line)
    return Grid(layout.header, *_row_by_row(rows, layout, _width(head, layout)))


def _with_row_names(header: Row | None, lines: list[str], width: int, delimiter: str) -> Row | None:
    """R leaves its quoted row names out of the header."""
    if header is None or len(header.cells) != width - 1:
        return header
    rows = [line for line in lines[header.line - 1 : header.line + 20] if line.strip()]
    named = delimiter != "," and all(line.startswith('"') for line in rows)
    return Row(header.line, ["", *header.cells]) if named else header


def _cell_text(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return str(getattr(value, "value", value))  # An error cell has a value such as #N/A.


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    lines = (match[0] for match in re.finditer(r".*\n|.+", text))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != " ", strict=True)
    line = 1
    try:
        for cells in reader:
            if reader.line_num > line and _holds_rows(cells, delimiter):
                raise csv.Error("a quoted cell runs on over lines that look like rows")
            yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line}: {error}; check its quotation marks") from None


def _holds_rows(cells: list[str], delimiter: str) -> bool:
    inner = (line.split(delimiter) for cell in cells if "\n" in cell for line in cell.split("\n"))
    return any(len(parts) == len(cells) and any(map(is_numeral, parts)) for parts in inner)


def _head(rows: Iterable[Row]) -> list[Row]:
    return list(islice((row for row in rows if row.filled or row.cells == [""]), HEAD))


def _width(head: list[Row], layout: Layout) -> int:
    rows = [row for row in head if row.line >= layout.data_line or row is layout.header]
    return max((len(row.cells) for row in rows), default=1)


def _in_bulk(
    text: str, delimiter: str, first: int, width: int
) -> tuple[pl.DataFrame, pl.Series] | None:
    """The cells, if Polars finds one row on each line; anything else needs a closer look."""
    if f'{delimiter} "' in text[: 2**16]:
        return None
    data = text.encode()
    try:
        cells = pl.read_csv(
            data,
            has_header=False,
            separator=delimiter,
            skip_lines=first - 1,
            schema={f"column_{column + 1}": pl.String for column in range(width)},
        )
    except pl.exceptions.PolarsError:
        return None
    lines = pl.int_range(first, data.count(b"\n") + 2 - data.endswith(b"\n"), eager=True)
    return (cells, lines) if len(lines) == cells.height else None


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
    return pl.DataFrame(series), pl.Series(lines, dtype=pl.Int64)


def too_many_cells(line: int, width: int) -> InputError:
    return InputError(
        f"line {line} has more cells than the {width} that the header names; "
        "quote any cell that holds the delimiter, such as a number with a decimal comma, "
        "or pass --delimiter"
    )
