"""A lookup table as printed: in LaTeX, under several rows of headings, or folded in columns."""

import os
import re
import tempfile
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from certcp.errors import InputError
from certcp.files.frames import frame_columns
from certcp.files.layout import is_numeral
from certcp.files.reading import Reading, as_utf8, read_bytes, source_name
from certcp.files.sheets import Sheet
from certcp.files.sources import read_sheet
from certcp.output import FilePath
from certcp.tables.audit.headings import NAMES, read_heading
from certcp.tables.audit.latex import OPENING, latex_tables

_MOST_HEADING_ROWS = 7
_MOST_NOTES = 40
_PROSE = re.compile(r"(?i)[^\w<>\u2264\u2265]*(?:[a-z]\S*\s.*[a-z]{2}|notes?:|source:)|```$")
_PREAMBLE = 2**20
"""A LaTeX file begins something within so many bytes."""


def read_table(table: Any, named: Collection[str], reading: Reading) -> list[Sheet]:
    """The table's parts, each with one row of headings. `named` are the user's column names."""
    if not isinstance(table, str | os.PathLike):
        if reading != Reading():
            raise InputError("the table is no file, so the options for reading one have no use")
        cells = frame_columns(table)
        return [Sheet.of("the table", cells).with_rows()]
    data, source = read_bytes(table), source_name(table)
    with tempfile.TemporaryDirectory() as folder:
        path: FilePath = table
        if table == "-" or not Path(table).is_file():  # A pipe can be read only once.
            (path := Path(folder, "table")).write_bytes(data)
        try:
            if b"\\begin{" in data[:_PREAMBLE] and (sheets := _from_latex(data, source, reading)):
                return [part for sheet in sheets for part in _parts(sheet, reading)]
            del data
            sheet = replace(_from_file(path, [*named, *NAMES], reading), source=source)
        except InputError as error:
            raise InputError(
                str(error).replace(os.fspath(path), source, path is not table)
            ) from None
    return _parts(_without_markup(sheet) if sheet.delimiter == "|" else sheet, reading)


def _parts(sheet: Sheet, reading: Reading) -> list[Sheet]:
    sheet = _without_notes(sheet)
    if reading.header_line is not None:
        sheet = replace(sheet, title="")
    return [part.with_rows() for part in _unfolded(sheet)]


def _without_notes(sheet: Sheet) -> Sheet:
    """Lines of prose below the last row join the title."""
    notes = []
    for row in reversed(sheet.cells.tail(_MOST_NOTES).rows()):
        cells = [text for cell in row if cell is not None and (text := str(cell).strip())]
        clauses = sheet.delimiter in (",", ";")  # A sentence may hold these.
        if not (cells and _PROSE.match(cells[0])) or not all(
            clauses and re.search(r"[a-z]{2}", x) and not is_numeral(x) for x in cells[1:]
        ):
            break
        notes.append(", ".join(cells))
    if not notes:
        return sheet
    end = len(sheet) - len(notes)
    return replace(
        sheet,
        cells=sheet.cells[:end],
        lines=sheet.lines[:end],
        title="; ".join([sheet.title, *reversed(notes)]),
        remarks=(*sheet.remarks, f"notes from {sheet.unit} {sheet.line(end)}"),
    )


def _without_markup(sheet: Sheet) -> Sheet:
    """Without Markdown's outer bars; and its bold, italics and code around the whole of a cell."""

    def plain(text: pl.Expr) -> pl.Expr:
        return text.str.replace(r"^\s*[*`$]+([^*`$]+)[*`$]+\s*$", "$1")

    names = pl.select(plain(pl.lit(pl.Series(sheet.names)))).to_series().to_list()
    cells = sheet.cells.select(plain(pl.all()))
    kept = [i for i, x in enumerate(cells) if names[i] or (x.str.strip_chars() != "").any()]
    return replace(sheet, names=[names[i] for i in kept], cells=cells[:, kept])


def _from_file(path: FilePath, expected: list[str], reading: Reading) -> Sheet:
    """With several rows of headings, if more of them are understood so than with one."""
    sheet, fault = None, None
    try:
        sheet = read_sheet(path, expected, reading)
    except InputError as error:
        fault = error
    plain = (
        sheet is not None
        and _understood(sheet.names) == 2 * len(sheet.names)
        and not _may_group(sheet)
    )
    if reading.header_line is None and not plain:
        with suppress(InputError):
            stacked = _stacked(read_sheet(path, expected, replace(reading, header_line=0)), 2)
            names = sheet.names if sheet else []
            is_other = stacked and stacked.names != names
            if stacked and is_other and _understood(stacked.names) >= max(_understood(names), 3):
                return stacked
    if sheet is None:
        raise fault or InputError
    return sheet


