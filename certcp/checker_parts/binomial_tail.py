"""A binomial tail lies between two bounds."""

from fractions import Fraction

from .fields import KINDS, Fields, require
from .plain import PROVED, percent
from .tails import compare, limit_trials


def binomial_tail(claim: Fields) -> list[str]:
    n, k, p = claim.whole("n"), claim.whole("k"), claim.probability("p")
    lower, upper = claim.probability("lower"), claim.probability("upper")
    terms = claim.terms(iid=True)
    limit_trials(n)

    def sign(level: Fraction) -> int:
        """Of the tail less this level."""
        if not (1 <= k <= n and 0 < p < 1):
            value = 1 if k <= n * p else 0
            return (value > level) - (value < level)
        if level in (0, 1):  # The tail lies strictly between them.
            return 1 if level == 0 else -1
        return compare([(n - k, n, 1 - p)], level)

    given = claim.given
    tail = f"P(Bin({n}, {given['p']}) >= {k})"
    require(sign(lower) >= 0, f"{tail} is less than {given['lower']}")
    require(sign(upper) <= 0, f"{tail} is more than {given['upper']}")
    words = f"{tail} lies from {given['lower']} to {given['upper']}."
    if 1 <= k <= n:
        words += f" It bounds the chance that rank {k} of {n} scores covers less than {given['p']}."
    plain = (
        f"{PROVED}the chance of {k:,} or more successes in {n:,} trials, each with the chance "
        f"{given['p']}, is from {percent(lower)} to {percent(upper, up=True)}."
    )
    return [plain, words, terms]


KINDS["binomial_tail"] = binomial_tail
