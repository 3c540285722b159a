"""A lane of a sweep is right if its closest call exceeds its running error bound.

Topic: Floating point.

Statement: Count F and K in units of the target. Let a lane of L sizes start at a true crossing,
with F known to within s and K to a relative e0, and let e = e0 + L (5 + p / q) U < 2^-10. Let T be
the sum of the sizes of the computed changes in F. If every computed F + K / a - 1 exceeds 2 (s + (T
+ 1) e + 2 L U) in size, every crossing in the lane is right.

Assumptions: Those of float-tail, with every n at most 10^15 and a target of at most 1/2.

Proof: By induction on the steps, suppose that all decisions so far were right, so that the true
values follow tail-steps and 0 < F <= 1. A step divides K by a whole number and multiplies it by p
or p - 1 and by another whole number. That is 3 roundings, and p - 1 has a relative error of
(1 + p / q) U. So each K / a and K / b is within a relative e, and their sum within T e / (1 - e).
The running F - 1 lies in about [-1, 0], so each addition costs at most 2 U. Its error is thus at
most B = s + T e / (1 - e) + 2 L U.

The next decision is the sign of r = F - 1 + K / a. If j stays, this K / a is not counted in T; but
it equals r + 1 - F <= |r| + 1. So the computed r is off by at most B + (|r| + 1) e, and a last
rounding that keeps its sign. A wrong sign, or r = 0, would need |r| and the computed r both to be
at most (B + e) / (1 - e), which is below the stated bound.

At a crossing j is at most the mode, so f(j) <= F <= a f(j), and F <= 1 <= F + K / (a q). So K lies
from 2^-252 to 2^50: it is not saturated and does not underflow. A lane that overflows has an
infinite bound or a NaN, and is not counted as proved.

Checked: The last inequality for all s, T and e; lanes against single ranks up to n = 10^14; a
target put on a tail inside a lane is never called proved.
"""

from fractions import Fraction

import numpy as np
import sympy

from certcp.binomial.float_tails import rate_of, unit_of
from certcp.binomial.quantiles import most_misses
from certcp.binomial.sweep import sweep
from certcp.exact.balls import midpoint
from proofs.support.balls import tail_ball
from proofs.support.symbolic import nonnegative

LAWS = [(60, "1/2"), (3000, "1/10"), (10**5, "0.999"), (10**9, "1/7"), (10**14, "0.05")]


def lane(start, length, p, target):
    anchor = np.array([most_misses(start, p, target)])
    rate, unit = rate_of(*p.as_integer_ratio()), unit_of(*target.as_integer_ratio())
    found, proved = sweep(np.array([start]), anchor, length, rate, unit)
    return found[0].tolist(), proved[0]


def test_the_factor_of_two_suffices():
    fixed, travelled, slack = sympy.symbols("fixed travelled slack")
    e = 1 / (2**10 + slack)
    needed = (fixed + travelled * e / (1 - e) + e) / (1 - e)
    assert nonnegative(2 * (fixed + (travelled + 1) * e) / sympy.Rational(11, 10) - needed)


def test_proved_lanes_are_right():
    for start, rate in LAWS:
        for target in (Fraction(1, 20), Fraction(1, 10**12)):
            p = Fraction(rate)
            found, proved = lane(start, 150, p, target)
            assert proved, (start, p, target)
            assert found == [most_misses(n, p, target) for n in range(start, start + 150)]


def test_a_near_tie_is_not_called_proved():
    for start, rate in LAWS:
        p = Fraction(rate)
        found, _ = lane(start, 150, p, Fraction(1, 20))
        for step in (1, 70, 149):
            target = midpoint(tail_ball(found[step - 1] + 1, start + step, p))
            assert not lane(start, 150, p, target)[1], (start, p, step)
