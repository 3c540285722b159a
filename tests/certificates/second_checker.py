"""The truth of a small claim, straight from docs/certificate-format.md, with no shortcut."""

import math
from fractions import Fraction

from tests import oracles


def levels(fields):
    return Fraction(fields["alpha"]), Fraction(fields["delta"]) if "delta" in fields else None


def rank_rows(column):
    if "breakpoints" not in column:
        return zip(map(int, column["n"]), map(int, column["rank"]), strict=True)
    first, k, flats = (
        int(column["from"]),
        int(column["rank"]),
        list(map(int, column["breakpoints"])),
    )
    sizes = range(first, int(column["to"]) + 1)
    return [(n, k + n - first - sum(flat <= n for flat in flats)) for n in sizes]


def is_least_size(n, order, alpha, delta):
    enough = [oracles.rank(m, alpha, delta) <= m + 1 - order for m in range(n + 1)]
    return enough == [False] * n + [True]


def plan_is_met(n, claim):
    (alpha, delta), below = levels(claim), Fraction(claim["below"])
    k = math.ceil((n + 1) * (1 - alpha))
    failure = oracles.tail(n, k, max(1 - alpha - below, Fraction(0)))
    if "above" in claim:
        failure += 1 - oracles.tail(n, k, min(1 - alpha + Fraction(claim["above"]), Fraction(1)))
    return k <= n and failure <= delta


def is_true(claim):
    match claim["kind"]:
        case "rank":
            return int(claim["rank"]) == oracles.rank(int(claim["n"]), *levels(claim))
        case "min_size":
            return is_least_size(int(claim["n"]), int(claim["order"]), *levels(claim))
        case "binomial_tail":
            tail = oracles.tail(int(claim["n"]), int(claim["k"]), Fraction(claim["p"]))
            return Fraction(claim["lower"]) <= tail <= Fraction(claim["upper"])
        case "plan_size":  # The tests' windows are wide, so the last failure comes early.
            met = [plan_is_met(n, claim) for n in range(2 * int(claim["stable"]) + 40)]
            found = met.index(True) if any(met) else None, len(met) - met[::-1].index(False)
            return found == (int(claim["first"]), int(claim["stable"]))
        case "rank_table":
            return all(
                k == oracles.rank(n, *levels(column))
                for column in claim["columns"]
                for n, k in rank_rows(column)
            )
        case "size_table":
            return all(
                is_least_size(int(n), int(order), *levels(column))
                for column in claim["columns"]
                for order, n in zip(column["order"], column["n"], strict=True)
            )
    raise AssertionError(claim["kind"])
