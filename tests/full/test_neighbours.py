import pickle
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from certcp import InputError, full
from tests.full import refits

TIED = st.sampled_from([0, 0.1, 0.2, 0.3, 0.4])
WILD = st.sampled_from(
    [0, 5e-324, 1e-200, 0.1, 0.3, 1, 1 + 2**-52, 1e16, 1e16 + 2, 1e200, -1.7e308]
)


@st.composite
def problems(draw, targets):
    n, d, values = (
        draw(st.integers(2, 8)),
        draw(st.integers(1, 2)),
        draw(st.sampled_from([TIED, WILD])),
    )
    row = st.lists(values, min_size=d, max_size=d)
    X, y = (draw(st.lists(x, min_size=n, max_size=n)) for x in (row, targets))
    return X, y, draw(row), draw(st.integers(1, n - 1))


def check_regression(X, y, x, k, signed, alphas):
    near, targets = refits.neighbours([*X, x], k), list(map(refits.exact, y))
    function = full.NeighboursRegressor(X, y, k, signed=signed).p_function(x)
    refits.check_function(
        function, lambda v: refits.neighbour_residuals(near, [*targets, v]), signed, alphas
    )


@settings(max_examples=120)
@given(problems(TIED | WILD), st.booleans())
def test_regression_agrees_with_refits(problem, signed):
    check_regression(*problem, signed, refits.all_levels(len(problem[1])))


@pytest.mark.parametrize("k", [1, 4])
def test_a_far_off_decimal_grid_agrees_with_refits(k):
    generator = np.random.default_rng(k)
    *X, x = [[f"1000000000.{a}", f"0.{b}"] for a, b in generator.integers(0, 6, (31, 2))]
    check_regression(X, generator.integers(0, 9, 30).tolist(), x, k, False, [Fraction(1, 5)])


@pytest.mark.parametrize("far", [10**5, 10**9, 10**13, 2**31 // 10, 2**62 // 10, 2**63 // 10])
def test_tight_clusters_agree_with_refits(far):
    """The gaps pass the points where floats blur a cluster, and where machine integers overflow."""
    generator = np.random.default_rng(0)
    tenths, sides = generator.integers(0, 4, (25, 3)).tolist(), generator.integers(-1, 2, 25)
    *X, x = [
        [Fraction(v, 10) + int(side) * far for v in row]
        for row, side in zip(tenths, sides, strict=True)
    ]
    y = generator.integers(0, 9, 24).tolist()
    for point, k in ((x, 2), (x, 12), ([v + Fraction(1, 70) for v in X[0]], 1)):
        check_regression(X, y, point, k, False, [Fraction(1, 5)])


@settings(max_examples=120)
@given(problems(st.sampled_from("abc")))
def test_classification_agrees_with_refits(problem):
    X, y, x, k = problem
    model, near = (
        full.NeighboursClassifier(X, y, k, labels=list("abc")),
        refits.neighbours([*X, x], k),
    )
    expected = {}
    for label in "abcz":
        labels = [*y, label]
        expected[label] = refits.p_value(
            [
                Fraction(sum(labels[j] != own for j in js), len(js))
                for own, js in zip(labels, near, strict=True)
            ]
        )
    assert model.p_value(x, "z") == expected.pop("z")
    assert model.p_function(x) == expected
    chosen = {label for label, p in expected.items() if p > Fraction(1, 3)}
    assert model.predict_sets([x], "1/3") == [model.predict_set(x, "1/3")] == [chosen]


def test_signed_sets_agree_with_online_cp():
    from online_cp.regressors import ConformalNearestNeighboursRegressor

    generator = np.random.default_rng(0)
    X, y = generator.normal(size=(505, 3)), generator.normal(size=500)
    peer = ConformalNearestNeighboursRegressor(k=3)
    peer.learn_initial_training_set(X[:500], y)
    sets = full.NeighboursRegressor(X[:500], y, 3, signed=True).predict_sets(X[500:], 0.1)
    for x, found in zip(X[500:], sets, strict=True):
        theirs = peer.predict(x, 0.1)
        assert found.floats() == [pytest.approx((theirs.lower, theirs.upper), rel=1e-10)]


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        ("aab", {"k": 3}, "at least 4 rows"),
        ("aab", {"k": 0}, "too small"),
        ("aab", {"k": 1, "labels": ["a"]}, "'b', which labels lacks"),
        (["a", None, "b"], {"k": 1}, r"y\[1\]"),
        ([1, 2, float("nan")], {"k": 1}, r"y\[2\]"),
    ],
)
def test_bad_input_is_named(y, options, message):
    with pytest.raises(InputError, match=message):
        full.NeighboursClassifier([1, 2, 3], list(y), **options)


@pytest.mark.parametrize("k", [1, 3])
@pytest.mark.parametrize("order", ["drawn", "sorted", "periodic"])
def test_many_rows_agree_with_all_pairs(k, order):
    generator = np.random.default_rng(k)
    X, y = generator.integers(0, 60, (701, 2)), generator.integers(0, 2, 701)
    if order != "drawn":  # Close rows are adjacent, or fall in one group of the search.
        X[:, 0] = np.arange(701) if order == "sorted" else np.arange(701) % 70 * 100
    distances = ((X[:, None] - X) ** 2).sum(2)
    near = (distances <= np.sort(distances)[:, k, None]) & ~np.eye(701, dtype=bool)
    residuals = [y[i] - Fraction(int(y[js].sum()), int(js.sum())) for i, js in enumerate(near)]
    for i in (0, 350, 700):
        model = full.NeighboursRegressor(np.delete(X, i, 0), np.delete(y, i), k)
        assert model.p_value(X[i], y[i]) == refits.p_value(residuals[i + 1 :] + residuals[: i + 1])


def test_a_label_that_training_never_saw_is_covered():
    x, y = list(range(31)), ["common"] * 20 + [f"rare{i}" for i in range(11)]
    covered = 0
    for i in range(31):
        rest = x[:i] + x[i + 1 :], y[:i] + y[i + 1 :]
        found = full.NeighboursClassifier(*rest, k=3).predict_set(x[i], 0.1)
        listed = full.NeighboursClassifier(*rest, k=3, labels=[*y, "new"]).predict_set(x[i], 0.1)
        assert all((label in found) == (label in listed) for label in [*y, "new"])
        assert ("unseen" in repr(found)) == ("new" in listed)
        assert ("new" in pickle.loads(pickle.dumps(found))) == ("new" in listed)
        others = [found.copy(), found | {"a"}, found - {"a"}, {"new"} & found]
        assert {{"new"} <= found, *("new" in other for other in others)} == {"new" in listed}
        covered += y[i] in found
    assert covered >= 28
