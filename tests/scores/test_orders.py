"""Ratios and their order statistics, against fractions."""

import math
import random
from fractions import Fraction
from itertools import product

import numpy as np

from certcp.exact.ratios import ABOVE_ALL, BELOW_ALL, Ratio
from certcp.scores.order_statistics import Order, select


def test_ratios_compare_and_invert():
    pairs = [(Ratio(top, 6), Fraction(top, 6)) for top in (-7, -1, 0, 1, 7)]
    pairs += [(BELOW_ALL, -math.inf), (ABOVE_ALL, math.inf)]
    for (left, x), (right, y) in product(pairs, repeat=2):
        assert (left < right) == (x < y)
        assert left.reciprocal().reduced() == (1 / x if x else math.inf)


def test_selection_in_a_long_column():
    values = random.Random(0).sample(range(1000), 1000)
    floats = np.array(values, float)
    found = [select(floats, 2.0**-40, lambda i: Ratio(values[i], 1), k + 1) for k in range(1000)]
    assert [ratio.top for ratio in found] == sorted(values)


def test_a_float_on_the_edge_of_the_window():
    values = [28, 32, 36]
    assert select(np.array(values, float), 1 / 32, lambda i: Ratio(values[i], 1), 2).top == 32


def test_every_rank_is_enclosed_when_one_upper_bound_is_unknown():
    values, bounds = [5, 1, 2, 3], np.array([[0, 1, 2, 3], [np.nan, 1, 2, 3]])
    order = Order(bounds, lambda i: Ratio(values[i], 1))
    for rank, value in enumerate(sorted(values), 1):
        assert order.lower[rank] <= value <= order.upper[rank]
