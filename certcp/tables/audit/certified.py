"""A published table against its certificate, in whatever layout and format it was written."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np
import polars as pl

from certcp import checker
from certcp.inputs.numbers import to_text
from certcp.split.guarantees import sides
from certcp.tables.audit.cells import RIGHT, Cells, ReachCells, SizeCells
from certcp.tables.audit.headings import PLAN_LEVELS
from certcp.tables.audit.plan_cells import PlanCells
from certcp.tables.audit.report import TableCheck


def check_against(certificate: bytes, table: TableCheck) -> tuple[dict[str, Any], list[str]]:
    """As `checker.check`. certcp reads the cells, and the checker establishes their values."""
    claim, words = checker.check(certificate, _as_data(table))
    if claim["kind"] != table.kind:
        raise checker.Rejected(
            f"the claim is about a {claim['kind']}, and the file is a {table.kind}"
        )
    if table.kind in ("reach_table", "plan_table"):
        known = dict(_claimed(claim))
        for cells in table.columns:
            for line, (question, answer) in zip(cells.lines, _entries(cells), strict=True):
                where = f"the cell on line {line} under {cells.column!a}"
                checker.require(
                    question in known, f"the claim does not cover {where}", checker.Rejected
                )
                checker.require(known[question] == answer, f"{where} is not the claim's")
    kept = [line for line in words if "rows of the data file" not in line]
    read = f"certcp read the {table.cells} cells of the data file, and each is the claim's."
    return claim, [*kept[:-1], f"{read} Whether it leaves cells out is not checked.", kept[-1]]


def _as_data(table: TableCheck) -> bytes | None:
    """Ranks and sizes as the plain CSV that the checker reads."""
    if table.kind not in ("rank_table", "size_table"):
        return None
    frames = []
    for cells in table.columns:
        columns = {
            "n": cells.counts,
            "rank": np.where(cells.faults == RIGHT, cells.right, cells.given),
        }
        if isinstance(cells, SizeCells):
            columns = {"order": cells.counts * sides(cells.limit), "n": cells.given}
        pairs = cells.pairs
        levels = {"alpha": (pairs.alphas, pairs.alpha), "delta": (pairs.deltas, pairs.delta)}
        texts = {
            x: pl.Series(list(map(to_text, own))).gather(at)
            for x, (own, at) in levels.items()
            if own
        }
        frames.append(pl.DataFrame({**columns, **texts}))
    return pl.concat(frames, how="diagonal").write_csv().encode()


def _entries(cells: Cells) -> Iterator[tuple[object, object]]:
    """Each cell's question and answer."""
    pairs = cells.pairs
    for row, (count, given) in enumerate(
        zip(cells.counts.tolist(), cells.given.tolist(), strict=True)
    ):
        if isinstance(cells, ReachCells):
            level = (
                pairs.deltas[pairs.delta[row]] if pairs.deltas else pairs.alphas[pairs.alpha[row]]
            )
            order = int(cells.orders[row]) * sides(cells.limit)
            yield (cells.noun, level, order, count), cells.values[given]
        elif isinstance(cells, PlanCells):
            levels = dict(cells.levels[row])
            if within := levels.pop("within", None):
                levels |= {"below": within, "above": within}
            yield (cells.role, frozenset(levels.items())), (given, count)


def _claimed(claim: dict[str, Any]) -> Iterator[tuple[object, object]]:
    """As `_entries`, from a claim that is true."""
    for column in claim.get("columns", ()):
        level, word = Fraction(column.get("alpha") or column["delta"]), claim["reached"]
        for n, value in zip(column["n"], column[word], strict=True):
            yield (word, level, int(column["order"]), int(n)), Fraction(value)
    for plan in claim.get("plans", ()):
        levels = frozenset(
            (x, Fraction(plan[x])) for x in ("alpha", "delta", *PLAN_LEVELS) if x in plan
        )
        for role in plan.keys() & {"n", "first", "stable"}:
            yield (role, levels), (int(plan[role]), int(plan.get("failures", 0)))
