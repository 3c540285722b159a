"""Signs that a table which is safe as it was read was meant to answer another question."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any

from certcp.errors import CertcpError, brief
from certcp.files.sheets import Sheet
from certcp.inputs.levels import Complement
from certcp.inputs.numbers import to_text
from certcp.reports.premises import RULE, Doubt, Remedy
from certcp.reports.words import percent
from certcp.split.guarantees import TWO_SIDED, UPPER
from certcp.tables.audit.answers import Stated
from certcp.tables.audit.cells import RIGHT, UNSAFE, Cells, ReachCells, SizeCells
from certcp.tables.audit.columns import (
    WORDS,
    TableColumns,
    has_numbers,
    is_constant,
    side_of_levels,
)
from certcp.tables.audit.numbers import levels
from certcp.tables.audit.report import TableCheck
from certcp.tables.audit.titles import GIVE_CONFIDENCE, TITLE, doubts_of_words

_USUAL_DELTAS = [Fraction(x, 1000) for x in (50, 100, 10, 200, 250, 25, 1)]
_SAMPLE = 200
_MOST_TEXTS = 1000


def share_right(columns: Sequence[Cells]) -> float:
    return float(
        sum((x.faults == RIGHT).sum() for x in columns) / sum(len(x.given) for x in columns)
    )


def doubts_of(check: TableCheck, tables: Sequence[TableColumns], stated: Stated) -> Iterator[Doubt]:
    cells, has_limit = check.columns, stated.limit is not None
    for table in tables:
        if TITLE not in stated.ignore or table.sheet.find(TITLE):
            yield from doubts_of_words(table.sheet.title, "Its title", TITLE, cells, has_limit)
        for name, alone in table.remarks:
            if is_constant(alone, name) and has_numbers(alone, name):
                yield from _one_value(check, alone, name, stated, table.has_orders)
            else:
                texts = alone.text(name).unique(maintain_order=True).head(_MOST_TEXTS)
                place = f"The column {brief(name)}"
                yield from doubts_of_words("; ".join(texts), place, name, cells, has_limit)
    if check.assumption == "exchangeable":
        yield from _lost_delta(check)


def swapped_levels(check: TableCheck, stated: Stated) -> Iterator[Doubt]:
    """For the levels that the table itself gives. Those of the options are everyone's doubt."""
    for role, word in WORDS.values():
        values = (x for cells in check.columns for x in getattr(cells.pairs, f"{role}s"))
        high = next((x for x in values if 2 * x > 1 and not isinstance(x, Complement)), None)
        if high is None or role in stated.levels:
            continue
        value, rest = to_text(high), to_text(1 - high)
        remedies = [Remedy(f"the {word} is {value}", advice=f"call it {word} in the heading")]
        if names := check.roles.get(role):
            remedies = [Remedy(f"the {word} is {value}", {"columns": {word: names[0]}})]
        remedies.append(Remedy(f"it is {rest}", advice=f"write the level as a {word} of {rest}"))
        yield Doubt(RULE, f"The table's {role} = {value} is a {word} of only {rest}.", remedies)


def _one_value(
    check: TableCheck, alone: Sheet, name: str, stated: Stated, has_orders: bool
) -> Iterator[Doubt]:
    """A column of one number needs no role, unless the table is unsafe with a role that it fits."""
    text, readings = alone.text(name)[0], list[tuple[str, dict[str, Any], list[Cells]]]()
    if (side := side_of_levels(alone, name)) is not None:
        value = levels(alone, name, WORDS["alpha"][side], "%" in name)[0][0]
        checked = {x for own in check.columns for x in (*own.pairs.alphas, *own.pairs.deltas)}
        for role, words in WORDS.items():
            is_lacking = role == "delta" and check.assumption == "exchangeable"
            if is_lacking or value not in checked:
                rivals = _at_level(check, role, value)
                readings.append((words[side], {"columns": {words[side]: name}}, rivals))
    counted = [x for x in check.columns if isinstance(x, SizeCells | ReachCells)]
    if counted and text.isdigit() and len(text) < 4:
        if not (has_orders or stated.order):
            more = [_with_orders(x, int(text)) for x in counted]
            readings.append(("count of failures", {"columns": {"failures": name}}, more))
        if text == "2" and not stated.limit and check.wording.order != "failures":
            both = [replace(x, limit=TWO_SIDED) for x in counted if x.limit == UPPER]
            readings.append(("number of sides", {"limit": TWO_SIDED}, [*both]))
    for role, options, rivals in readings:
        if _is_unsafe(rivals):
            yield Doubt(
                RULE,
                f"The column {brief(name)} is {brief(text)} throughout, and the table is not safe "
                f"if that is its {role}.",
                [Remedy("it is", options), Remedy("it is not", {"ignore": [name]})],
            )
            return


def _with_orders(cells: SizeCells | ReachCells, more: int) -> Cells:
    if isinstance(cells, ReachCells):
        return replace(cells, orders=cells.orders + more)
    return replace(cells, counts=cells.counts + more)


def _lost_delta(check: TableCheck) -> Iterator[Doubt]:
    """A table that is safe on average may have been meant to hold with a confidence."""
    used, is_plain = check.roles, share_right(check.columns) > 0.5
    if check.wording.alpha == "reliability" and not is_plain:
        average = Remedy("it is for coverage on average", advice="call the level a coverage")
        yield Doubt(RULE, "It gives a reliability and no confidence.", [GIVE_CONFIDENCE, average])
        return
    if "alpha" in used and used.keys() & {"coverage", "reliability"}:
        rivals = [
            replace(x, pairs=x.pairs._replace(deltas=x.pairs.alphas, delta=x.pairs.alpha))
            for x in check.columns
        ]
        if _is_unsafe(rivals):
            name = used["alpha"][0]
            yield Doubt(
                RULE,
                f"Beside coverage, {brief(name)} may be 1 - confidence, and the table is then not "
                "safe.",
                [
                    Remedy("it is", {"columns": {"delta": name}}),
                    Remedy("it is not", {"ignore": [name]}),
                ],
            )
    for delta in () if is_plain else _USUAL_DELTAS:
        if _looks_right(rivals := _at_level(check, "delta", delta)) and _is_unsafe(rivals):
            confidence = percent(1 - delta)
            yield Doubt(
                RULE,
                f"It gives no confidence, but most of its cells are those for {confidence}, at "
                "which it is not safe.",
                [Remedy("that is its confidence", {"confidence": confidence})],
            )
            return


def _at_level(check: TableCheck, role: str, value: Fraction) -> list[Cells]:
    """The cells with this one value for alpha or delta."""

    def changed(cells: Cells) -> Cells:
        level: dict[str, Any] = {f"{role}s": [value], role: 0 * cells.pairs.alpha}
        return replace(cells, pairs=cells.pairs._replace(**level))

    return list(map(changed, check.columns))


def _is_unsafe(columns: Sequence[Cells]) -> bool:
    with suppress(CertcpError):  # Read so, it may be past a limit.
        return any((x.faults == UNSAFE).any() for x in columns)
    return False


def _looks_right(columns: Sequence[Cells]) -> bool:
    """Whether most cells are, by a sample that is spread over each column."""
    samples = [(x, slice(None, None, len(x.given) // _SAMPLE + 1)) for x in columns]
    with suppress(CertcpError):
        same = [x.given[rows] == x.solve(rows) for x, rows in samples]
        return bool(2 * sum(x.sum() for x in same) > sum(map(len, same)))
    return False
