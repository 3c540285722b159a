"""Thresholds and p-values, from every kind of column."""

import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import certcp
from certcp import InputError, p_value, threshold
from tests import oracles
from tests.strategies import plain_levels


def upto(n):
    return list(range(1, n + 1))


@pytest.mark.parametrize(
    ("scores", "alpha", "expected"),
    [
        (upto(9), 1 - 0.9, 9),
        (upto(24), 0.2, 20),
        (upto(12), 0.1, 12),
        (upto(6), 0.1, math.inf),
        (upto(7), 1 / 8, 7),
        (upto(99), 0.2, 80),
        ([5, 1, 4, 2, 3], 1 / 3, 4),
        (upto(19), 0.05, 19),
        ([x * 1e-10 for x in upto(19)], 0.1, 18 * 1e-10),
        ([2**53 + 1] * 9, 0.1, 2**53 + 1),
        ([2**53 + 1] * 8 + [0.5], 0.1, 2**53 + 1),
        ([10**400 + x for x in (3, 1, 2)], 0.5, 10**400 + 2),
        ([1, math.inf, -math.inf], 0.25, math.inf),
        ([], 0.5, math.inf),
    ],
    ids=range(14),
)
def test_known_faults(scores, alpha, expected):
    assert threshold(scores, alpha) == expected


CONTAINERS = [list, tuple, iter, np.array, pd.Series, pl.Series, lambda x: np.array(x)[:, None]]


@pytest.mark.parametrize("container", CONTAINERS)
def test_containers(container):
    assert threshold(container([0.3, 0.1, 0.4, 0.2]), 0.4) == 0.3


def test_inputs_are_not_modified():
    scores = np.array([3.0, 1.0, 2.0])
    threshold(scores, 0.5), certcp.p_values(scores, scores)
    assert scores.tolist() == [3, 1, 2]


def test_a_float32_keeps_its_meaning():
    scores = np.array([0.1, 0.2, 0.3], np.float32)
    assert type(threshold(scores, 0.5)) is np.float32
    assert p_value(scores, 0.2) == p_value(pl.Series(scores), "1/5") == Fraction(3, 4)


CLOSE = st.integers(-2, 2).map(lambda x: Fraction(1, 10) + Fraction(x, 10**30))
MIXED = st.one_of(CLOSE, CLOSE.map(str), st.sampled_from([0.1, 0, 1, Decimal("0.1"), -0.5]))


@given(
    st.lists(MIXED, max_size=12),
    st.lists(MIXED, max_size=4),
    plain_levels,
    st.none() | plain_levels,
)
def test_against_sorted_fractions(scores, tests, alpha, delta):
    exact, n = sorted(Fraction(str(x)) for x in scores), len(scores)
    k, found = oracles.rank(n, alpha, delta), threshold(scores, alpha, delta)
    assert found == math.inf if k > n else Fraction(str(found)) == exact[k - 1]
    larger = [sum(x > Fraction(str(test)) for x in exact) for test in tests]
    tied = [1 + exact.count(Fraction(str(test))) for test in tests]
    for tau in (None, 0, Fraction(1, 3)):
        share = 1 if tau is None else tau
        expected = [Fraction(x + share * y, n + 1) for x, y in zip(larger, tied, strict=True)]
        assert certcp.p_values(scores, tests, tau=tau).tolist() == expected
        assert [p_value(scores, test, tau=tau) for test in tests] == expected


def test_a_p_value_equal_to_alpha_is_rejected():
    assert p_value(upto(39), 38.5) == Fraction(1, 20)
    assert threshold(upto(39), 0.05) < 38.5


@pytest.mark.parametrize(
    "scores",
    [
        [1.0, 2.0, math.nan],
        [1, 2, None],
        [1, "2", "x"],
        [1, 2, Decimal("NaN")],
        np.ma.masked_equal([1, 2, 3], 3),
        pd.Series([1, 2, None], dtype="Int64"),
        pl.Series([1, 2, None]),
    ],
    ids=range(7),
)
def test_a_missing_score_gives_its_position(scores):
    with pytest.raises(InputError, match=r"scores\[2\]"):
        threshold(scores, 0.5)


@pytest.mark.parametrize("scores", [5, "123", {1: 2}, {1, 2}, np.ones((2, 2)), np.ones(2, complex)])
def test_what_is_no_column(scores):
    with pytest.raises(InputError, match=r"^scores"):
        threshold(scores, 0.5)


def test_two_sided():
    assert certcp.two_sided_thresholds(upto(19), 0.2) == (2, 18)
    assert certcp.two_sided_thresholds(upto(8), 0.2) == (-math.inf, 8)


def test_groups():
    found = certcp.group_thresholds([*upto(9), 50, 60], ["a"] * 9 + ["b"] * 2, 0.1)
    assert dict(found) == {"a": 9, "b": math.inf}
    assert found["absent"] == math.inf
    assert "absent" not in found
    for groups in (
        ["a", None],
        ["a", math.nan],
        pd.Series(["a", pd.NA], dtype="string"),
        ["a", []],
    ):
        with pytest.raises(InputError, match=r"groups\[1\]"):
            certcp.group_thresholds([1, 2], groups, 0.1)
    with pytest.raises(InputError, match="2 scores but 1 groups"):
        certcp.group_thresholds([1, 2], ["a"], 0.1)
