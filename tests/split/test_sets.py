"""Intervals and label sets."""

import math
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import certcp
from certcp import InputError, interval, intervals, threshold


def test_worked_values():
    scores = [0.2, 0.3, 0.4, 0.5, 0.7, 0.8, 1.0, 1.2, 1.5]
    assert interval(10, threshold(scores, 0.1)).floats() == (8.5, 11.5)
    assert interval(10, threshold(scores, 0.05)).floats() == (-math.inf, math.inf)
    limit = threshold([0.10, 0.20, 0.25, 0.35, 0.40, 0.50, 0.60, 0.75, 1.00], 0.2)
    assert interval(2, limit).floats() == (1.25, 2.75)
    assert interval(2, limit, scale=3).floats() == (-0.25, 4.25)


def test_ends_are_exact_and_floats_round_outward():
    assert 0.3 in interval(0.1, 0.2)
    assert 0.1 + 0.2 not in interval(0.1, 0.2)
    assert interval(0, "1/3").floats() == (-0.33333333333333337, 0.33333333333333337)


def test_a_negative_threshold_narrows_and_may_empty():
    assert certcp.quantile_interval(1, 5, -1.5).length == 1
    assert certcp.quantile_interval(1, 5, -2.5).is_empty
    lower, upper = certcp.quantile_intervals([1], [5], -2.5)
    assert lower[0] > upper[0]


SIZES = st.floats(-1e9, 1e9)


@given(st.lists(SIZES, max_size=5), SIZES, st.floats(1e-9, 1e9))
def test_many_intervals_enclose_closely(predictions, limit, scale):
    margin = Fraction(repr(limit)) * Fraction(repr(scale))
    for centre, *ends in zip(predictions, *intervals(predictions, limit, scale=scale), strict=True):
        slack = Fraction(abs(centre) + abs(float(margin))) / 10**14 + Fraction(1, 10**300)
        for side, end in zip((-1, 1), ends, strict=True):
            assert 0 <= side * (Fraction(str(end)) - Fraction(repr(centre))) - margin <= slack


def test_infinite_thresholds_among_many():
    lower, upper = intervals([1, 2, 3], [math.inf, 1, -math.inf])
    assert (lower[0], upper[0], lower[2], upper[2]) == (-math.inf, math.inf, math.inf, -math.inf)


def test_bad_scales_and_predictions():
    with pytest.raises(InputError, match="scale=0"):
        interval(1, 1, scale=0)
    with pytest.raises(InputError, match=r"scale\[1\]"):
        intervals([1, 2], 1, scale=[1, -1])
    with pytest.raises(InputError, match=r"predictions\[0\]"):
        intervals([math.inf], 1)


def test_label_sets_have_no_tolerance():
    scores = {"a": 18e-10, "b": 19e-10, "c": 1e-10}
    assert (
        certcp.label_set(scores, 18e-10)
        == certcp.label_set(pd.Series(scores), 18e-10)
        == {"a", "c"}
    )
    assert certcp.label_set(np.array([0.6, 0.7], np.float32), 0.6) == {0}
    matrix = [[0.1, 0.5], [0.3, 0.2]]
    for form in (list, np.array, pd.DataFrame):
        assert certcp.label_sets(form(matrix), 0.2).tolist() == [[True, False], [False, True]]
    assert certcp.label_sets(matrix, [0.3, 0.1]).tolist() == [[True, False], [True, False]]


def test_rows_of_float32_keep_their_meaning():
    rows = list(np.array([[0.6, 0.7], [0.5, 0.6]], np.float32))
    for matrix in (rows, [rows[0], [0.5, 0.6]], list(map(pd.Series, rows))):
        assert certcp.label_sets(matrix, 0.6).tolist() == [[True, False], [True, True]]


@pytest.mark.parametrize(
    ("scores", "words"),
    [
        (np.array([[1, 2], [math.nan, 3]]), r"scores\[:, 0\]\[1\] is NaN"),
        (np.ma.masked_equal([[1, 2], [4, 3]], 4), r"scores\[:, 0\]\[1\] is masked"),
        ([[1, 2], [3]], "not a matrix"),
        (np.ones(2), "not a matrix"),
        (pl.LazyFrame({"a": [1]}), "LazyFrame"),
    ],
    ids=range(5),
)
def test_bad_matrices(scores, words):
    with pytest.raises(InputError, match=words):
        certcp.label_sets(scores, 1)
