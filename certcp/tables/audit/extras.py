"""The columns that ``certcp table`` adds beside an answer: its coverage, and its chances."""

from fractions import Fraction

import numpy as np

from certcp.binomial.tails import check_trials, lower_tail
from certcp.errors import InputError, brief
from certcp.files.sheets import Sheet
from certcp.inputs.numbers import rational
from certcp.scores.precision import last_place
from certcp.split.guarantees import UPPER, sides
from certcp.tables.audit.cells import RIGHT, ROUNDED_UP, Cells, ReachCells, rows_of_each
from certcp.tables.audit.numbers import reached_levels
from certcp.tables.failures import failure_upper
from certcp.tables.frames import mean_coverage


def check_coverage(sheet: Sheet, name: str, cells: Cells) -> None:
    """Each cell must be rank / (n + 1), to its printed digits, for the given or the right rank."""
    n, text = cells.counts, sheet.text(name)
    others = (text != mean_coverage(cells.given, n)).arg_true()
    numerals = sheet.numerals(name).fill_null(text) if len(others) else text
    for row in others:
        stated, slack = rational(numerals[row], name), last_place(numerals[row])
        shares = (
            Fraction(int(ranks[row]), int(n[row]) + 1) for ranks in (cells.given, cells.right)
        )
        if all(not -slack <= share - stated <= 2 * slack for share in shares):
            raise InputError(
                f"{sheet.place(row)}: {brief(name)} is {brief(text[row])}, which is neither "
                "1 - alpha nor what the rank covers; if alpha is 1 - confidence here, pass "
                "--column delta=alpha, or else fix it or --ignore it"
            )


def check_failure(sheet: Sheet, name: str, cells: Cells) -> None:
    """Each cell must bound the chance that its rank, which is safe, covers under 1 - alpha."""
    stated, pairs, n = sheet.numbers(name), cells.pairs, cells.counts
    check_trials(int(n.max()))
    for rows in rows_of_each(pairs.alpha * max(len(pairs.deltas), 1) + pairs.delta):
        bounds = failure_upper(n[rows], cells.given[np.newaxis, rows], pairs.take(rows[:1]))[0]
        for row in rows[stated.keys[rows] < bounds].tolist():
            size, alpha = int(n[row]), pairs.alphas[pairs.alpha[row]]
            spare = size - int(cells.given[row])
            if stated.exact(row) < 0 or lower_tail(spare, size, alpha) > stated.exact(row):
                raise InputError(
                    f"{sheet.place(row)}: {brief(name)} is less than the chance that it should "
                    "bound; fix it or --ignore it"
                )


def check_confidence(sheet: Sheet, name: str, cells: Cells) -> None:
    """Each cell must be the confidence that its answer reaches, rounded down or to nearest."""
    n, orders = cells.counts, cells.counts + 1 - cells.given
    if cells.kind == "size_table":
        n, orders = cells.given, cells.counts * sides(cells.limit)
    (values, given), digits = reached_levels(sheet, name, "%" in name)
    pairs, role = cells.pairs._replace(deltas=[]), "confidence_reached"
    own = ReachCells(
        name, role, UPPER, cells.lines, pairs, n, given, orders.clip(1), values, digits
    )
    sheet.refuse_rows(
        ~np.isin(own.faults, (RIGHT, ROUNDED_UP)) & (orders > 0),
        f"{brief(name)} is not the confidence that is reached there",
    )


CHECKS = {
    "mean_coverage": check_coverage,
    "failure_upper": check_failure,
    "confidence_reached": check_confidence,
}
