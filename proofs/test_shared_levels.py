"""Parts whose alphas and deltas add up to no more than alpha and delta hold together.

Topic: Exchangeable scores.

Statement: Give part j, which may be a tail, an output or a horizon, the rank k_j of its own n_j
scores. A new case is accepted by all the parts with probability at least 1 - sum (1 - k_j / (n_j +
1)). If each k_j is the required rank at (alpha_j, delta_j), then for all but a share sum delta_j of
calibration sets, each part misses at most alpha_j and so the whole at most sum alpha_j. Tails of a
and b therefore have the ranks floor((n + 1) a) and n + 1 - floor((n + 1) b). Without sharing, two
outputs that each cover 4/5 can cover 3/5 together.

Assumptions: Each part's scores are exchangeable; for delta, i.i.d. The parts may depend on one
another in any way, and their shares are fixed in advance.

Proof: Apply split-coverage or pac-bound to each part, and add up the chances of failure. A lower
tail is an upper one of the negated scores. In the example, let one output fall as the other rises.

Checked: The shipped audit on every pairing of 5 points, where the bound is attained; the ranks of
tails for every n below 40.
"""

import math
from fractions import Fraction
from itertools import permutations

import certcp


def together(bag, limits_of):
    rest = [bag[:i] + bag[i + 1 :] for i in range(len(bag))]
    hits = (all(map(int.__le__, x, limits_of(y))) for x, y in zip(bag, rest, strict=True))
    return Fraction(sum(hits), len(bag))


def test_outputs_hold_together():
    def limits(rows):
        return certcp.audit_joint(rows, None, "2/5").required_threshold

    least = min(together(list(enumerate(order)), limits) for order in permutations(range(5)))
    assert least == certcp.audit_joint([[0, 0]] * 4, None, "2/5").coverage_lower == Fraction(3, 5)


def test_without_sharing_they_do_not():
    def limits(rows):
        return [certcp.threshold(column, "1/5") for column in zip(*rows, strict=True)]

    assert together([(i, -i) for i in range(5)], limits) == Fraction(3, 5)


def test_the_ranks_of_tails():
    a, b = Fraction(3, 50), Fraction(1, 7)
    for n in range(1, 40):
        scores = [-math.inf, *range(1, n + 1), math.inf]
        found = certcp.audit_threshold(scores[1:-1], None, a + b, tails=(a, b)).required_threshold
        assert found == (scores[math.floor((n + 1) * a)], scores[n + 1 - math.floor((n + 1) * b)])
