"""Minimal sizes and plans.

published_sizes.csv holds sizes printed in OECD NEA/CSNI/R(2013)8 (part 2, Tables 1-3) and in
CMH-17-1G (Table 8.5.12), by way of the transcriptions in Dakota's and cmstatr's test suites.
"""

import csv
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import certcp
from certcp import InputError, LimitError, min_size, plan_size
from tests import oracles
from tests.strategies import near_ties, plain_levels


@pytest.mark.parametrize(
    ("alpha", "delta", "order", "expected"),
    [
        (0.05, None, 1, 19),
        (0.01, None, 1, 99),
        (0.2, None, 2, 9),
        (0.2, 0.05, 1, 14),
        (0.1, 0.05, 1, 29),
        (0.2, 0.64, 1, 2),
        (1e-8, 0.05, 1, 299573226),
        ("1e-1000", None, 1, 10**1000 - 1),
    ],
    ids=lambda value: str(value)[:12],
)
def test_worked_values(alpha, delta, order, expected):
    assert min_size(alpha, delta, order=order) == expected


def test_published_sizes():
    with Path(__file__).with_name("published_sizes.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 211
    for row in rows:
        levels = 1 - Fraction(row["coverage"]), 1 - Fraction(row["confidence"])
        assert min_size(*levels, order=row["order"]) == int(row["n"]), row
        assert certcp.size_table(*levels, [row["order"]] * 13)["n"][0] == int(row["n"]), row


@given(plain_levels, st.none() | plain_levels, st.integers(1, 6))
def test_against_the_oracle(alpha, delta, order):
    assert min_size(alpha, delta, order=order) == oracles.min_size(alpha, delta, order)


@settings(max_examples=200)
@given(near_ties(40), st.integers(1, 12))
def test_at_and_beside_a_tie(case, order):
    n, alpha, delta = case
    order = min(order, n + 1 - oracles.rank(*case)) or 1
    size = min_size(alpha, delta, order=order)
    assert oracles.tail(size, size + 1 - order, 1 - alpha) <= delta
    assert oracles.tail(size - 1, size - order, 1 - alpha) > delta


def test_a_size_past_the_limit():
    for alpha, order in (("1e-15", 1), ("1e-900", 1), (0.5, 10**15), (0.5, 10**30)):
        with pytest.raises(LimitError, match=r"10\^15"):
            min_size(alpha, 0.05, order=order)


def test_a_one_sided_plan():
    plan = plan_size(0.1, 0.05, below=0.02)
    assert (plan.first, plan.stable) == (558, 650)


def test_the_plans_of_marques():
    """Table 1 of arXiv:2303.02770."""
    widths = (0.1, 0.05, 0.01, 0.005, 0.001)
    firsts = [plan_size(0.1, 0.1, below=width, above=width).first for width in widths]
    assert firsts == [11, 90, 2429, 9733, 243492]


def meets(n, alpha, delta, below, above):
    k = oracles.rank(n, alpha)
    under = oracles.tail(n, k, max(1 - alpha - below, Fraction(0)))
    over = 1 - oracles.tail(n, k, min(1 - alpha + (above or 1), Fraction(1)))
    return k <= n and under + over <= delta


WIDTHS = st.fractions(Fraction(1, 8), Fraction(1, 2), max_denominator=10)


@settings(max_examples=40)
@given(plain_levels, plain_levels, WIDTHS, st.none() | WIDTHS)
def test_plans_against_a_scan(alpha, delta, below, above):
    plan = plan_size(alpha, delta, below=below, above=above)
    met = [meets(n, alpha, delta, below, above) for n in range(2 * plan.stable + 40)]
    assert plan.first == met.index(True)
    assert plan.stable == len(met) - met[::-1].index(False)


def test_a_plan_decided_by_a_tie():
    delta = Fraction(7, 10) ** 4
    assert plan_size(0.2, delta, below=0.1).first == 4
    assert plan_size(0.2, delta - Fraction(1, 10**40), below=0.1).first == 5


def test_plans_that_are_refused():
    with pytest.raises(InputError, match="below=0"):
        plan_size(0.1, 0.1, below=0)
    with pytest.raises(LimitError, match="width"):
        plan_size(0.1, 0.1, below=1e-9)
    with pytest.raises(LimitError, match=r"10\^15"):
        plan_size(1e-15, 0.1, below=1e-15)
