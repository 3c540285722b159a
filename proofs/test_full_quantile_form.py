"""p_y > alpha iff the candidate's score is at most a quantile that depends on y.

Topic: Full conformal.

Statement: Let k = ceil(N (1 - alpha)), and score all N points after the refit with the candidate y.
Then p_y > alpha iff S_N is <= the k-th smallest of S_1, ..., S_n, +inf, that is, iff fewer than k
training scores are below S_N. If alpha < 1 / N, every y is accepted.

Assumptions: None. This is an identity between counts.

Proof: Let c training scores be below S_N. Then p_y = (N - c) / N, which exceeds alpha iff
c < N (1 - alpha), and for a whole number c that is c < k. Fewer than k values are below S_N iff the
k-th smallest is not. If alpha < 1 / N then k = N, and c <= n is always less.

Checked: Up to 5 training points, with the refitted mean and candidates on and off the ties.
"""

from fractions import Fraction

import certcp
from certcp import full
from proofs.support.cases import bags, levels


def from_the_mean(X, y):
    return [abs(value - Fraction(sum(y), len(y))) for value in y]


def test_the_two_forms_and_the_exact_set_agree():
    for history in bags(5):
        model = full.Refit(from_the_mean, None, list(history))
        sets = {alpha: full.mean_set(history, alpha) for alpha in levels(len(history) + 1)}
        for y in (Fraction(j, 2) for j in range(-4, 15)):
            p, (*scores, own) = model.p_value(None, y), from_the_mean(None, [*history, y])
            for alpha, found in sets.items():
                assert (p > alpha) == (own <= certcp.threshold(scores, alpha)) == (y in found)


def test_a_small_alpha_accepts_everything():
    for history in bags(5):
        assert (~full.mean_set(history, Fraction(1, len(history) + 2))).is_empty
