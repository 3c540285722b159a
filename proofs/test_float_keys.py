"""Float keys order scores exactly, once their ties are settled in fractions.

Topic: Floating point.

Statement: `Scores` gives the order statistics, counts and comparisons of the exact numbers that the
scores mean, whatever mixture of types holds them.

Assumptions: Conversions between float types round to nearest.

Proof: Rounding never reverses an order, and a float's shortest decimal rounds back to it. So within
a column, a smaller key means a smaller score, and only equal keys need exact comparison. The same
holds between columns whose keys, cast to float64, are the floats nearest to their scores: float64,
integers and objects. A whole float64 below 2^53 means that integer, so these compare directly.

Otherwise let e and w be the relative spacing and the least positive value of the coarsest type of
float, and give a test key x the window x -+ r, with r = e |x| + w. If that type is narrower than
float64, a key k of it is within (e |k| + w) / 2 of its meaning, and a key of any finer type within
2^-13 of that bound. Two columns of one type need no window. So a key outside the window is further
from x than both errors together, with a third of r to spare for rounding the window. If instead a
column is wider than float64, its cast key is at most one float from the float nearest to its
meaning, and the window holds both neighbours of x. An infinite x is first moved to the largest
float, so that its window holds every key that may have overflowed.

Scores outside a test's window are counted by their keys. Those inside any window are counted again
by keys that compare exactly: the float64 that means the same, or else a rank (exact-arrays).

Checked: Sampled against sorted fractions, on clusters that collide in float16, float32 or float64.
"""

import math
from decimal import Decimal
from fractions import Fraction
from itertools import product

import numpy as np

from certcp.inputs.numbers import extended
from certcp.scores.columns import as_scores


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
