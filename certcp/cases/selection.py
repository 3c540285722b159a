"""The rows of a source that a request is about."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from certcp.errors import InputError, brief
from certcp.files.classes import read_label_file, with_labels
from certcp.files.filters import Condition, selected
from certcp.files.forecasts import with_horizon
from certcp.files.labels import CROSS, read_groups, read_units, spellings
from certcp.files.layout import MISSING, MISSING_CODE, canonical
from certcp.files.reading import Reading
from certcp.files.score_columns import Columns
from certcp.files.sheets import Sheet
from certcp.files.sources import Source, read_sheet
from certcp.files.times import ORDERS
from certcp.inputs.labels import Members
from certcp.inputs.options import option
from certcp.inputs.units import Units
from certcp.reports.questions import Question


@dataclass(frozen=True)
class Selection:
    where: Sequence[str] = option(
        "Use only these rows. COL>=X and COL=A..B work too.",
        "COL=VALUE",
        default=(),
        section="Rows",
    )
    independent: bool = option("Each row is its own case, though some are alike.")
    ignore: Sequence[str] = option(
        "New cases mix this column's values as these rows do.", "COL", default=()
    )
    literal: Sequence[str] = option(
        "A value that is real, such as NA or -1; or a column whose values all are.",
        "TEXT",
        default=(),
    )
    date_order: str | None = option(
        "How to read a date like 01/02/03. [default: found]",
        choices=ORDERS,
        section="Reading the file",
    )
    section = "Premises"


class Cases:
    """A source, the rows that ``--where`` selects, and the columns that put them in groups."""

    def __init__(
        self,
        source: Source,
        expected: Sequence[str],
        reading: Reading,
        selection: Selection,
        groups: Sequence[str] = (),
        named: Iterable[str] = (),
        columns: Columns | None = None,
    ) -> None:
        """A group that an option has `named` is no missing value, whatever it is called.

        The labels are joined to the rows if `columns` has them in a second file.
        """
        where = list(map(Condition.read, selection.where))
        literal = [*selection.literal, *(condition.value for condition in where)]
        literal += [part for name in named for part in (name, *name.split(CROSS))]
        used = [*expected, *groups, *(condition.column for condition in where)]
        self.source, self.selection = read_sheet(source, used, reading).with_rows(), selection
        self.whole = replace(self.source, literal=literal, date_order=selection.date_order)
        if "horizon" in map(canonical, used):
            self.whole = with_horizon(self.whole)
        self.label, self.outcome = (columns.label, columns.y) if columns else (None, None)
        if columns and columns.labels is not None:
            second = read_label_file(columns.labels, self.label, len(self.whole))
            self.whole, self.label = with_labels(
                self.whole, replace(second, literal=literal), self.label
            )
        self.conditions = [x._replace(column=self.whole.spelt(x.column)) for x in where]
        self.sheet = selected(self.whole, self.conditions)
        self.groups = list(map(self.whole.spelt, groups))
        if twice := [name for name in self.groups if self.groups.count(name) > 1]:
            raise InputError(f"--group names {brief(twice[0])} twice; give each column once")
        self.ignored = list(map(self.whole.spelt, selection.ignore))

    @property
    def where(self) -> list[str]:
        """The columns that the conditions are on."""
        return list(dict.fromkeys(condition.column for condition in self.conditions))

    @property
    def chosen(self) -> list[str]:
        """The columns of which the conditions name values to keep, or to leave out."""
        return [x.column for x in self.conditions if x.sign == "=" or (x.sign == "!=" and x.value)]

    def dropped_by(self, name: str) -> pl.Series:
        """The lines that only the conditions on this column leave out, though they have a value."""
        try:
            others = selected(self.whole, [x for x in self.conditions if x.column != name])
        except InputError:  # Another condition's column has gaps in the rows that this one drops.
            others = self.whole
        dropped = others.where(~others.rows_in(self.sheet))
        codes = dropped.text(name).str.contains(f"^(?:{MISSING_CODE.pattern})(\\.0+)?$")
        return dropped.lines.filter(~(dropped.is_missing(name) | codes))

    def refuse_selection(self, judged: Collection[str | None]) -> None:
        """Rows may be left out for having no value in these columns, but not for their value."""
        for x in self.conditions:
            absent = re.match(MISSING, x.value) or MISSING_CODE.fullmatch(x.value)
            if x.column in judged and not (x.sign == "!=" and absent):
                raise InputError(
                    f"{self.sheet.source}: rows are selected by {brief(x.column)}, which is being "
                    "judged, so they are not like new rows; drop that condition"
                )

    def members(self) -> Members:
        return read_groups(self.sheet, self.groups)

    def units(self, name: str) -> Units:
        """The rows that share a value in this column."""
        if self.sheet.spelt(name) in self.groups:
            raise InputError(f"--unit and --group both name {brief(name)}; name two columns")
        return read_units(self.sheet, name)

    def other_groups(self) -> Iterable[str]:
        """Those of the rows that were left out, unless it was for their group."""
        own = [condition for condition in self.conditions if condition.column in self.groups]
        return () if own == self.conditions else read_groups(selected(self.whole, own), self.groups)

    def question(self, score: str, columns: Mapping[str, Any]) -> Question:
        asked = question_of(self.whole, score, columns)
        where, tests = {}, list[str]()
        for name in self.where:
            own = [condition for condition in self.conditions if condition.column == name]
            if all(x.sign == "=" and x.value and ".." not in x.value for x in own):
                where[name] = spellings(self.sheet, name)  # Each that matched.
                continue
            tests += filter(None, [" or ".join(str(x) for x in own if x.sign == "=")])
            tests += [str(x) for x in own if x.sign != "="]
        used = len(self.sheet)
        return replace(asked, rows_used=used, where=where, conditions=tests, groups=self.groups)


def question_of(sheet: Sheet, score: str, columns: Mapping[str, Any]) -> Question:
    """About every row of a sheet."""
    size = len(sheet)
    return Question(
        file=sheet.source,
        remarks=sheet.remarks,
        rows=size,
        rows_used=size,
        columns=columns,
        score=score,
    )
