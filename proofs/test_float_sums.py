"""Adding up a window of masses in floats gives F to within a stated margin.

Topic: Floating point.

Statement: Lay the windows of L laws end to end, with N <= 2^14 masses in all, and let e = 2^-bits.
The running sum at the point j of law i is within e + (L + 15) N U of i + F(j). So a cell is decided
if no running sum lies within e + (L + 20) N U of its computed i + delta.

Assumptions: n <= 10^15; e < delta < 1 - e; every computed mass lies from 2^-250 to 2^250, which
the code checks.

Proof: By Bernstein's inequality, X - np passes t on a given side with probability at most
exp(-t^2 / (2 V + 2 t / 3)), where V = npq. That is exp(-c) at t = c / 3 + sqrt(c^2 / 9 + 2 c V),
and c = 0.7 bits makes it less than e. The computed ends are off by less than 1/2, and a point
outside the window is at least 1 beyond them. Let the law have mass a <= e below its window and
b <= e above, and let G be its distribution function given the window. Then F - G = a (1 - G) - b G,
so |F - G| <= e.

Neighbouring masses have the ratio (n + 1 - j) p / (j q), whose whole numbers are exact. The range
of the masses rules out underflow and overflow. Rounding p, q, three operations and the running
product costs 6 U a step, so in a window of W masses each is right to 6 W U, up to a common factor.
That factor cancels on division by the total, which leaves a relative error below 14 W U. The shares
of a window add up to 1, so these errors come to 14 N U over all windows. Each of the N additions
costs at most L U, to first order; the spare N U covers the second. Forming i + delta and moving it
by the margin costs less than 4 L U <= 4 N U.

The running sums never fall. If none lies within the margin of the target, those below it have
F < delta and the others F > delta. The last sum of the law before is about i, so it is below; the
last of law i is about i + 1, so it is above. Before the window, F <= e < delta.

Checked: Bernstein's reach for all c and V; F - G; decided cells against integers, and against balls
up to n = 10^15; levels placed just either side of a tail, where only the margin prevents a wrong
answer.
"""

from fractions import Fraction

import numpy as np
import sympy

from certcp.exact.balls import midpoint
from certcp.exact.binomial import lower_tail
from certcp.exact.quantile_arrays import Pairs
from certcp.exact.summation import by_summation
from proofs.support.balls import tail_ball
from proofs.support.symbolic import same
from tests import oracles


def summed(sizes, alphas, deltas):
    alpha, delta = np.divmod(np.arange(len(alphas) * len(deltas)), len(deltas))
    pairs = Pairs(alphas, deltas, alpha, delta)
    misses, undecided = by_summation(np.array(sizes), pairs)
    return [
        (n, *pairs.at(row), None if undecided[row, column] else int(misses[row, column]))
        for row in range(len(alpha))
        for column, n in enumerate(sizes)
    ]


def test_the_reach_and_the_window():
    c, variance, a, b, given = sympy.symbols("c V a b G", positive=True)
    t = c / 3 + sympy.sqrt(c**2 / 9 + 2 * c * variance)
    assert sympy.expand(t**2 - c * (2 * variance + 2 * t / 3)) == 0
    assert sympy.log(2) < sympy.Rational(7, 10)
    assert same(a + given * (1 - a - b) - given, a * (1 - given) - b * given)


def test_decided_cells_against_integers():
    alphas = [Fraction(x) for x in ("1/1000", "1/7", "0.6", "0.99")]
    cells = summed(range(0, 150, 7), alphas, [Fraction(x) for x in ("1e-6", "0.05", "0.9999")])
    assert [r for *_, r in cells] == [n - oracles.rank(n, *levels) for n, *levels, _ in cells]


def test_decided_cells_of_huge_narrow_laws():
    for alpha in (Fraction(1, 3 * 10**13), 1 - Fraction(1, 3 * 10**13)):
        for n, _, delta, r in summed([10**14, 10**15], [alpha], [Fraction(1, 9), Fraction(2, 3)]):
            assert lower_tail(r, n, alpha) < delta < lower_tail(r + 1, n, alpha)


def test_a_level_beside_a_tail_is_open_or_right():
    outcomes = set()
    for n, rate, places in [
        (40, "1/10", range(12)),
        (900, "1/2", range(385, 515, 9)),
        (10**5, "0.001", range(65, 140, 5)),
        (10**5, "0.999", range(99_860, 99_935, 5)),
    ]:
        alpha = Fraction(rate)
        for j in places:
            tail = midpoint(tail_ball(j, n, alpha))
            for shift in (Fraction(sign, 2**bits) for sign in (-1, 1) for bits in (9, 16, 24, 60)):
                [(*_, r)] = summed([n], [alpha], [tail + shift * min(tail, 1 - tail)])
                assert r in (None, j - (shift < 0)), (n, alpha, j, shift)
                outcomes.add(r is None)
    assert outcomes == {True, False}
