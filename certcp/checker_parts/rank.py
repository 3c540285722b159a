"""A rank is the least that suffices."""

from .fields import KINDS, Fields
from .plain import PROVED, covering, provided
from .rules import Rule, promise


def rank(claim: Fields) -> list[str]:
    n, rule, k = claim.whole("n"), Rule.read(claim), claim.whole("rank")
    terms = claim.terms(iid=rule.delta is not None)
    rule.limit(n)
    rule.least_rank(n, n, n - k)
    goal = covering(rule.alpha, rule.delta)
    if k > n:
        plain = f"{PROVED}{n:,} calibration cases are too few for a threshold that covers {goal}."
        return [plain, f"No finite rank exists: none of n = {n} scores {promise(rule)}.", terms]
    return [
        f"{PROVED}score number {k:,} of {n:,}, counted from the smallest, is the lowest threshold "
        f"that can promise to cover {goal}{provided(rule.delta)}.",
        f"Rank {k} of n = {n} scores {promise(rule)}, and no lower rank does.",
        terms,
    ]


KINDS["rank"] = rank
