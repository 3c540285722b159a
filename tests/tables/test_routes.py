"""Every route that can fill a row of ranks gives the oracle's answers, cheap or not."""

from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from certcp import rank_table, size_table, verify_table
from certcp.binomial import quantile_grids as grids
from tests import oracles

ROUTES = [grids._scattered, grids._stairs, grids._swept]


@pytest.fixture(params=ROUTES, ids=lambda route: route.__name__)
def route(request, monkeypatch):
    monkeypatch.setattr(grids, "_cheapest", lambda *_: request.param)


@pytest.mark.usefixtures("route")
@pytest.mark.parametrize(("alpha", "k"), [("1/10", 372), ("1/2", 190), ("9/10", 45)])
def test_a_run_through_a_tie(alpha, k):
    alpha, sizes = Fraction(alpha), [*range(60), *range(395, 406)]
    deltas = [oracles.tail(400, k, 1 - alpha) + Fraction(shift, 10**40) for shift in (-1, 0, 1)]
    ranks = rank_table(range(3000), alpha, deltas)["rank"].reshape(3, -1)[:, sizes]
    assert ranks.tolist() == [[oracles.rank(n, alpha, delta) for n in sizes] for delta in deltas]


@pytest.mark.usefixtures("route")
@pytest.mark.parametrize(
    "sizes", [range(20, 90), range(140, 3, -2), np.random.default_rng(0).integers(0, 90, 70)]
)
def test_several_rows_at_once(sizes):
    alphas, deltas = [Fraction(1, 500), Fraction(3, 4)], [Fraction(1, 64), Fraction(9, 10)]
    expected = [oracles.rank(int(n), *levels) for *levels, n in product(alphas, deltas, sizes)]
    assert rank_table(sizes, alphas, deltas)["rank"].tolist() == expected


def test_rows_that_take_different_routes():
    alphas = [Fraction(x) for x in ("1/2", "1/10", "0.8", "0.99999")]
    deltas, sizes = [Fraction(1, 2), Fraction(1, 20)], [0, 1, 2, 28, 29, 150, 301]
    ranks = rank_table(range(9000), alphas, deltas)["rank"].reshape(8, -1)[:, sizes]
    expected = [oracles.rank(n, *levels) for *levels, n in product(alphas, deltas, sizes)]
    assert ranks.ravel().tolist() == expected


@pytest.mark.parametrize("levels", [[Fraction(1, 2)], [Fraction(1, 2), Fraction(1, 3)]])
def test_the_ties_of_an_even_law_alone_and_among_other_cells(levels):
    pairs = list(product(levels, levels))
    ranks = [oracles.rank(n, *pair) for pair in pairs for n in range(70)]
    sizes = [oracles.min_size(*pair, order) for pair in pairs for order in range(1, 13)]
    table = rank_table(range(70), levels, levels)
    assert table["rank"].tolist() == ranks
    assert size_table(levels, levels, range(1, 13))["n"].tolist() == sizes
    assert verify_table(table.to_polars()).verdict == "valid"
