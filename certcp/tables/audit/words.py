"""What `certcp verify` says about a lookup table, for a person and as JSON."""

from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import chain
from typing import TYPE_CHECKING, Any

from certcp.errors import brief
from certcp.inputs.numbers import to_text
from certcp.reports.answers import Answer, Listing, Record
from certcp.reports.words import ASSUMPTIONS, counted, how_sure, listed, percent
from certcp.split.guarantees import TWO_SIDED, UPPER
from certcp.split.report import ASSUMES, UNITS_FAIL
from certcp.split.wording import Wording
from certcp.tables.audit.cells import ROUNDED_UP, UNSAFE, WIDE, Cells, WrongCell
from certcp.verdicts import BORDERLINE, INVALID, VALID

if TYPE_CHECKING:
    from certcp.tables.audit.report import TableCheck

_FAULTS = {
    UNSAFE: ("unsafe", "not safe"),
    ROUNDED_UP: ("borderline", "rounded up"),
    WIDE: ("conservative", "safe, but cautious"),
}
"""Each one's key in JSON, and its words."""
_LEVELS_SHOWN = 6

Place = tuple[int, Cells, int, WrongCell]
"""A fault, with the column and the row of its cell."""


class TableWords:
    def __init__(self, check: "TableCheck") -> None:
        self.check, self.words = check, _wording(check)
        pairs = [cells.pairs for cells in check.columns]
        self.alphas = list(dict.fromkeys(chain.from_iterable(x.alphas for x in pairs)))
        self.deltas = list(dict.fromkeys(chain.from_iterable(x.deltas for x in pairs)))
        self._spelt = cache(self.words.text)

    def name_of(self, role: str) -> str:
        """What a person calls the numbers of this role."""
        return "sample size" if role == "n" else self.words.say(role.replace("_", " "))

    def answer(self) -> Answer:
        check, say = self.check, self.words.say
        readings, order = "; or ".join(check.conventions), _order(check)
        is_test = self.words.order == "failures" and check.assumption != "exchangeable"
        assumes = UNITS_FAIL if is_test else ASSUMES[check.assumption]
        facts = {
            "Checked for": self._checked_for(),
            "Empty cells": check.gaps and f"They claim nothing, and there are {check.gaps:,}.",
            "Not checked": ", ".join(map(brief, check.unchecked)),
            "Other reading": readings and f"It would be {say(readings)}.",
            "Assumes": f"The table is used as it was read here. {say(assumes)}",
        }
        counts = (f"{check.count(fault):,} {name}" for fault, (name, _) in _FAULTS.items())
        method = [
            ("Cells", f"{check.cells:,}: {', '.join(counts)}"),
            ("Accept rule", say(check.accept_rule)),
            ("Assumes", say(ASSUMPTIONS[check.assumption])),
        ]
        record = {
            "verdict": check.verdict,
            "passed": check.passed,
            "kind": check.kind,
            "limits": check.limits,
            "alpha": list(map(to_text, self.alphas)),
            "delta": list(map(to_text, self.deltas)),
            **({"order": order} if order else {}),
            "cells": check.cells,
            **({"empty_cells": check.gaps} if check.gaps else {}),
            "unchecked": check.unchecked,
            "conventions": check.conventions,
            "accept_rule": check.accept_rule,
            "assumption": check.assumption,
        }
        places = [
            (fault, cells, row, cell)
            for fault in _FAULTS
            for cells, rows in check.rows_with(fault)
            for row, cell in zip(rows.tolist(), cells.wrong(rows), strict=True)
        ]
        header = ["Line", "Asked", "Entry", "Finding"]
        return Answer(
            say(self._headline()),
            [(name, str(text)) for name, text in facts.items() if text],
            record | _record([]),
            Listing(header, places, self._row, lambda: _record(places)) if places else None,
            method=method,
        )

    def _headline(self) -> str:
        check, noun = self.check, self.check.columns[0].noun
        plural = "pairs of ranks" if noun == "pair of ranks" else None
        noun += " figure" if check.kind == "reach_table" else ""
        cells = counted(check.cells, noun, plural)
        aim = f" for {self._promise()}" if check.kind in ("rank_table", "size_table") else ""

        def some(fault: int) -> str:
            count = check.count(fault)
            return f"{count:,} of the table's {cells} {'is' if count == 1 else 'are'}"

        if check.finding == INVALID:
            advice = "Correct the table as shown below before you use it."
            if check.conventions:
                advice = "The table may be meant to be read another way: see below."
            return f"INVALID: {some(UNSAFE)} not safe{aim}. {advice}"
        if check.finding == BORDERLINE:
            return f"BORDERLINE: {some(ROUNDED_UP)} rounded up, past what is true. Round down."
        safe = f"every entry in this table of {cells} is safe{aim}"
        if check.finding == VALID:
            return f"VALID: {safe}, and none is more cautious than it need be."
        if check.minimal:
            return (
                f"NOT MINIMAL: {some(WIDE)} more cautious than is needed{aim}, and you asked for "
                "a minimal table. Correct it as shown below."
            )
        wide = f"{check.count(WIDE):,} could be less cautious"
        return f"CONSERVATIVE: {safe}. You can use the table as it is, though {wide}."

    def _promise(self) -> str:
        words, alphas, deltas = self.words, self.alphas, self.deltas
        rate = "the stated coverage"
        if len(alphas) == 1:
            rate = f"{percent(1 - alphas[0])} coverage"
            rate = words.rate(alphas[0]) if words.of_reliability else rate
        if len(deltas) > 1:
            return f"{rate} with the stated confidence"
        return f"{rate} {how_sure(deltas[0] if deltas else None)}"

    def _checked_for(self) -> str:
        check, words, parts = self.check, self.words, []
        for role, values in (("alpha", self.alphas), ("delta", self.deltas)):
            shown = [words.text(role, x) for x in values[:_LEVELS_SHOWN]]
            if len(values) > _LEVELS_SHOWN:
                shown.append(f"{len(values) - _LEVELS_SHOWN:,} more")
            if values:
                parts.append(f"{words.word(role)} {listed(shown)}")
        if check.assumption == "exchangeable":
            parts.append("on average only, since no confidence is given")
        if order := _order(check):
            each = " on each side" if TWO_SIDED in check.limits else ""
            parts.append(f"{words.order} {words.text('order', order)}{each}")
        if check.limits != [UPPER] or check.columns[0].role == "rank":
            parts.append(f"{listed(check.limits)} limits")
        return "; ".join(parts)

    def _row(self, place: Place) -> list[str]:
        fault, cells, row, cell = place
        asked = {x: y for x, y in _question(cells, row, cell).items() if y is not None}
        noun = "unit" if self.words.of_reliability else "score"
        parts = [counted(asked.pop("n"), noun)] if "n" in asked else []
        parts += (f"{self.words.word(x)} {self._spelt(x, y)}" for x, y in asked.items())
        return [str(cell.line), ", ".join(parts), cells.fault(row, cell), _FAULTS[fault][1]]


