"""The floats that locate full-conformal breakpoints enclose them.

Topic: Floating point.

Statement: Write r~ for r_i correctly rounded, which is 0 or within 2^+-400, and g~ for the float of
g_i. Let the slack S satisfy |g~ - g_i| <= S / 2 and 16 U (1 + |g~|) <= S. (1) For ridge, S = 32 U
(d + 1)(1 + M) does, where M = sum_j max_i |X~_ij| |w~_j| < 2^400. (2) With h = g_i sign r_i, the
computed (h~ + (c -+ S)) / |r~| enclose (h + c) / |r_i| for c = +-1. (3) If the computed
g~ + (1 -+ S) have one sign, r~ over them encloses r_i / (1 + g_i). (4) If |g~| <= 1/2 and
S <= 1/64, then r_i / (g_i +- 1) is within 2 S |f| of its float f. (5) For jackknife+, where p~ and
r~ are within a and b of a prediction and a residual, m = p~ +- |r~| is enclosed by m -+ (2
(a + b) + 4 U |m|).

Assumptions: IEEE binary64; a dot product is summed in any order, fused or not; d < 2^30. A float
that is out of range is marked NaN, and its number is then computed exactly.

Proof: (1) X~ and w~ are correctly rounded from exact values, so the condition number of G does not
enter. With the d roundings of the sum, each term errs by under (d + 3) U of its size. A subnormal
factor errs by 2^-1075, which times any float is at most 4 U, and underflow adds no more than U. So
|g~ - g_i| <= (d + 3) U M + 9 d U <= S / 2, and |g~| < 2 M + U gives the other condition. For the
mean and for neighbours, g~ is a correctly rounded number from 0 to 1, and S = 32 U. (2) The two
sums, the division and r~ make four roundings, as if the numerator had moved by under 5 U
(|g~| + 1 + S) < S / 3. With S / 2 for g~, that is less than the shift S. The margin S / (6 |r_i|)
is far above underflow. If r_i = 0, only the sign of the numerator counts. (3) The same roundings
move the denominator by under S / 3, and r_i / z is monotone where z keeps its sign. (4) The
denominator errs by at most S / 2 + 2 U, and is at least 1/2 - S in size. That is a relative error
under 1.3 S, and r~ and the division add under S / 4. (5) m errs by at most a + b + U |m|, and
doubling covers the roundings of the bound itself.

Checked: Sampled in fractions, on ill-conditioned, tied and wildly scaled designs.
"""

import math
from fractions import Fraction

import numpy as np
import pytest

from certcp import full
from certcp.exact.floats import U
from certcp.full.residuals import Absolute, both_sides
from certcp.scores.columns import as_scores
from certcp.split.leave_out import shifted


def design(kind, generator):
    X = generator.normal(size=(24, 3))
    if kind == "ill-conditioned":
        X[:, 2] = X[:, 1] + 10.0 ** generator.integers(-15, -3) * X[:, 2]
    if kind == "tied":
        X = X.round() / 10
    if kind == "wild":
        X *= 10.0 ** generator.choice([-315, -150, -20, 0, 0, 20, 150], (1, 3))
        X[-4:] *= 10.0 ** generator.choice([-8, 0, 8], (4, 3))
    return X, generator.normal(size=20).round(1 if kind == "tied" else 20)


def assert_encloses(order):
    for i, (lower, upper) in enumerate(order._bounds.T.tolist()):
        assert lower <= order._exact(i).reduced() <= upper  # By the floats' binary values.


@pytest.mark.parametrize("kind", ["plain", "ill-conditioned", "tied", "wild"])
def test_the_bounds_hold(kind):
    generator, checked = np.random.default_rng(0), 0
    for _ in range(6):
        X, y = design(kind, generator)
        for function in full.Ridge(X[:20], y, penalty=0, intercept=True).p_functions(X[20:]):
            found = function._residuals
            absolute, (high, _) = Absolute(found), both_sides(found)
            for order in (absolute._opens, absolute._closes, high.opens, high.closes):
                assert_encloses(order)
            for i, slope in enumerate(found.slopes.tolist()):
                if math.isnan(slope):
                    continue
                r, g, d = found.row(i)
                assert abs(Fraction(slope) - Fraction(g, d)) <= found.slack / 2
                assert 16 * U * (1 + abs(slope)) <= found.slack
                checked += 1
                for side in (1, -1) if found.gentle else ():
                    cut = Fraction(found.offsets[i] / (slope + side))
                    assert abs(cut - Fraction(r, g + side * d)) <= 2 * found.slack * abs(cut)
    assert checked


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_the_jackknife_bounds_hold(dtype):
    generator, limits = np.random.default_rng(1), np.finfo(dtype)
    scales = generator.choice([limits.smallest_subnormal * 9, 1e-9, 1, limits.max], (2, 200))
    centres, residuals = (generator.uniform(-1, 1, (2, 200)) * scales).astype(dtype)
    for side in (-1, 1):
        assert_encloses(shifted(as_scores(centres), as_scores(residuals), side))