def _may_group(sheet: Sheet) -> bool:
    headings = filter(None, map(read_heading, sheet.names))
    return bool(sheet.title and sheet.delimiter != "|" and any(x.settings for x in headings))


def _understood(names: list[str]) -> int:
    """Two for each distinct heading that is, and one for each that is but for its number."""
    return sum(1 if x.bare or x.is_dressed else 2 for x in map(read_heading, set(names)) if x)


def _stacked(raw: Sheet, fewest: int) -> Sheet | None:
    """From a sheet whose headings are among its rows. The rows above them are its title."""
    rows = [[(cell or "").strip() for cell in row] for row in raw.cells.head(40).rows()]
    rows = [["" if re.fullmatch(":?---+:?", x) else x for x in row] for row in rows]  # Markdown's.
    left = next((j for j in range(raw.cells.width) if rows and any(row[j] for row in rows[-3:])), 0)
    wide = [any(row[left + 1 :]) for row in rows]
    top = next((i for i, x in enumerate(rows) if is_numeral(x[left]) and any(wide[:i])), 0)
    depths = range(min(top, _MOST_HEADING_ROWS), fewest - 1, -1)
    choices = {x: _joined(rows[top - x : top]) for x in depths if wide[top - x]}
    if not (usable := {depth: names for depth, names in choices.items() if names}):
        return None
    depth = max(usable, key=lambda x: _understood(usable[x]))
    title = " ".join([raw.title, *(cell for row in rows[: top - depth] for cell in row)])
    remarks = [x for x in raw.remarks if x.startswith("sheet")]
    remarks.append(f"headings from {raw.unit} {raw.line(top - depth)}")
    body = replace(raw, cells=raw.cells[top:], lines=raw.lines[top:])
    return replace(body, names=usable[depth], title=title, remarks=tuple(remarks))


def _joined(rows: list[list[str]]) -> list[str] | None:
    """A heading with others below it goes on to the right, until the next in or above its row.

    None if a column of numbers is left out of a row, as under headings that are centred by hand.
    """
    names, above = [""] * len(rows[0]), set[int]()
    for depth, row in enumerate(rows):
        carried = ""
        for column, cell in enumerate(row):
            below = [x[column] for x in rows[depth + 1 :]]
            if cell or column in above or not any(below):
                carried = cell if any(below) else ""
            if not (cell or carried) and any(row[column:]) and below and is_numeral(below[-1]):
                return None
            names[column] = f"{names[column]} {cell or carried}".strip()
        above |= {column for column, cell in enumerate(row) if cell}
    return names


def _from_latex(data: bytes, source: str, reading: Reading) -> list[Sheet]:
    """Nothing if it has no table."""
    sheets = []
    try:
        text = as_utf8(data, reading.encoding).decode().replace("\r\n", "\n")
        if OPENING.search(text) and (reading.delimiter or reading.sheet):
            raise InputError("LaTeX has no use for --delimiter or --sheet; leave it out")
        for rows, title in latex_tables(text):
            rows = [row for row in rows if row.line >= (reading.header_line or 0)]
            width = max((len(row.cells) for row in rows), default=1)
            cells = pl.DataFrame(
                {str(j): [row.cell(j) for row in rows] for j in range(width)},
                {str(j): pl.String for j in range(width)},
            )
            lines = pl.Series([row.line for row in rows], dtype=pl.UInt32)
            raw = Sheet(source, cells.columns, cells, lines, decimal=reading.decimal, delimiter="&")
            if not (sheet := _stacked(raw, 1)):
                raise InputError(
                    "a table in it has no headings over rows of numbers; save it as CSV"
                )
            sheets.append(replace(sheet, title=f"{title}; {sheet.title}"))
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    return sheets


def _unfolded(sheet: Sheet) -> list[Sheet]:
    """A long table may be printed in several runs side by side, under the same headings."""
    first = next(filter(None, sheet.names), None)
    starts = [place for place, name in enumerate(sheet.names) if name == first]
    runs = list(map(slice, [0, *starts[1:]], [*starts[1:], None]))
    if len({tuple(filter(None, sheet.names[run])) for run in runs}) > 1 or len(runs) < 2:
        return [sheet]
    parts = [replace(sheet, names=sheet.names[run], cells=sheet.cells[:, run]) for run in runs]
    filled = pl.any_horizontal(pl.all().cast(pl.String).str.strip_chars().fill_null("") != "")
    return [part.where(part.cells.select(filled).to_series()) for part in parts]
