"""What `certcp quantile` and `certcp future` say, for a person and as JSON."""

from fractions import Fraction

from certcp.binomial.beta_binomial import count_at_most
from certcp.binomial.tails import HALF, lower_tail, upper_tail
from certcp.exact.real import Sum
from certcp.inputs.numbers import to_text
from certcp.reports.answers import Answer
from certcp.reports.words import at_least, at_most, counted, ordinal, percent, percent_at_least
from certcp.split import report
from certcp.split.guarantees import ACCEPT_RULES, assumption, sides
from certcp.split.joint import JointRank
from certcp.split.ranks import quantile_ranks
from certcp.split.sizes import size_needed
from certcp.split.wording import Wording


def quantile_answer(n: int, quantile: Fraction, delta: Fraction, wording: Wording) -> Answer:
    lower, upper = quantile_ranks(n, quantile, delta)
    under, over = lower_tail(lower - 1, n, quantile), upper_tail(upper, n, quantile)
    confidence, finite = Sum(under, over).complement(), lower >= 1 and upper <= n
    reached = percent_at_least(confidence, 1 - delta)
    facts = [
        ("Confidence", f"It is in fact at least {reached}."),
        ("Assumes", "The values are independent draws from one source."),
    ]
    method = [
        ("Inputs", wording.stated(n=n, quantile=quantile, delta=delta)),
        ("Ranks", f"{lower} and {upper}, from the smallest; ranks 0 and n + 1 are infinite"),
        ("Confidence", f"at least {at_least(confidence)}"),
        ("Misses", f"low with chance at most {at_most(over)}, and high at most {at_most(under)}"),
    ]
    record = {
        "n": n,
        "quantile": to_text(quantile),
        "delta": to_text(delta),
        "lower": lower,
        "upper": upper,
        "finite": finite,
        "confidence_lower": at_least(confidence, 12),
        "assumption": assumption(delta),
    }
    name = "the median" if quantile == HALF else f"the {to_text(quantile)} quantile"
    sure, values = f"With {percent(1 - delta)} confidence", counted(n, "value")
    if finite:
        ends = f"from the {ordinal(lower)} to the {ordinal(upper)}"
        headline = f"{sure}, {name} lies {ends} smallest of the {values}."
    elif lower >= 1 or upper <= n:
        end = f"at least the {ordinal(lower)}" if lower else f"at most the {ordinal(upper)}"
        headline = f"{sure}, {name} is {end} smallest of the {values}."
    else:
        interval = f"the {percent(1 - delta)} confidence interval for {name}"
        headline, facts = f"With only {values}, {interval} has no finite end.", []
    if not finite:
        record["min_size"] = needed = size_needed(min(quantile, 1 - quantile), delta / 2)
        headline += f" To bound it on both sides, collect {report.needed_words(needed, 'value')}."
    return Answer(headline, facts, record, method=method)


def joint_answer(found: JointRank, wording: Wording, limit: str, order: int | None) -> Answer:
    """With an order, the size is what was asked for."""
    n, j, m = found.n, found.at_least, found.m
    k = found.rank if order is None else n + 1 - order * sides(limit)
    chance = count_at_most(j - 1, m, n, k).complement()
    record = {"n": n, "m": m, "at_least": j, "alpha": to_text(found.alpha)}
    record |= report.limit_record(n, k, limit) | {"coverage_lower": at_least(chance, 12)}
    cases = f"all of the next {m:,} cases" if j == m else f"at least {j:,} of the next {m:,} cases"
    cases = "the next case" if m == 1 else cases
    promise = f"a chance of at least {percent(1 - found.alpha)} that {cases} will be covered"
    reached = percent_at_least(chance, 1 - found.alpha)
    facts = [
        ("Chance", f"It is at least {reached}, over the draw of both these cases and the new."),
        ("Covered", report.COVERED[limit]),
        ("Assumes", report.ASSUMES[assumption(None)]),
    ]
    if order is not None:
        headline = f"{report.size_to_collect(n, order, limit)}: there is {promise}."
    elif record["finite"]:
        headline = f"Use {report.ranks_as_limits(n, k, limit)}: there is {promise}."
    else:
        headline = f"{report.too_few(n, limit, promise)} Leave out --n to find how many you need."
        facts = []
    method = [
        report.rank_fact(n, k, limit),
        ("Chance", f"at least {at_least(chance)} for {j} or more of m = {m} (beta-binomial)"),
    ]
    answer = Answer(headline, facts, record, method=method)
    return wording.said(report.with_terms(answer, assumption(None), ACCEPT_RULES[limit]))
