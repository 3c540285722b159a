"""Weighted and localized thresholds against their definitions, in fractions."""

import math
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import certcp
from certcp import InputError, weighted
from tests.online import slow

WEIGHTS = st.sampled_from(
    [0, 1, 2, 0.05, 0.1, 0.15, 1 / 3, 1e-17, 5e-324, 1e308, Fraction(1, 3), "1e-400"]
)
SCORES = st.sampled_from([-math.inf, -1, 0, 0.1, 2, 2**53, 2**53 + 1, Fraction(1, 3), math.inf])
LEVELS = st.integers(1, 19).map(lambda k: Fraction(k, 20))


def exact(number):
    return Fraction(str(number))


@given(st.lists(st.tuples(SCORES, WEIGHTS), max_size=8), WEIGHTS, LEVELS)
def test_the_threshold_is_the_definition(pairs, own, alpha):
    scores, weights = [x for x, _ in pairs], [x for _, x in pairs]
    masses = list(map(exact, [*weights, own]))
    if not any(masses):
        with pytest.raises(InputError, match="add up to 0"):
            weighted.threshold(scores, weights, alpha, test_weight=own)
        return
    due = slow.quantile([*scores, math.inf], masses, 1 - alpha)
    assert weighted.threshold(scores, weights, alpha, test_weight=own) == due
    assert weighted.thresholds(scores, weights, alpha, test_weights=[own]).tolist() == [due]


@pytest.mark.parametrize("kind", [np.float16, np.float32, np.float64])
def test_equal_weights_give_the_split_threshold(kind):
    for n in range(60):
        scores, weights = np.arange(n)[::-1], np.full(n, 0.05, kind)
        for alpha in (0.2, 1 - 0.9, 0.7):
            found = weighted.threshold(scores, weights, alpha, test_weight=0.05)
            assert found == certcp.threshold(scores, alpha)


def test_known_values():
    assert weighted.threshold(range(1, 20), [0.05] * 19, 0.2, test_weight=0.05) == 16
    assert weighted.threshold([1, 2, 3], [8] * 3, 0.1, test_weight=1) == 3
    found = [
        weighted.quantile([3, 1, 2, 0], [0, 1, 2, 0], x) for x in (-1, 0, "1e-900", 1 / 3, 1, 2)
    ]
    assert found == [-math.inf, -math.inf, 1, 1, 2, math.inf]


def p_value(scores, kernel):
    """Of the last point."""
    shares = [
        sum(exact(h) for h, other in zip(row, scores, strict=True) if other < score)
        / sum(map(exact, row))
        for row, score in zip(kernel, scores, strict=True)
    ]
    return Fraction(sum(share >= shares[-1] for share in shares), len(scores))


@given(st.data(), st.lists(st.integers(0, 4), max_size=5), LEVELS)
def test_the_localized_set_is_the_definition(data, scores, alpha):
    size = len(scores) + 1
    kernel = [[data.draw(WEIGHTS) or int(i == j) for j in range(size)] for i in range(size)]
    found = weighted.localized_set(scores, kernel, alpha)
    for score in (Fraction(k, 2) for k in range(-1, 10)):
        p = p_value([*scores, score], kernel)
        assert (found.p_value(score), score in found) == (p, p > alpha)


@pytest.mark.parametrize("name", ["exponential", "gaussian", "box"])
def test_a_kernel_of_distances(name):
    rng = np.random.default_rng(0)
    for _ in range(8):
        X, scores = rng.integers(4, size=(13, 2)), rng.integers(9, size=12).tolist()
        d = np.linalg.norm(X[:, None] - X, axis=-1) / 2
        kernel = {"exponential": np.exp(-d), "gaussian": np.exp(-(d**2) / 2), "box": 1 * (d <= 1)}[
            name
        ]
        found = weighted.Localized(scores, X[:-1], bandwidth=2, kernel=name).predict_set(X[-1], 0.3)
        assert found == weighted.localized_set(scores, kernel, 0.3)
        assert found.threshold == slow.quantile(
            [*scores, math.inf], map(exact, kernel[-1]), found.level
        )


