"""Neither a threshold from the unrefitted model nor a grid is full conformal.

Topic: What fails.

Statement: Fit the mean to three of 1, 3, 5, 7 and predict the fourth, at alpha = 1/4. Full
conformal covers all four. A threshold from the residuals of the unrefitted mean covers 1/2. The
accepted points of the grid of even numbers cover 0, and the interval between them covers 1/2.

Assumptions: The four values come in random order, so they are exchangeable.

Proof: Hold out 1. With the mean 5 of 3, 5, 7 the threshold is 2, which gives [3, 7]. The full set
is [1, 9], and its even points span [2, 8]. Both shortcuts miss 1, and by reflection they miss 7.
They cover 3 and 5. No value of the bag is even.

Checked: The four cases, exactly.
"""

from fractions import Fraction

import certcp
from certcp import full

ALPHA = Fraction(1, 4)


def coverage(predict):
    return certcp.exact_coverage(lambda history, y: y in predict(history), [1, 3, 5, 7])


def from_the_mean(X, y):
    return [abs(value - Fraction(sum(y), len(y))) for value in y]


def test_the_unrefitted_threshold():
    def unrefitted(history):
        limit = certcp.threshold(from_the_mean(None, history), ALPHA)
        return certcp.interval(Fraction(sum(history), 3), limit)

    assert coverage(lambda history: full.mean_set(history, ALPHA)) == 1
    assert coverage(unrefitted) == Fraction(1, 2)


def test_the_grid():
    def grid(history):
        return full.Refit(from_the_mean, None, history).predict_set(None, ALPHA, range(-20, 20, 2))

    assert coverage(grid) == 0
    assert coverage(lambda x: full.Interval(min(grid(x)), max(grid(x)))) == Fraction(1, 2)
