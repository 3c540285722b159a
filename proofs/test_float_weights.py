"""Float sums of weights decide a quantile only where the exact sums agree.

Topic: Floating point.

Statement: With U = 2^-53, a running float sum of n weights that is further from the float goal than
4 (n + 4) U of it, plus a floor, lies on the same side of the exact goal. For users' weights, which
mean their shortest decimals, 4 eps of their type is added. The same margin separates two shares of
kernel rows.

Assumptions: Round to nearest, n <= 2^40, and weights that are not negative.

Proof: In any order, a float sum of n such terms is within a factor (1 + U)^n of their sum, either
way. The goal is such a sum, times a rounded share, with at most three more roundings, and goal +-
margin has one more. So (1 + U)^(2n + 8) - 1 <= 4 (n + 4) U suffices. A weight's decimal is within
a relative eps / 2 of its float, in the sum and in the goal. A share of a row is a ratio of two such
sums and is at most 1, so the same count bounds its absolute error. Each underflow loses less than
the type's least subnormal, and the floor allows four times that for each weight. Sums that overflow
are left to integers.

Checked: Constants. Sampled against fractions, at goals on and beside the exact running sums.
"""

from bisect import bisect_left
from fractions import Fraction
from itertools import accumulate, product

import numpy as np

from certcp.exact.numbers import rational
from certcp.exact.weights import RunningSums, as_weights, sum_slack
from certcp.online.windows import KernelView

NUDGES = (0, Fraction(1, 10**40), -Fraction(1, 10**40), Fraction(1, 10**15), Fraction(1, 10**7))


def test_the_slack():
    for n in (1, 2, 100, 2**20, 2**40):
        x = Fraction(2 * n + 8, 2**53)
        assert x / (1 - x) <= sum_slack(n)  # (1 - U)^-m - 1 <= m U / (1 - m U)


def goals(values):
    """Each share, and how many running sums fall short of it."""
    sums = list(accumulate(values))
    shares = {total / sums[-1] + nudge for total, nudge in product(sums[::7], NUDGES)}
    return [(x, bisect_left(sums, x * sums[-1])) for x in shares if 0 < x <= 1]


def test_users_weights():
    rng = np.random.default_rng(0)
    scales = (np.float64, 1), (np.float64, 1e-322), (np.float64, 1e308), (np.float32, 1e-44)
    for kind, scale in (*scales, (np.float32, 1), (np.float16, 1)):
        weights = (rng.random(150) ** 3 * scale).astype(kind)
        sums = RunningSums(as_weights(weights, "weights"))
        for share, short in goals(rational(x, "weight") for x in weights):
            assert sums.reach(share) == short, (kind, scale, share)


def test_kernel_weights():
    rng = np.random.default_rng(0)
    for weights in (np.full(400, 0.1), *(np.exp(-x * rng.random(400)) for x in (1, 30, 900))):
        view = KernelView([0.0] * 400, weights, np.cumsum(weights).data, 0)
        for share, short in goals(map(Fraction, weights.tolist())):
            assert view.place(share.numerator, share.denominator, 0) == short, share
