"""A rank is the least that suffices."""

from .fields import KINDS, Fields
from .rules import Rule, promise


def rank(claim: Fields) -> list[str]:
    n, rule, k = claim.whole("n"), Rule.read(claim), claim.whole("rank")
    terms = claim.terms(iid=rule.delta is not None)
    rule.limit(n)
    rule.least_rank(n, n, n - k)
    if k > n:
        return [f"No finite rank exists: none of n = {n} scores {promise(rule)}.", terms]
    return [f"Rank {k} of n = {n} scores {promise(rule)}, and no lower rank does.", terms]


KINDS["rank"] = rank
