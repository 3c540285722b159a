"""`Sheet`: a user's table, from CSV, xlsx, Parquet, .npy or standard input.

No row of data is ever skipped, because that would change n: a bad cell is an error with its line.
"""

import io
import os
import sys
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from certcp.errors import InputError, brief
from certcp.exact.scores import Scores
from certcp.files.grids import Grid, Reading, text_grid, too_many_cells, workbook_grid
from certcp.files.layout import HEAD, canonical, is_numeral, numeric_columns
from certcp.files.numerals import plain_numerals, points_may_group
from certcp.files.output import FilePath

_SUMMARY = (
    r"(?i)^\s*((grand |sub)?totals?\b.*|gesamt\w*|summe?|mean|average|avg|median|count|all):?\s*$"
)
_FOOTER = 8
"""A summary is looked for in this many last rows, unless its word occurs among the data too."""


@dataclass(frozen=True)
class Sheet:
    """Named columns. Names match in any case and spacing; without a header they are 1, 2, ..."""

    source: str
    names: list[str]
    cells: pl.DataFrame
    lines: pl.Series
    unit: str = "line"
    decimal: str | None = None
    delimiter: str = ""
    remarks: tuple[str, ...] = ()
    """What was passed over, for the report."""

    def __len__(self) -> int:
        return self.cells.height

    def __str__(self) -> str:
        return f"{self.source} ({'; '.join(self.remarks)})" if self.remarks else self.source

    def line(self, row: int) -> int:
        return int(self.lines[int(row)])

    def place(self, row: int) -> str:
        """Where a row is, for an error message."""
        return f"{self.source}, {self.unit} {self.line(row)}"

    def find(self, name: str) -> str | None:
        """The column of this name as the file spells it, if there is one."""
        matches = [x for x in self.names if x == name] or [
            x for x in self.names if canonical(x) == canonical(name)
        ]
        if len(matches) > 1:
            raise InputError(
                f"{self.source} has {len(matches)} columns named {brief(name)}; rename one"
            )
        return matches[0] if matches else None

    def choices(self, names: list[str] | None = None) -> str:
        listed = self.names if names is None else names
        return ", ".join(map(brief, listed[:20])) + (", ..." if len(listed) > 20 else "")

    def numeric_names(self) -> list[str]:
        """The columns that hold mostly numbers."""
        head = self.cells.head(HEAD).select(
            pl.col(name).cast(pl.String)
            if kind.is_numeric() or kind == pl.String
            else pl.lit("").alias(name)
            for name, kind in self.cells.schema.items()
        )
        rows = [list(row) for row in head.fill_null("").rows()]
        return [self.names[column] for column in numeric_columns(rows)]

    def text(self, name: str) -> pl.Series:
        """A column as trimmed text, with "" for an empty cell."""
        column = self._column(name)
        if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Duration):
            raise InputError(
                f"{self.source}: column {brief(name)} holds {column.dtype}; choose another"
            )
        return column.cast(pl.String).str.strip_chars().fill_null("")

    def numbers(self, name: str) -> Scores:
        """A column of numbers, each exactly as written."""
        column = self._column(name)
        if column.dtype.is_float() or (column.dtype.is_integer() and column.dtype != pl.Int128):
            self._refuse(name, column.is_null() | column.is_nan())
            return Scores(column.to_numpy())
        text = column if column.dtype == pl.String else self.text(name)
        keys = text.cast(pl.Float64, strict=False)
        if keys.has_nulls() or points_may_group(text, self.delimiter) or self.decimal == ",":
            text = plain_numerals(text, self.decimal, self.delimiter, self.place)
            keys = text.cast(pl.Float64, strict=False)
        self._refuse(name, keys.is_null() | keys.is_nan())
        return Scores(keys.to_numpy(), text)

    def numbers_by_row(self, choice: pl.Series, names: Mapping[str, str]) -> Scores:
        """For each row, its number in the column that `names` gives for its choice."""
        cells = pl.coalesce(
            pl.when(choice == key).then(self._column(name)) for key, name in names.items()
        )
        title = " or ".join(list(names.values())[:2]) + " or ..." * (len(names) > 2)
        return replace(self, names=[title], cells=pl.select(cells)).numbers(title)

    def with_rows(self) -> "Sheet":
        """This sheet, unless it is empty."""
        if not len(self):
            raise InputError(f"{self.source} has no rows of data; check the export")
        return self

    def where(self, keep: pl.Series) -> "Sheet":
        """Only these rows."""
        return replace(self, cells=self.cells.filter(keep), lines=self.lines.filter(keep))

    def _column(self, name: str) -> pl.Series:
        found = self.find(name)
        if found is None:
            raise InputError(
                f"{self.source} has no column {brief(name)}; choose from {self.choices()}"
            )
        return self.cells.to_series(self.names.index(found))

    def _refuse(self, name: str, bad: pl.Series) -> None:
        if bad.any():
            row = bad.arg_true()[0]
            cell = self.text(name)[row]
            fault = f"is {brief(cell)}, which is not a number" if cell else "is empty"
            if is_numeral(cell):
                fault += " in the column's notation"
            raise InputError(
                f"{self.place(row)}: {brief(name)} {fault}; "
                "fix it or remove the row, which changes n"
            )


