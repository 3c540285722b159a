"""What `certcp verify` says about a lookup table."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any, TypeVar

from certcp.errors import brief
from certcp.reports.answers import level_record
from certcp.reports.words import ASSUMPTIONS, level_words, summary
from certcp.tables.verdicts import TableCheck, WrongCell

Spelling = TypeVar("Spelling")

_AXES = {"rank_table": ("n", "rank"), "size_table": ("order", "size")}


def table_check_lines(check: TableCheck) -> Iterator[str]:
    """A summary, and then one line for each wrong cell."""
    counted, answer = _AXES[check.kind]
    headline = {
        "valid": f"Every {answer} in the table is safe and minimal.",
        "conservative": f"Every {answer} in the table is safe, but not every one is minimal.",
        "invalid": f"The table is not safe: a {answer} is too small for its levels.",
    }[check.verdict]
    facts = [
        ("Cells", f"{check.cells:,}"),
        ("Unsafe", f"{len(check.unsafe):,}"),
        ("Not minimal", f"{len(check.conservative):,}"),
        *([("Not checked", ", ".join(map(brief, check.unchecked)))] if check.unchecked else []),
        ("Accept rule", check.accept_rule),
        ("Assumes", ASSUMPTIONS[check.assumption]),
    ]
    yield summary(headline, facts)
    levels = _remembering(level_words)

    def value(cell: WrongCell, number: int) -> str:
        return (
            f"{number} (no finite rank)" if answer == "rank" and number > cell.at else str(number)
        )

    for title, cells in (("Unsafe:", check.unsafe), ("Safe but not minimal:", check.conservative)):
        if cells:
            yield f"\n{title}"
        for cell in cells:
            yield (
                f"  line {cell.line}: {counted} = {cell.at}, {levels(cell)}: "
                f"{answer} {value(cell, cell.given)} should be {value(cell, cell.right)}"
            )


def table_check_record(check: TableCheck) -> dict[str, Any]:
    levels = _remembering(level_record)

    def record(cell: WrongCell) -> dict[str, Any]:
        place = {"line": cell.line, "column": cell.column, _AXES[check.kind][0]: cell.at}
        return place | levels(cell) | {"given": cell.given, "right": cell.right}

    return {
        "verdict": check.verdict,
        "kind": check.kind,
        "cells": check.cells,
        "unsafe": list(map(record, check.unsafe)),
        "conservative": list(map(record, check.conservative)),
        "unchecked": check.unchecked,
        "accept_rule": check.accept_rule,
        "assumption": check.assumption,
    }


def _remembering(
    spell: Callable[[Fraction, Fraction | None], Spelling],
) -> Callable[[WrongCell], Spelling]:
    """Cells share their level objects, so identity finds a spelling faster than a hash would."""
    known: dict[tuple[int, int], Spelling] = {}

    def spelt(cell: WrongCell) -> Spelling:
        key = id(cell.alpha), id(cell.delta)
        if key not in known:
            known[key] = spell(cell.alpha, cell.delta)
        return known[key]

    return spelt
