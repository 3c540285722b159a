"""The second checker's part for limits and plans, straight from docs/certificate-format.md."""

import math
from fractions import Fraction

import certcp
from certcp import certificates
from tests import oracles, plan_oracles
from tests.certificates.second_reader import CLOSED, TooLarge, expect, number

LARGEST = 70
LEVELS = ("good", "beta", "quantile", "dropped_coverage", "significance", "power", "step")
EXAMPLES = {
    "lower_limit": lambda: certificates.rank(61, "0.1", "0.05", limit="lower"),
    "joint_limits_tie": lambda: certificates.joint_rank(20, "1/46", 4, at_least=3),
    "two_sided_size": lambda: certificates.min_size("0.05", "0.05", limit="two-sided"),
    "joint_size": lambda: certificates.joint_size("0.1", 5, at_least=4, limit="lower"),
    "quantile_ranks": lambda: certificates.quantile_ranks(100, "0.5", "0.05"),
    "acceptance_plan": lambda: certificates.plan(
        certcp.acceptance_plan(0.05, 0.05, good=0.03, beta=0.05)
    ),
    "holdout_size": lambda: certificates.plan(certcp.holdout_size(0.1, 0.05, n=1000)),
    "class_budget": lambda: certificates.plan(certcp.class_budget([0.7, 0.25, 0.05], 0.1)),
    "class_budget_tie": lambda: certificates.plan(certcp.class_budget([1, 1], 0.5, beta=0.5)),
    "reach_table": lambda: certificates.table(certcp.reach_table([1, 4, 30], 0.2, digits=4)),
    "plan_table": lambda: certificates.table(
        certcp.plan_table(0.2, 0.1, good=[0.01, 0.04], beta=0.1)
    ),
    "two_sided_table": lambda: certificates.table(
        certcp.size_table(0.1, 0.05, [1, 2], limit="two-sided")
    ),
}
BETWEEN = {"accept_rule": CLOSED[2], "n": "9"}
PLAN = {"alpha": "1/2", "delta": "0.25", "good": "0.1", "beta": "0.2", "n": "0", "failures": "0"}
SMALL = [
    {"kind": "limits", **BETWEEN, "alpha": "1/2", "delta": "1/4", "lower": "1", "upper": "0"},
    {"kind": "limits_size", **BETWEEN, "alpha": "1/3", "lower_order": "1", "upper_order": "2"},
    {"kind": "quantile_ranks", **BETWEEN, "quantile": "1/2", "delta": "1/4"},
    {"kind": "acceptance_plan", **PLAN},
    {"kind": "acceptance_plan", **PLAN, "alpha": "0.9", "good": "1/2"},
    {"kind": "plan_table", "plans": [PLAN, PLAN | {"good": "0.2"}]},
    {"kind": "holdout_size", "n": "19", "rank": "18", "dropped_coverage": "1/2"}
    | {"significance": "0.1", "power": "0.9"},
    {
        "kind": "class_budget",
        "alpha": "1/3",
        "order": "1",
        "shares": ["1/2", "1/4", "1/4"],
        "beta": "0.2",
    },
    {"kind": "reach_table", "reached": "coverage", "step": "0.1"}
    | {"columns": [{"delta": "1/4", "order": "2", "n": ["1", "2", "9"]}]},
]


def read(fields, *names):
    values = [number(fields[name]) if name in fields else None for name in names]
    if any(x is not None and (x > LARGEST or x.denominator > 10**4) for x in values):
        raise TooLarge
    return [int(x) if x is not None and x.denominator == 1 else x for x in values]


def first(holds, start=0):
    for n in filter(holds, range(start, LARGEST + 1)):
        return n
    raise TooLarge


def least_width(claim, n):
    alpha, delta, j, m = read(claim, "alpha", "delta", "at_least", "m")
    if m is None:
        return oracles.rank(n, alpha, delta)
    expect(j <= m)
    return first(lambda k: plan_oracles.covers(j, m, n, k) >= 1 - alpha, 1)


def due(claim):
    """The fields that the others call for."""
    match claim["kind"]:
        case "limits":
            n, lower = read(claim, "n", "lower")
            return {"upper": lower + least_width(claim, n)}
        case "limits_size":
            expect(order := sum(read(claim, "lower_order", "upper_order")))
            return {"n": first(lambda n: least_width(claim, n) <= n + 1 - order)}
        case "quantile_ranks":
            lower, upper = plan_oracles.quantile_ranks(*read(claim, "n", "quantile", "delta"))
            return {"lower": lower, "upper": upper}
        case "acceptance_plan":
            levels = read(claim, "alpha", "delta", "good", "beta")
            expect(levels[2] < levels[0])
            n = first(lambda n: plan_oracles.allowances(n, *levels))
            return {"n": n, "failures": max(plan_oracles.allowances(n, *levels))}
        case "holdout_size":
            n, k, coverage, *levels = read(
                claim, "n", "rank", "dropped_coverage", "significance", "power"
            )
            expect(k <= n)
            total = first(lambda m: plan_oracles.alarms(m, n, k, 1 - coverage, *levels))
            return {
                "total": total,
                "failures": max(plan_oracles.alarms(total, n, k, 1 - coverage, *levels)),
            }
        case "class_budget":
            alpha, delta, order, beta = read(claim, "alpha", "delta", "order", "beta")
            expect(sum(shares := [*map(number, claim["shares"])]) == 1)
            least = first(lambda n: oracles.rank(n, alpha, delta) <= n + 1 - order)
            if least > 4:
                raise TooLarge
            n = first(lambda n: plan_oracles.all_filled(least, n, shares) >= 1 - beta)
            return {"per_class": least, "n": n}
    raise AssertionError(claim["kind"])


def reaches(column, n, value):
    alpha, delta, order = read(column, "alpha", "delta", "order")
    if not 0 < value < 1:
        return value == 0
    return oracles.tail(n, n + 1 - order, 1 - (alpha or 1 - value)) <= (delta or 1 - value)


def sizes(column):
    return [read({"n": n}, "n")[0] for n in column["n"]]


def is_true(claim, window_is_true):
    if claim["kind"] == "plan_table":
        plans = [x | {"kind": "acceptance_plan"} for x in claim["plans"]]
        return False not in [is_true(x, None) if "good" in x else window_is_true(x) for x in plans]
    if claim["kind"] == "reach_table":
        return all(
            reaches(column, n, value) and not reaches(column, n, value + number(claim["step"]))
            for column in claim["columns"]
            for n, value in zip(sizes(column), map(number, column[claim["reached"]]), strict=True)
        )
    right = all(number(claim[name]) == value for name, value in due(claim).items())
    return right and (claim["kind"] != "limits" or int(claim["upper"]) <= int(claim["n"]) + 1)


def repair(claim):
    if claim["kind"] == "plan_table":
        for plan in claim["plans"]:
            plan |= {x: str(y) for x, y in due(plan | {"kind": "acceptance_plan"}).items()}
    elif claim["kind"] == "reach_table":
        step = max(number(claim["step"]), Fraction(1, 100))
        values = [step * i for i in range(math.ceil(1 / step))]
        for column in claim["columns"]:
            best = (max(x for x in values if reaches(column, n, x)) for n in sizes(column))
            column[claim["reached"]] = list(map(str, best))
    else:
        claim |= {name: str(value) for name, value in due(claim).items()}
