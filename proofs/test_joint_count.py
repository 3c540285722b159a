"""The chance of covering j of m new points rises with the rank, and with n at a fixed order.

Topic: Exchangeable scores.

Statement: Let G(n, k) be the chance that at least j of m new scores lie below the k-th of n,
without ties. It is the chance that the lowest k + j - 1 of all n + m scores hold j new ones or
more. G(n, k) <= G(n, k + 1) and G(n, k) <= G(n + 1, k + 1), so a rank or a size is the least as
soon as its neighbour fails. Limits at ranks r and s cover as the rank s - r does, and ties only add
covers. The marginal rank for alpha (m + 1 - j) / m has G >= 1 - alpha.

Assumptions: The n + m scores are exchangeable.

Proof: The j-th new score comes before the k-th old one exactly if the first k + j - 1 places hold j
new ones. A higher rank covers all that a lower one does. With one more calibration score, the (k +
1)-th smallest is no less than the k-th smallest of the others. All orders of the two kinds are
equally likely, so the counts of new scores in the n + 1 gaps are uniform over all that add up to m.
They are therefore exchangeable, and any s - r gaps hold as many as the first s - r. Last, if each
point is missed with chance a, then m + 1 - j are with chance at most m a / (m + 1 - j), by Markov's
inequality.

Checked: Coverage and minimality, of one limit and of two, over all orders of up to 8 points.
"""

from fractions import Fraction
from itertools import combinations, product

import certcp
from proofs.support.cases import levels


def covered(j, m, n, r, s):
    """By every placing of the n calibration scores among the others."""
    orders = [(-1, *places, n + m) for places in combinations(range(n + m), n)]
    return Fraction(sum(x[s] - x[r] - (s - r) >= j for x in orders), len(orders))


def test_ranks_and_sizes_are_the_least():
    for n, m, alpha in product(range(6), range(1, 4), levels(3)):
        for j in range(1, m + 1):
            found = certcp.joint_rank(n, alpha, m, at_least=j)
            k = found.rank
            assert {covered(j, m, n, r, r + k) for r in range(n + 2 - k)} == {
                found.coverage_lower.exact()
            }
            assert covered(j, m, n, 0, k - 1) < 1 - alpha <= found.coverage_lower
            assert k <= found.bonferroni_rank
            for order in (1, 2):
                size = certcp.joint_size(alpha, m, at_least=j, order=order)
                assert (size <= n) == (k <= n + 1 - order)
