"""What jackknife+ and CV+ rest on: the ends that they choose among, and their guarantee."""

from collections.abc import Collection
from fractions import Fraction

import numpy as np

from certcp.exact.floats import U
from certcp.exact.ratios import Ratio
from certcp.inputs.numbers import rational
from certcp.scores.columns import Scores
from certcp.scores.order_statistics import Order


def plus_coverage(alpha: Fraction, folds: Collection[int]) -> Fraction:
    """Of the plus method, with folds of these sizes. Proofs: jackknife-plus, cv-plus."""
    n, k = sum(folds), len(folds)
    loss = Fraction(2 * (k - 1), n + k)
    if len(set(folds)) == 1:
        loss = min(loss, Fraction(n - k, n * (k + 1)))
    return max(1 - 2 * alpha - loss, Fraction(0))


def minmax_coverage(rank: int, folds: Collection[int]) -> Fraction:
    """Of the minmax method at this rank; 0 unless the folds are of one size. Proof: minmax."""
    return Fraction(rank, sum(folds) + max(folds)) if len(set(folds)) == 1 else Fraction(0)


def shifted(centres: Scores, residuals: Scores, side: int) -> Order:
    """centre + side * |residual| for each row, in order.

    Proof: float-breakpoints.
    """
    (centre, centre_radius), (residual, residual_radius) = centres.floats(), residuals.floats()
    with np.errstate(all="ignore"):
        middle = centre + side * np.abs(residual)
        error = 2 * (centre_radius + residual_radius) + 4 * U * np.abs(middle)
        bounds = np.array([middle - error, middle + error])

    def exact(i: int) -> Ratio:
        margin = abs(rational(residuals.element(i), "residual"))
        return Ratio(*(centres.exact(i) + side * margin).as_integer_ratio())

    return Order(bounds, exact)
