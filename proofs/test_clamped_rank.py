"""A clamped rank and an interpolated quantile both under-cover.

Topic: What fails.

Statement: The largest of 9 scores, used for 95%, covers 9/10. The interpolated 0.9 quantile of 12
scores covers 11/13 of the bag 1, ..., 13.

Assumptions: Exchangeable scores without ties.

Proof: The largest score has rank 9 of 10 (split-coverage), where 95% needs rank 10, which is +inf.
The interpolated quantile lies strictly between S(10) and S(11), so it misses the two largest of the
13.

Checked: The whole example, exactly.
"""

from fractions import Fraction

import numpy as np

import certcp


def coverage(limit, size):
    return certcp.exact_coverage(
        lambda x, test: test <= limit(x), range(1, size + 1), symmetric=True
    )


def test_the_maximum_is_not_enough():
    assert coverage(max, 10) == Fraction(9, 10)
    assert coverage(lambda x: certcp.threshold(x, "0.05"), 10) == 1


def test_interpolation_is_not_enough():
    assert coverage(lambda x: np.quantile(x, 0.9), 13) == Fraction(11, 13)
    assert coverage(lambda x: certcp.threshold(x, "0.1"), 13) == Fraction(12, 13)
