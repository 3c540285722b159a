"""A test point changes a neighbourhood in one of three ways, and the rule is symmetric.

Topic: Full conformal.

Statement: A point's neighbours are the others within its radius, the k-th smallest of their
distances from it. Add a test point at distance s from row i, whose radius is R. If s > R, nothing
changes. If s < R and exactly k - 1 others lie strictly within R, the neighbours are those and the
test point. Otherwise they are the old neighbours and the test point. So in regression the residuals
are t = y - (the mean of the test point's neighbours), and r_i - g_i t, where g_i is 0 or one over
the number of row i's neighbours.

Assumptions: There are more than k training rows.

Proof: The rule reads only distances, so reordering the points reorders their neighbourhoods. At
most k - 1 others lie strictly within R, and at least k within it. If s > R, the k smallest
distances stay. If s < R with k - 1 strictly within, then k now lie strictly within, the new radius
is the largest of their distances, and all the rest are at R or beyond. In the other cases fewer
than k lie strictly within R, which stays the radius. No neighbourhood depends on y, so each mean is
affine in y.

Checked: Every bag of 4 rows on 3 places, with each k and 5 test points, against the definition.
"""

from fractions import Fraction
from itertools import combinations_with_replacement, product

from certcp import full
from tests.full import refits


def test_the_shipped_residuals():
    Y = [1, 10, 100, 1000]  # A mean of these shows which rows are in it.
    for X, k in product(combinations_with_replacement([0, 2, 4], 4), [1, 2, 3]):
        model = full.NeighboursRegressor(X, Y, k)
        for x, t in product(range(5), [0, 1]):
            found = model.p_function(x)._residuals
            y = Fraction(found.centre + found.stretch * t, found.scale)
            near = refits.neighbours([[place] for place in (*X, x)], k)
            shipped = [Fraction(r - g * t, d) for r, g, d in map(found.row, range(4))]
            assert refits.neighbour_residuals(near, [*Y, y]) == [*shipped, t]