def read_sheet(
    path: FilePath, expected: Collection[str] = (), reading: Reading | None = None
) -> Sheet:
    """Read a file, or standard input for "-". `expected` names tell a header from a title."""
    source, reading = "standard input" if path == "-" else os.fspath(path), reading or Reading()
    try:
        raw = sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {source!r}: {error.strerror}; check the path") from None
    try:
        if raw.startswith((b"PAR1", b"\x93NUMPY")):
            return _from_binary(source, raw)
        is_workbook = raw.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))
        grid = (workbook_grid if is_workbook else text_grid)(raw, expected, reading)
        return _from_grid(source, grid, "row" if is_workbook else "line", reading)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def _from_binary(source: str, raw: bytes) -> Sheet:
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
    except (pl.exceptions.PolarsError, ValueError, EOFError, OSError) as error:
        raise InputError(f"not a readable table ({brief(error)}); save it again") from None
    return Sheet(source, names, cells, pl.int_range(1, cells.height + 1, eager=True), "row")


def _from_grid(source: str, grid: Grid, unit: str, reading: Reading) -> Sheet:
    header, cells, lines, delimiter = grid
    empty = pl.all().str.strip_chars().fill_null("") == ""
    # In a single column of text, "" is how pandas writes a missing value; a blank line is not.
    blank = empty & pl.all().ne_missing("") if cells.width == 1 and delimiter else empty
    keep = ~cells.select(pl.all_horizontal(blank)).to_series()
    if not keep.all():
        cells, lines = cells.filter(keep), lines.filter(keep)
    remarks = [f"header on {unit} {header.line}"] if header and header.line > 1 else []
    if gaps := len(lines) and (~keep).slice(keep.arg_max() or 0).sum() - (
        keep.reverse().arg_max() or 0
    ):
        remarks.append(f"{gaps} blank {'row' if gaps == 1 else 'rows'} passed over")
    if delimiter == " " and (short := cells[:, -1].is_null()).any():
        raise InputError(
            f"line {lines.filter(short)[0]} lacks a cell, and spaces do not show which; fill it in"
        )
    names = [str(column + 1) for column in range(cells.width)]
    if header is not None:
        named = (
            max(column for column in range(cells.width) if header.cell(column) or not column) + 1
        )
        if named < cells.width:
            extra = cells[:, named:].select(pl.any_horizontal(~empty)).to_series()
            if extra.any():
                raise too_many_cells(lines.filter(extra)[0], named)
        names, cells = [header.cell(column) for column in range(named)], cells[:, :named]
    marked = cells.to_series(0).str.starts_with("#")
    if cells.width > 1 and marked.any() and not marked.all():
        line = lines.filter(marked)[0]
        raise InputError(f"{unit} {line} could be a comment or data; remove the row or its #")
    _refuse_summary(cells.tail(HEAD), lines.tail(HEAD), unit)
    return Sheet(source, names, cells, lines, unit, reading.decimal, delimiter, tuple(remarks))


def _refuse_summary(cells: pl.DataFrame, lines: pl.Series, unit: str) -> None:
    for column in cells:
        rows = column.str.contains(_SUMMARY).arg_true()
        if (
            len(rows)
            and rows[0] >= max(len(column) - _FOOTER, 1)
            and column.gather(rows).is_unique().all()
        ):
            raise InputError(
                f"{unit} {lines[rows[0]]} ({brief(column[rows[0]])}) looks like a summary of "
                "the rows above; remove it, or rename it if it is data"
            )
