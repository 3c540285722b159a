"""The checker bounds a log-concave law's masses from their ratios, and knows its whole error.

Topic: The checker.

Statement: `masses` gives a lower bound on each mass, so the masses of any set lie between the sum
of its bounds and 1 less the sum of the others. If two lists of lower bounds lack e and f in all,
their convolution, rounded down, lacks at most e + f and one unit for each entry.

Assumptions: The ratios fall, and the start is a mode. The law has under 2^52 points, or is Poisson
with a mean under 2^52.

Proof: Going outward from the mode every ratio is at most 1, so after i steps a weight that is
rounded down each time lacks under i units. A side stops at the first step L that gives 0, where the
true weight is under L units. What lies beyond adds up to under 2^53 L units: there are under 2^52
more points, or the ratios are at most mean / (mean + 1). The kept weights lack under L^2 <= 2^20 L.
So 2^54 units for each step bound all that the total lacks, and a lower weight over an upper total
is a lower mass. For laws P >= P' and Q >= Q', P*Q - P'*Q' = (P - P')*Q + P'*(Q - Q'), whose mass is
at most e + f. The classes whose condition `are_enough` drops have (mean - m)^2 >= 1.4 bits mean, so
each is short with chance under 2^-bits (class-budget).

Checked: Against exact binomial masses, at 4 to 96 bits; a convolution against its exact value.
"""

import math
from fractions import Fraction
from itertools import product

from certcp import checker


def binomial(n, p, bits):
    a, b = p.as_integer_ratio()
    start, lows = checker.masses(
        math.floor((n + 1) * p), lambda x: ((n - x) * a, (x + 1) * (b - a)), bits
    )
    return start, lows, 2**bits - sum(lows)


def assert_bounds(found, n, p, bits):
    start, lows, error = found
    for x, low in enumerate(lows, start):
        assert low <= math.comb(n, x) * p**x * (1 - p) ** (n - x) * 2**bits
    assert 2**bits - sum(lows) <= error <= 4 * (n + 2)


def test_masses_and_their_convolution():
    for n, p, bits in product((1, 7, 300), [Fraction(1, 50), Fraction(1, 2)], (4, 33, 96)):
        half = binomial(n, p, bits)
        assert_bounds(half, n, p, bits)
        assert_bounds(checker.convolved(half, half, bits), 2 * n, p, bits)
