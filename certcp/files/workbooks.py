"""A sheet of a workbook as a grid.

Polars' own reader is not used: it rounds a number to nine places when its column also holds text.
"""

import io
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cache
from typing import Any

import polars as pl

from certcp.errors import InputError, brief
from certcp.files.formulas import UNCALCULATED, read_formulas
from certcp.files.grids import Grid, first_rows, grid_of_rows
from certcp.files.layout import Row, canonical, is_numeral
from certcp.files.reading import Reading


def workbook_grid(raw: bytes, expected: Collection[str], reading: Reading) -> Grid:
    from python_calamine import CalamineError, CalamineWorkbook

    has_tables = b"xl/tables/" in raw  # Only xlsx has them, and others refuse to be asked.
    merges = b"opendocument" not in raw[:100]
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw), load_tables=has_tables)
        sheets = {x: book.get_sheet_by_name(x, load_merged_cells=merges) for x in book.sheet_names}
        tables = list(map(book.get_table_by_name, book.table_names or ())) if has_tables else []
    except (CalamineError, pl.exceptions.PanicException) as error:
        raise InputError(
            f"this is a damaged workbook, or an archive that must be unpacked first ({error})"
        ) from None
    filled = {name: sheet for name, sheet in sheets.items() if sheet.height}
    rows_of = cache(lambda name: _rows(filled[name]))
    name = _choose(list(filled), lambda x: _may_hold_data(rows_of(x), expected), reading.sheet)
    rows, (stale, summaries) = rows_of(name), read_formulas(raw, name)
    if stale:
        rows = [
            Row(line, [UNCALCULATED if (line, j) in stale else x for j, x in enumerate(cells)])
            for line, cells in rows
        ]
    grid = grid_of_rows(rows, expected, reading.header_line)
    notes = [] if reading.sheet else [other for other in filled if other != name]
    words = (cell for other in notes for row in first_rows(rows_of(other)) for cell in row.cells)
    return grid._replace(
        # A table's row of totals need not say so, and lies just below the table's own range.
        totals=[*summaries, *(x.end[0] + 2 for x in tables if x.sheet == name and x.end)],
        remarks=(f"sheet {brief(name)}",) if len(filled) > 1 else (),
        title=" ".join([name, grid.title, *words]),
    )


def _choose(sheets: list[str], may_hold_data: Callable[[str], bool], asked: str | None) -> str:
    """The sheet that was asked for, or else the only one that is more than notes."""
    if not sheets:
        raise InputError("the workbook is empty; check the path or the export")
    if asked is not None:
        chosen = [name for name in sheets if name.casefold() == asked.casefold()]
    else:
        chosen = [x for x in sheets if len(sheets) == 1 or may_hold_data(x)]
    if len(chosen) != 1:
        raise InputError(f"choose a sheet with --sheet, from {', '.join(map(brief, sheets))}")
    return chosen[0]


def _may_hold_data(rows: list[Row], expected: Collection[str]) -> bool:
    wanted = set(map(canonical, expected))
    cells = (cell for row in first_rows(rows) for cell in row.cells)
    return any(is_numeral(cell) or canonical(cell) in wanted for cell in cells)


def _rows(sheet: Any) -> list[Row]:
    from python_calamine import MergedCellsNotSupported

    top, left = sheet.start  # The empty rows above may be a million, so they are not made.
    values = enumerate(sheet.to_python(preserve_errors=True), top + 1)
    rows = [Row(line, [""] * left + list(map(_cell_text, cells))) for line, cells in values]
    with suppress(MergedCellsNotSupported):
        for (row, first), (_, last) in sheet.merged_cell_ranges:
            cells = rows[row - top].cells if 0 <= row - top < len(rows) else []
            if "".join(cells[first : first + 1]).isdigit():  # It stands for each of its columns.
                cells[first : last + 1] = [cells[first]] * len(cells[first : last + 1])
    return rows


def _cell_text(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return str(getattr(value, "value", value))  # An error cell has a value such as #N/A.
