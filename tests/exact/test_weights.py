"""Weighted selection, against running sums in integers."""

import math
from bisect import bisect_left
from fractions import Fraction
from itertools import accumulate

import numpy as np
import pytest

from certcp.exact.scores import as_scores
from certcp.exact.weights import WeightedScores, as_weights

SIZE = 9000
SCORES = {
    "distinct": lambda rng: rng.random(SIZE),
    "sorted": lambda rng: np.arange(SIZE),
    "tied": lambda rng: rng.integers(3, size=SIZE),
    "constant": lambda rng: np.ones(SIZE),
    "periodic": lambda rng: np.arange(SIZE) % 8 + rng.random(SIZE),
    "tied keys": lambda rng: [x * 2**70 + y for x, y in rng.integers(50, size=(SIZE, 2)).tolist()],
}
WEIGHTS = {
    "equal": lambda rng: np.ones(SIZE, int),
    "heavy": lambda rng: rng.lognormal(3, 4, SIZE).astype(int),
    "mostly 0": lambda rng: (rng.random(SIZE) < 0.001) * 7,
}


@pytest.mark.parametrize("masses", WEIGHTS)
@pytest.mark.parametrize("kind", SCORES)
def test_long_columns(kind, masses):
    rng = np.random.default_rng(0)
    scores, tenths = SCORES[kind](rng), WEIGHTS[masses](rng)
    pairs = sorted(zip(list(scores), tenths.tolist(), strict=True))
    ordered, sums = [x for x, _ in pairs] + [math.inf], list(accumulate(x for _, x in pairs))
    weighted = WeightedScores(as_scores(scores), as_weights(tenths / 10, "weights"))
    extras, given = [0, 10, sums[-1] // 9], [*scores, math.inf]
    for share in (Fraction(1, 10**9), Fraction(1, 7), Fraction(1, 2), Fraction(9, 10), Fraction(1)):
        due = [ordered[bisect_left(sums, math.ceil(share * (sums[-1] + x)))] for x in extras]
        assert [given[weighted.reach(share, Fraction(x, 10))] for x in extras] == due
        assert [
            given[i] for i in weighted.reach_each(share, as_scores(np.divide(extras, 10)))
        ] == due


@pytest.mark.parametrize("kind", [np.float16, np.float32, np.float64])
def test_an_extra_weight_means_its_decimal(kind):
    for tenths in range(1, 30):
        weighted = WeightedScores(as_scores([0]), as_weights([tenths / 10], "weights"))
        extras = as_scores(np.array([tenths / 10], kind))
        found = [weighted.reach_each(Fraction(1, 2) + Fraction(x, 10**30), extras) for x in (0, 1)]
        assert np.ravel(found).tolist() == [0, 1]
