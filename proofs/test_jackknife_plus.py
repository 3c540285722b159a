"""The jackknife+ interval covers at least 1 - 2 alpha, and may cover less than 1 - alpha.

Topic: Full conformal.

Statement: Let m_i be the prediction at the test point, and R_i the absolute residual at row i, of
the model fitted without row i. With k = ceil(N (1 - alpha)), the interval from the k-th largest of
m_i - R_i to the k-th smallest of m_i + R_i covers with probability at least 1 - 2 alpha. This is
Theorem 1 of Barber, Candes, Ramdas and Tibshirani (2021).

Assumptions: The N points are exchangeable, and the fit is symmetric in its rows.

Proof: Fix the bag. For each pair of points, fit on the other N - 2, and let the one with the
strictly larger residual win. A test point outside the interval has |y - m_i| > R_i for k rows, so
it wins k games. Suppose that s >= 1 points win k games each. Their wins number at most s
(s - 1) / 2 among themselves and s (N - s) over the rest, so k <= N - (s + 1) / 2, and s < 2
(N - k) <= 2 alpha N. Each point is the test point with probability 1 / N (bag-reduction).

Checked: Every tournament of 4 points, with draws; one of 5 points that attains s = 2 (N - k) - 1.
"""

from fractions import Fraction
from itertools import combinations, product

import certcp
from certcp import full


def coverage(size, wins, alpha):
    """Every y is 0. Without points i and j, the model predicts 1 at the winner and 0 elsewhere."""

    def covers(training, test):
        predictions = [int((test, i) in wins) for i in training]
        residuals = [int((i, test) in wins) for i in training]
        return 0 in full.jackknife_plus(predictions, residuals, alpha).interval

    return certcp.exact_coverage(covers, range(size), symmetric=True)


def test_every_tournament():
    games = [((i, j), (j, i), None) for i, j in combinations(range(4), 2)]
    for wins in product(*games):
        assert (
            coverage(4, wins, "1/4") >= full.jackknife_plus([0] * 3, [0] * 3, "1/4").coverage_lower
        )


def test_1_minus_alpha_can_fail():
    wins = {(0, 1), (1, 2), (2, 0), *product(range(3), (3, 4))}
    assert coverage(5, wins, "2/5") == Fraction(2, 5) < 1 - Fraction(2, 5)
