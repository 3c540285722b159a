import math
import pickle
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from certcp import InputError, LimitError, full
from tests.full import refits

SMALL = st.integers(-3, 3)
WILD = st.one_of(
    SMALL,
    st.sampled_from([0.1, 0.3, 1e-320, 1e-200, 1e-130, 1e-17, 1 + 2**-52, 1e16, 1e130, -1.7e308]),
    st.floats(-10, 10),
)


def check(X, y, x, penalty, intercept, signed, alphas=None):
    """The sets at these levels, checked against refits; none if the design is singular."""
    targets = list(map(refits.exact, y))
    if refits.ridge_residuals(X, targets, penalty, intercept) is None:
        with pytest.raises(InputError, match="singular"):
            full.Ridge(X, y, penalty, intercept)
        return []
    return refits.check_function(
        full.Ridge(X, y, penalty, intercept, signed=signed).p_function(x),
        lambda v: refits.ridge_residuals([*X, x], [*targets, v], penalty, intercept),
        signed,
        alphas or refits.all_levels(len(y)),
    )


@st.composite
def problems(draw, values, most):
    n, d = draw(st.integers(1, most)), draw(st.integers(1, 2))
    row = st.lists(values, min_size=d, max_size=d)
    X, y = (draw(st.lists(x, min_size=n, max_size=n)) for x in (row, values))
    return (
        X,
        y,
        draw(row),
        draw(st.sampled_from([0, 1, 0.1])),
        *draw(st.tuples(*[st.booleans()] * 2)),
    )


def test_history_0_1_2():
    assert full.mean_set([0, 1, 2], "1/4") == full.RealSet([(-1, 3)])
    assert full.mean_set([0, 1, 2], 0.2) == full.RealSet([(-math.inf, math.inf)])
    p = full.mean_p_function([0, 1, 2])
    assert (p(3), p(4), p.prediction) == (Fraction(1, 2), Fraction(1, 4), 1)


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.float16])
def test_floats_do_not_break_a_tie(dtype):
    assert full.mean_p_function(np.array([0.1, 0.2, 0.3], dtype))(dtype(0.4)) == Fraction(1, 2)


@settings(max_examples=60)
@given(st.lists(WILD, max_size=6), st.booleans())
def test_the_mean_agrees_with_refits(y, signed):
    def residuals(candidate):
        values = [*map(refits.exact, y), candidate]
        return [v - sum(values) / len(values) for v in values]

    function = full.mean_p_function(y, signed=signed)
    refits.check_function(function, residuals, signed, refits.all_levels(len(y)))


@settings(max_examples=80)
@given(problems(SMALL, 6))
def test_tied_data_agree_with_refits(problem):
    check(*problem)


@settings(max_examples=40)
@given(problems(WILD, 4))
def test_wildly_scaled_data_agree_with_refits(problem):
    check(*problem)


@pytest.mark.parametrize("signed", [False, True])
def test_every_kind_of_piece_agrees_with_refits(signed):
    generator, seen = np.random.default_rng(1), Counter()
    for _ in range(60):
        X, y = generator.integers(-2, 3, (5, 1)).tolist(), generator.integers(-2, 3, 5).tolist()
        for found in check(X, y, [int(generator.integers(-12, 13))], 0, False, signed):
            points = any(piece.length == 0 for piece in found.intervals)
            seen["disconnected"] += len(found.intervals) > 1
            seen["ray"] += not found.is_bounded and bool(~found)
            seen["point"] += points
            seen["point apart"] += points and len(found.intervals) > 1
    assert min(seen.values()) > 0, seen


@pytest.mark.parametrize("gap", [1e-6, 1e-12, 1e-15])
@pytest.mark.parametrize("signed", [False, True])
def test_ill_conditioned_designs_agree_with_refits(gap, signed):
    a, b, y = np.random.default_rng(2).normal(size=(3, 11))
    *X, x = np.column_stack([a, a + gap * b]).tolist()
    assert check(X, y[:-1].tolist(), x, 0, False, signed, [Fraction(1, 5), Fraction(1, 2)])


