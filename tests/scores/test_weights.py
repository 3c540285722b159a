"""Weighted selection, against running sums in integers."""

import math
from bisect import bisect_left
from fractions import Fraction
from itertools import accumulate

import numpy as np
import pytest

from certcp.scores.columns import as_scores
from certcp.scores.weights import WeightedScores, as_weights, float_reach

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


@pytest.mark.parametrize("kind", [np.float16, np.float32, np.float64])
def test_the_margin_is_the_one_that_is_proved(kind):
    weighted = WeightedScores(as_scores([1, 2]), as_weights(np.ones(2, kind), "weights"))
    grain = np.finfo(kind)
    floor = 4 * 3 * max(float(grain.smallest_subnormal), 2.0**-1000)
    for goal in (0.0, 3.0, 3 * 2.0**200):
        margin = goal * (4 * 6 * 2.0**-53 + 2 * float(grain.eps) / 4) + floor
        assert weighted._goal(Fraction(3, 4), goal / 0.75) == (goal - margin, goal + margin)


def test_a_sum_at_the_edge_of_the_margin_is_left_undecided():
    found = [float_reach([9, 2, 8, 0], 1, 3, goal, 1) for goal in range(11)]
    assert found == [0, None, None, None, 1, 1, 1, None, None, None, 2]


def test_a_total_that_differs_from_the_last_running_sum():
    weights = as_weights([1.0] + [1e-16] * 100, "weights")
    weighted = WeightedScores(as_scores(range(101)), weights)
    assert {weighted.reach(Fraction(1), Fraction(k, 10**15)) for k in range(1, 80)} == {101}


@pytest.mark.parametrize("share", [Fraction(1, 10), Fraction(1, 2), Fraction(9, 10)])
def test_floats_decide_plain_cases_and_sort_little(share, monkeypatch):
    scores, weights = np.random.default_rng(0).random((2, 100_000))
    weighted = WeightedScores(as_scores(scores), as_weights(weights, "weights"))
    monkeypatch.setattr(weighted, "_reach_exactly", None)
    order, _ = weighted._around(*weighted._goal(share, weights.sum()))
    assert len(order) < 1500
    for extra in (0, 1000):
        found = weighted.reach(share, Fraction(extra))
        assert weighted.reach_each(share, as_scores([extra])).tolist() == [found]
        goal, score = float(share) * (weights.sum() + extra), scores[found]
        assert weights[scores < score].sum() < goal < weights[scores <= score].sum()


def test_minus_zero_and_numbers_past_floats_are_weights():
    assert as_weights([-0.0], "weights").exact(0) == 0
    weights = as_weights([0, "1e400", "1e-400"], "weights")
    weighted = WeightedScores(as_scores([1, 2, 3]), weights)
    assert [weighted.reach(Fraction(1, x), Fraction(0)) for x in (2, 1)] == [1, 2]
    assert weighted.reach_each(Fraction(1, 2), as_scores([0, "2e400"])).tolist() == [1, 3]


def test_a_running_sum_that_overflows_when_the_total_does_not():
    largest = float(np.finfo(float).max)
    small = 0.3 * math.ulp(largest)
    weighted = WeightedScores(as_scores([3, 1, 2]), as_weights([largest, small, small], "weights"))
    assert [weighted.reach(Fraction(1), Fraction(extra)) for extra in (0, 1)] == [0, 3]
