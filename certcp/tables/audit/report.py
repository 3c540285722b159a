"""What `certcp verify` says about a lookup table."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from itertools import chain
from typing import Any

from certcp.errors import brief
from certcp.inputs.numbers import to_text
from certcp.reports.answers import Answer, level_record
from certcp.reports.words import ASSUMPTIONS, level_words, odd_levels
from certcp.results import Result
from certcp.tables.audit.findings import TableFindings, WrongCell

_AXES = {"rank_table": ("n", "rank"), "size_table": ("order", "size")}
_LEVELS_SHOWN = 6


class _WrongCells:
    """Every one of them, put into words only in the form that is asked for."""

    def __init__(self, check: TableFindings) -> None:
        self.check, (self.counted, self.answer) = check, _AXES[check.kind]

    def __str__(self) -> str:
        return "\n".join(self._lines()).lstrip("\n")

    def record(self) -> dict[str, Any]:
        levels = cache(level_record)

        def record(cell: WrongCell) -> dict[str, Any]:
            place = {"line": cell.line, "column": cell.column, self.counted: cell.at}
            return (
                place | levels(cell.alpha, cell.delta) | {"given": cell.given, "right": cell.right}
            )

        return {x: list(map(record, getattr(self.check, x))) for x in ("unsafe", "conservative")}

    def _lines(self) -> Iterator[str]:
        check, levels = self.check, cache(level_words)

        def value(cell: WrongCell, number: int) -> str:
            return f"{number}{' (no finite rank)' * (self.answer == 'rank' and number > cell.at)}"

        for title, cells in (
            ("Unsafe", check.unsafe),
            ("Safe but not minimal", check.conservative),
        ):
            if cells:
                yield f"\n{title}:"
            for cell in cells:
                yield (
                    f"  line {cell.line}: {self.counted} = {cell.at}, {levels(*cell[2:4])}: "
                    f"{self.answer} {value(cell, cell.given)} should be {value(cell, cell.right)}"
                )


class TableCheck(TableFindings, Result):
    """The result of `verify_table`."""

    title = "Check of a lookup table"

    def answer(self) -> Answer:
        answer, pairs = _AXES[self.kind][1], [cells.pairs for cells in self.columns]
        alphas = list(dict.fromkeys(chain.from_iterable(x.alphas for x in pairs)))
        deltas = list(dict.fromkeys(chain.from_iterable(x.deltas for x in pairs)))
        headline = {
            "valid": f"Every {answer} in the table is safe and minimal",
            "conservative": f"Every {answer} in the table is safe, but not every one is minimal",
            "invalid": f"The table is not safe: a {answer} is too small for its levels",
        }[self.verdict]
        if not self.unsafe:
            headline = headline if self else f"The table fails: a {answer} is safe, but not minimal"
            headline += "" if deltas else ", for coverage on average"
        facts = [
            (
                "Levels",
                f"alpha = {_some(alphas)}; {f'delta = {_some(deltas)}' if deltas else 'no delta'}",
            ),
            ("Cells", f"{self.cells:,}"),
            ("Unsafe", f"{len(self.unsafe):,}"),
            ("Not minimal", f"{len(self.conservative):,}"),
            *([("Not checked", ", ".join(map(brief, self.unchecked)))] if self.unchecked else []),
            ("Accept rule", self.accept_rule),
            ("Assumes", ASSUMPTIONS[self.assumption]),
        ]
        record = {
            "verdict": self.verdict,
            "passed": self.passed,
            "kind": self.kind,
            "alpha": list(map(to_text, alphas)),
            "delta": list(map(to_text, deltas)),
            "cells": self.cells,
            "unchecked": self.unchecked,
            "accept_rule": self.accept_rule,
            "assumption": self.assumption,
        }
        if self.kind == "size_table" and not self.roles.keys() & {"order", "failures"}:
            record["order"] = order = int(self.columns[0].counts[0])
            facts.insert(1, ("Order", str(order)))
        odd = odd_levels(min(alphas), min(deltas, default=None))
        return Answer(f"{headline}.{odd}", facts, record, _WrongCells(self))


def _some(levels: list[Fraction]) -> str:
    return ", ".join(map(to_text, levels[:_LEVELS_SHOWN])) + ", ..." * (len(levels) > _LEVELS_SHOWN)
