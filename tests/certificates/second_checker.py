"""The status of a small certificate, straight from docs/certificate-format.md, with no shortcut.

Whether a file is well formed is in second_reader.py.
"""

import hashlib
import math
import operator
from fractions import Fraction
from functools import lru_cache, partial
from itertools import pairwise

from tests import oracles
from tests.certificates import second_logs, second_parts, second_plans, second_risks, second_shift
from tests.certificates.second_reader import Malformed, TooLarge, expect, number, read, rows_of

LONGEST_RANGE, MOST_BITS = 200, 5000


def status(text, data=None):
    """0, 1 or 2. Raises `TooLarge` where plain sums would take too long."""
    try:
        return 0 if is_true(read(text, data), data) else 1
    except Malformed:
        return 2


def afford(n, *chances):
    if n * max(x.denominator.bit_length() for x in chances) > MOST_BITS:
        raise TooLarge


def sizes(first, last):
    """The sizes from first to last, for as long as they are few."""
    for n in range(first, last + 1):
        if n > first + LONGEST_RANGE:
            raise TooLarge
        yield n


@lru_cache(2**16)
def least_rank(n, alpha, delta):
    afford(n, alpha)
    return oracles.rank(n, alpha, delta)


@lru_cache(2**16)
def tail(n, k, p):
    afford(n, p)
    return oracles.tail(n, k, p)


def levels(fields):
    return number(fields["alpha"]), number(fields["delta"]) if "delta" in fields else None


def is_least_size(n, order, alpha, delta):
    return all((least_rank(m, alpha, delta) <= m + 1 - order) == (m == n) for m in sizes(0, n))


def plan_is_met(n, claim):
    (alpha, delta), below = levels(claim), number(claim["below"])
    k = math.ceil((n + 1) * (1 - alpha))
    failure = tail(n, k, max(1 - alpha - below, Fraction(0)))
    if "above" in claim:
        failure += 1 - tail(n, k, min(1 - alpha + number(claim["above"]), Fraction(1)))
    return k <= n and failure <= delta


def plan_horizon(claim):
    """A size from which the plan is met, by Hoeffding's inequality for a gap of n width - 1."""
    alpha, delta = levels(claim)
    width = min(number(claim[name]) for name in ("below", "above") if name in claim)
    nats = Fraction(math.log(2 * delta.denominator) - math.log(delta.numerator))
    return math.ceil(max(1 / alpha, 2 / width + nats / (2 * width**2))) + 1


def plan_is_true(claim):
    first, stable, met = (
        int(claim["first"]),
        int(claim["stable"]),
        partial(plan_is_met, claim=claim),
    )
    return (
        all(met(n) == (n == first) for n in sizes(0, first))
        and stable > 0
        and not met(stable - 1)
        and all(map(met, sizes(stable, max(stable, plan_horizon(claim)))))
    )


def rank_rows(column):
    if "breakpoints" not in column:
        return zip(map(int, column["n"]), map(int, column["rank"]), strict=True)
    first, k, flats = int(column["from"]), int(column["rank"]), [*map(int, column["breakpoints"])]
    span = sizes(first, int(column["to"]))
    return ((n, k + n - first - sum(flat <= n for flat in flats)) for n in span)


def entries(column):
    if "order" in column:
        return zip(map(int, column["order"]), map(int, column["n"]), strict=True)
    return rank_rows(column)


def covers(column, key):
    if "breakpoints" in column:
        return int(column["from"]) <= key <= int(column["to"])
    rows = list(entries(column))
    between = any(n < key < m and n - k == m - j for (n, k), (m, j) in pairwise(rows))
    return key in dict(rows) or (between and "rank" in column)


def table_is_true(claim, data):
    columns, of_ranks = claim["columns"], claim["kind"] == "rank_table"
    names = ("n", "rank") if of_ranks else ("order", "n")
    rows = []
    for row in () if data is None else rows_of(claim, data):
        key, answer = (int(row[name]) for name in names)
        expect(any(levels(x) == levels(row) and covers(x, key) for x in columns))
        rows.append((key, answer, levels(row)))
    expect(data is None or rows)

    def is_right(key, answer, at):
        return answer == least_rank(key, *at) if of_ranks else is_least_size(answer, key, *at)

    listed = all(is_right(*entry, levels(x)) for x in columns for entry in entries(x))
    return listed and all(is_right(*row) for row in rows)


def digest(scores):
    spelt = [
        f"{x}\n" if x in (math.inf, -math.inf) else f"{x.numerator:x}/{x.denominator:x}\n"
        for x in scores
    ]
    return hashlib.sha256("".join(sorted(spelt)).encode()).hexdigest()


