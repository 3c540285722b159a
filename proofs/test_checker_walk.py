"""Two comparisons establish a whole step of a staircase, and a walk carries bounds between them.

Topic: The checker.

Statement: If rank n - s suffices at n = first, and rank n - s - 1 does not at n = last, then n - s
is the least sufficient rank at every n from first to last. If rank n + 1 - m suffices at n and rank
n - m does not at n - 1, then n is the least size for order m. `checker.TableRule.walk` keeps its
bounds on the mass and the tail true.

Assumptions: checker-mass and checker-tail, for the bounds that a walk starts from.

Proof: One more trial takes the count past j only from exactly j, so
F(j; n + 1) = F(j; n) - p f(j; n); and F(j + 1; n) = F(j; n) + f(j + 1; n). Hence F falls with n and
rises with j. Rank n - s suffices iff F(s; n) <= delta, or in the marginal case iff
s + 1 <= (n + 1) alpha. Either stays true as n grows and as s shrinks, which gives both statements.
The walk applies those two identities with f(j; n + 1) = f(j; n) q (n + 1) / (n + 1 - j) and
f(j + 1; n) = f(j; n) p (n - j) / (q (j + 1)). Every factor is positive. It subtracts the upper
bound on a mass from the lower bound on a tail, and the reverse, and rounds each quotient outward.
At p = 1/2 the law is symmetric, so F(j; n) <= 1/2 iff 2j + 1 <= n.

Checked: Every step of walks up to 60 points, in fractions, from the tightest bounds at 20 bits.
"""

import math
import random
from fractions import Fraction

from certcp import checker
from tests import oracles

LEVELS = [Fraction(1, 10), Fraction(1, 2), Fraction(6, 7)]


def test_a_walk_keeps_its_bounds():
    draw, one = random.Random(3), 2**20
    for p in LEVELS * 10:
        rule = checker.TableRule(p, Fraction(1, 20))
        j, n = 0, 1
        start = (1 - p) * one
        rule.j, rule.n, rule.bounds = j, n, (math.floor(start), math.ceil(start)) * 2
        while n < 60:
            n += draw.randint(0, 2)
            j = min(j + (draw.random() < p), n - 1)
            rule.walk(j, n)
            least, most, low, high = rule.bounds
            assert least <= math.comb(n, j) * p**j * (1 - p) ** (n - j) * one <= most
            assert low <= (1 - oracles.tail(n, j + 1, p)) * one <= high


def test_sufficiency_is_as_defined_and_monotone():
    for alpha in LEVELS:
        for delta in [None, *LEVELS]:
            rule, spare = checker.TableRule(alpha, delta), -1
            for n in range(30):
                least = oracles.rank(n, alpha, delta)
                assert all(rule.suffices(n, k) == (k >= least) for k in range(n + 1, -1, -1))
                assert n - least in (spare, spare + 1)
                spare = n - least
