"""What `certcp rank` and `certcp size` say, for a person and as JSON."""

from fractions import Fraction
from typing import Any

from certcp.binomial.tails import MAX_TRIALS
from certcp.exact.real import Real
from certcp.inputs.numbers import to_text
from certcp.reports.answers import Answer, Fact, level_record
from certcp.reports.words import (
    ASSUMPTIONS,
    at_least,
    at_most,
    counted,
    how_sure,
    odd_levels,
    ordinal,
    percent,
    percent_at_least,
    percent_at_most,
)
from certcp.split.guarantees import (
    ACCEPT_RULE,
    ACCEPT_RULES,
    LOWER,
    TWO_SIDED,
    UPPER,
    assumption,
    sides,
)
from certcp.split.law import CoverageLaw
from certcp.split.ranks import limit_ranks
from certcp.split.sizes import size_needed
from certcp.split.wording import Wording

COVERED = {
    UPPER: "A case is covered if its score is at or below the threshold.",
    LOWER: "A case is covered if its score is at or above the lower limit.",
    TWO_SIDED: "A case is covered if its score is between the two limits, or on either.",
}
ASSUMES = {
    "exchangeable": "New cases are exchangeable with these, as random draws from one source are.",
    "i.i.d.": "These cases and the new ones are independent draws from one source.",
}
UNITS_FAIL = "Units fail independently, at one rate."
_LIMITS = {UPPER: "the threshold", LOWER: "the lower limit", TWO_SIDED: "the limits"}
_FINITE = {
    UPPER: "a finite threshold",
    LOWER: "a finite lower limit",
    TWO_SIDED: "two finite limits",
}


def rank_answer(
    n: int, k: int, alpha: Fraction, delta: Fraction | None, limit: str, wording: Wording
) -> Answer:
    """What limits that cover as rank k of n guarantee, and the size that makes them finite."""
    answer = _guarantee(n, k, alpha, delta, limit, wording)
    is_test, needed = _is_test(delta, limit, wording), answer.fields.get("min_size")
    if answer.fields["finite"] and is_test:
        headline = f"Of {counted(n, 'unit')} on test, {_may_fail(n - k)}. "
        headline += passing_shows(alpha, delta, wording)
    elif answer.fields["finite"]:
        headline = f"Use {ranks_as_limits(n, k, limit)}: {_promise(alpha, delta)}."
    elif is_test:
        headline = (
            f"A test of {counted(n, 'unit')} cannot show {wording.rate(alpha)} {how_sure(delta)}, "
            f"even if none fails. Test {needed_words(needed, 'unit')}."
        )
    else:
        headline = too_few(n, limit, f"{percent(1 - alpha)} coverage {how_sure(delta)}")
        headline += f" Collect {needed_words(needed)}."
    inputs = "Inputs", wording.stated(n=n, alpha=alpha, delta=delta)
    headline += odd_levels(alpha, delta)
    return wording.said(answer._replace(headline=headline, method=[inputs, *answer.method]))


def size_answer(
    n: int, alpha: Fraction, delta: Fraction | None, order: int, limit: str, wording: Wording
) -> Answer:
    answer = _guarantee(n, n + 1 - order * sides(limit), alpha, delta, limit, wording)
    if _is_test(delta, limit, wording):
        headline = f"Test {counted(n, 'unit')}, of which {_may_fail(order - 1)}. "
        headline += passing_shows(alpha, delta, wording)
    else:
        headline = f"{size_to_collect(n, order, limit)}: {_promise(alpha, delta)}."
    stated = wording.stated(alpha=alpha, delta=delta, order=order)
    inputs = "Inputs", f"{stated} on each side" if limit == TWO_SIDED else stated
    headline += odd_levels(alpha, delta)
    return wording.said(answer._replace(headline=headline, method=[inputs, *answer.method]))


def _guarantee(
    n: int, k: int, alpha: Fraction, delta: Fraction | None, limit: str, wording: Wording
) -> Answer:
    """All but the headline."""
    law, is_test = CoverageLaw(n, k), _is_test(delta, limit, wording)
    failure = law.failure(alpha) if n <= MAX_TRIALS else None
    record = {
        "n": n,
        **level_record(alpha, delta),
        **limit_record(n, k, limit),
        "coverage": str(law.mean),
        "failure_upper": None if failure is None else at_most(failure, 12),
    }
    facts, method = [], [rank_fact(n, k, limit)]
    if record["finite"]:
        facts = _luck(law, alpha, delta, failure, wording)
        if is_test:
            instead = f"If you measure each unit instead, use {ranks_as_limits(n, k, limit)}."
            facts.append(("As a limit", instead))
        else:
            facts.append(("Covered", COVERED[limit]))
        facts.append(("Assumes", UNITS_FAIL if is_test else ASSUMES[assumption(delta)]))
        method += _exact_lines(law, alpha, failure)
    else:
        record["min_size"] = size_needed(alpha, delta, sides(limit))
    if delta and 2 * delta > 1 and wording.delta == "delta":
        advice = f"For {percent(delta)} confidence, pass --delta {to_text(1 - delta)}."
        facts.insert(0, ("Check delta", f"It is the chance that the promise fails. {advice}"))
    answer = Answer("", facts, record, method=method)
    return with_terms(answer, assumption(delta), ACCEPT_RULES[limit])


