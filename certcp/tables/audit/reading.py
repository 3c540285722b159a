"""`verify_table`: read a lookup table that anyone made, long or pivoted, and judge its cells."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np
import polars as pl

from certcp.binomial.quantile_arrays import Pairs
from certcp.errors import InputError, brief
from certcp.files.reading import Reading
from certcp.files.sheets import Sheet, read_sheet
from certcp.inputs.columns import Ints
from certcp.inputs.levels import optional_level
from certcp.inputs.numbers import Number, as_flag, count
from certcp.tables.audit.columns import COMPLEMENTS, ROLES, Levels, TableColumns, wholes
from certcp.tables.audit.extras import check_coverage, check_failure
from certcp.tables.audit.findings import Cells
from certcp.tables.audit.report import TableCheck
from certcp.tables.audit.titles import check_title
from certcp.tables.axes import MAX_ENTRY


def verify_table(
    table: Any,
    alpha: Number | None = None,
    delta: Number | None = None,
    *,
    order: Number | None = None,
    columns: Mapping[str, str] | None = None,
    ignore: Sequence[str] = (),
    minimal: bool = False,
    delimiter: str | None = None,
    decimal: str | None = None,
    header_line: int | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> TableCheck:
    """Find each cell of a table of ranks or sizes that is unsafe, or safe but not minimal.

    `table` is a path, a data frame or a dictionary of columns. `alpha`, `delta` and `order` stand
    for columns that it lacks. Every column must have a role, by its name or by `columns`, which
    maps roles to names, or else be in `ignore`. The other options are as on the command line. A
    wrong table is a result that is false, not an error.
    """
    roles, names = dict(columns or {}), [ignore] if isinstance(ignore, str) else ignore
    rows = read_table(table, roles, Reading(delimiter, decimal, header_line, sheet, encoding))
    return check_table(rows, alpha, delta, order, roles, names, as_flag(minimal, "minimal"))


def read_table(table: Any, roles: Mapping[str, str], reading: Reading) -> Sheet:
    if isinstance(table, str | os.PathLike):
        expected = [*roles.values(), *(name for names in ROLES.values() for name in names)]
        sheet = read_sheet(table, expected, reading).with_rows()
        return sheet if reading.header_line is None else replace(sheet, title="")
    if reading != Reading():
        raise InputError("the table is no file, so the options for reading one have no use")
    return _from_columns(table).with_rows()


def check_table(
    sheet: Sheet,
    alpha: Number | None,
    delta: Number | None,
    order: Number | None,
    roles: Mapping[str, str],
    ignore: Sequence[str],
    minimal: bool,
) -> TableCheck:
    options = {"alpha": optional_level(alpha, "alpha"), "delta": optional_level(delta, "delta")}
    return _Reader(TableColumns(sheet, roles, ignore), options, order).check(minimal)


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
    def __init__(
        self, columns: TableColumns, options: dict[str, Fraction | None], order: Number | None
    ) -> None:
        self.columns, self.sheet, self.options, self.order = columns, columns.sheet, options, order
        self.pivoted = columns.headed("rank")
        self.of_ranks = bool(columns.has("n") and (columns.has("rank") or self.pivoted))
        self.reached: list[str] = []
        """Columns called coverage that give the rank's own, not the target."""
        self.levels = {role: self._level_column(role) for role in options}

    def check(self, minimal: bool) -> TableCheck:
        cells = self._rank_cells() if self.of_ranks else self._size_cells()
        extras = {word: self._extras(word) for word in ("coverage", "failure_upper")}
        # Rows that are numbered 0, 1, 2 may be those of so many failures.
        numbered = self.of_ranks or self.columns.used.keys() & {"order", "failures"}
        aside = self.columns.set_aside(bool(numbered) or self.order is not None)
        kind = "rank_table" if self.of_ranks else "size_table"
        check = TableCheck(kind, cells, aside, self.columns.used, minimal)
        if not check.unsafe:
            for name, place in extras["coverage"].items():
                check_coverage(self.sheet, name, cells[place], check.right[place])
            for name, place in extras["failure_upper"].items():
                check_failure(self.sheet, name, cells[place])
            self._refuse_lost_delta(check)
        return check

    def _rank_cells(self) -> list[Cells]:
        if self.order is not None:
            raise InputError(
                f"{self.sheet.source} is a table of ranks, which has no order; drop it"
            )
        n, columns = self._agreed(self._wholes("n", 0)), self.columns
        names = self._answers("rank")
        if self.pivoted:
            return [self._cells(name, n, columns.ranks(name, n)) for name in names]
        ranks = {name: columns.ranks(name, n) for name in names}
        ranks |= {name: n + 1 - orders for name, orders in self._orders(0).items()}
        return [self._cells(names[0], n, self._agreed(ranks))]

    def _size_cells(self) -> list[Cells]:
        names, stated = self._answers("n"), self._orders(1)
        if stated and self.order is not None:
            raise InputError(
                f"{self.sheet.source} has a column {next(iter(stated))} already; drop the option"
            )
        order = count(1 if self.order is None else self.order, "order", 1, MAX_ENTRY)
        orders = self._agreed(stated) if stated else np.full(len(self.sheet), order)
        if self.pivoted:
            return [self._cells(name, orders, wholes(self.sheet, name, 0)) for name in names]
        return [self._cells(names[0], orders, self._agreed(self._wholes("n", 0)))]

    def _answers(self, role: str) -> list[str]:
        sheet, names = self.sheet, self.columns.use(role, list(self.pivoted) or None)
        if not names:
            raise InputError(
                f"{sheet.source} has the columns {sheet.choices()}; a table of ranks needs n and "
                "rank, or n and headings like alpha=0.1, and a table of sizes needs order and n; "
                "--column ROLE=NAME says which is which"
            )
        if all((sheet.text(name) == "").all() for name in names):
            raise InputError(f"{sheet.source} has nothing under {sheet.choices(names)}; fill it in")
        return names

    def _wholes(self, role: str, least: int) -> dict[str, Ints]:
        return {name: wholes(self.sheet, name, least) for name in self.columns.use(role)}

    def _orders(self, least: int) -> dict[str, Ints]:
        failures = self._wholes("failures", least - 1)
        return self._wholes("order", least) | {name: x + 1 for name, x in failures.items()}

    def _agreed(self, columns: Mapping[str, Any]) -> Any:
        """The values that several columns must all give."""
        (name, values), *others = columns.items()
        for other, theirs in others:
            for row in np.flatnonzero(values != theirs)[:1]:
                raise InputError(
                    f"{self.sheet.place(row)}: {brief(name)} and {brief(other)} disagree; say "
                    "which is which with --column ROLE=NAME, or set one aside with --ignore"
                )
        return values

    def _level_column(self, role: str) -> Levels | None:
        columns = self.columns
        found = {name: columns.levels(role, name) for name in columns.use(role)}
        option, everywhere = self.options[role], np.zeros(len(self.sheet), np.int64)
        known = found.copy() or ({} if option is None else {"": ([option], everywhere)})
        for name in columns.has(other := COMPLEMENTS[role]):
            if known and self.of_ranks and role == "alpha" and not self._is_target(name, known):
                self.reached.append(name)
            else:
                found[name] = columns.levels(other, *columns.use(other, [name]))
        if found:
            self._agreed(_coded(found))
        return next(iter(found.values()), None)

    def _is_target(self, name: str, alphas: Mapping[str, Levels]) -> bool:
        """Whether a column called coverage is 1 - alpha throughout."""
        if self.sheet.text(name).n_unique() > min(len(x[0]) for x in alphas.values()):
            return False
        try:
            self._agreed(_coded({**alphas, name: self.columns.levels("coverage", name)}))
        except InputError:
            return False
        return True

    def _cells(self, name: str, counts: Ints, given: Ints) -> Cells:
        (alphas, alpha), (deltas, delta) = (self._levels(role, name) for role in self.options)
        if not alphas:
            self.columns.set_aside(numbered=True)  # The level may be in a column of another name.
            raise InputError(
                f"{self.sheet.source} has no column alpha or coverage; give the level as an option"
            )
        pairs = Pairs(alphas, deltas, alpha, delta)
        return Cells(name, self.sheet.lines.to_numpy(), pairs, counts, given)

    def _levels(self, role: str, answers: str) -> Levels:
        """A level may come from a column, a heading or an option, but they must agree."""
        column = self.levels[role]
        fixed = list(filter(None, [self.pivoted.get(answers, {}).get(role), self.options[role]]))
        if fixed and len({*fixed, *(column[0] if column else [])}) > 1:
            raise InputError(
                f"{role} is given twice for {self.sheet.source}, with different values; "
                "drop the option, or rename the column"
            )
        return column or (fixed[:1], np.zeros(len(self.sheet), np.int64))

    def _extras(self, word: str) -> dict[str, int]:
        """The columns that say this about a rank, and which column of cells each is about."""
        if not self.of_ranks:
            return {}
        if self.pivoted:
            headings = list(self.pivoted.values())
            headed = self.columns.headed(word).items()
            places = {name: headings.index(levels) for name, levels in headed if levels in headings}
        else:
            own = self.reached if word == "coverage" else set(self.columns.open) & {word}
            places = dict.fromkeys(own, 0)
        self.columns.use("its coverage" if word == "coverage" else word, list(places))
        return places

    def _refuse_lost_delta(self, check: TableCheck) -> None:
        """A table that is safe on average may have been meant to hold with a confidence."""
        source, used = self.sheet.source, self.columns.used
        marginal = [cells for cells in check.columns if not cells.pairs.deltas]
        pairs = [cells.pairs for cells in check.columns]
        alphas, deltas = ({x for own in pairs for x in own[side]} for side in (0, 1))
        check_title(self.sheet, {"alpha": alphas, "delta": deltas})
        if not deltas and "alpha" in used and "coverage" in used:
            rivals = [
                x._replace(pairs=x.pairs._replace(deltas=x.pairs.alphas, delta=x.pairs.alpha))
                for x in marginal
            ]
            if replace(check, columns=rivals).unsafe:
                raise InputError(
                    f"{source}: beside coverage, {brief(used['alpha'][0])} may be 1 - confidence, "
                    "and the table is then not safe; pass --column delta=NAME if it is, or "
                    "--ignore it if it is not"
                )


def _coded(columns: Mapping[str, Levels]) -> dict[str, Ints]:
    """Each row's level as a number that is the same for the same level, in every column."""
    codes: dict[Fraction, int] = {}
    return {
        name: np.array([codes.setdefault(value, len(codes)) for value in values])[index]
        for name, (values, index) in columns.items()
    }
