"""If one allowance fails both risks at size m, no size up to m has a plan.

Topic: Binomial tails.

Statement: For good < alpha, (n, c) is a plan if F(c; n, alpha) <= delta and F(c; n, good) >= 1 -
beta. Let N(c) be the least n that meets the first condition.

    (1) The least plan is (N(c), c) for the least c at which that is a plan. No other c fits that n.
    (2) If (m, c) fails both conditions, then no n <= m has a plan, and no allowance up to c has.
    (3) (n, c) is a plan exactly if (n, n - 1 - c) is one for (1 - good, beta, 1 - alpha, delta).

Assumptions: Items fail independently, at one rate. Higher rates than alpha are accepted less often,
and lower rates than good more often (tail-monotone).

Proof: (1) F falls with n, so if c is in any plan then (N(c), c) is one. F(c + 1; n + 1, p) > F(c;
n, p), since one more trial adds at most one failure, so N rises strictly. A second allowance at the
least n would thus belong to a smaller plan. (2) The likelihood ratio of good to alpha falls with
the number of failures. By the lemma of Neyman and Pearson, a test on m items that accepts the rate
alpha no more often than "at most c failures" does, accepts the rate good no more often either. A
plan on n <= m items is such a test, so it accepts the rate good with chance under 1 - beta. On more
than m items, an allowance up to c fails the second condition too. (3) is the mirror of
tail-monotone.

certcp finds by bisection a size m at which the least allowance that fails the first condition fails
the second too. Any such m will do, so the bisection needs no monotonicity. It then tries each later
allowance in turn. The checker goes down from the claimed allowance until (2) applies.

Checked: (1) to (3) against every pair (n, c) up to n = 40, for 36 sets of levels.
"""

from fractions import Fraction
from itertools import combinations, product

import certcp
from tests import plan_oracles

RATES = [Fraction(1, 10), Fraction(2, 5), Fraction(2, 3), Fraction(19, 20)]
RISKS = [(Fraction(a, 10), Fraction(b, 8)) for a, b in product((1, 6), (1, 2, 5))]


def test_the_three_claims():
    for (good, alpha), (delta, beta) in product(combinations(RATES, 2), RISKS):
        plans = [plan_oracles.allowances(n, alpha, delta, good, beta) for n in range(41)]
        least = next(n for n, found in enumerate(plans) if found)
        plan = certcp.acceptance_plan(alpha, delta, good=good, beta=beta)
        assert (plan.n, [plan.failures]) == (least, plans[least])
        for m, found in enumerate(plans):
            mirrored = plan_oracles.allowances(m, 1 - good, beta, 1 - alpha, delta)
            assert sorted(m - 1 - c for c in mirrored) == found
            ways = zip(plan_oracles.at_most(m, alpha), plan_oracles.at_most(m, good), strict=True)
            most, fewest = delta * alpha.denominator**m, (1 - beta) * good.denominator**m
            for c, (bad, fine) in enumerate(ways):
                if bad > most and fine < fewest:
                    assert m < least
                    assert c < plan.failures
