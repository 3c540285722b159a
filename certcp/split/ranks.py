"""Which order statistic of n calibration scores to use. Rank n + 1 means the threshold +inf."""

from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from certcp.binomial.beta_binomial import count_at_most
from certcp.binomial.quantiles import most_misses
from certcp.binomial.tails import check_trials
from certcp.exact.real import Real
from certcp.exact.search import least_true
from certcp.inputs.levels import level, optional_level
from certcp.inputs.numbers import Number, count


def rank(n: Number, alpha: Number, delta: Number | None = None) -> int:
    """The least rank k whose threshold covers 1 - alpha; n + 1 if no finite threshold does.

    Without delta the coverage is marginal, and the scores are assumed exchangeable. With delta,
    they are assumed i.i.d., and at most a share delta of calibration sets may cover less than
    1 - alpha.

    Proofs: split-coverage, rank-minimal, pac-bound.
    """
    if delta is None:
        return marginal_rank(count(n, "n"), level(alpha, "alpha"))
    return pac_rank(count(n, "n"), level(alpha, "alpha"), level(delta, "delta"))


def marginal_rank(n: int, alpha: Fraction) -> int:
    """Least k with k / (n + 1) >= 1 - alpha, which is ceil((n + 1)(1 - alpha)).

    Integer arrays work too, if their products do not overflow.

    Proof: split-coverage.
    """
    return n + 1 - (n + 1) * alpha.numerator // alpha.denominator


def pac_rank(n: int, alpha: Fraction, delta: Fraction) -> int:
    """Least k with P(Bin(n, 1 - alpha) >= k) <= delta.

    Proof: pac-bound.
    """
    check_trials(n)
    return n - most_misses(n, alpha, delta)


class TwoSidedRanks(NamedTuple):
    """The interval from S(lower) to S(upper), ends included; S(0) = -inf and S(n + 1) = +inf."""

    lower: int
    upper: int


def two_sided_ranks(n: Number, alpha: Number, delta: Number | None = None) -> TwoSidedRanks:
    """The closest pair of ranks whose interval covers 1 - alpha, as `rank` means it.

    The ranks left over are split evenly between the two ends, with an odd one going to the top.
    The guarantee is for the interval as a whole, not for alpha / 2 on each side.

    Proof: two-sided.
    """
    size = count(n, "n")
    width = rank(size, level(alpha, "alpha"), optional_level(delta, "delta"))
    lower = (size + 1 - width) // 2
    return TwoSidedRanks(lower, lower + width)


@dataclass(frozen=True)
class JointRank:
    """The least rank that covers m new points at once, and Bonferroni's rank for alpha / m."""

    n: int
    m: int
    alpha: Fraction
    rank: int
    bonferroni_rank: int
    coverage_lower: Real
    """The chance that all m are covered; exact without ties."""


def joint_rank(n: Number, alpha: Number, m: Number) -> JointRank:
    """The least rank whose threshold covers all of m new scores with probability 1 - alpha.

    Assumes that the n + m scores are exchangeable.

    Proof: joint-coverage.
    """
    size, points, exact_alpha = count(n, "n"), count(m, "m", 1), level(alpha, "alpha")
    check_trials(max(size, points))
    bonferroni = marginal_rank(size, exact_alpha / points)

    def miss(k: int) -> Real:
        return count_at_most(points - 1, points, size, k)

    least = least_true(lambda k: miss(k) <= exact_alpha, 1, size, bonferroni)
    return JointRank(size, points, exact_alpha, least, bonferroni, miss(least).complement())
