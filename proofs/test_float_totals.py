"""A float sum of n losses encloses their exact total.

Topic: Floating point.

Statement: Let n < 2^50 floats be at least 0, and let their type have the spacing e at 1 and the
least positive value d; for a type wider than float64, take float64's. Let t be their sum in
float64, in any order. The decimals that they mean add up to t, to within
t (e + (n + 1) 2^-52) + n d.

Assumptions: The sum does not overflow, which the limit on the bound ensures.

Proof: A float's shortest decimal rounds to it, as does the text that it was read from. So either is
within e / 2 of it relatively, or d / 2. Rounding keeps order, so where no two different texts, nor
a text and 0, share a float, the floats are also in the exact order of the texts. A wider float is
moved once more, by as much, on its way to float64. A sum of terms of one sign is off by at most (1
+ U)^(n - 1) - 1 relatively, and additions do not underflow. The stated bound is twice the sum of
the first-order terms, less what a wider type needs, which covers their products. Each test is
monotone in the total, so where both ends agree the exact total does too.

Checked: Sampled against fractions, in four types of float.
"""

from fractions import Fraction

import numpy as np

from certcp.risk.losses import as_losses


def test_the_enclosure_holds_the_total():
    rng = np.random.default_rng(0)
    for kind in (np.float16, np.float32, np.float64, np.longdouble):
        for n, power in ((1, 1), (3, 40), (300, 1), (300, 400)):
            column = (rng.random(n) ** power).astype(kind)
            exact = sum(Fraction(np.format_float_scientific(x, unique=True)) for x in column)
            losses = as_losses(column[:, None])
            lower, upper = losses.enclosed_total(0)
            assert lower <= losses.total(0) == exact <= upper
