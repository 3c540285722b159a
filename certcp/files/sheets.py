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
from certcp.files.grids import Grid, Reading, text_grid, workbook_grid
from certcp.files.layout import HEAD, canonical, is_numeral, numeric_columns
from certcp.files.numerals import plain_numerals, points_may_group
from certcp.files.output import FilePath
from certcp.files.rows import column_names, refuse_doubtful_rows, without_blank_rows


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
        if pl.Object in cells.dtypes:
            raise ValueError("a column holds neither numbers nor text")
    # A damaged file can raise nearly anything in either library, and a panic is no Exception.
    except (Exception, pl.exceptions.PanicException) as error:
        raise InputError(f"not a readable table ({brief(error)}); save it again") from None
    return Sheet(source, names, cells, pl.int_range(1, cells.height + 1, eager=True), "row")


def _from_grid(source: str, grid: Grid, unit: str, reading: Reading) -> Sheet:
    grid, blanks = without_blank_rows(grid)
    names = column_names(grid)
    if reading.header_line is None:
        refuse_doubtful_rows(grid, unit)
    header = grid.header.line if grid.header else 1
    remarks = [f"header on {unit} {header}"] if header > 1 else []
    remarks += [f"{blanks} blank {'row' if blanks == 1 else 'rows'} passed over"] if blanks else []
    cells, notation = grid.cells[:, : len(names)], (reading.decimal, grid.delimiter)
    return Sheet(source, names, cells, grid.lines, unit, *notation, tuple(remarks))
