"""The checker's sums around the mode enclose the law of a holdout count.

Topic: Logs.

Statement: For 1 <= k <= n and x < m, `enclose_count` gives integers that, over 2^scale, lie on
either side of the chance that rank k of n covers at most x of m new scores.

Assumptions: None.

Proof: By holdout-count that chance is P(H >= k), where H counts the calibration scores among
d = k + x drawn from n + m. Its masses have the ratios t(h + 1) / t(h) =
(n - h)(d - h) / ((h + 1)(m - d + h + 1)), which fall with h, and are at least 1 iff
h + 1 <= (d + 1)(n + 1) / (n + m + 2). So the masses fall on both sides of the floor of that number.
Scale them so that it has 2^w. Each step rounds one copy down and one up, so both stay bounds. Where
a walk stops, each term left is at most the last upper bound, and that allowance is added to both
sums. With A the sum from k on and R the rest, A / (A + R) rises with A and falls with R.

Checked: Against exact sums, for all small cases and for wide laws where the walks stop early.
"""

from fractions import Fraction
from itertools import product
from math import comb

from certcp.checker import enclose_count


def test_the_enclosure_holds_and_is_narrow():
    small = [(x, m, n, k) for x, m, n, k in product(range(6), repeat=4) if x < m and 1 <= k <= n]
    wide = [(x, 1500, 999, 900) for x in (0, 900, 1280, 1350, 1420, 1499)]
    for (x, m, n, k), scale in product(small + wide, (8, 200)):
        ways = sum(comb(n, h) * comb(m, k + x - h) for h in range(k, min(k + x, n) + 1))
        low, high = enclose_count(x, m, n, k, scale)
        assert low <= Fraction(ways << scale, comb(n + m, k + x)) <= high <= low + 3
