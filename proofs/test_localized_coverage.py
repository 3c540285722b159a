"""Localized conformal prediction covers at least 1 - alpha, and its set is a ray.

Topic: Weighted and localized.

Statement: Among all n + 1 points, let r(i) be the share of row i of the kernel H on scores strictly
below score i. Accept the test score v iff fewer than k = ceil((n + 1)(1 - alpha)) calibration
points have r(i) below the test point's. This covers at least 1 - alpha. The accepted v are all
reals, or those below one calibration score q, with or without q itself.

Assumptions: The points are exchangeable, H >= 0 with a positive diagonal, and permuting the points
permutes H.

Proof: The r(i) are then exchangeable, and the rule is split-coverage's with r as the score. As v
rises the test point's r cannot fall, and no other r(i) can rise, since v can only leave the scores
below score i. So the count only grows with v. It changes only at calibration scores, and is 0 at
and below the least of them. So q is the least calibration score just above which the count reaches
k, and one more count decides q itself.

Checked: Up to 4 points on a line of 2 places, and 3 points on 3 places, under a box kernel and an
asymmetric one.
"""

from itertools import product

import certcp
from certcp import weighted
from proofs.support.cases import bags, levels

KERNELS = (lambda x, y: int(abs(x - y) <= 1), lambda x, y: 1 + 4 * (y > x))


def test_every_bag():
    for bag, kernel in product(bags(4), KERNELS):
        for places in product((0, 2) if len(bag) == 4 else (0, 1, 2), repeat=len(bag)):
            points = list(zip(places, bag, strict=True))
            if points != sorted(points, key=lambda point: point[::-1]):
                continue  # The same bag as another.
            for alpha in levels(len(bag)):

                def covers(calibration, test):
                    xs = [x for x, _ in [*calibration, test]]
                    H = [[kernel(x, y) for y in xs] for x in xs]
                    found = weighted.localized_set([s for _, s in calibration], H, alpha)
                    assert (test[1] in found) == (found.p_value(test[1]) > alpha)
                    return test[1] in found

                assert certcp.exact_coverage(covers, points, symmetric=True) >= 1 - alpha, points
