"""Enclosures of numbers enclose their order statistics, and leave few to compute.

Topic: Floating point.

Statement: Let lo_i <= x_i <= hi_i. (1) The order statistics obey lo(k) <= x(k) <= hi(k). (2) If
hi(j) < lo(j + 1), the j smallest x_i are those with lo_i <= lo(j). So the ranks between two such
gaps come from sorting only the numbers between them. (3) Let |x_i - f_i| <= e |f_i|, with
32 U <= e <= 1/32, and let F be the k-th smallest f_i. A number whose f_i lies outside the computed
window F -+ 4 e |F| is strictly on that side of x(k).

Assumptions: In (3), F is far from overflow and underflow, or is 0.

Proof: (1) An order statistic is monotone in each argument. (2) The j numbers with hi_i <= hi(j)
have lo_i < lo(j + 1), so they are the j with the least lo_i, and every other is >= lo(j + 1). (3)
The maps f -+ e |f| are increasing, so by (1) x(k) lies within e |F| of F. Rounding moves an edge of
the window by less than 2 U |F| <= e |F| / 16, so an f_i outside is over 3 e |F| from F, and x_i is
over (3 e - e (1 + 3 e)) |F| >= e |F| from F. If F = 0 then x(k) = 0, and x_i has the sign of f_i.

Checked: Sampled: tied numbers, with floats at the edges of their errors, and unknown enclosures.
"""

import math
import random
from fractions import Fraction

import numpy as np

from certcp.exact.ratios import Ratio
from certcp.scores.order_statistics import Order, select


def test_ranks_and_counts_from_loose_enclosures():
    generator, widths = random.Random(0), [0, 0, 0.5, 1, 3, math.inf, math.nan]
    for _ in range(300):
        xs = [generator.randint(-9, 9) for _ in range(generator.randint(0, 7))]
        bounds = np.array([[x + side * generator.choice(widths) for x in xs] for side in (-1, 1)])
        order = Order(bounds, lambda i, xs=xs: Ratio(xs[i], 1))
        v = generator.randint(-9, 9)
        assert order.counts(Ratio(v, 1)) == (sum(x < v for x in xs), sum(x <= v for x in xs))
        found = [order[k].reduced() for k in range(len(xs) + 2)]
        assert found == [-math.inf, *sorted(xs), math.inf]


def test_selection_with_the_largest_errors():
    generator = random.Random(1)
    for _ in range(300):
        floats = [generator.choice([-1, 0, 1, 1]) * generator.randint(60, 70) for _ in range(6)]
        xs = [f * Fraction(generator.choice([31, 32, 33]), 32) for f in floats]
        ratios = [Ratio(*x.as_integer_ratio()) for x in xs]
        found = [
            select(np.array(floats, float), 1 / 32, ratios.__getitem__, k + 1) for k in range(6)
        ]
        assert [x.reduced() for x in found] == sorted(xs)
