"""One matrix product encloses all squared distances, tightly enough to find the neighbours.

Topic: Floating point.

Statement: For points a and b with d coordinates, put A = |a|^2, B = |b|^2, D = |a - b|^2, e = 4 U
(d + 8) and T = 2^-800. From correctly rounded coordinates, compute lo = -2 a.b + (1 - e)
B + ((1 - e) A - T) as one dot product, and hi = lo (1 + 6 e) + 8 e A + 4 T. Then lo <= D <= hi. For
one a, hi rises with lo. So if the k-th smallest lo is G, the k-th smallest D lies from G to hi(G),
and only the points whose bounds meet that range need exact distances. The k-th smallest lo of any
subset is at least G, so it may stand for G in discarding far points.

Assumptions: IEEE binary64; a dot product is summed in any order, fused or not; d < 2^30; the
coordinates of b are at most 1, and those of a are below 2^400.

Proof: The entries (1 - e) A - T and (1 - e) B err by (d + 4) U of their size. Rounding the
coordinates moves 2 a.b by 2 U (A + B), and the dot product, whose d + 2 terms total at most
2 (A + B) in size, adds (2 d + 4) U (A + B). That is (3 d + 10) U (A + B) to first order, and under
0.8 e (A + B) in all. A subnormal coordinate adds at most 2^-1074 |z| <= U z^2 + 2^-2000 for its
partner z, which that margin covers, and underflow stays below T / 2. So
D - 1.8 e (A + B) - 2 T <= lo <= D. By the triangle inequality B <= 2 A + 2 D, which gives
(1 - 3.6 e) D <= lo + 5.4 e A + 2 T. The constants of hi leave room for its own roundings. Rounding
keeps order, so hi is monotone, and order statistics are monotone in each argument.

Checked: Sampled in fractions, on near-duplicate, far-off and wildly scaled points.
"""

from fractions import Fraction

import numpy as np
import pytest

from certcp import full


@pytest.mark.parametrize("d", [1, 3, 30])
@pytest.mark.parametrize("scales", [[1], [1e-16, 1], [1e-320, 1e-170, 1], [1e-20, 1e150]])
def test_the_bounds_hold(d, scales):
    generator = np.random.default_rng(d)
    X = generator.normal(size=(12, d)) * generator.choice(scales, (12, 1))
    X = np.vstack([X, np.nextafter(X, np.inf)])
    near = full.NeighboursRegressor(X, range(24), 2)._near
    for factor in (1, 10**100):
        points = near._integers * factor
        lower, widths = near._enclose((points / near._unit).astype(float))
        upper = near._upper(lower, widths[:, None])
        for i, j in np.ndindex(lower.shape):
            distance = Fraction(sum((points[i] - near._integers[j]) ** 2), near._unit**2)
            assert lower.item(i, j) <= distance <= upper.item(i, j)
