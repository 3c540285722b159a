"""Every way to hand over the same numbers gives the same set."""

import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from certcp import InputError, LimitError, full
from certcp.scores.decimals import scaled_integers

X = [[0.1, 2], [0.7, -1], [1.3, 0], [0.2, 5], [2.5, 3]]
Y, POINT = [0.3, 1.1, 2, -0.4, 0.9], [0.6, 1]
COLUMNS = {"a": [row[0] for row in X], "b": [row[1] for row in X]}
EXPECTED = full.Ridge([list(map(Fraction, map(str, row))) for row in X], Y).predict_set(POINT, 0.4)


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False)))
def test_floats_mean_their_shortest_decimals(values):
    for column in (np.array(values), list(map(repr, values))):
        integers, scale = scaled_integers(column, "y")
        assert [Fraction(x, scale) for x in integers] == [Fraction(repr(v)) for v in values]


@pytest.mark.parametrize(
    "rows",
    [
        np.array(X),
        np.array(X, np.float32),
        np.array(X).astype(str),
        [np.array(row, np.float16) for row in X],
        [[Decimal(str(a)), f"{2 * b}/2"] for a, b in X],
        COLUMNS,
        pd.DataFrame(COLUMNS, index=[9, 8, 7, 6, 5]).astype({"a": "float32"}),
        pl.DataFrame(COLUMNS).cast({"a": pl.Float32}),
    ],
)
def test_training_containers(rows):
    model = full.Ridge(rows, pd.Series(Y, index=list("vwxyz")))
    assert model.predict_set(POINT, 0.4) == EXPECTED
    assert model.predict_sets(rows, 0.4) == [model.predict_set(x, 0.4) for x in X]


@pytest.mark.parametrize(
    "x",
    [
        np.array(POINT, np.float32),
        np.array([POINT]),
        iter(POINT),
        pl.Series([0.6, 1.0]),
        {"b": 1, "a": "0.6"},
        pd.Series({"b": 1, "a": 0.6}),
        pd.DataFrame({"b": [1], "y": [3], "a": [0.6]}),
        pl.DataFrame({"b": [1], "a": [0.6]}),
    ],
)
def test_test_points_are_matched_by_name(x):
    assert full.Ridge(COLUMNS, Y).predict_set(x, 0.4) == EXPECTED


def test_one_column_is_one_feature():
    expected = full.Ridge([[row[0]] for row in X], Y).predict_set([0.6], 0.4)
    model = full.Ridge(np.array(COLUMNS["a"]), Y)
    assert model.predict_sets([0.6, 0.6], 0.4) == [model.predict_set(0.6, 0.4), expected]
    assert model.predict_sets([], 0.4) == []


def test_the_inputs_are_left_alone():
    rows, columns = np.array(X), {"a": [1, 2, 3, 4, 5], "b": [0.5, 1.5, 0, 1, 2]}
    full.Ridge(rows, Y, intercept=True)
    full.Ridge(columns, Y, intercept=True)
    assert (rows.tolist(), columns["a"]) == (X, [1, 2, 3, 4, 5])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: full.Ridge(np.array([[1, 2], [3, math.nan]]), [1, 2]), r"X\[:, 1\]\[1\] is NaN"),
        (lambda: full.Ridge(np.ma.masked_equal([[1], [2]], 2), [1, 2]), "masked"),
        (lambda: full.Ridge([[1], [2]], np.array([1, math.inf])), r"y\[1\] is infinite"),
        (lambda: full.Ridge([[1], ["two"]], [1, 2]), "'two' is not a number"),
        (lambda: full.Ridge([[1], [2, 3]], [1, 2]), "differ in length"),
        (lambda: full.Ridge({"a": [1], "b": [2, 3]}, [1]), "differ in length"),
        (lambda: full.Ridge(csr_array(X), Y), "sparse"),
        (lambda: full.Ridge(None, Y), "not a matrix"),
        (lambda: full.Ridge(np.zeros((5, 2, 2)), Y), "shape"),
        (lambda: full.Ridge(X, Y[1:]), "5 rows but y has 4"),
        (lambda: full.Ridge(X, Y, -1), "negative"),
        (lambda: full.Ridge(X, Y).predict_set([1], 0.1), "1 features but X has 2"),
        (lambda: full.Ridge(X, Y).predict_set(X, 0.1), "predict_sets"),
        (lambda: full.Ridge(X, Y).predict_set(POINT, 90.0), "between 0 and 1"),
        (lambda: full.Ridge(COLUMNS, Y).predict_set({"a": 1, "c": 2}, 0.1), "no column 'b'"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_a_vast_common_denominator_is_refused():
    with pytest.raises(LimitError, match="common denominator"):
        full.mean_set([Fraction(1, 10**20 + j) for j in range(2000)], 0.1)


@pytest.mark.parametrize(
    "column", [list, np.array, pd.Series, pl.Series], ids=["list", "numpy", "pandas", "polars"]
)
def test_a_float32_label_means_its_shortest_decimal(column):
    labels = [0.1, 0.1, 0.2, 0.2, 0.2]
    expected = full.NeighboursClassifier(X, labels, 2).p_function(POINT)
    model = full.NeighboursClassifier(X, column(np.array(labels, np.float32)), 2)
    assert model.p_function(POINT) == expected
    assert {label: model.p_value(POINT, np.float32(label)) for label in expected} == expected


def test_features_without_positions_are_refused():
    with pytest.raises(InputError, match="no positions"):
        full.Ridge([dict(enumerate(row)) for row in X], Y)
    with pytest.raises(InputError, match="no positions"):
        full.Ridge(X, Y).predict_set(set(POINT), 0.4)
    with pytest.raises(InputError, match="not a column"):
        full.Ridge({"a": 1}, Y)
