"""The q-quantile lies in [S(r), S(s)] with probability at least P(r <= Bin(n, q) < s).

Topic: I.i.d. scores.

Statement: Let x be any q-quantile: P(S < x) <= q <= P(S <= x). Then P(S(r) > x) <= F(r - 1; n, q)
and P(S(s) < x) <= P(Bin(n, q) >= s), with equality for a continuous law. So the greatest r and the
least s that bring each to delta / 2 give a confidence interval, and no rank further in keeps its
side to delta / 2.

Assumptions: The scores are i.i.d. Unequal tails may give a narrower pair.

Proof: S(r) > x says that at most r - 1 scores are <= x. Their number is binomial at a rate of q or
more, and F falls with the rate (tail-monotone). S(s) < x says that s scores or more are < x, at a
rate of q or less. For a continuous law both rates are q. The first bound rises with r and the
second falls with s.

Checked: Coverage on six laws with ties, and minimality where the rate is q, up to n = 6.
"""

from fractions import Fraction
from itertools import product

import certcp
from proofs.support.cases import chance, levels, score_laws


def test_each_side_misses_rarely():
    for law, n, q, delta in product(score_laws(), (2, 6), levels(2), levels(2)):
        r, s = certcp.quantile_ranks(n, q, delta)
        x = min(x for x in law if chance(law, x.__ge__) >= q)
        counts = certcp.iid_law(
            lambda own: (sum(y <= x for y in own), sum(y < x for y in own)), law, n, symmetric=True
        )
        assert chance(counts, lambda own: own[0] < r) <= delta / 2
        assert chance(counts, lambda own: own[1] >= s) <= delta / 2


def test_no_rank_further_in_will_do():
    for n, q, delta in product(range(1, 7), levels(2), [Fraction(1, 8), Fraction(1, 2)]):
        r, s = certcp.quantile_ranks(n, q, delta)
        under = certcp.iid_law(sum, {1: q, 0: 1 - q}, n, symmetric=True)
        assert chance(under, lambda x: x <= r) > delta / 2 < chance(under, lambda x: x >= s - 1)
