"""What `certcp quantile` and `certcp future` say, for a person and as JSON."""

from fractions import Fraction

from certcp.binomial.beta_binomial import count_at_most
from certcp.binomial.tails import lower_tail, upper_tail
from certcp.exact.real import Sum
from certcp.inputs.numbers import to_text
from certcp.reports.answers import Answer
from certcp.reports.words import at_least, at_most
from certcp.split.guarantees import ACCEPT_RULES, assumption, sides
from certcp.split.joint import JointRank
from certcp.split.ranks import quantile_ranks
from certcp.split.report import limit_record, needed_words, rank_headline, size_headline, with_terms
from certcp.split.sizes import size_needed
from certcp.split.wording import Wording


def quantile_answer(n: int, quantile: Fraction, delta: Fraction, wording: Wording) -> Answer:
    lower, upper = quantile_ranks(n, quantile, delta)
    under, over = lower_tail(lower - 1, n, quantile), upper_tail(upper, n, quantile)
    confidence, finite = Sum(under, over).complement(), lower >= 1 and upper <= n
    facts = [
        ("Inputs", wording.stated(n=n, quantile=quantile, delta=delta)),
        ("Confidence", f"at least {at_least(confidence)}"),
        ("Misses", f"low with chance at most {at_most(over)}, and high at most {at_most(under)}"),
        ("Assumes", "the scores are i.i.d."),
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
    if not finite:
        record["min_size"] = needed = size_needed(min(quantile, 1 - quantile), delta / 2)
        facts.insert(1, ("Needed", f"{needed_words(needed)}, for two finite ends"))
    ends = f"rank {lower}" if lower else "-inf", f"rank {upper}" if upper <= n else "inf"
    headline = f"The {to_text(quantile)} quantile lies from {ends[0]} to {ends[1]} of {n} scores."
    return Answer(headline, facts, record)


def joint_answer(found: JointRank, stated: str, limit: str, order: int | None = None) -> Answer:
    """With an order, the size is what was asked for."""
    n, j, m = found.n, found.at_least, found.m
    k = found.rank if order is None else n + 1 - order * sides(limit)
    chance = count_at_most(j - 1, m, n, k).complement()
    facts = [
        ("Inputs", f"n = {n}, {stated}" if order is None else f"{stated}, order = {order}"),
        ("Covers", f"at least {j} of {m} new scores, with chance at least {at_least(chance)}"),
    ]
    record = {"n": n, "m": m, "at_least": j, "alpha": to_text(found.alpha)}
    record |= limit_record(n, k, limit) | {"coverage_lower": at_least(chance, 12)}
    headline = rank_headline(n, k, limit) if order is None else size_headline(n, order, limit)
    return with_terms(Answer(headline, facts, record), assumption(None), ACCEPT_RULES[limit])
