"""Edges of scores, orders and sets, at which a small slip in the code changes an answer."""

import math
import random
from fractions import Fraction
from itertools import product

import mpmath
import numpy as np
import pytest

import certcp
from certcp.exact.ratios import Ratio
from certcp.exact.sets import Interval, RealSet
from certcp.inputs.numbers import rational
from certcp.scores.columns import as_scores
from certcp.scores.decimals import scaled_integers
from certcp.scores.order_statistics import Order, select
from tests.scores.formulas import residuals

HAIR = Fraction(1, 10**40)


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
    assert scaled.exact(0) == Fraction(1, 8)
    assert plain.exact(0) == Fraction(1, 2)


def test_an_mpmath_number_near_the_limit_on_exponents():
    assert rational(mpmath.mpf("1e-4999"), "score") == Fraction(1, 10**4999)
