"""The weighted quantile and the weighted conformal threshold."""

import math
from fractions import Fraction
from typing import Any

from numpy.typing import NDArray

from certcp.errors import InputError, brief
from certcp.exact.keys import ascending, given_array, key_of
from certcp.exact.levels import level, probability
from certcp.exact.numbers import Number, rational
from certcp.exact.scores import Column, as_scores, plain
from certcp.exact.weights import RunningSums, as_weights


class _Weighted:
    """Scores in ascending order, with the running sums of their weights."""

    def __init__(self, scores: Column, weights: Column) -> None:
        self._scores, masses = as_scores(scores), as_weights(weights, "weights")
        if len(masses) != len(self._scores):
            raise InputError(
                f"there are {len(self._scores)} scores but {len(masses)} weights; pass one for each"
            )
        self._order = ascending(self._scores)
        self._sums = RunningSums(masses.take(self._order))

    def check_mass(self, at_infinity: Fraction) -> None:
        if not at_infinity and self._sums.is_zero:
            raise InputError("the weights add up to 0; pass at least one positive weight")

    def quantile(self, share: Fraction, at_infinity: Fraction) -> Number:
        self.check_mass(at_infinity)
        if not 0 < share <= 1:
            return math.inf if share > 1 else -math.inf
        place = self._sums.reach(share, at_infinity)
        if place == len(self._order):
            return math.inf
        return plain(self._scores.element(self._order[place]))


def quantile(scores: Column, weights: Column, share: Number) -> Number:
    """The least score at or below which lies this share of the weight, unrounded.

    It is -inf for a share of 0 or less, and inf for a share above 1.

    Proofs: weighted-quantile, float-weights.
    """
    exact = rational(share, "share")
    exact = probability(share, "share") if 0 < exact < 1 else exact
    return _Weighted(scores, weights).quantile(exact, Fraction(0))


def threshold(scores: Column, weights: Column, alpha: Number, *, test_weight: Number) -> Number:
    """The 1 - alpha quantile, once the test point's weight is placed at +inf.

    A new score is accepted when it is <= the threshold. That covers at least 1 - alpha under
    covariate shift, if every weight is the true likelihood ratio up to one common factor.

    Proofs: weighted-coverage, float-weights.
    """
    share, own = 1 - level(alpha, "alpha"), rational(test_weight, "test_weight")
    if own < 0:
        raise InputError(f"test_weight={brief(test_weight)} is negative; pass 0 or more")
    return _Weighted(scores, weights).quantile(share, own)


def thresholds(
    scores: Column, weights: Column, alpha: Number, *, test_weights: Column
) -> NDArray[Any]:
    """`threshold` for each test weight, with the scores sorted once.

    Proof: weighted-coverage.
    """
    share, tests = 1 - level(alpha, "alpha"), as_weights(test_weights, "test_weights")
    weighted = _Weighted(scores, weights)
    found = (weighted.quantile(share, Fraction(tests.exact(i))) for i in range(len(tests)))
    return given_array(list(map(key_of, found)))
