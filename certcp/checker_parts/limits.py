"""Lower, upper and two-sided limits, for a share of all new scores or for j of the next m."""

from fractions import Fraction

from .fields import KINDS, Fields, Rejected, require
from .new_counts import falls_short
from .plain import PROVED, percent, promising, provided, unchecked
from .rules import Rule, promise

BETWEEN = "lower <= score <= upper"


class JointRule(Rule):
    """Whether rank k of n covers j of m new scores with chance 1 - alpha. Proof: joint-count."""

    def __init__(self, alpha: Fraction, words: str, j: int, m: int) -> None:
        super().__init__(alpha, None, words)
        self.j, self.m = j, m

    def suffices(self, n: int, k: int) -> bool:
        return not falls_short(self.j, self.m, n, k, self.alpha) if 1 <= k <= n else k > n


def limits_rule(claim: Fields) -> tuple[Rule, str, str]:
    """With its promise, exactly and plainly."""
    if "m" not in claim.left:
        rule = Rule.read(claim)
        return rule, promise(rule), promising(rule.alpha, rule.delta)
    j, m, words = claim.whole("at_least"), claim.whole("m"), claim.words("alpha")
    require(1 <= j <= m, "at_least must lie from 1 to m", Rejected)
    covers = f"covers at least {j} of {m} new scores with chance at least 1 - alpha ({words})"
    joint = JointRule(claim.level("alpha"), words, j, m)
    chance = f"with a chance of at least {percent(1 - joint.alpha)}"
    return joint, covers, f"at least {j:,} of the next {m:,} cases, {chance}{provided(iid=False)}"


def limits(claim: Fields) -> list[str]:
    """Ranks r and s cover as the single rank s - r does. Proof: two-sided."""
    n, lower, upper = claim.whole("n"), claim.whole("lower"), claim.whole("upper")
    rule, covers, goal = limits_rule(claim)
    terms = claim.terms(iid=rule.delta is not None, rule=BETWEEN)
    rule.limit(n)
    require(lower < upper <= n + 1, f"{lower} and {upper} are no rising ranks from 0 to n + 1")
    rule.least_rank(n, n, n - (upper - lower))
    ends = f"rank {lower}" if lower else "-inf", f"rank {upper}" if upper <= n else "+inf"
    interval = f"The interval from {ends[0]} to {ends[1]} of n = {n} scores"
    fixed = "The ranks must be fixed before the scores are seen."
    return [
        f"{PROVED}the interval from {ends[0]} to {ends[1]} of {n:,} sorted scores covers {goal}.",
        unchecked(claim.given["assumption"], "the ranks"),
        f"{interval} {covers}, and none between closer ranks does. {fixed}",
        terms,
    ]


def limits_size(claim: Fields) -> list[str]:
    n, lower, upper = claim.whole("n"), claim.whole("lower_order"), claim.whole("upper_order")
    rule, covers, goal = limits_rule(claim)
    terms = claim.terms(iid=rule.delta is not None, rule=BETWEEN)
    require(lower + upper >= 1, "lower_order and upper_order must not both be 0", Rejected)
    rule.limit(n)
    rule.least_size(lower + upper, n)
    start = f"the score of order {lower} from the smallest" if lower else "-inf"
    end = f"the score of order {upper} from the largest" if upper else "+inf"
    interval = f"Among n = {n} scores the interval from {start} to {end}"
    return [
        f"{PROVED}{n:,} calibration cases are the fewest at which the interval from {start} to "
        f"{end} covers {goal}.",
        f"{interval} {covers}, and among fewer it does not.",
        terms,
    ]


def quantile_ranks(claim: Fields) -> list[str]:
    """Each end is a one-sided limit at delta / 2. Proof: quantile-ranks."""
    n, lower, upper = claim.whole("n"), claim.whole("lower"), claim.whole("upper")
    share, half = claim.level("quantile"), claim.level("delta") / 2
    terms, words = claim.terms(iid=True, rule=BETWEEN), claim.words("quantile", "delta")
    for alpha, spare, end in ((share, lower - 1, "lower"), (1 - share, n - upper, "upper")):
        rule = Rule(alpha, half, f"the {end} end, counted from the other ({words})")
        rule.limit(n)
        rule.least_rank(n, n, spare)
    ends = f"rank {lower}" if lower else "-inf", f"rank {upper}" if upper <= n else "+inf"
    return [
        f"{PROVED}with {percent(1 - 2 * half)} confidence, the {claim.given['quantile']} quantile "
        f"lies between {ends[0]} and {ends[1]} of {n:,} sorted values{provided(iid=True)}.",
        f"The quantile lies under rank {lower} of n = {n} scores with chance at most delta / 2, "
        f"and over rank {upper} likewise ({words}); neither holds of a rank further in. Rank 0 is "
        "-inf and rank n + 1 is +inf.",
        terms,
    ]


KINDS["limits"] = limits
KINDS["limits_size"] = limits_size
KINDS["quantile_ranks"] = quantile_ranks