def audited(claim, data):
    """Each part of an audit, its scores, and the fields that they call for."""
    rows, parts, (alpha, delta) = rows_of(claim, data), claim.get("groups", [claim]), levels(claim)
    for place, part in enumerate(parts, 1):
        scores = [number(x["score"]) for x in rows if part is claim or x["group"] == str(place)]
        k = least_rank(len(scores), alpha, delta and delta / len(parts))
        yield part, scores, audit_fields(part, scores, claim["accept_rule"], k)


def audit_fields(part, scores, rule, k):
    n, ceiling = len(scores), number(part.get("ceiling", "inf"))
    spare, refused, steps = n + 1 - k, 0, []
    for name in part.keys() & {"threshold", "lower", "upper"}:
        sign = -1 if name == "lower" or ">" in rule else 1
        end, top = sign * number(part[name]), ceiling if sign > 0 else math.inf
        accepts = partial(operator.ge if "=" in rule else operator.gt, end)
        inside = [sign * x for x in scores if accepts(sign * x)]
        endless = accepts(top) or (end == top == math.inf and len(inside) == n)
        spare -= 0 if endless else n + 1 - len(inside)
        refused += n - len(inside)
        steps.append(inside.count(end) + 1 if endless else inside.count(max(inside, default=0)))
    right = ["conservative"] if any(step <= spare for step in steps) else []
    right += ["valid"] if spare <= sum(step - 1 for step in steps) else []
    right = ["invalid"] if spare < 0 else right
    return {
        "n": str(n),
        "required_rank": str(k),
        "accepted": str(max(n - refused, 0)),
        "verdict": part["verdict"] if part.get("verdict") in right else right[0],
        "scores_sha256": digest(scores),
    }


def audit_is_true(claim, data):
    parts = list(audited(claim, data))
    if "data_sha256" in claim:
        expect(claim["data_sha256"] == hashlib.sha256(data).hexdigest())
        parts = [(x | {"scores_sha256": due["scores_sha256"]}, y, due) for x, y, due in parts]
    expect(all(part["scores_sha256"] == due["scores_sha256"] for part, _, due in parts))
    return all(
        part | due == part and all(x <= number(part.get("ceiling", "inf")) for x in scores)
        for part, scores, due in parts
    )


def run_fields(claim):
    """The fields that an online run's rounds call for, and the thresholds that its levels force."""
    scores, thresholds = ([*map(number, claim[name])] for name in ("scores", "thresholds"))
    errors = [int(x > y) for x, y in zip(scores, thresholds, strict=True)]
    due = {"misses": sum(errors), "infinite": thresholds.count(math.inf)}
    due["empty"], forced = thresholds.count(-math.inf), {}
    if claim["update"] != "none":
        alpha, step, level = (number(claim[name]) for name in ("alpha", "step", "first_level"))
        due |= {"lower": 0, "upper": 0}
        if claim["update"] == "unprojected":
            due["bound"] = (max(level, 1 - level) + step) / (step * len(errors))
        for place, error in enumerate(errors):
            if "bound" in due and (level < 0 or level >= 1):
                forced[place] = math.inf if level < 0 else -math.inf
            level += step * (alpha - error)
            if "bound" not in due and level < 0:
                due["lower"], level = due["lower"] - level, 0
            if "bound" not in due and level > 1:
                due["upper"], level = due["upper"] + level - 1, 1
        due["next_level"] = level
    return due, forced


def run_is_true(claim):
    due, forced = run_fields(claim)
    ends = all(number(claim["thresholds"][place]) == end for place, end in forced.items())
    return ends and all(number(claim[name]) == value for name, value in due.items())


def is_true(claim, data=None):
    match claim["kind"]:
        case "rank":
            return int(claim["rank"]) == least_rank(int(claim["n"]), *levels(claim))
        case "min_size":
            return is_least_size(int(claim["n"]), int(claim["order"]), *levels(claim))
        case "binomial_tail":
            value = tail(int(claim["n"]), int(claim["k"]), number(claim["p"]))
            return number(claim["lower"]) <= value <= number(claim["upper"])
        case "plan_size":
            return plan_is_true(claim)
        case "rank_table" | "size_table":
            return table_is_true(claim, data)
        case "audit" | "group_audit":
            return audit_is_true(claim, data)
        case kind if kind in second_parts.KINDS:
            return second_parts.is_true(claim, data, least_rank)
        case kind if kind in second_risks.KINDS:
            return second_risks.is_true(claim, data)
        case kind if kind in second_logs.KINDS:
            return second_logs.is_true(claim)
        case "shift":
            return second_shift.is_true(claim, data)
        case "online_run":
            return run_is_true(claim)
    return second_plans.is_true(claim, plan_is_true)
