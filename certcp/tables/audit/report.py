"""What `certcp verify` says about a lookup table."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from itertools import chain
from typing import Any

from certcp.errors import brief
from certcp.inputs.numbers import to_text
from certcp.reports.answers import Answer
from certcp.reports.words import ASSUMPTIONS, odd_levels
from certcp.results import Result
from certcp.split.guarantees import TWO_SIDED, UPPER
from certcp.tables.audit.cells import ROUNDED_UP, UNSAFE, WIDE, Cells, WrongCell
from certcp.tables.audit.findings import TableFindings

_FAULTS = {
    UNSAFE: ("unsafe", "Unsafe"),
    ROUNDED_UP: ("borderline", "Rounded up"),
    WIDE: ("conservative", "Safe but not minimal"),
}
_LEVELS_SHOWN = 6


class _WrongCells:
    """Every one of them, put into words only in the form that is asked for."""

    def __init__(self, check: TableFindings) -> None:
        self.check = check

    def __str__(self) -> str:
        return "\n".join(self._lines()).lstrip("\n")

    def record(self) -> dict[str, Any]:
        spelt = cache(to_text)
        return {
            name: [
                {x: spelt(y) if isinstance(y, Fraction) else y for x, y in fields.items()}
                for cells, row, cell in self._each(fault)
                for fields in [
                    {"line": cell.line, "column": cell.column, **_question(cells, row, cell)}
                    | {"given": cell.given, "right": cell.right}
                ]
            ]
            for fault, (name, _) in _FAULTS.items()
        }

    def _each(self, fault: int) -> Iterator[tuple[Cells, int, WrongCell]]:
        for cells, rows in self.check.rows_with(fault):
            for row, cell in zip(rows.tolist(), cells.wrong(rows), strict=True):
                yield cells, row, cell

    def _lines(self) -> Iterator[str]:
        stated = cache(lambda name, value: self.check.wording.stated(**{name: value}))
        for fault, (_, title) in _FAULTS.items():
            if self.check.count(fault):
                yield f"\n{title}:"
            for cells, row, cell in self._each(fault):
                asked = _question(cells, row, cell).items()
                words = (
                    f"n = {y}" if x == "n" else stated(x, y) for x, y in asked if y is not None
                )
                yield f"  line {cell.line}: {', '.join(words)}: {cells.fault(row, cell)}"


def _question(cells: Cells, row: int, cell: WrongCell) -> dict[str, Any]:
    at = {cells.counted: cell.at} if cells.counted else {}
    return at | {"alpha": cell.alpha, "delta": cell.delta} | cells.others(row)


class TableCheck(TableFindings, Result):
    """The result of `verify_table`."""

    title = "Check of a lookup table"

    def answer(self) -> Answer:
        pairs, wording = [cells.pairs for cells in self.columns], self.wording
        alphas = list(dict.fromkeys(chain.from_iterable(x.alphas for x in pairs)))
        deltas = list(dict.fromkeys(chain.from_iterable(x.deltas for x in pairs)))
        levels = [
            f"{wording.word(role)} = "
            + ", ".join(wording.text(role, x) for x in values[:_LEVELS_SHOWN])
            + ", ..." * (len(values) > _LEVELS_SHOWN)
            for role, values in (("alpha", alphas), ("delta", deltas))
            if values
        ]
        on_average = self.assumption == "exchangeable"
        facts = {
            "Levels": "; ".join(levels + ["coverage on average"] * on_average),
            "Limits": self.limits != [UPPER] and " and ".join(self.limits),
            "Order": self._order(),
            "Cells": f"{self.cells:,}",
            "Unsafe": f"{self.count(UNSAFE):,}",
            "Rounded up": self.count(ROUNDED_UP) and f"{self.count(ROUNDED_UP):,}",
            "Not minimal": f"{self.count(WIDE):,}",
            "Not checked": ", ".join(map(brief, self.unchecked)),
            "Other reading": self.conventions and f"it would be {'; or '.join(self.conventions)}",
            "Accept rule": self.accept_rule,
            "Assumes": ASSUMPTIONS[self.assumption],
        }
        record = {
            "verdict": self.verdict,
            "passed": self.passed,
            "kind": self.kind,
            "limits": self.limits,
            "alpha": list(map(to_text, alphas)),
            "delta": list(map(to_text, deltas)),
            **({"order": self._order()} if self._order() else {}),
            "cells": self.cells,
            "unchecked": self.unchecked,
            "conventions": self.conventions,
            "accept_rule": self.accept_rule,
            "assumption": self.assumption,
        }
        if facts["Order"] and TWO_SIDED in self.limits:
            facts["Order"] = f"{facts['Order']} on each side"
        odd = odd_levels(min(alphas, default=None), min(deltas, default=None))
        listed = [(name, str(text)) for name, text in facts.items() if text]
        return Answer(f"{self._headline(on_average)}.{odd}", listed, record, _WrongCells(self))

    def _headline(self, on_average: bool) -> str:
        noun, reached = self.columns[0].noun, self.kind == "reach_table"
        best = "as high as it could be" if reached else "minimal"
        if self.verdict == "invalid":
            small = noun in ("rank", "size")
            fault = (
                "is too small for"
                if small
                else "is more than is reached at"
                if reached
                else "does not meet"
            )
            other = ". It would be under another convention" * bool(self.conventions)
            return f"The table is not safe: a {noun} {fault} its levels{other}"
        if self.verdict == "borderline":
            return f"Every {noun} is safe or right to its digits, but one is rounded up"
        if self.verdict == "valid":
            headline = f"Every {noun} in the table is safe and {best}"
        elif self.passed:
            headline = f"Every {noun} in the table is safe, but not every one is {best}"
        else:
            headline = f"The table fails: a {noun} is safe, but not {best}"
        return headline + ", for coverage on average" * on_average

    def _order(self) -> int | None:
        """The order of a table that has no column for it, if it has only one."""
        if self.roles.keys() & {"order", "failures", "order_each_side"}:
            return None
        orders = {x.others(0).get("order") for x in self.columns if x.kind == "reach_table"}
        orders |= {int(x.counts[0]) for x in self.columns if x.kind == "size_table"}
        return orders.pop() if len(orders) == 1 else None
