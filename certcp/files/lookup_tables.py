"""`verify_table`: read a lookup table that anyone made, long or pivoted, and judge its cells."""

import os
import re
from collections.abc import Callable
from fractions import Fraction
from typing import Any, TypeVar

import numpy as np
import polars as pl

from certcp.errors import CertcpError, InputError, brief
from certcp.exact.float_arrays import Ints
from certcp.exact.levels import level
from certcp.exact.numbers import Number, count
from certcp.exact.quantile_arrays import Pairs
from certcp.files.reading import Reading
from certcp.files.sheets import Sheet, read_sheet
from certcp.tables.axes import MAX_ENTRY
from certcp.tables.verdicts import Cells, TableCheck

Value = TypeVar("Value")
Levels = tuple[list[Fraction], Ints]
"""The distinct levels, and which of them each row has."""

_NAMES = {
    "n": ("n", "size", "sample_size"),
    "rank": ("rank", "k"),
    "order": ("order",),
    "alpha": ("alpha", "\N{GREEK SMALL LETTER ALPHA}", "coverage"),
    "delta": ("delta", "\N{GREEK SMALL LETTER DELTA}", "confidence"),
}
_COMPLEMENTS = ("coverage", "confidence")
_LEVEL_NAMES = "|".join(_NAMES["alpha"] + _NAMES["delta"])
_SETTING = re.compile(rf"({_LEVEL_NAMES})\s*=\s*([0-9.](?:[0-9./e+-]|,(?=[0-9]))*\s*%?)[\s,;]*")
_NO_RANK = r"(?i)^(|none|null|nan|n/?a|\+?(inf|infinity|\u{221e})|[\u{2013}\u{2014}-]+)$"


