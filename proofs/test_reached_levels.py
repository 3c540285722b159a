"""A level that is reached, rounded down, is found by comparing tails at whole steps.

Topic: Binomial tails.

Statement: The score of order r + 1 among n > r reaches a coverage v with confidence g exactly if
F(r; n, 1 - v) <= 1 - g. That holds for all v, or all g, up to some greatest one. So a multiple of a
step is the greatest level's floor as soon as it holds and the next one fails. If floats l <= F <= u
are multiplied by a scale of at most 10^12 and by 1 -+ 2^-50, the products still enclose scale F.

Assumptions: The scores are i.i.d. (pac-bound).

Proof: F rises with v (tail-monotone), and does not depend on g. The scale is a float, and two
roundings move a product by under 3 U, where 2^-50 = 8 U. A product that underflows is under 1, as
is the true one, and is raised to 1: the ceiling of scale F lies from 1 to the scale, since 0 < F <
1.

Checked: Both floors against integers up to n = 12, where most tails are whole steps.
"""

import math
from fractions import Fraction

import certcp
from tests import oracles


def test_both_floors():
    for level in (Fraction(1, 2), Fraction(1, 10), Fraction(16, 25)):
        table = certcp.reach_table(range(1, 13), level, order=[1, 2], digits=12).to_polars()
        for n, order, _, reached in table.rows():
            exact = 1 - oracles.tail(n, n + 1 - order, 1 - level)
            assert round(reached * 10**12) == math.floor(exact * 10**12)
        table = certcp.reach_table(range(2, 13), None, level, order=[1, 2], digits=2).to_polars()
        for n, order, _, reached in table.rows():
            held = [
                j for j in range(100) if oracles.tail(n, n + 1 - order, Fraction(j, 100)) <= level
            ]
            assert held == list(range(round(reached * 100) + 1))
