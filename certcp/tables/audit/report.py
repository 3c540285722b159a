"""`TableCheck`: the verdict on a lookup table, and its wrong cells."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from certcp.inputs.columns import Ints
from certcp.reports.answers import Answer
from certcp.results import Judgement
from certcp.split.guarantees import ACCEPT_RULES, assumption
from certcp.split.wording import Wording
from certcp.tables.audit.cells import ROUNDED_UP, UNSAFE, WIDE, Cells, WrongCell
from certcp.tables.audit.conventions import other_conventions
from certcp.tables.audit.words import TableWords
from certcp.verdicts import BORDERLINE, CONSERVATIVE, INVALID, NOT_MINIMAL, VALID, Verdict


@dataclass(frozen=True, kw_only=True, eq=False)
class TableCheck(Judgement):
    """A cell is safe if what it promises is true, and minimal if it could promise no more."""

    title = "Check of a lookup table"

    columns: list[Cells]
    unchecked: list[str]
    """The columns that were set aside: by the user, or because they hold no answers."""
    roles: dict[str, list[str]]
    """The columns that were read, by role."""
    wording: Wording
    gaps: int = 0
    """The cells of a grid of sizes that are empty."""
    minimal: bool = False
    """Whether a cell that is safe must be minimal too."""

    @property
    def kind(self) -> str:
        """rank_table, size_table, reach_table or plan_table."""
        return self.columns[0].kind

    @property
    def limits(self) -> list[str]:
        return list(dict.fromkeys(cells.limit for cells in self.columns))

    @property
    def accept_rule(self) -> str:
        return "; ".join(ACCEPT_RULES[limit] for limit in self.limits)

    @property
    def assumption(self) -> str:
        return assumption(self.kind == "reach_table" or any(x.pairs.deltas for x in self.columns))

    @property
    def cells(self) -> int:
        return sum(len(cells.given) for cells in self.columns)

    @property
    def finding(self) -> Verdict:
        """invalid if a cell is unsafe; borderline if one is only rounded up; conservative if one is
        not minimal; and otherwise valid."""
        if self.count(UNSAFE):
            return INVALID
        if self.count(WIDE) and self.minimal:
            return NOT_MINIMAL
        return BORDERLINE if self.count(ROUNDED_UP) else CONSERVATIVE if self.count(WIDE) else VALID

    @cached_property
    def unsafe(self) -> list[WrongCell]:
        return self._wrong(UNSAFE)

    @cached_property
    def conservative(self) -> list[WrongCell]:
        """The cells that are safe but not minimal."""
        return self._wrong(WIDE)

    @cached_property
    def borderline(self) -> list[WrongCell]:
        """Levels reached that are right to their printed digits, but rounded up."""
        return self._wrong(ROUNDED_UP)

    @cached_property
    def conventions(self) -> list[str]:
        """The other readings under which a table that is not right as read would be."""
        return [] if self.finding == VALID else other_conventions(self.columns)

    def count(self, fault: int) -> int:
        return sum(len(rows) for _, rows in self.rows_with(fault))

    def rows_with(self, fault: int) -> list[tuple[Cells, Ints]]:
        return [(cells, np.flatnonzero(cells.faults == fault)) for cells in self.columns]

    def _wrong(self, fault: int) -> list[WrongCell]:
        return [cell for cells, rows in self.rows_with(fault) for cell in cells.wrong(rows)]

    def answer(self) -> Answer:
        return TableWords(self).answer()

    def report(self) -> Answer:
        """Its premises are among its facts, in words that suit a table."""
        answer = super().report()
        return answer._replace(fields=answer.fields | {"passed": self.passed}, premises=())