def verify_table(
    table: Any,
    alpha: Number | None = None,
    delta: Number | None = None,
    *,
    order: Number | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    header_line: int | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> TableCheck:
    """Find each cell of a table of ranks or sizes that is unsafe, or safe but not minimal.

    `table` is a path, a data frame or a dictionary of columns. `alpha`, `delta` and `order` stand
    for columns that it lacks. The other options settle an ambiguous file, as on the command line.
    A wrong table is a result, not an error.
    """
    reading = Reading(delimiter, decimal, header_line, sheet, encoding)
    if isinstance(table, str | os.PathLike):
        rows = read_sheet(table, [x for names in _NAMES.values() for x in names], reading)
    else:
        rows = _from_columns(table)
    return _Reader(rows.with_rows(), {"alpha": alpha, "delta": delta}, order).check()


def _from_columns(table: Any) -> Sheet:
    try:
        if not isinstance(table, pl.DataFrame):
            arrays = {str(name): np.asarray(table[name]) for name in table}
            table = pl.DataFrame(
                {
                    name: x if x.dtype.kind in "iuf" else list(map(str, x))
                    for name, x in arrays.items()
                }
            )
    except (TypeError, ValueError, LookupError, pl.exceptions.PolarsError):
        raise InputError(
            f"table={brief(table)} is not a table; pass a path, a data frame or a dictionary of "
            "columns of one length"
        ) from None
    return Sheet.of("the table", table.columns, table)


class _Reader:
    def __init__(self, sheet: Sheet, options: dict[str, Number], order: Number | None) -> None:
        self.sheet, self.options, self.order = sheet, options, order
        self.found = {role: self._find(names) for role, names in _NAMES.items()}
        self.columns = {role: found[1] for role, found in self.found.items() if found}
        self.level_columns = {role: self._level_column(role) for role in options}

    def check(self) -> TableCheck:
        sheet, columns = self.sheet, self.columns
        answers = {name: settings for name in sheet.names if (settings := _settings(name))}
        of_ranks = "n" in columns and ("rank" in columns or bool(answers))
        if not answers:
            answers = {self._answer_column(): {}}
        if all((sheet.text(name) == "").all() for name in answers):
            raise InputError(
                f"{sheet.source} has nothing under {sheet.choices(list(answers))}; fill it in"
            )
        if of_ranks and self.order is not None:
            raise InputError(f"{sheet.source} is a table of ranks, which has no order; drop it")
        counts = self._wholes(columns["n"], 0) if of_ranks else self._orders()
        lines, cells = sheet.lines.to_numpy(), []
        for name, settings in answers.items():
            (alphas, alpha), (deltas, delta) = (self._levels(x, settings) for x in self.options)
            if not alphas:
                raise InputError(
                    f"{sheet.source} has no column alpha or coverage; give the level as an option"
                )
            given = self._ranks(name, counts) if of_ranks else self._wholes(name, 0)
            cells.append(Cells(name, lines, Pairs(alphas, deltas, alpha, delta), counts, given))
        used = {*answers, *map(columns.get, ("alpha", "delta", "n" if of_ranks else "order"))}
        unchecked = [name for name in sheet.names if name and name not in used]
        for name in unchecked:
            if re.search(rf"(?i)({_LEVEL_NAMES})\W*[0-9]", name) and not re.match(
                "coverage |failure", name
            ):
                raise InputError(
                    f"{sheet.source}: cannot read the levels in the heading {brief(name)}; "
                    "write it like alpha=0.1 delta=0.05"
                )
        return TableCheck("rank_table" if of_ranks else "size_table", cells, unchecked)

    def _find(self, names: tuple[str, ...]) -> tuple[str, str] | None:
        """The first of these names that the sheet has, and how it spells it."""
        return next(((x, found) for x in names if (found := self.sheet.find(x))), None)

    def _answer_column(self) -> str:
        sheet, columns = self.sheet, self.columns
        # Ranks under another name must not pass for a table of sizes.
        strangers = [x for x in sheet.numeric_names() if x and x not in columns.values()]
        sized = "order" in columns or self.order is not None or not strangers
        if "n" in columns and ("rank" in columns or sized):
            return columns.get("rank", columns["n"])
        raise InputError(
            f"{sheet.source} has the columns {sheet.choices()}; a table of ranks needs n and rank, "
            "or n and headings like alpha=0.1, and a table of sizes needs order and n"
        )

    def _levels(self, role: str, settings: dict[str, Fraction]) -> Levels:
        """A level may come from a column, a heading or an option, but they must agree."""
        column, option = self.level_columns[role], self.options[role]
        fixed = [settings[role]] if role in settings else []
        fixed += [] if option is None else [level(option, role)]
        if fixed and len({*fixed, *(column[0] if column else [])}) > 1:
            raise InputError(
                f"{role} is given twice for {self.sheet.source}, with different values; "
                "drop the option, or rename the column"
            )
        return column or (fixed[:1], np.zeros(len(self.sheet), np.int64))

    def _level_column(self, role: str) -> Levels | None:
        if (found := self.found[role]) is None:
            return None
        name, column = found
        is_float = self.sheet.cells.dtypes[self.sheet.names.index(column)] == pl.Float64
        return self._distinct(
            self.sheet,
            column,
            lambda text: _as_level(name, float(text or "nan") if is_float else text),
        )

    def _orders(self) -> Ints:
        order = count(1 if self.order is None else self.order, "order", 1, MAX_ENTRY)
        if "order" not in self.columns:
            return np.full(len(self.sheet), order)
        if self.order is not None:
            raise InputError(f"{self.sheet.source} has a column order already; drop the option")
        return self._wholes(self.columns["order"], 1)

    def _ranks(self, name: str, n: Ints) -> Ints:
        finite, ranks = ~self.sheet.text(name).str.contains(_NO_RANK), n + 1
        ranks[finite.to_numpy()] = self._wholes(name, -MAX_ENTRY, self.sheet.where(finite))
        if (ranks > n + 1).any():
            row = int(np.argmax(ranks > n + 1))
            raise InputError(
                f"{self.sheet.place(row)}: rank {ranks[row]} is past n + 1 = {n[row] + 1}; fix it, "
                "or write none where no finite rank exists"
            )
        return ranks

    def _wholes(self, name: str, least: int, rows: Sheet | None = None) -> Ints:
        sheet = self.sheet if rows is None else rows
        most = MAX_ENTRY + (least < 0)
        plain = sheet.text(name).str.strip_suffix(".0").cast(pl.Int64, strict=False)
        if plain.is_between(least, most).fill_null(False).all():
            return plain.to_numpy()
        values, index = self._distinct(sheet, name, lambda text: count(text, name, least, most))
        return np.array(values, np.int64)[index]

    @staticmethod
    def _distinct(
        sheet: Sheet, name: str, read: Callable[[str], Value]
    ) -> tuple[list[Value], Ints]:
        """Read each distinct cell of a column once, and say which of them each row has."""
        text = sheet.text(name)
        firsts = sheet.where(text.is_first_distinct())
        cells = firsts.text(name)
        values = []
        for row, cell in enumerate(firsts.numerals(name).fill_null(cells)):
            try:
                values.append(read(cell))
            except CertcpError as error:
                raise type(error)(f"{firsts.place(row)}: {error}") from None
        return values, text.cast(pl.Enum(cells)).to_physical().cast(pl.Int64).to_numpy()


def _as_level(name: str, value: Number) -> Fraction:
    return 1 - level(value, name) if name in _COMPLEMENTS else level(value, name)


def _settings(heading: str) -> dict[str, Fraction]:
    """The levels in a heading such as ``alpha=0.1 delta=0.05``; none if it is another kind."""
    text = heading.casefold().strip().removeprefix("rank").strip()
    if _SETTING.sub("", text):
        return {}
    return {
        "alpha" if name in _NAMES["alpha"] else "delta": _as_level(name, value.replace(",", "."))
        for name, value in _SETTING.findall(text)
    }
