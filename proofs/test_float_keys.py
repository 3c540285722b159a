"""Float keys order scores exactly, once their ties are settled in fractions.

Topic: Floating point.

Statement: `Scores` gives the order statistics, counts and comparisons of the exact numbers that the
scores mean, whatever mixture of types holds them.

Assumptions: Conversions between float types round to nearest.

Proof: Rounding never reverses an order, and a float's shortest decimal rounds back to it. So within
a column, a smaller key means a smaller score, and only equal keys need exact comparison. Between
two columns, both are cast to the coarser float type. A cast value is within half a spacing of the
original, and the original within half of its own finer spacing of its meaning; so the meaning lies
between the cast value's two neighbours. A key more than two floats from a test is therefore on the
same side of it exactly, and nearer keys are compared as fractions.

Checked: Sampled against sorted fractions, on clusters that collide in float16, float32 or float64.
"""

import math
from decimal import Decimal
from fractions import Fraction
from itertools import product

import numpy as np

from certcp.exact.numbers import extended
from certcp.exact.scores import as_scores


def cluster(centre):
    """Columns of every kind, crowded around one number."""
    steps = (2, -1, 0, 1, -2, 0)
    exact = [centre * (1 + Fraction(step, 10**30)) for step in steps]
    yield exact
    yield [float(centre), str(centre), Decimal(float(centre)), np.float32(centre), *exact[:2]]
    yield np.array([math.floor(centre) + step for step in steps])
    for kind in (np.float16, np.float32, np.float64):
        if centre < float(np.finfo(kind).max):
            yield np.array([kind(centre) + step * np.spacing(kind(centre)) for step in steps], kind)


def meanings(column):
    return [extended(score, "score") for score in column]


def test_against_sorted_fractions():
    for centre in (Fraction(1, 10), Fraction(2049), Fraction(2**53 + 1), Fraction(1, 10**46)):
        for column, tests in product(cluster(centre), repeat=2):
            scores, exact = as_scores(column), meanings(column)
            ordered = [scores.order_statistic(k) for k in range(1, len(exact) + 1)]
            assert meanings(ordered) == sorted(exact)
            counts = zip(*scores.counts(as_scores(tests)), strict=True)
            for test, value, (below, at_most) in zip(tests, meanings(tests), counts, strict=True):
                accepted = [score <= value for score in exact]
                assert (below, at_most) == (sum(score < value for score in exact), sum(accepted))
                assert scores.at_most(test).tolist() == accepted, (column, test)
