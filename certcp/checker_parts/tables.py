"""Every rank or size of a table is the least that suffices."""

from bisect import bisect
from functools import cache
from itertools import pairwise

from .data import attached
from .fields import KINDS, RATIONAL, Fields, Number, Rejected, number, require, whole
from .plain import FOUND, PROVED, covering, first_few
from .rules import promise
from .table_rules import TableRule, limit_effort

Run = tuple[int, int, int]  # From the first key to the last, key - answer is the third number.
Column = tuple[list[Run], int, int, str]  # Runs, the least and the greatest n, and words.
READINGS = {  # Proof: two-sided.
    "lower": "For a lower limit, rank k stands for rank n + 1 - k, and an order is counted from "
    "the smallest score.",
    "two-sided": "For two limits, a rank stands for the difference of their ranks, and an order "
    "for the sum of their orders.",
}


def limit_reading(claim: Fields) -> list[str]:
    return [FOUND + READINGS[claim.choice("limit", *READINGS)]] if "limit" in claim.left else []


def rising(values: list[int], name: str) -> list[int]:
    ordered = bool(values) and all(x < y for x, y in pairwise(values))
    require(ordered, f"{name} must be one or more numbers that rise strictly", Rejected)
    return values


def listed(column: Fields, key: str, answer: str) -> list[tuple[int, int]]:
    keys, answers = rising(column.wholes(key), key), column.wholes(answer)
    require(len(keys) == len(answers), f"{key} and {answer} differ in length", Rejected)
    return list(zip(keys, answers, strict=True))


def rank_column(column: Fields) -> Column:
    """Either layout comes down to runs of sizes. Listed sizes with one n - rank make one run."""
    if "breakpoints" in column.left:
        first, last, k = column.whole("from"), column.whole("to"), column.whole("rank")
        ends = rising([first, *column.wholes("breakpoints"), last + 1], "from, breakpoints, to + 1")
        runs = [(n, m - 1, first - k + i) for i, (n, m) in enumerate(pairwise(ends))]
        which = "every n"
    else:
        runs = []
        for n, k in listed(column, "n", "rank"):
            goes_on = runs and runs[-1][2] == n - k
            runs.append((runs.pop()[0] if goes_on else n, n, n - k))
        first, last, which = runs[0][0], runs[-1][1], "each listed n"
    words = (
        f"At {which} from {first} to {last}, the table gives the least rank (n + 1 if none) that"
    )
    return runs, first, last, words


def size_column(column: Fields) -> Column:
    rows = listed(column, "order", "n")
    require(rows[0][0] >= 1, "order must be 1 or more", Rejected)
    words = (
        f"At each listed order from {rows[0][0]} to {rows[-1][0]}, the table gives the least n at "
        "which the score of that order, counted from the largest,"
    )
    sizes = [n for _, n in rows]
    return [(order, order, order - n) for order, n in rows], min(sizes), max(sizes), words


def published(
    claim: Fields, work: list[tuple[TableRule, list[Run]]], key: str, answer: str
) -> tuple[int, str]:
    """How many rows the data file has, and the first that differs from the claim's table."""
    if any(rule.delta for rule, _ in work):
        cells = attached(claim, key, answer, "alpha", "delta")
    else:
        cells = attached(claim, key, answer, "alpha", without="delta")
    columns: dict[tuple[Number, ...], list[list[Run]]] = {}
    for rule, runs in work:
        columns.setdefault(tuple(filter(None, (rule.alpha, rule.delta))), []).append(runs)

    @cache
    def columns_at(*levels: str) -> list[list[Run]]:
        return columns.get(tuple(number(text, "a level", RATIONAL) for text in levels), [])

    fault = ""
    for key_text, answer_text, *levels in zip(*cells, strict=True):
        at, given = whole(key_text, key), whole(answer_text, answer)
        where = f"the row at {key} = {at}, alpha = {levels[0]}"
        for runs in columns_at(*levels):
            first, last, offset = runs[bisect(runs, (at + 1,)) - 1]
            if first <= at <= last:
                break
        else:
            raise Rejected(f"the claim does not cover {where}")
        if given != at - offset:
            fault = fault or f"{where} has {given}, where the table has {at - offset}"
    return len(cells[0]), fault


def table(claim: Fields, key: str, answer: str) -> list[str]:
    work, words, spans, effort, fault = [], [], [], 0, ""
    for place, value in enumerate(claim.items("columns"), 1):
        column = Fields(value, f"column {place}")
        rule = TableRule.read(column)
        runs, first, last, subject = rank_column(column) if key == "n" else size_column(column)
        column.finish()
        effort += rule.effort(len(runs), first, last)
        limit_effort(effort)
        work.append((rule, runs))
        spans += [first, last]
        words.append(f"{subject} {promise(rule)}.")
    require(bool(work), "a table needs a column", Rejected)
    words += limit_reading(claim)
    if claim.data is not None:
        count, fault = published(claim, work, key, answer)
        require(count > 0, "the data has no rows", Rejected)
        words.append(
            f"{FOUND}Each of the {count} rows of the data file has the table's {answer}. "
            "Its other columns are not checked, nor whether it leaves rows out."
        )
    terms = claim.terms(iid=any(rule.delta for rule, _ in work))
    for rule, runs in work:
        for first, last, offset in runs:
            if key == "n":
                rule.least_rank(first, last, offset)
            else:
                rule.least_size(first, first - offset)
    require(not fault, fault)
    goals = first_few(list(dict.fromkeys(covering(x.alpha, x.delta) for x, _ in work)))
    entry = "rank is the lowest" if key == "n" else "sample size is the smallest"
    sizes = f"from {min(spans):,} to {max(spans):,} calibration cases"
    proved = f"{PROVED}in its table, {sizes}, every {entry} that can promise to cover {goals}."
    return [proved, *words, terms]


KINDS["rank_table"] = lambda claim: table(claim, "n", "rank")
KINDS["size_table"] = lambda claim: table(claim, "order", "n")
