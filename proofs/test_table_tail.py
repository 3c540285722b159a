"""A hypergeometric tail is a series of falling ratios, so a geometric sum bounds its rest.

Topic: Binomial tails.

Statement: Among tables [[a, b], [c, d]] with given margins, the mass at a + i + 1 is r(i) times
that at a + i, where r(i) = (b - i)(c - i) / ((a + 1 + i)(d + 1 + i)). Once r(i) < 1, the terms
after term i add at most r(i) / (1 - r(i)) times it. The tails from [[a, b], [c, d]] and from
[[b + 1, a - 1], [d - 1, c + 1]] add up to 1, and both are 1/2 if {a, d} = {b + 1, c + 1}.

Assumptions: a, d >= 1 and b, c >= 0.

Proof: The mass is proportional to 1 / (a! b! c! d!), which gives r(i). Its numerator falls with i
and its denominator rises, so later terms are below a geometric series. The first cell is below a
iff the second is above b; exchange the columns. If {a, d} = {b + 1, c + 1}, the second table is the
first or its half turn, and a half turn changes neither the mass nor r.

Checked: The shipped ratio and its fall for all tables; the shipped balls against integers up to
n = 400.
"""

from itertools import accumulate

import sympy
from sympy import gamma

from certcp.binomial.beta_binomial import _TableTail, count_at_most
from proofs.support.balls import ball
from proofs.support.symbolic import a, b, c, d, i, nonnegative, same
from tests import oracles


def ratio(i, table=(a, b, c, d)):
    top, bottom = _TableTail(*table)._ratio(i)
    return top / bottom


def test_the_ratio_is_that_of_the_masses_and_falls():
    def weight(i):
        return 1 / sympy.prod(gamma(cell + 1) for cell in (a + i, b - i, c - i, d + i))

    assert same(ratio(i), weight(i + 1) / weight(i))
    assert same(ratio(i), ratio(i, (d, c, b, a)))
    inside = (a, i + 1 + b, i + 1 + c, d)  # Any table whose series goes on past term i.
    assert nonnegative(ratio(i, inside) - ratio(i + 1, inside))


def test_the_shipped_balls_hold_the_tail():
    for m, n, k in ((9, 9, 5), (30, 7, 2), (300, 400, 200), (201, 400, 361)):
        tails = accumulate(oracles.holdout_pmf(j, m, n, k) for j in range(m))
        for j, tail in enumerate(tails):
            found = count_at_most(j, m, n, k)
            assert found.exact() == tail
            assert all(found._ball(bits).overlaps(ball(tail)) for bits in (2, 64)), (j, m, n, k)
