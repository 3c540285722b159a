"""Coverage falls below 1 - alpha with probability at most P(Bin(n, 1 - alpha) >= k).

Topic: I.i.d. scores.

Statement: Let G be the scores' distribution function and u = P(G(S) < 1 - alpha). Then
P(G(S(k)) < 1 - alpha) = P(Bin(n, u) >= k) <= P(Bin(n, 1 - alpha) >= k) = F(n - k; n, alpha). For a
finite law, u is the largest value of G below 1 - alpha; for a continuous law u = 1 - alpha. So the
least k whose tail is <= delta is valid for every law, and no smaller rank is.

Assumptions: The scores are i.i.d.

Proof: G never falls, so G(S(k)) < 1 - alpha iff at least k scores have G(S_i) < 1 - alpha. These
events are independent, each of probability u. The set where G < 1 - alpha is a half-line, and its
probability is the supremum of G on it, so u <= 1 - alpha. The tail rises with u and falls with k
(tail-monotone), and a continuous law attains the bound.

Checked: Six finite laws up to n = 7, at every k; ranks with delta at and between the tails.
"""

from fractions import Fraction
from itertools import pairwise, product

import certcp
from certcp.scores.columns import as_scores
from proofs.support.cases import POINTS, chance, levels, score_laws
from tests import oracles


def test_the_failure_probability_under_finite_laws():
    for law, n in product(score_laws(), range(1, POINTS + 1)):
        for k in range(1, n + 2):

            def coverage(sample):
                limit = as_scores(sample).order_statistic(k)
                return chance(law, lambda score: score <= limit)

            covered, shipped = (
                certcp.iid_law(coverage, law, n, symmetric=True),
                certcp.CoverageLaw(n, k),
            )
            for alpha in {*levels(5), *levels(3)}:
                failure = chance(covered, (1 - alpha).__gt__)
                assert shipped.failure(alpha, law) == failure, (law, n, k, alpha)
                assert (
                    failure <= certcp.supported_delta(n, k, alpha) == oracles.tail(n, k, 1 - alpha)
                )


def test_the_rank_is_the_least_whose_tail_is_within_delta():
    for n in range(1, POINTS + 1):
        for alpha in levels(n + 1):
            tails = [oracles.tail(n, k, 1 - alpha) for k in range(n + 2)]
            for k, (larger, tail) in enumerate(pairwise(tails), 1):
                for delta in {tail, (tail + larger) / 2, larger - Fraction(1, 10**40)} - {0}:
                    assert certcp.rank(n, alpha, delta) == k, (n, alpha, delta)
                if tail:
                    assert certcp.supported_alpha(n, k, tail) == alpha
