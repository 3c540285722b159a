"""The columns that ``certcp table`` adds beside a rank: its coverage, and its chance of failure."""

from fractions import Fraction

import numpy as np
import polars as pl

from certcp.binomial.tails import check_trials, lower_tail
from certcp.errors import InputError, brief
from certcp.files.sheets import Sheet
from certcp.inputs.columns import Ints
from certcp.inputs.numbers import rational
from certcp.scores.precision import last_place
from certcp.tables.audit.findings import Cells, rows_of_each
from certcp.tables.failures import failure_upper


def check_coverage(sheet: Sheet, name: str, cells: Cells, right: Ints) -> None:
    """Each cell must be rank / (n + 1), to its printed digits, for the given or the right rank."""
    n, text = cells.counts, sheet.text(name)
    common = np.gcd(cells.given, n + 1)
    top, bottom = pl.Series(cells.given // common), pl.Series((n + 1) // common)
    others = (text != pl.select(pl.format("{}/{}", top, bottom)).to_series()).arg_true()
    numerals = sheet.numerals(name).fill_null(text) if len(others) else text
    for row in others:
        stated, slack = rational(numerals[row], name), last_place(numerals[row])
        shares = (Fraction(int(ranks[row]), int(n[row]) + 1) for ranks in (cells.given, right))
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
