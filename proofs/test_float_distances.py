"""Floats enclose all squared distances, tightly enough to find the neighbours.

Topic: Floating point.

Statement: For points a and b with d coordinates, put A = |a|^2, B = |b|^2, D = |a - b|^2, e = 4 U
(d + 8), h = 2^-22 and T = 2^-800. From correctly rounded coordinates, compute either (1)
lo = -2 a.b + (1 - e) B + ((1 - e) A - T) as one dot product, and W = 8 e A + 4 T; or (2) the sum s
of the squared differences, c = 16 U^2 A / h + T, lo = s (1 - h) - c and W = 3 c. Put
hi = lo (1 + 3 h) + W. Then lo <= D <= hi. For one a, hi rises with lo. So if the k-th smallest lo
is G, the k-th smallest D lies from G to hi(G), and only the points whose bounds meet that range
need exact distances. The k-th smallest lo of any subset is at least G, so it may stand for G in
discarding far points.

Assumptions: IEEE binary64; a dot product is summed in any order, fused or not; d < 2^26; the
coordinates of b are at most 1, and those of a are below 2^400.

Proof: (1) The entries (1 - e) A - T and (1 - e) B err by (d + 4) U of their size. Rounding the
coordinates moves 2 a.b by 2 U (A + B), and the dot product, whose d + 2 terms total at most
2 (A + B) in size, adds (2 d + 4) U (A + B). That is (3 d + 10) U (A + B) to first order, and under
0.8 e (A + B) in all. A subnormal coordinate adds at most 2^-1074 |z| <= U z^2 + 2^-2000 for its
partner z, which that margin covers, and underflow stays below T / 2. So
D - 1.8 e (A + B) - 2 T <= lo <= D. By the triangle inequality B <= 2 A + 2 D, which gives
(1 - 3.6 e) D <= lo + 5.4 e A + 2 T, and e < h / 4. (2) Let S be the squared distance of the rounded
points. As |b| <= |a| + sqrt D, sqrt S is within U sqrt D + x of sqrt D, where x is 2 U |a| and a
subnormal remainder. Now (u + x)^2 <= (1 + h / 2) u^2 + (1 + 2 / h) x^2, and the last term is under
0.6 c. So each of S and D is at most (1 + 0.51 h) times the other, plus 0.7 c. The terms of s are
positive, so s is within (d + 3) U < h / 16 of S in relative terms, apart from underflow below
T / 8. Hence lo <= D <= (lo + c)(1 + 2 h) + c. In both cases the constants leave room for the
roundings of the bounds themselves. Rounding keeps order, so hi is monotone, and order statistics
are monotone in each argument.

Checked: Sampled in fractions, on near-duplicate, far-off and wildly scaled points.
"""

from fractions import Fraction

import numpy as np
import pytest

from certcp import full


@pytest.mark.parametrize("method", ["_enclose", "_subtract"])
@pytest.mark.parametrize("d", [1, 3, 30])
@pytest.mark.parametrize("scales", [[1], [1e-16, 1], [1e-320, 1e-170, 1], [1e-20, 1e150]])
def test_the_bounds_hold(method, d, scales):
    generator = np.random.default_rng(d)
    X = generator.normal(size=(8, d)) * generator.choice(scales, (8, 1))
    X = np.vstack([X, np.nextafter(X, np.inf), X * (1 + 2e-9)])
    near = full.NeighboursRegressor(X, range(24), 2)._near
    sites = near._integers.astype(object)
    for factor in (1, 10**100):
        points = sites * factor
        lower, widths = getattr(near, method)((points / near._unit).astype(float))
        upper = near._upper(lower, widths[:, None])
        for i, j in np.ndindex(lower.shape):
            distance = Fraction(sum((points[i] - sites[j]) ** 2), near._unit**2)
            assert lower.item(i, j) <= distance <= upper.item(i, j)
