"""K-fold CV+ covers at least 1 - 2 alpha - 2 (K - 1) / (n + K), for folds of any sizes.

Topic: Full conformal.

Statement: Form the interval of jackknife-plus from the models fitted without each row's fold. It
misses with probability at most 2 alpha + 2 (K - 1) / (n + K). If the K folds are of one size, it
also misses with probability at most 2 alpha + (1 - K / n) / (K + 1). For equal folds, the two are
Theorem 4 of Barber, Candes, Ramdas and Tibshirani (2021).

Assumptions: The points are i.i.d., the fit is symmetric in its rows, and the folds are chosen
without seeing the data.

Proof: Under the model fitted without fold j, which has n_j rows, the test point has a split
conformal p-value p_j, with P(p_j <= u) <= u. Let P be their mean with weights (n_j + 1) / (n + K).
A miss has the larger residual against k rows, so P <= u = (K + n - k) / (n + K), and
u <= alpha + (K - 1) / (n + K). The function max(2 u - p, 0) is convex and has mean at most 2 u^2 at
each p_j, so it has at P too. Where P <= u it is at least u, so P(P <= u) <= 2 u. For equal folds of
m rows, draw m - 1 more points to give the test point a fold of its own. Let points of different
folds play as in jackknife-plus, under the model fitted without both folds. Say that s points win k
games each. Each plays n games, so it loses or draws at most n - k. They play at least s (s - m) / 2
games among themselves, and each is lost or drawn by one of them, so s <= 2 (n - k) + m, which is at
most 2 alpha (n + 1) + m - 2. By symmetry the test point is among them with probability E
s / (n + m) <= 2 alpha + (m - 1) / (n + m), and the last term is (1 - K / n) / (K + 1).

Checked: The algebra of both losses for all n and K; the shipped loss against the published form.
"""

from fractions import Fraction

import sympy

from certcp import full


def test_the_algebra():
    n, K, alpha = sympy.symbols("n K alpha", positive=True)
    m, k = n / K, (n + 1) * (1 - alpha)  # The ceiling only raises k, which lowers both bounds.
    first_spare = alpha + (K - 1) / (n + K) - (K + n - k) / (n + K)
    assert sympy.simplify(first_spare - alpha * (K - 1) / (n + K)) == 0
    second_spare = 2 * alpha + (1 - K / n) / (K + 1) - (2 * (n - k) + m) / (n + m)
    assert sympy.simplify(second_spare - (2 * alpha * (m - 1) + 1) / (n + m)) == 0


def test_the_shipped_guarantee():
    for n in range(2, 25):
        for K in range(2, n + 1):
            losses = [2 * (1 - Fraction(1, K)) / (Fraction(n, K) + 1)]
            losses += [(1 - Fraction(K, n)) / (K + 1)] if n % K == 0 else []
            found = full.cv_plus([0] * K, [0] * n, [i % K for i in range(n)], "1/20")
            assert found.coverage_lower == max(Fraction(9, 10) - min(losses), 0)
