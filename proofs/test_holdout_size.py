"""Leaping from an allowance to the one that its rows need finds the least holdout study.

Topic: I.i.d. scores.

Statement: Let A(m) be the least allowance that m new rows exceed with chance at most the
significance, under the Beta-binomial law of holdout-count. Let N(c) be the least m at which rows
that are missed at the dropped rate exceed c with the power asked for. Start at c = 0, and replace c
by A(N(c)) until that is no larger. Then N(c) is the least size of any study with that significance
and power.

Assumptions: Under no change, calibration and new rows are exchangeable. After the drop, new rows
are missed independently, at the dropped rate or more.

Proof: Misses only accumulate, so A never falls with m; and N rises with c (tail-monotone). A study
(m, d) has m >= N(d) and d >= A(m). So if every study has d >= c, then every study has d >= A(N(c))
too. No leap passes a study, and where the leaps stop, (N(c), c) is one.

Checked: Against every pair (m, c) up to the answer, for 12 sets of levels.
"""

from fractions import Fraction
from itertools import product

import certcp
from tests import oracles, plan_oracles


def test_the_study_is_the_least():
    alpha, size = Fraction(1, 5), Fraction(1, 10)
    drops, powers = [Fraction(3, 10), Fraction(1, 2)], [Fraction(1, 2), Fraction(9, 10)]
    for n, drop, power in product((9, 14, 40), drops, powers):
        plan = certcp.holdout_size(alpha, drop, significance=size, power=power, n=n)
        levels = n, oracles.rank(n, alpha), alpha + drop, size, power
        found = [plan_oracles.alarms(m, *levels) for m in range(plan.total + 1)]
        assert found == [[]] * plan.total + [[plan.failures]]
