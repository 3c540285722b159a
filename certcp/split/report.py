"""What `certcp rank` and `certcp size` say, for a person and as JSON."""

from fractions import Fraction
from typing import TYPE_CHECKING

from certcp.binomial.tails import MAX_TRIALS
from certcp.exact.real import Real
from certcp.inputs.numbers import to_text
from certcp.reports.answers import Answer, level_record
from certcp.reports.words import ASSUMPTIONS, at_least, at_most, level_words, ordinal
from certcp.split.guarantees import ACCEPT_RULE, assumption
from certcp.split.law import CoverageLaw
from certcp.split.sizes import size_needed

if TYPE_CHECKING:
    from certcp.split.plans import SizePlan


def rank_answer(n: int, k: int, alpha: Fraction, delta: Fraction | None) -> Answer:
    """What rank k of n guarantees, or how many scores are needed if k is n + 1."""
    law, facts = CoverageLaw(n, k), [("Inputs", f"n = {n}, {level_words(alpha, delta)}")]
    failure = law.failure(alpha) if n <= MAX_TRIALS else None
    record = {
        "n": n,
        **level_record(alpha, delta),
        "rank": k,
        "finite": k <= n,
        "coverage": str(law.mean),
        "failure_upper": None if failure is None else at_most(failure, 12),
    }
    if k <= n:
        headline = f"Rank k = {k}: the threshold is the {ordinal(k)} smallest of {n} scores."
        facts += guarantee_facts(n, k, alpha, delta, failure)
    else:
        record["min_size"] = needed = size_needed(alpha, delta)
        headline = f"No finite threshold exists: k = {k} is n + 1, so the threshold is inf."
        facts.append(("Needed", needed_words(needed)))
    return with_terms(Answer(headline, facts, record), assumption(delta))


def size_answer(n: int, alpha: Fraction, delta: Fraction | None, order: int) -> Answer:
    k = n + 1 - order
    largest = "largest" if order == 1 else f"{ordinal(order)} largest"
    _, facts, record, _ = rank_answer(n, k, alpha, delta)
    facts[0] = ("Inputs", f"{level_words(alpha, delta)}, order = {order}")
    headline = (
        f"At least n = {n} scores are needed to use the {largest} (k = {k}) as the threshold."
    )
    return Answer(headline, facts, {**record, "order": order})


def plan_answer(plan: "SizePlan") -> Answer:
    target = 1 - plan.alpha
    lowest, highest = (
        max(target - plan.below, Fraction(0)),
        min(target + (plan.above or 1), Fraction(1)),
    )
    facts = [
        ("Inputs", level_words(plan.alpha, plan.delta)),
        ("Rank", "k = ceil((n + 1)(1 - alpha)), which must be at most n"),
        (
            "Plan",
            f"all but {to_text(plan.delta)} of calibration sets cover from {to_text(lowest)} to "
            f"{to_text(highest)}{'' if plan.above is None else ', if scores have no ties'}",
        ),
    ]
    record = {
        **level_record(plan.alpha, plan.delta),
        "below": to_text(plan.below),
        "above": None if plan.above is None else to_text(plan.above),
        "first": plan.first,
        "stable": plan.stable,
    }
    headline = f"The plan is first met at n = {plan.first}, and at every n from {plan.stable} on."
    return with_terms(Answer(headline, facts, record), assumption(plan.delta))


def guarantee_facts(
    n: int, k: int, alpha: Fraction, delta: Fraction | None, failure: Real | None
) -> list[tuple[str, str]]:
    facts = [("Coverage", f"at least {k}/{n + 1} ({at_least(Fraction(k, n + 1))}) on average")]
    if failure is not None:
        share = "perhaps all" if (bound := at_most(failure)) == "1" else f"at most {bound} of"
        under = f"{share} calibration sets cover less than {to_text(1 - alpha)}"
        facts.append(("Under target", under if delta else f"{under}, if scores are i.i.d."))
    if delta and 2 * delta > 1:
        advice = f"for {to_text(100 * delta)}% confidence, pass {to_text(1 - delta)}"
        facts.append(("Check delta", f"it is the share that may fail, and is over half: {advice}"))
    return facts


def needed_words(size: int | None) -> str:
    return f"at least {size} scores" if size else "over 10^15 scores"


def with_terms(answer: Answer, assumed: str, rule: str = ACCEPT_RULE) -> Answer:
    return Answer(
        answer.headline,
        [*answer.facts, ("Accept rule", rule), ("Assumes", ASSUMPTIONS[assumed])],
        {**answer.fields, "accept_rule": rule, "assumption": assumed},
        answer.listing,
    )
