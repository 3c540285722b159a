"""Grids of quantiles: each route's answers, the choice among them, and the guards of each."""

import math
from fractions import Fraction

import numpy as np
import pytest

from certcp.exact import quantile_arrays, quantile_grids, quantiles, spans, summation
from certcp.exact.quantile_arrays import Pairs
from certcp.exact.quantile_grids import misses_grid
from certcp.exact.summation import by_summation
from tests.soundness import integers


def pairs(*levels):
    alphas, deltas = ([Fraction(x) for x in column] for column in zip(*levels, strict=True))
    return Pairs(alphas, deltas, np.arange(len(levels)), np.arange(len(levels)))


def by_integers(sizes, levels):
    rows = (integers.ranks_up_to(max(sizes), *levels.at(i)) for i in range(len(levels.alpha)))
    return [[n - ranks[n] for n in sizes] for ranks in rows]


@pytest.mark.parametrize("route", ["_scattered", "_stairs", "_mirrored_stairs", "_swept"])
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
    ("count", "low", "high", "alpha", "delta", "route"),
    [
        (10**6, 1, 10**6, "0.1", "0.05", "_swept"),
        (10**6, 1, 10**6, "0.1", "0.5", "_swept"),
        (10**6, 1, 10**6, "0.99", "0.05", "_swept"),
        (10**6, 10**12, 10**12 + 10**6, "0.1", "0.05", "_swept"),
        (10**6, 10**12, 10**12 + 10**6, "0.1", "0.95", "_swept"),
        (10**6, 10**12, 10**12 + 10**6, "0.001", "0.05", "_stairs"),
        (10**6, 1, 10**6, "0.001", "0.5", "_stairs"),
        (10**6, 1, 10**8, "0.001", "0.05", "_stairs"),
        (10**6, 1, 10**6, "0.999999", "0.05", "_mirrored_stairs"),
        (10**6, 10**12, 10**12 + 10**6, "0.1", "0.5", "_scattered"),
        (10**6, 10**15 - 10**6, 10**15, "0.1", "0.05", "_scattered"),  # Lanes would pass the limit.
        (10**4, 1, 10**12, "0.1", "0.05", "_scattered"),  # A sweep would not fit in memory.
        (100, 1, 100, "0.7", "0.05", "_scattered"),
    ],
)
def test_the_route_in_clear_cases(count, low, high, alpha, delta, route):
    chosen = quantile_grids._cheapest(count, low, high, Fraction(alpha), Fraction(delta))
    assert chosen.__name__ == route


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


def test_arrays_settle_narrow_laws_without_going_singly(monkeypatch):
    monkeypatch.setattr(quantiles, "most_misses", None)
    levels = pairs(("0.3", "0.05"))
    found = quantile_arrays.most_misses(np.arange(1, 40), levels.each(39))
    assert [found.tolist()] == by_integers(range(1, 40), levels)


def test_a_window_has_bernsteins_reach(monkeypatch):
    c, levels = 0.7 * 14, pairs(("1/3", "0.3"))  # This level asks for 14 bits.
    for n in range(100, 140):
        reach = c / 3 + math.sqrt(c**2 / 9 + 2 * c * n * 2 / 9)
        masses = math.floor(n / 3 + reach + 1) - math.floor(n / 3 - reach) + 1
        for room in (masses - 1, masses):
            monkeypatch.setattr(summation, "_MOST_MASSES", room)
            assert (by_summation(np.array([n]), levels) is None) == (room < masses)


def test_a_sum_decides_outside_the_stated_margin_only(monkeypatch):
    """One law of five masses, with a roundoff large enough to be seen. F(1) is 5/16."""
    monkeypatch.setattr(summation, "U", 1e-5)
    margin = 2**-14 + (1 + 20) * 5 * 1e-5
    for share in (-1.001, -0.999, 0.999, 1.001):
        _, undecided = by_summation(np.array([4]), pairs(("1/2", 5 / 16 + share * margin)))
        assert undecided.item() == (abs(share) < 1)


@pytest.mark.parametrize("tiny", [Fraction(1, 10**30), 1 - Fraction(1, 10**30)])
def test_sums_refuse_masses_out_of_range_and_levels_near_an_end(tiny):
    assert by_summation(np.array([100]), pairs((tiny, "0.1"))) is None
    assert by_summation(np.array([100]), pairs(("0.1", tiny))) is None