def _wording(check: "TableCheck") -> Wording:
    """A table that counts failures is one of reliability, and the other way about."""
    words, roles = check.wording, check.roles.keys()
    has_orders = roles & {"order", "order_each_side", "max_order"} or check.limits != [UPPER]
    if "max_failures" in roles or (words.alpha == "reliability" and not has_orders):
        words = replace(words, order="failures")
    if words.order == "failures" and words.alpha == "coverage" and check.assumption == "i.i.d.":
        words = replace(words, alpha="reliability")
    return words


def _order(check: "TableCheck") -> int | None:
    """The order of a table that has no column for it, if it has only one."""
    if check.roles.keys() & {"order", "failures", "order_each_side"}:
        return None
    orders = {x.others(0).get("order") for x in check.columns if x.kind == "reach_table"}
    orders |= {int(x.counts[0]) for x in check.columns if x.kind == "size_table"}
    return orders.pop() if len(orders) == 1 else None


def _question(cells: Cells, row: int, cell: WrongCell) -> dict[str, Any]:
    at = {cells.counted: cell.at} if cells.counted else {}
    return at | {"alpha": cell.alpha, "delta": cell.delta} | cells.others(row)


def _record(places: list[Place]) -> Record:
    spelt, record = cache(to_text), dict[str, Any]({key: [] for key, _ in _FAULTS.values()})
    for fault, cells, row, cell in places:
        fields = {"line": cell.line, "column": cell.column, **_question(cells, row, cell)}
        fields |= {"given": cell.given, "right": cell.right}
        record[_FAULTS[fault][0]].append(
            {x: spelt(y) if isinstance(y, Fraction) else y for x, y in fields.items()}
        )
    return record
