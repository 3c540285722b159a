"""A size is the least that suffices."""

from .fields import KINDS, Fields, Rejected, require
from .plain import PROVED, promising
from .rules import Rule, promise


def min_size(claim: Fields) -> list[str]:
    rule, order, n = Rule.read(claim), claim.whole("order"), claim.whole("n")
    terms = claim.terms(iid=rule.delta is not None)
    require(order >= 1, "order must be 1 or more", Rejected)
    rule.limit(n)
    rule.least_size(order, n)
    score = f"the score of order {order}, counted from the largest,"
    return [
        f"{PROVED}{n:,} calibration cases are the fewest at which score number {order:,}, counted "
        f"from the largest, covers {promising(rule.alpha, rule.delta)}.",
        f"Among n = {n} scores {score} {promise(rule)}, and among fewer it does not.",
        terms,
    ]


KINDS["min_size"] = min_size
