"""`Sheet`: a user's table, from delimited text, a workbook, or a format that pipelines write.

No row of data is ever skipped, because that would change n: a bad cell is an error with its line.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from certcp.errors import InputError, brief
from certcp.files.formulas import UNCALCULATED
from certcp.files.layout import HEAD, MISSING, MISSING_CODE, canonical, is_numeral, numeric_columns
from certcp.files.numerals import decimal_mark, first_doubt, plain_numerals, points_may_group
from certcp.inputs.columns import Mask, Reals
from certcp.scores.columns import Listed, Scores, doubles

_NUMPY_INTEGERS = pl.Int8, pl.Int16, pl.Int32, pl.Int64, pl.UInt8, pl.UInt16, pl.UInt32, pl.UInt64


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
    expected: Collection[str] = ()
    """The names of the columns that the command reads."""
    literal: Collection[str] = ()
    """Names of groups or classes, though they look like missing values."""
    title: str = ""
    date_order: str | None = None
    placeholders: Collection[int] = ()
    """The rows that only stand for a record with no nested row."""

    @classmethod
    def of(cls, source: str, cells: pl.DataFrame) -> "Sheet":
        """From columns in which every row is data."""
        lines = pl.int_range(1, cells.height + 1, eager=True)
        return cls(source, cells.columns, cells, lines, "row")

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
        column = self.column(name)
        if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Duration, pl.Object):
            raise InputError(
                f"{self.source}: column {brief(name)} holds {column.dtype}; choose another"
            )
        return column.cast(pl.String).str.strip_chars().fill_null("")

    def is_missing(self, name: str) -> pl.Series:
        """Which cells are empty, or say NA or the like."""
        return self.text(name).str.contains(MISSING)

    def numerals(self, name: str) -> pl.Series:
        """A column as text with a decimal point and no grouping; null where a cell is no number."""
        text = self.text(name)
        mark = self.decimal or decimal_mark(text, self.delimiter) or self._shared_mark(text)
        return plain_numerals(text, mark, self.delimiter)

    def numbers(self, name: str) -> Scores:
        """A column of numbers, each exactly as written."""
        found = self._numbers(name)
        least = found.keys.min(initial=0)
        code = np.format_float_positional(least, trim="-")
        if MISSING_CODE.fullmatch(code) and not {code, f"{code}.0"} & set(self.literal):
            coded = found.keys == least
            lowest = found.keys[~coded].min(initial=0)
            if lowest == 0 or (lowest > least / 2 and coded.sum() > 1):
                sign = "far below every other" if lowest else "the only negative"
                raise InputError(
                    f"{self.place(int(coded.argmax()))}: {code} is {sign} value of {brief(name)}, "
                    "and looks like a code for a missing one; fix or remove those rows, or pass "
                    f"--literal={code} if it is a true value"
                )
        return found

    def _numbers(self, name: str) -> Scores:
        column = self.column(name)
        if column.dtype.is_float() or column.dtype in _NUMPY_INTEGERS:
            self._refuse(name, column.is_null() | column.is_nan())
            return Scores(column.to_numpy())
        text = column if column.dtype == pl.String else self.text(name)
        keys = _floats(text)
        if keys.has_nulls() or points_may_group(text, self.delimiter) or self.decimal == ",":
            text = self.numerals(name)
            keys = _floats(text)
        self._refuse(name, keys.is_null() | keys.is_nan())
        return Listed(keys.to_numpy(), items=text)

    def numbers_by_row(self, choice: pl.Series, names: Mapping[str, str], title: str) -> Scores:
        """For each row, its number in the column that `names` gives for its choice."""
        cells = pl.coalesce(
            pl.when(choice == key).then(self.column(name)) for key, name in names.items()
        )
        return replace(self, names=[title], cells=pl.select(cells)).numbers(title)

    def with_rows(self) -> "Sheet":
        """This sheet, unless it is empty."""
        if not len(self):
            raise InputError(f"{self.source} has no rows of data; check the export")
        return self

    def where(self, keep: pl.Series) -> "Sheet":
        """Only these rows."""
        return replace(self, cells=self.cells.filter(keep), lines=self.lines.filter(keep))

    def rows_in(self, other: "Sheet") -> pl.Series:
        """Which rows are also in another part of the same table."""
        return self.lines.is_in(other.lines.implode())

    def head(self) -> "Sheet":
        """Enough rows to tell what the columns hold."""
        return replace(self, cells=self.cells.head(HEAD), lines=self.lines.head(HEAD))

    def floats(self, name: str) -> Reals | None:
        """A column as floats, for evidence of what it is; None unless it holds only numbers."""
        try:
            return doubles(self.numbers(name).keys)
        except InputError:
            return None

    def refuse_rows(self, bad: Mask, fault: str) -> None:
        if bad.any():
            raise InputError(f"{self.place(int(bad.argmax()))}: {fault}; fix that row")

    def spelt(self, name: str) -> str:
        """The name of a column as the file spells it."""
        if (found := self.find(name)) is None:
            raise InputError(
                f"{self.source} has no column {brief(name)}; choose from {self.choices()}"
            )
        return found

    def column(self, name: str) -> pl.Series:
        column = self.cells.to_series(self.names.index(self.spelt(name)))
        may_be_formulas = column.dtype == pl.String and not self.delimiter
        if may_be_formulas and (row := column.index_of(UNCALCULATED)) is not None:
            raise InputError(
                f"{self.place(row)}: {brief(name)} is a formula that was never calculated; "
                "recalculate the workbook in a spreadsheet program and save it, or write values"
            )
        return column

    def _shared_mark(self, text: pl.Series) -> str:
        """The decimal mark of a column that reads with either: that of the others in use."""
        if (row := first_doubt(text, self.delimiter)) is None:
            return "."
        others = map(self.text, filter(self.find, self.expected))
        marks = set(filter(None, (decimal_mark(other, self.delimiter) for other in others)))
        if len(marks) != 1:
            raise InputError(
                f"{self.place(row)}: {brief(text[row])} could be a decimal or a thousand; "
                "pass --decimal . or --decimal ,"
            )
        return marks.pop()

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


def _floats(text: pl.Series) -> pl.Series:
    """Null where a cell is no plain number. A lazy query uses every core, and is slow to start."""
    if len(text) < 50_000:
        return text.cast(pl.Float64, strict=False)
    return text.to_frame().lazy().cast(pl.Float64, strict=False).collect().to_series()


def listed_columns(texts: Sequence[str], sheet: Sheet | None = None) -> list[str]:
    """The names in ``--x a,b --x c``. A name that the sheet has keeps its commas."""
    whole = [] if sheet is None else list(filter(sheet.find, texts))
    return [name for text in texts for name in ([text] if text in whole else text.split(","))]
