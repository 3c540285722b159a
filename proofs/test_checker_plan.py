"""The checker closes a plan's infinite range with corner laws and Bernstein's inequality.

Topic: The checker.

Statement: Let u(n) = floor((n + 1) alpha) >= 1 and v(n) = n + 1 - u(n). At every size from n to m,
the chance that the marginal rank's coverage leaves the window is at most the sum of
`Plan.tails(n, m)` and at least that of `Plan.tails(m, n)`. From `Plan.horizon` on it is under
delta.

Assumptions: The scores are i.i.d. from a continuous law, so the miscoverage follows Beta(u, v)
(beta-law).

Proof: P(Beta(u, v) > e) = F(u - 1; u + v - 1, e) is the chance that the v-th failure comes before
the u-th success, in trials that succeed with chance e. It rises with u and falls with v. The
chance of falling under an edge does the reverse. Neither u nor v falls as n grows, so each side is
bounded over a block by the corners (u(m), v(n)) and (u(n), v(m)).

Let an edge e lie at distance d from alpha, and X follow Bin(n, e). If e > alpha, leaving on that
side means X <= u - 1 <= n alpha; otherwise it means X >= u > n alpha - 1. So X is at least nd - 1
from its mean, which is at least nc, with c = 15d / 16, once n >= 16 / d. By Bernstein's inequality
that has chance at most exp(-n c^2 / (2 (e (1 - e) + c / 3))). The horizon makes the exponent at
least 7/10 of the number of bits in ceil(2 / delta), and 7/10 > ln 2, so each side is under
delta / 2.

Checked: Every block up to 24 points, in fractions; the horizon, sampled against Arb balls; a tie
with delta.
"""

from fractions import Fraction
from itertools import combinations_with_replacement, product

import certcp
from certcp import checker
from tests import oracles

ALPHAS = [Fraction(1, 5), Fraction(1, 2), Fraction(5, 7)]


def sides(n, alpha, width, tail):
    k = certcp.rank(n, alpha)
    return tail(n, k, 1 - alpha - width), tail(n, n + 1 - k, alpha - width)


def test_corners_bound_every_size_of_a_block():
    width = Fraction(1, 10)
    for alpha in ALPHAS:
        plan = checker.Plan(alpha, Fraction(1, 10), [alpha + width, alpha - width])
        sizes = range(plan.smallest, 25)
        failure = {n: sum(sides(n, alpha, width, oracles.tail)) for n in sizes}
        for n, m in combinations_with_replacement(sizes, 2):
            lower, upper = (sum(map(checker.exactly, plan.tails(*x))) for x in ((m, n), (n, m)))
            assert all(lower <= failure[size] <= upper for size in range(n, m + 1))
            assert n < m or lower == upper


def test_the_plan_is_met_from_the_horizon():
    deltas = [Fraction(9, 10), Fraction(1, 20), Fraction(1, 10**50)]
    for alpha, delta, width in product(ALPHAS, deltas, [Fraction(1, 6), Fraction(1, 1000)]):
        horizon = checker.Plan(alpha, delta, [alpha + width, alpha - width]).horizon
        for n in (*range(horizon, horizon + 7), 3 * horizon):
            assert all(side < delta / 2 for side in sides(n, alpha, width, certcp.binomial_tail))


def test_a_chance_equal_to_delta_meets_the_plan():
    alpha, width, n = Fraction(1, 5), Fraction(1, 10), 14
    chance = sum(sides(n, alpha, width, oracles.tail))
    for delta, met in ((chance, True), (chance - Fraction(1, 10**30), False)):
        plan = checker.Plan(alpha, delta, [alpha + width, alpha - width])
        assert [is_accepted(plan, claim, n) for claim in (met, not met)] == [True, False]


def is_accepted(plan, met, n):
    try:
        plan.expect(met, n, n)
    except checker.FalseClaim:
        return False
    return True
