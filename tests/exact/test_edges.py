"""Edges of the exact layer at which a small slip in the code changes an answer."""

import math
import random
from fractions import Fraction
from itertools import product

import mpmath
import numpy as np
import pytest

import certcp
from certcp.exact.decimals import scaled_integers
from certcp.exact.derived import residuals
from certcp.exact.float_tails import NORMAL_VARIANCE, rate_of
from certcp.exact.numbers import rational
from certcp.exact.orders import Order, select
from certcp.exact.ratios import Ratio
from certcp.exact.scores import as_scores
from certcp.exact.search import least_true
from certcp.exact.sets import Interval, RealSet
from certcp.exact.walks import is_wide
from tests.soundness import integers

HAIR = Fraction(1, 10**40)


def test_a_search_finds_every_answer_from_every_guess_and_stays_in_its_range():
    for answer, guess in product(range(3, 14), range(16)):
        questions = {x: x >= answer for x in range(3, 13)}
        assert least_true(questions.__getitem__, 3, 12, guess) == answer


@pytest.mark.parametrize(("n", "alpha"), [(40, Fraction(1, 5)), (1700, Fraction(1, 2))])
def test_ranks_and_sizes_a_few_roundings_from_a_tie(n, alpha):
    whole, weights, mean = alpha.denominator**n, list(integers.weights(n, alpha)), int(n * alpha)
    counts = {0, *(max(mean + z * math.isqrt(n) // 3, 0) for z in (-5, -2, 0, 1, 4))}
    tails = {j: Fraction(weights[j], whole) for j in counts}
    cases = [
        (j, tail + sign * min(tail, 1 - tail) / 10**digits, sign)
        for (j, tail), digits, sign in product(tails.items(), (4, 13, 15, 17), (-1, 1))
    ]
    deltas, ranks = [delta for _, delta, _ in cases], [n - j + (sign < 0) for j, _, sign in cases]
    assert [certcp.rank(n, alpha, delta) for delta in deltas] == ranks
    assert certcp.rank_table(n, alpha, deltas)["rank"].tolist() == ranks
    for j, delta, sign in cases:
        assert certcp.min_size(alpha, delta, order=j + 1) == n + (sign < 0)


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_sweep_that_ends_where_the_ranks_first_change(mirrored):
    alpha, delta = Fraction(1, 256), Fraction(1, 10**11)
    first = math.ceil(math.log(delta) / math.log(1 - alpha))
    alpha, delta = (1 - alpha, 1 - delta) if mirrored else (alpha, delta)
    ranks = integers.ranks_up_to(first + 2, alpha, delta)
    for stop in range(first, first + 4):
        assert certcp.rank_table(range(stop), alpha, delta)["rank"].tolist() == ranks[:stop]


def test_the_normal_bound_is_not_used_on_a_narrow_law():
    for top in (1, 50, 99):
        narrow = math.floor(NORMAL_VARIANCE * 100**2 / (top * (100 - top)))
        assert not is_wide(float(narrow), rate_of(top, 100))
        assert is_wide(narrow * 1.01, rate_of(top, 100))


def test_selection_among_numbers_whose_floats_mislead():
    rng, error = random.Random(0), 2.0**-10
    values = [x * (10**5 + y) for x in (-(10**6), -1, 0, 1, 10**6) for y in range(6)]
    rng.shuffle(values)
    floats = np.array([x * (1 + rng.uniform(-0.9, 0.9) * error) for x in values])
    found = [select(floats, error, lambda i: Ratio(values[i], 1), k + 1).top for k in range(30)]
    assert found == sorted(values)


def test_an_order_of_numbers_past_the_range_of_floats():
    values = [10**401, 3, -(10**400), 10**400, -(10**401), 2]
    order = Order(np.full((2, 6), np.nan), lambda i: Ratio(values[i], 1))
    assert [order[k].reduced() for k in range(8)] == [-math.inf, *sorted(values), math.inf]


@pytest.mark.parametrize("make", [float, lambda x: 1 + x * HAIR], ids=["floats", "tied keys"])
def test_every_order_statistic(make):
    size = 1000 if make is float else 12
    scores = as_scores([make(x) for x in random.Random(0).sample(range(size), size)])
    assert [scores.order_statistic(k + 1) for k in range(size)] == list(map(make, range(size)))


def test_columns_as_scaled_integers():
    for column in (np.array([0.25, -3.0]), np.array([[0.25], [-3.0]]), ["0.25", "-3"], ["1/4", -3]):
        tops, scale = scaled_integers(column, "y")
        assert [Fraction(top, scale) for top in tops] == [Fraction(1, 4), -3]
    with pytest.raises(certcp.InputError, match="shape"):
        scaled_integers(np.array(0.25), "y")


def test_intervals_that_touch_are_joined_if_either_holds_the_point():
    for left, right in product([False, True], repeat=2):
        union = RealSet([Interval(0, 1, True, left), Interval(1, 2, right, True)])
        assert len(union.intervals) == (1 if left or right else 2)


def test_an_order_with_one_end_unknown():
    values, bounds = [3, 1, 2], np.array([[3, np.nan, 2], [3, 1, 2]])
    order = Order(bounds, lambda i: Ratio(values[i], 1))
    assert [order[k].reduced() for k in (1, 2, 3)] == [1, 2, 3]


def test_each_float_in_a_mixed_list_keeps_its_own_precision():
    scores = as_scores([np.float32(0.1), np.float64(0.2)])
    assert [scores.exact(0), scores.exact(1)] == [Fraction(1, 10), Fraction(1, 5)]


def test_residuals_are_divided_by_their_scale():
    y, prediction, scale = (as_scores([x]) for x in (1.0, 1.5, 4.0))
    scaled, plain = (residuals(y, prediction, x, signed=False) for x in (scale, None))
    assert (scaled.exact(0), scaled.is_scaled) == (Fraction(1, 8), True)
    assert (plain.exact(0), plain.is_scaled) == (Fraction(1, 2), False)


def test_an_mpmath_number_near_the_limit_on_exponents():
    assert rational(mpmath.mpf("1e-4999"), "score") == Fraction(1, 10**4999)
