"""What the commands that plan a sample say, for a person and as JSON."""

from fractions import Fraction
from typing import TYPE_CHECKING, Any

from certcp.inputs.numbers import to_text
from certcp.reports.answers import Answer, level_record
from certcp.reports.words import (
    at_least,
    at_most,
    counted,
    how_sure,
    odd_levels,
    percent,
    percent_at_least,
    percent_at_most,
)
from certcp.split.guarantees import assumption
from certcp.split.report import ASSUMES, UNITS_FAIL, passing_shows, with_terms
from certcp.split.wording import Wording

if TYPE_CHECKING:
    from certcp.plans.acceptance import AcceptancePlan, HoldoutSize
    from certcp.plans.budgets import ClassBudget
    from certcp.plans.windows import SizePlan

_INDEPENDENT = assumption(True)


def window_answer(plan: "SizePlan", wording: Wording) -> Answer:
    target = 1 - plan.alpha
    lowest, assumes = percent(max(target - plan.below, Fraction(0))), ASSUMES[_INDEPENDENT]
    share = f"at least {lowest}"
    if plan.above is not None:
        share = f"from {lowest} to {percent(min(target + plan.above, Fraction(1)))}"
        assumes += " No two scores are equal."
    headline = (
        f"Collect at least {counted(plan.stable, 'score')}, and set the threshold for "
        f"{percent(target)} coverage on average: {how_sure(plan.delta)}, {share} of new cases will "
        "be covered."
    )
    fewer = "No smaller number is enough."
    if plan.first < plan.stable:
        fewer = f"The least that is enough is {plan.first:,}, but some larger numbers are not."
    method = [
        ("Inputs", wording.stated(alpha=plan.alpha, delta=plan.delta)),
        ("Rank", f"k = ceil({to_text(target)} (n + 1)), which must be at most n"),
    ]
    facts = [
        ("The threshold", "It has the rank that certcp rank gives if you ask for no confidence."),
        ("Fewer scores", fewer),
        ("Assumes", assumes),
    ]
    answer = Answer(headline, facts, _record(plan), method=method)
    return wording.said(with_terms(answer, _INDEPENDENT))


def acceptance_answer(plan: "AcceptancePlan", wording: Wording) -> Answer:
    risks = {"consumer_risk": plan.consumer_risk, "producer_risk": plan.producer_risk}
    passing, failing = map(percent_at_most, risks.values(), (plan.delta, plan.beta))
    bad, good = wording.rate(plan.alpha), wording.rate(plan.good)
    facts = [
        ("Consumer's risk", f"At {bad} or worse, the chance of passing is at most {passing}."),
        ("Producer's risk", f"At {good} or better, the chance of failing is at most {failing}."),
        ("Other sizes", "No smaller test keeps both risks within bounds. A larger one may not."),
        ("Assumes", UNITS_FAIL),
    ]
    levels = {name: getattr(plan, name) for name in ("alpha", "delta", "good", "beta")}
    method = [
        ("Inputs", wording.stated(**levels)),
        ("Risks", "at most {} and {}, by the binomial law".format(*map(at_most, risks.values()))),
    ]
    record = _record(plan) | {name: at_most(risk, 12) for name, risk in risks.items()}
    allowed = f"at most {plan.failures:,} of them fail" if plan.failures else "none fails"
    headline = f"Test {counted(plan.n, 'unit')}, and accept if {allowed}. "
    headline += passing_shows(plan.alpha, plan.delta, wording) + odd_levels(plan.alpha, plan.delta)
    answer = Answer(headline, facts, record | {"assumption": _INDEPENDENT}, method=method)
    return wording.said(answer)


def study_answer(plan: "HoldoutSize", delta: Fraction | None, wording: Wording) -> Answer:
    target, dropped = percent(1 - plan.alpha), percent(plan.dropped_coverage)
    healthy, tested = f"coverage is {target} or more", f"a coverage of {to_text(1 - plan.alpha)}"
    if plan.n:
        scores = counted(plan.n, "calibration score")
        healthy = f"nothing has changed since the threshold was set from {scores}"
        if delta:
            healthy += f" {how_sure(delta)}"
        tested = f"rank {plan.rank} of {scores}, as by certcp holdout --n {plan.n}"
    false_alarm = percent_at_most(plan.false_alarm, plan.significance)
    facts = [
        ("False alarm", f"If {healthy}, the chance of an alarm is at most {false_alarm}."),
        ("Other sizes", "No smaller study is as sure to notice. A larger one may not be."),
        ("Assumes", "The cases are independent draws from one source."),
    ]
    levels = {name: getattr(plan, name) for name in ("drop", "significance", "power")}
    method = [
        ("Inputs", wording.stated(alpha=plan.alpha, delta=delta, **levels)),
        ("Tested against", tested),
        ("Size of the test", f"at most {at_most(plan.false_alarm)}"),
        ("Power", f"at least {at_least(plan.power_reached)}"),
    ]
    record = _record(plan) | level_record(plan.alpha, delta)
    record |= {
        "false_alarm": at_most(plan.false_alarm, 12),
        "power_reached": at_least(plan.power_reached, 12),
    }
    missed = f"more than {plan.failures:,} of them are" if plan.failures else "any of them is"
    headline = (
        f"Check {counted(plan.total, 'new case')}, and raise an alarm if {missed} not covered. "
        f"A fall in coverage from {target} to {dropped} or less is then noticed with a chance of "
        f"at least {percent_at_least(plan.power_reached, plan.power)}."
    )
    return wording.said(with_terms(Answer(headline, facts, record, method=method), _INDEPENDENT))


def budget_answer(plan: "ClassBudget", wording: Wording) -> Answer:
    shares, chance = list(map(to_text, plan.shares)), plan.chance
    scores = counted(plan.per_class, "score")
    headline = (
        f"Draw {counted(plan.n, 'case')} at random: with a chance of at least "
        f"{percent_at_least(chance, 1 - plan.beta)}, every class gets the {scores} that "
        f"it needs for {percent(1 - plan.alpha)} coverage {how_sure(plan.delta)}."
    )
    facts = [
        ("Each class", "It has a threshold of its own, and the promise holds for it separately."),
        ("Assumes", "The cases are independent, and the classes are as common as you said."),
    ]
    if plan.order > 1:
        beyond = counted(plan.order - 1, "score")
        facts.insert(1, ("Allowance", f"The threshold of a class may have {beyond} above it."))
    levels = {name: getattr(plan, name) for name in ("alpha", "delta", "order", "beta")}
    method = [
        ("Inputs", wording.stated(**levels)),
        ("Shares", ", ".join(shares if len(shares) <= 8 else [*shares[:8], "..."])),
        ("Chance", f"at least {at_least(chance)}, by the multinomial law"),
    ]
    record = _record(plan) | {"shares": shares, "chance": at_least(chance, 12)}
    answer = Answer(headline + odd_levels(plan.alpha, plan.delta), facts, record, method=method)
    return wording.said(with_terms(answer, _INDEPENDENT))


def _record(plan: object) -> dict[str, Any]:
    return {name: to_text(x) if isinstance(x, Fraction) else x for name, x in vars(plan).items()}