@pytest.mark.parametrize(("name", "bandwidth"), [("gaussian", 1), ("box", 9), ("exponential", 30)])
def test_many_points_with_tied_scores(name, bandwidth):
    rng = np.random.default_rng(1)
    X, scores = rng.integers(40, size=(251, 2)), rng.integers(60, size=250)
    kernel = weighted.localized.KERNELS[name](np.linalg.norm(X[:, None] - X, axis=-1) / bandwidth)
    values, codes = np.unique(kernel, return_inverse=True)
    rows = np.array([int(exact(x) * 10**340) for x in values], object)[codes.reshape(251, 251)]
    method = weighted.Localized(scores, X[:-1], bandwidth=bandwidth, kernel=name)
    found = method.predict_set(X[-1], 0.2)
    for score in (0, 5, 17.5, 30, 44, 59, 60):
        every = np.append(scores, score)
        shares = list(map(Fraction, (rows * (every < every[:, None])).sum(1), rows.sum(1)))
        p = Fraction(sum(share >= shares[-1] for share in shares), 251)
        assert (found.p_value(score), score in found) == (p, p > Fraction(1, 5))


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize(
    "columns",
    [
        [np.float32([0.1, 0.1, 0.2]), [0.1, 0.2, 0.1], [0.1, 0.1, 0.1]],
        [[1, 2**60, 2**60 + 1], [1.0, 1e18, 1e18], [1.0, 1e18, 1e18]],
        [[0.1, 0.1, 0.2], [0.1, 0.2, 0.1], [0.1, 0.1, 0.1]],
        np.float32([[0.1, 0.1, 0.2], [0.1, 0.2, 0.1], [0.1, 0.1, 0.1]]),
        [["0.1", "0.1", "0.2" + "0" * 20 + "1"], [0.1, 0.2, 0.1], [0.1, 0.1, 0.1]],
    ],
)
def test_each_column_of_a_kernel_frame_keeps_its_meaning(frame, columns):
    kernel = [[Fraction(str(x)) for x in row] for row in zip(*columns, strict=True)]
    found = weighted.localized_set([1, 2], frame(dict(zip("abc", columns, strict=True))), "1/3")
    for score in (Fraction(k, 2) for k in range(1, 6)):
        p = p_value([1, 2, score], kernel)
        assert (found.p_value(score), score in found) == (p, p > Fraction(1, 3))


def test_no_calibration_points():
    found = weighted.Localized([], np.empty((0, 2)), bandwidth=1).predict_set([0, 0], 0.5)
    assert (found.threshold, found.closed, found.level) == (math.inf, True, 1)
    assert {found} == {weighted.localized_set([], [[1]], 0.5)}
    assert weighted.thresholds([1], [1], 0.5, test_weights=[]).tolist() == []


def test_the_end_can_be_open():
    found = weighted.localized_set([1, 2], [[1, 1, 0], [0, 1, 0], [1, 0, 1]], 0.7)
    assert (found.threshold, found.closed) == (1, True)
    found = weighted.localized_set([1, 2], [[1, 0, 0], [0, 1, 9], [1, 0, 1]], 0.5)
    assert (found.threshold, found.closed, 1.9 in found, 2 in found) == (2, False, True, False)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: weighted.quantile([1, 2], [1], 0.5), "2 scores but 1 weights"),
        (lambda: weighted.quantile([1, 2], [1, -1], 0.5), r"weights\[1\]=-1"),
        (lambda: weighted.quantile([1], ["-1e-400"], 0.5), r"weights\[0\]"),
        (lambda: weighted.quantile([1], [math.inf], 0.5), "no weight"),
        (lambda: weighted.quantile([1], [math.nan], 0.5), "NaN"),
        (lambda: weighted.threshold([1], [1], 0.1, test_weight=-1), "negative"),
        (lambda: weighted.threshold([1], [1], 95, test_weight=1), "alpha=95"),
        (lambda: weighted.localized_set([1], [[1]], 0.1), "2 rows and columns"),
        (lambda: weighted.localized_set([1], [[1, 1], [1, 0]], 0.1), r"kernel\[1\]\[1\] is 0"),
        (lambda: weighted.Localized([1], [1], bandwidth=1, kernel="flat"), "unknown"),
        (
            lambda: weighted.Localized([1], [1], bandwidth=1).predict_set([1, 2], 0.1),
            "2 covariates",
        ),
    ],
)
def test_bad_input(call, words):
    with pytest.raises(InputError, match=words):
        call()


def test_localized_matches_columns_by_name():
    X = {"a": range(20), "b": range(100, 120)}
    due = weighted.Localized(range(20), np.transpose([*X.values()]), bandwidth=5)
    due, row = due.predict_set([3, 103], 0.2), {"b": 103, "a": 3}
    for frame in (pd.DataFrame, pl.DataFrame):
        method = weighted.Localized(range(20), frame(X), bandwidth=5)
        for x in (row, pd.Series(row), frame([row]), [3, 103]):
            assert method.predict_set(x, 0.2) == due
        with pytest.raises(certcp.InputError, match="no column 'b'"):
            method.predict_set({"a": 3, "c": 103}, 0.2)


@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_a_certificate_holds_the_weights_as_they_print(kind):
    weights = np.array([-0.0, 0.1, 1e-9, 2.5], kind)
    _, data = certcp.audit_weighted([1, 2, 3, 4], weights, 4, 0.5, test_weight=2.5).certificate()
    held = [Fraction(row.split(",")[1]) for row in data.decode().splitlines()[1:]]
    assert held == [0, Fraction(1, 10), Fraction(1, 10**9), Fraction(5, 2)]