def _luck(
    law: CoverageLaw,
    alpha: Fraction,
    delta: Fraction | None,
    failure: Real | None,
    wording: Wording,
) -> list[Fact]:
    """How far one sample can be trusted to reach the target."""
    if failure is None:
        return []
    if delta is not None:
        reached = percent_at_least(failure.complement(), 1 - delta)
        facts = [("Confidence", f"It is in fact at least {reached}.")]
        if not wording.of_reliability:
            mean = percent_at_least(law.mean, 1 - alpha)
            facts.append(("On average", f"At least {mean} of new cases will be covered."))
        return facts
    text = (
        f"Up to {percent_at_most(failure)} of calibration sets of independent cases give less than "
        f"{percent(1 - alpha)} coverage. For a promise about your own set, add --confidence 95%."
    )
    return [("Luck", text)]


def _is_test(delta: Fraction | None, limit: str, wording: Wording) -> bool:
    """Whether to count failures. A test that units pass or fail shows nothing on average."""
    counts = wording.order == "failures" or (wording.of_reliability and limit == UPPER)
    return counts and delta is not None


def _may_fail(failures: int) -> str:
    return f"at most {failures:,} may fail" if failures else "none may fail"


def _promise(alpha: Fraction, delta: Fraction | None) -> str:
    return f"{how_sure(delta)}, at least {percent(1 - alpha)} of new cases will be covered"


def passing_shows(alpha: Fraction, delta: Fraction | None, wording: Wording) -> str:
    return f"A pass shows {wording.rate(alpha)} or better, {how_sure(delta)}."


def limit_record(n: int, k: int, limit: str) -> dict[str, Any]:
    """`rank` is that of the one limit. Two limits have `lower` and `upper` instead."""
    lower, upper = limit_ranks(n, k, limit)
    ends = {
        UPPER: {"rank": upper},
        LOWER: {"rank": lower},
        TWO_SIDED: {"lower": lower, "upper": upper},
    }
    order = (n + 1 - k) // sides(limit)
    failures = {} if limit == TWO_SIDED else {"failures": order - 1 if order else None}
    return {"limit": limit, **ends[limit], "finite": order > 0, "order": order, **failures}


def _ranks(n: int, k: int, limit: str) -> list[int]:
    lower, upper = limit_ranks(n, k, limit)
    return {UPPER: [upper], LOWER: [lower], TWO_SIDED: [lower, upper]}[limit]


def rank_fact(n: int, k: int, limit: str) -> Fact:
    ranks, order = " and ".join(map(str, _ranks(n, k, limit))), (n + 1 - k) // sides(limit)
    rest = f"order {order}" if order else "ranks 0 and n + 1 are infinite"
    return "Rank", f"{ranks} of n = {n}, from the smallest; {rest}"


def ranks_as_limits(n: int, k: int, limit: str) -> str:
    """Such as ``the 916th smallest of the 1,000 scores as the threshold``."""
    ranks = " and the ".join(map(ordinal, _ranks(n, k, limit)))
    return f"the {ranks} smallest of the {counted(n, 'score')} as {_LIMITS[limit]}"


def too_few(n: int, limit: str, promise: str) -> str:
    return f"With only {counted(n, 'score')}, you cannot have {_FINITE[limit]} for {promise}."


def size_to_collect(n: int, order: int, limit: str) -> str:
    nth = "the" if order == 1 else f"the {ordinal(order)}"
    use = {
        UPPER: f"{nth} largest",
        LOWER: f"{nth} smallest",
        TWO_SIDED: f"{nth} smallest and {nth} largest",
    }
    return f"Collect at least {counted(n, 'score')}, and use {use[limit]} as {_LIMITS[limit]}"


def _exact_lines(law: CoverageLaw, alpha: Fraction, failure: Real | None) -> list[Fact]:
    lines = [("Coverage", f"at least {law.k}/{law.n + 1} ({at_least(law.mean)}) on average")]
    if failure is not None:
        share = "perhaps all" if (bound := at_most(failure)) == "1" else f"at most {bound} of"
        under = f"{share} calibration sets cover less than {to_text(1 - alpha)}"
        lines.append(("Under target", f"{under}, if scores are i.i.d."))
    return lines


def needed_words(size: int | None, noun: str = "score") -> str:
    return f"at least {counted(size, noun)}" if size else f"over 10^15 {noun}s"


def with_terms(answer: Answer, assumed: str, rule: str = ACCEPT_RULE) -> Answer:
    return answer._replace(
        fields={**answer.fields, "accept_rule": rule, "assumption": assumed},
        method=[*answer.method, ("Accept rule", rule), ("Assumes", ASSUMPTIONS[assumed])],
    )