@pytest.mark.parametrize("signed", [False, True])
@pytest.mark.parametrize("noise", [0, 1e-16, 1])
def test_the_ends_hold_to_the_last_digit_among_near_ties(noise, signed):
    generator = np.random.default_rng(3)
    data = generator.integers(1, 4, (201, 3)) / 10 + noise * generator.normal(size=(201, 3))
    rows, y = data[:, :2].tolist(), data[:-1, 2].tolist()
    found = full.Ridge(rows[:-1], y, 0.01, True, signed=signed).predict_set(rows[-1], 0.3)
    (lower, upper), hair = found.hull, Fraction(1, 10**300)
    for v, inside in ((lower - hair, False), (lower, True), (upper, True), (upper + hair, False)):
        residuals = refits.ridge_residuals(rows, [*map(refits.exact, y), v], 0.01, True)
        assert (refits.p_value(residuals, signed) > Fraction(3, 10)) == inside


def test_diabetes_sets_are_often_disconnected():
    from sklearn.datasets import load_diabetes

    X, y = load_diabetes(return_X_y=True, scaled=False)
    sets = full.Ridge(X[:15], y[:15], intercept=True).predict_sets(X[100:], 0.1)
    split = [i for i, found in enumerate(sets, 100) if len(found.intervals) > 1]
    assert split
    targets, rows = list(map(refits.exact, y[:15])), [*X[:15], X[split[0]]]
    found = sets[split[0] - 100]
    ends = [end for piece in found.intervals for end in piece if isinstance(end, Fraction)]
    for v in refits.probes(ends):
        p = refits.p_value(refits.ridge_residuals(rows, [*targets, v], 1, True))
        assert (v in found) == (p > Fraction(1, 10))


@pytest.mark.parametrize(("n", "alpha"), [(50, 0.2), (300, 0.1), (1000, 0.05)])
def test_signed_sets_agree_with_online_cp(n, alpha):
    from online_cp.regressors import ConformalRidgeRegressor

    generator = np.random.default_rng(n)
    X = generator.normal(size=(n + 5, 4))
    y = X[:n].sum(1) + generator.normal(size=n)
    peer = ConformalRidgeRegressor(a=2)
    peer.learn_initial_training_set(X[:n], y)
    sets = full.Ridge(X[:n], y, 2, signed=True).predict_sets(X[n:], alpha)
    for x, found in zip(X[n:], sets, strict=True):
        theirs = peer.predict(x, alpha)
        assert found.floats() == [pytest.approx((theirs.lower, theirs.upper), rel=1e-10)]


def test_a_singular_design_names_the_column():
    X = {"a": [1, 2, 3, 5], "b": [0, 1, 0, 2], "total": [1.1, 3.1, 3.1, 7.1]}
    with pytest.raises(InputError, match=r"singular.*'total'.*intercept.*penalty above 0"):
        full.Ridge(X, [1, 2, 3, 4], penalty=0, intercept=True)
    with pytest.raises(InputError, match="no rows"):
        full.Ridge(np.empty((0, 2)), [], intercept=True)


def test_an_intercept_alone_is_the_mean():
    y = [0.3, 1.7, 2, 9, 4]
    model = full.Ridge(np.empty((5, 0)), y, penalty=100, intercept=True)
    assert model.predict_set([], 0.4) == full.mean_set(y, 0.4)


def test_a_fitted_model_pickles():
    model = full.Ridge([[1, 2], [3, 1], [0, 4], [2, 2]], [1, 2, 3, 5])
    assert pickle.loads(pickle.dumps(model)).predict_set([1, 1], 0.4) == model.predict_set(
        [1, 1], 0.4
    )


@pytest.mark.parametrize("signed", [False, True])
def test_a_p_function_pickles(signed):
    X, y = [[1, 2], [3, 1], [0, 4], [2, 2]], [1, 2, 3, 5]
    for function in (
        full.mean_p_function(y, signed=signed),
        full.Ridge(X, y, signed=signed).p_function([9, 1]),
        full.NeighboursRegressor(X, y, 2, signed=signed).p_function([1, 1]),
    ):
        steps, found = function.steps, function.above(0.4)
        copy = pickle.loads(pickle.dumps(function))
        assert (copy.steps, copy.above(0.4)) == (steps, found)


def test_too_many_features_are_refused():
    with pytest.raises(LimitError, match="fewer features"):
        full.Ridge(np.random.default_rng(0).normal(size=(5, 400)), range(5))
