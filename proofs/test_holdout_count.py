"""The number of covered points among m new ones is Beta-binomial.

Topic: Exchangeable scores.

Statement: Without ties, exactly j of m new scores are <= S(k) with probability
C(j + k - 1, j) C(m - j + n - k, m - j) / C(n + m, m). At most j are covered iff the smallest k + j
of all n + m scores include at least k calibration scores, a hypergeometric tail. With ties the
count is stochastically larger.

Assumptions: The n + m scores are exchangeable, and 1 <= k <= n. At k = n + 1 all are covered.

Proof: Sort the scores. The new ones are equally likely to hold any m of the n + m places. The count
is j iff the k-th calibration score is in place k + j; then j new scores are among the k + j - 1
places before it, and m - j among the m - j + n - k after it. The count is at most j iff that place
is at most k + j. With ties, break them at random: a score that is then covered was covered before.
table-tail shows how the tail is summed.

Checked: The table form and the Beta mixture for all n, m, k and j; the law up to 7 points.
"""

from itertools import product

import certcp
from certcp.scores.columns import as_scores
from proofs.support.cases import bags, chance, untied
from proofs.support.symbolic import choose, j, k, m, n, same

MASS = choose(j + k - 1, j) * choose(m - j + n - k, m - j) / choose(n + m, m)


def test_the_mass_is_a_table_with_a_calibration_score_last():
    assert same(MASS, choose(n, k) * choose(m, j) / choose(n + m, k + j) * k / (k + j))


def test_the_mass_is_a_binomial_mixed_over_the_beta_law():
    def beta(x, y):
        return 1 / (x * choose(x + y - 1, x))

    assert same(MASS, choose(m, j) * beta(k + j, n + 1 - k + m - j) / beta(k, n + 1 - k))


def counts_at_each_rank(calibration, tests):
    limits = map(as_scores(calibration).order_statistic, range(1, len(calibration) + 2))
    return tuple(sum(int(test <= limit) for test in tests) for limit in limits)


def test_the_law_of_the_count():
    for bag in bags():
        for m in range(1, len(bag) + 1):
            n = len(bag) - m
            counts = certcp.exchangeable_law(counts_at_each_rank, bag, symmetric=True, holdout=m)
            for k, j in product(range(1, n + 2), range(m + 1)):
                law, at_most = certcp.CoverageLaw(n, k), chance(counts, lambda x: x[k - 1] <= j)
                assert law.holdout_cdf(j, m) >= at_most, (bag, m, k, j)
                if untied(bag):
                    assert law.holdout_cdf(j, m) == at_most
                    assert law.holdout_pmf(j, m) == chance(counts, lambda x: x[k - 1] == j)
