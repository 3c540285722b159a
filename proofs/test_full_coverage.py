"""The full conformal set covers at least 1 - alpha, whatever the ties.

Topic: Full conformal.

Statement: Add the candidate (x, y) as point N, refit, and let p_y = #{i <= N: S_i >= S_N} / N. The
set {y: p_y > alpha} holds the true y with probability at least ceil(N (1 - alpha)) / N, and exactly
that if the scores have no ties. With signed residuals and p_y = min(1, 2 p+, 2 p-), where p+ and p-
are the p-values of the residual and of its negative, the probability is at least 1 - alpha.

Assumptions: The N points are exchangeable, and reordering the points only reorders their scores.

Proof: Only the true y matters. With it, the refit sees the whole bag, so by symmetry each element
has one score, whichever is the test point. An element is rejected iff at most m = floor(N alpha)
scores are >= its own. Take the rejected element of least score: every rejected element counts
towards its p-value, so at most m are rejected, and exactly m without ties. Each element is the test
point with probability 1 / N (bag-reduction), and N - m = ceil(N (1 - alpha)). With signed
residuals, each side rejects at most N alpha / 2 elements.

Checked: Up to 6 points for the mean; a tied and an untied bag of 6 for ridge and for neighbours.
"""

import math
from fractions import Fraction

import pytest

import certcp
from certcp import full
from proofs.support.cases import bags, levels

TIED = [(0, 1), (0, 1), (1, 0), (2, 1), (2, 3), (9, 3)]
UNTIED = [(0, 1), (1, 7), (3, -4), (7, 29), (15, 2), (31, 113)]


def coverage(model, bag, alpha, **options):
    def covers(training, test):
        return test[1] in model(*zip(*training, strict=True), **options).predict_set(test[0], alpha)

    return certcp.exact_coverage(covers, bag, symmetric=True)


@pytest.mark.parametrize("signed", [False, True])
def test_the_mean_on_every_pattern_of_ties(signed):
    for bag in bags(6):
        for alpha in levels(len(bag)):

            def covers(history, test, alpha=alpha):
                return test in full.mean_set(history, alpha, signed=signed)

            assert certcp.exact_coverage(covers, bag, symmetric=True) >= 1 - alpha, (bag, alpha)


@pytest.mark.parametrize(
    ("model", "options"), [(full.Ridge, {"intercept": True}), (full.NeighboursRegressor, {"k": 2})]
)
def test_regression_and_its_equality_case(model, options):
    for alpha in levels(6):
        promised = Fraction(math.ceil(6 * (1 - alpha)), 6)
        assert coverage(model, TIED, alpha, **options) >= promised
        assert coverage(model, UNTIED, alpha, **options) == promised
        assert coverage(model, TIED, alpha, signed=True, **options) >= 1 - alpha


def test_classification():
    for alpha in levels(6):
        assert coverage(full.NeighboursClassifier, TIED, alpha, k=2, labels=[0, 1, 3]) >= 1 - alpha
