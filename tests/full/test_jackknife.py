import math

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from certcp import InputError, full
from tests.full.refits import exact

VALUES = st.sampled_from(
    [0, 0.1, 0.2, -0.3, 0.30000000000000004, 1e-320, 1e17, 1.7e308, "1/3", "-1e400"]
)


@given(
    st.lists(st.tuples(VALUES, VALUES), max_size=9),
    st.fractions("1/20", "19/20", max_denominator=20),
)
def test_the_ends_are_the_defining_order_statistics(pairs, alpha):
    n, exacts = len(pairs), [(exact(m), abs(exact(r))) for m, r in pairs]
    lows = [-math.inf, *sorted(m - r for m, r in exacts)]
    highs = [None, *sorted(m + r for m, r in exacts), math.inf]
    found = full.jackknife_plus([m for m, _ in pairs], [r for _, r in pairs], alpha)
    ends = lows[math.floor(alpha * (n + 1))], highs[math.ceil((1 - alpha) * (n + 1))]
    assert tuple(found.interval) == ends
    assert found.coverage_lower == max(1 - 2 * alpha, 0)


def test_cv_plus_agrees_with_mapie():
    from mapie.regression import CrossConformalRegressor
    from sklearn.linear_model import LinearRegression
    from sklearn.model_selection import PredefinedSplit

    generator = np.random.default_rng(0)
    X, y, tests = (
        generator.normal(size=(42, 2)),
        generator.normal(size=42),
        generator.normal(size=(3, 2)),
    )
    folds = np.arange(42) % 5
    models = [LinearRegression().fit(X[folds != j], y[folds != j]) for j in range(5)]
    residuals = y - np.choose(folds, [model.predict(X) for model in models])
    predictions = np.column_stack([model.predict(tests) for model in models])
    peer = CrossConformalRegressor(
        LinearRegression(), 0.9, method="plus", cv=PredefinedSplit(folds)
    )
    theirs = peer.fit_conformalize(X, y).predict_interval(tests)[1][:, :, 0]
    for given_as in (predictions, predictions.tolist(), pl.DataFrame(predictions)):
        found = full.cv_plus(given_as, residuals, folds, 0.1)
        assert np.array([x.floats() for x in found.intervals]) == pytest.approx(theirs)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: full.jackknife_plus([1, 2], [1, 2, 3], 0.1), "2 values; pass one for each of 3"),
        (lambda: full.jackknife_plus([1, math.inf], [1, 2], 0.1), r"predictions\[1\].*infinite"),
        (lambda: full.jackknife_plus([1, 2], [1, math.nan], 0.1), r"residuals\[1\] is NaN"),
        (lambda: full.jackknife_plus([[1], [2]], [1], 0.1).interval, "2 test points"),
        (lambda: full.cv_plus([1, 2], [1, 2], [1, 2], 0.1), "from 0"),
        (lambda: full.cv_plus([1], [1, 2], [0, 0], 0.1), "two or more"),
        (lambda: full.cv_plus([1, 2], [1, 2], [0], 0.1), "1 folds"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
