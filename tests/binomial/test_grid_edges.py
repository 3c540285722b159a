"""Grids of quantiles: each route's answers, and the guards of each."""

from fractions import Fraction

import numpy as np
import pytest

from certcp.binomial import quantile_arrays, quantile_grids, quantiles, spans
from certcp.binomial.quantile_arrays import Pairs
from certcp.binomial.quantile_grids import misses_grid
from tests.soundness import integers


def pairs(*levels):
    alphas, deltas = ([Fraction(x) for x in column] for column in zip(*levels, strict=True))
    return Pairs(alphas, deltas, np.arange(len(levels)), np.arange(len(levels)))


def by_integers(sizes, levels):
    rows = (integers.ranks_up_to(max(sizes), *levels.at(i)) for i in range(len(levels.alpha)))
    return [[n - ranks[n] for n in sizes] for ranks in rows]


@pytest.mark.parametrize("route", ["_scattered", "_stairs", "_swept"])
def test_every_route_on_every_kind_of_range(route):
    """At these levels the first finite threshold is at n = 11, and the mirrored one at n = 4."""
    levels = pairs(("0.2", "0.1"), ("0.6", "0.85"))
    for sizes in (range(11, 40), range(5, 60, 2), range(50, 0, -3), range(9, 31, 21), [30, 2, 11]):
        given = sizes if isinstance(sizes, range) else np.array(sizes)
        assert getattr(quantile_grids, route)(given, levels).tolist() == by_integers(sizes, levels)


def test_a_range_of_one_size_may_have_any_step():
    assert spans.as_array(range(7, 8, 10**30)).tolist() == [7]


def test_each_row_of_a_grid_takes_its_own_route():
    sizes, levels = range(600), pairs(("1/2", "1/2"), ("0.01", "0.1"))
    assert misses_grid(sizes, levels).tolist() == by_integers(sizes, levels)


@pytest.mark.parametrize(
    ("n", "delta", "is_used"),
    [(10**10, "0.05", True), (10**10, "1e-5", False), (900, "0.05", False)],
)
def test_arrays_take_the_normal_bound_exactly_where_it_is_proved(n, delta, is_used, monkeypatch):
    """Without it, and with no tries after it, every cell goes on singly."""
    monkeypatch.setattr(quantile_arrays, "TOLERANCES", ())
    monkeypatch.setattr(quantiles, "most_misses", lambda *_: -9)
    levels = pairs(("0.3", delta)).each(20)
    assert (quantile_arrays.most_misses(n + np.arange(20), levels) > 0).any() == is_used


def test_a_long_run_at_a_rate_past_the_range_of_floats():
    sizes, levels = range(6001), pairs((1 - Fraction(1, 10**70), "0.05"))
    assert misses_grid(sizes, levels).tolist() == [[n - 1 for n in sizes]]
