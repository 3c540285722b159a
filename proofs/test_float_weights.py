"""Float sums of weights decide a quantile only where the exact sums agree.

Topic: Floating point.

Statement: Let U = 2^-53, and let the goal be a share s of the total weight. (1) A float sum of some
of n weights that is further from the float goal than 4 (n + 4) U of it, plus a floor, lies on the
same side of the exact goal. (2) For users' weights, which mean their shortest decimals, 2 e (1 - s)
is added to that margin, where e is the relative spacing of their type. (3) A float share q = a / b
of two such sums is within (4 (n + 4) U + 2 e) q + floor / b + 2^-1000 of the exact share.

Assumptions: Round to nearest, n <= 2^40, and weights that are not negative.

Proof: (1) In any order, a float sum of n such terms is within a factor (1 + U)^n of their sum,
either way. The goal is such a sum, times a rounded share, with at most three more roundings, and
goal +- margin has one more. So (1 + U)^(2n + 8) - 1 <= 4 (n + 4) U suffices, with nearly half to
spare. Each underflow loses less than the type's least subnormal, and the floor allows four times
that for each weight. A goal that overflows, or whose share may underflow, is left to integers.

(2) Let S be the sum, T the total, x the extra weight, g = s (T + x) and m = |S - g|. Then S - g =
(1 - s) S - s (T - S) - s x. Reading each weight as its decimal, within a relative e / 2, moves this
by at most (e / 2) ((1 - s) S + s (T - S)) <= e (1 - s) g + m e / 2, which is below m once
m > 2 e (1 - s) g. A column of extra weights enters by the two ends of its enclosure.

Integers, text, fractions and wider floats are first rounded to float64, whose e they take. A wider
float is then within e / 2 + U / 1000 of its decimal, and the spare in (1) and (3) covers the rest.

Selection sets aside the scores below a pivot only if their float sum is below the margin, so that
all their running sums fall short. The answer is taken only where the running sum passes from below
the margin to above it. So the pivots are guesses, and decide nothing.

(3) The exact sums are within a relative d = (n + 1) U (1 + 2^-12) + e / 2, plus floor / 8, of a and
b. If floor >= b the bound is at least 1, and says nothing. Otherwise the exact divisor is above
0.87 b, and the shares differ by at most (2 d q + floor / (4 b)) / 0.87. What is left covers the
roundings of q and of the bound, and the last term their underflow. If b overflows, integers decide.

Checked: Constants. Sampled against fractions, at goals on and beside the exact running sums.
"""

from bisect import bisect_left
from fractions import Fraction
from itertools import accumulate, product

import numpy as np

from certcp.inputs.numbers import rational
from certcp.online.windows import KernelView
from certcp.scores.columns import as_scores
from certcp.scores.weights import WeightedScores, as_weights, rough_weights, sum_slack
from certcp.weighted.localized import _Shares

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
        sums = WeightedScores(as_scores(range(150)), as_weights(weights, "weights"))
        for share, short in goals(rational(x, "weight") for x in weights):
            assert sums.reach(share, Fraction(0)) == short, (kind, scale, share)
            assert sums.reach_each(share, as_scores([0])).tolist() == [short]


def test_shares():
    rng = np.random.default_rng(0)
    for kind, scale in product((np.float16, np.float32, np.float64), (1, 1e-7, 1e-44, 1e-322)):
        weights = (np.sort(rng.random(60)) ** 40 * scale).astype(kind)
        floats, spacing, floor = rough_weights(as_weights(weights, "weights"))
        sums, exact = floats.cumsum(), list(accumulate(rational(x, "weight") for x in weights))
        shares = _Shares(sums, sums[-1], 60, spacing, floor)
        for lower, upper, part in zip(shares.lower, shares.upper, exact, strict=True):
            assert not exact[-1] or float(lower) <= part / exact[-1] <= float(upper), (kind, scale)


def test_kernel_weights():
    rng = np.random.default_rng(0)
    for weights in (np.full(400, 0.1), *(np.exp(-x * rng.random(400)) for x in (1, 30, 900))):
        view = KernelView([0.0] * 400, weights, np.cumsum(weights).data, 0)
        for share, short in goals(map(Fraction, weights.tolist())):
            assert view.place(share.numerator, share.denominator, 0) == short, share
