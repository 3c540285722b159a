"""The minmax interval of rank k covers at least k / (n + m), with folds of m rows each.

Topic: Full conformal.

Statement: Let q be the k-th smallest out-of-fold residual of n rows. The interval from the least of
the fold models' predictions less q, to the greatest plus q, covers with probability at least
k / (n + m). For m = 1 and the marginal rank that is 1 - alpha, as Barber, Candes, Ramdas and
Tibshirani (2021) show for the jackknife.

Assumptions: The points are i.i.d., or exchangeable if m = 1. The fit is symmetric in its rows, and
the folds are chosen without seeing the data.

Proof: Draw m - 1 more points to give the test point a fold of its own. For each of the n + m
points, let r be its least residual among the models that leave out its own fold and one other. A
miss puts the test point further than q from every fold model, so its r exceeds q. Each calibration
row's r is at most its out-of-fold residual, so the test point's r then exceeds those of k other
points. At most n + m - k points can do so, and by symmetry each is as likely as another to be one
of them.

Checked: Exactly, for the mean and for an unstable fit, with m = 1 and m = 2, on every order of two
bags of 6 points.
"""

from fractions import Fraction
from itertools import permutations, product

from certcp.split.leave_out import minmax_coverage

FITS = [lambda ys: Fraction(sum(ys), len(ys)), lambda ys: sum(ys) * 7 % 11]


def test_the_bound_holds():
    for fit, m, bag in product(FITS, (1, 2), [(0, 1, 3, 4, 8, 20), (0, 0, 1, 1, 5, 9)]):
        n, hits = 6 - m, []
        for order in permutations(bag):
            models = [fit(order[:i] + order[i + m : n]) for i in range(0, n, m)]
            residuals = sorted(abs(y - models[i // m]) for i, y in enumerate(order[:n]))
            hits.append([min(models) - q <= order[n] <= max(models) + q for q in residuals])
        for k, column in enumerate(zip(*hits, strict=True), 1):
            assert Fraction(sum(column), len(column)) >= minmax_coverage(k, [m] * (n // m)) > 0
