"""No smaller sample tells two failure rates apart."""

from collections.abc import Callable
from functools import partial

from .fields import KINDS, FalseClaim, Fields, PastLimit, Rejected, require
from .new_counts import falls_short
from .plain import FOUND, PROVED, first_few, percent
from .plan_size import MAX_SHARPNESS, plan_size
from .rules import Rule
from .table_rules import TableRule
from .tails import limit_trials

MAX_LEAPS, MAX_PLANS = 3000, 1000


def turn(holds: Callable[[int], bool], false: int, true: int, near: int) -> int:
    """The least x from false + 1 to true at which a rising condition holds, as it does at true."""
    stride = 1
    while true - false > 1:
        near = near if false < near < true else (false + true) // 2
        false, true, near = (
            (false, near, near - stride) if holds(near) else (near, true, near + stride)
        )
        stride *= 2
    return true


def rejects(rule: Rule, failures: int, n: int) -> bool:
    """Whether P(Bin(n, alpha) <= failures) <= delta."""
    return rule.suffices(n, n - failures)


def acceptance_plan(claim: Fields) -> list[str]:
    """Each allowance up to c is tried at the least size at which it rejects the bad rate.

    Proof: acceptance-plan.
    """
    alpha, delta, good, beta = map(claim.level, ("alpha", "delta", "good", "beta"))
    n, c, terms = claim.whole("n"), claim.whole("failures"), claim.terms(iid=True)
    require(good < alpha, "good must be under alpha", Rejected)
    apart = (alpha - good) * MAX_SHARPNESS >= min(alpha, 1 - good)
    require(apart, "rates under min(alpha, 1 - good) / 10^4 apart are past the limit", PastLimit)
    limit_trials(n)
    consumer, producer = TableRule(alpha, delta), TableRule(1 - good, beta)
    require(rejects(consumer, c, n), "the plan accepts the rate alpha with a chance above delta")
    require(producer.suffices(n, c + 1), "the plan rejects the rate good with a chance above beta")
    most = c
    if alpha + good > 1:  # Count successes, which are then the fewer.
        consumer, producer, most = producer, consumer, n - 1 - c
    size = n
    for allowed in range(most, -1, -1):
        near = max(size - consumer.b // consumer.a, allowed + 1)
        size = turn(partial(rejects, consumer, allowed), allowed, size, near)
        require(size == n or not producer.suffices(size, allowed + 1), f"n = {size} has a plan too")
        if not producer.suffices(size - 1, allowed + 1):  # Both fail, so no test at all will do.
            break
    levels = claim.words("alpha", "delta", "good", "beta")
    return [
        f"{PROVED}a test of {n:,} items that allows {c:,} to fail passes a failure rate of "
        f"{percent(alpha, up=True)} at most {percent(delta, up=True)} of the time, and rejects one "
        f"of {percent(good)} at most {percent(beta, up=True)} of the time.",
        f"Testing n = {n} items and allowing {c} failures accepts the failure rate alpha with "
        f"chance at most delta, and rejects the rate good with chance at most beta ({levels}). No "
        "smaller n has such a plan.",
        terms,
    ]


def holdout_size(claim: Fields) -> list[str]:
    """Proof: holdout-size."""
    bad, power = 1 - claim.level("dropped_coverage"), claim.level("power")
    significance, n, k = claim.level("significance"), claim.whole("n"), claim.whole("rank")
    total, c, terms = claim.whole("total"), claim.whole("failures"), claim.terms(iid=True)
    require(1 <= k <= n, "rank must lie from 1 to n", Rejected)
    limit_trials(total)
    rule = TableRule(bad, 1 - power)

    def is_rare(rows: int, allowed: int) -> bool:
        return not falls_short(rows - allowed, rows, n, k, significance)

    require(rejects(rule, c, total), "the study lacks the power")
    require(is_rare(total, c), "the study's false alarms exceed the significance")
    allowed = rows = leap = 0
    for _ in range(MAX_LEAPS):
        rows = turn(partial(rejects, rule, allowed), allowed, total, rows + int(leap / bad))
        if rows == total:
            break
        leap = turn(partial(is_rare, rows), allowed - 1, rows, allowed + leap) - allowed
        require(leap > 0, f"a study of {rows} rows would do")
        allowed += leap
    require(rows == total, "the study is past the limit of 3,000 steps", PastLimit)
    levels = claim.words("dropped_coverage", "significance", "power")
    return [
        f"{PROVED}an alarm at more than {c:,} misses in {total:,} new cases finds a fall to "
        f"{percent(1 - bad)} coverage at least {percent(power)} of the time, and sounds at most "
        f"{percent(significance, up=True)} of the time if rank {k:,} of {n:,} scores still holds.",
        f"Against rank {k} of n = {n} scores, an alarm at more than {c} misses among {total} new "
        f"rows keeps the significance, and has the power at the dropped coverage ({levels}). No "
        "study of fewer rows does both.",
        terms,
    ]


def plan_table(claim: Fields) -> list[str]:
    plans, terms, words, fault = claim.items("plans"), claim.terms(iid=True), [], ""
    require(bool(plans), "a table needs a plan", Rejected)
    require(len(plans) <= MAX_PLANS, "the table is past the limit of 1,000 plans", PastLimit)
    shared = {name: claim.given[name] for name in ("assumption", "accept_rule")}
    found = []
    for place, value in enumerate(plans, 1):
        plan = Fields(value, f"plan {place}")
        require(shared.keys().isdisjoint(plan.left), f"plan {place} repeats a field", Rejected)
        plan.left |= shared
        try:
            plain, exact, *_ = (acceptance_plan if "good" in plan.left else plan_size)(plan)
            found.append(plain.removeprefix(PROVED).removesuffix("."))
            words.append(exact)
        except FalseClaim as error:  # A later plan may be malformed, which comes first.
            fault = fault or f"in plan {place}, {error}"
    require(not fault, fault)
    proved = f"{PROVED}every plan in the table is the smallest that meets its aims."
    return [proved, f"{FOUND}{first_few(found)}.", *words, terms]


KINDS["acceptance_plan"] = acceptance_plan
KINDS["holdout_size"] = holdout_size
KINDS["plan_table"] = plan_table
