"""Full, weighted and online conformal methods."""

from functools import partial

import numpy as np

import certcp
from certcp import full, online, weighted
from tests.benchmarks.interfaces.cases import Call
from tests.benchmarks.interfaces.split import ALPHA, ROWS, SIZES

TRAINING = 100, 1000, 10**4
PAIRWISE = 30, 300, 3000
"""For work on every pair of rows."""
ARRAY = ("array",)


def training(model, d):
    X, y, tests = d.regression(10, tests=20)
    return X, d.held(d.labels(5)) if model is full.NeighboursClassifier else y, tests


def model_cases(model, sizes):
    """The fit, and then each kind of question to a fitted model."""
    name = f"full.{model.__name__}"

    def asking(ask):
        def prepare(d):
            X, y, tests = training(model, d)
            return partial(ask, model(X, y), tests, y[0])

        return prepare

    sets = asking(lambda fitted, tests, _: fitted.predict_sets(tests, ALPHA))
    values = asking(lambda fitted, tests, y: [fitted.p_value(x, y) for x in tests])
    also = f"{name}.predict_set {name}.p_function {name}.p_functions"
    return [
        Call(name, sizes, lambda d: partial(model, *training(model, d)[:2]), "10 features"),
        Call(f"{name}.predict_sets", sizes, sets, "20 rows", also=also, forms=ARRAY),
        Call(f"{name}.p_value", sizes, values, "20 rows", forms=ARRAY),
    ]


def residual_from_mean(X, y):
    values = np.asarray(y, float)
    return np.abs(values - values.mean())


def refit(d):
    X, y, (x,) = d.regression(3)
    return lambda: full.Refit(residual_from_mean, X, y).predict_set(x, ALPHA, range(0, 400, 20))


def steps(d):
    function = full.mean_p_function(d.draw("y"))
    return lambda: function.steps


def pieces(d):
    ends = np.sort(d.draw("ends", 2 * d.n)).reshape(-1, 2).tolist()
    return partial(certcp.RealSet, [certcp.Interval(*pair) for pair in ends])


def cv_plus(d):
    predictions = d.column("predictions", 20, 10)
    return partial(full.cv_plus, predictions, d.column(), d.held(np.arange(d.n) % 10), ALPHA)


FULL = [
    Call(
        "full.mean_set",
        SIZES,
        lambda d: partial(full.mean_set, d.column(), ALPHA),
        also="full.mean_p_function full.PFunction.above",
    ),
    Call("full.PFunction.steps", TRAINING, steps, also="full.Steps"),
    *model_cases(full.Ridge, TRAINING),
    *model_cases(full.NeighboursRegressor, PAIRWISE),
    *model_cases(full.NeighboursClassifier, PAIRWISE),
    Call(
        "full.Refit.predict_set",
        TRAINING,
        refit,
        "20 candidates",
        also="full.Refit.p_value full.Refit.p_values",
    ),
    Call(
        "full.check_symmetry",
        (10, 100, 1000),
        lambda d: partial(full.check_symmetry, residual_from_mean, *d.regression(3)[:2]),
        also="full.Symmetry",
    ),
    Call(
        "full.jackknife_plus",
        TRAINING,
        lambda d: partial(full.jackknife_plus, d.column("predictions", 20, d.n), d.column(), ALPHA),
        "20 rows",
        also="full.LeaveOutIntervals",
    ),
    Call("full.cv_plus", TRAINING, cv_plus, "20 rows, 10 folds"),
    Call("RealSet", (2, 100, 1000), pieces, unit="pieces"),
    Call(
        "RealSet.floats",
        (2, 100, 1000),
        lambda d: pieces(d)().floats,
        unit="pieces",
        also="Interval.floats",
    ),
    Call(
        "RealSet.to_sympy",
        (1, 3, 30),
        lambda d: pieces(d)().to_sympy,
        unit="pieces",
        also="Interval.to_sympy",
    ),
]


def with_weights(function, d, share, **keywords):
    return partial(function, d.column(), d.column("weights"), share, **keywords)


def localized(d):
    return partial(weighted.Localized, d.column(), d.column("X", d.n, 2), bandwidth=20)


def kernel(d):
    x = d.draw("x", d.n + 1)
    return d.held(np.exp(-np.abs(x - x[:, None]) / 20))


WEIGHTED = [
    Call("weighted.quantile", ROWS, lambda d: with_weights(weighted.quantile, d, 0.9)),
    Call(
        "weighted.threshold",
        ROWS,
        lambda d: with_weights(weighted.threshold, d, ALPHA, test_weight=40.1),
    ),
    Call(
        "weighted.thresholds",
        TRAINING,
        lambda d: with_weights(weighted.thresholds, d, ALPHA, test_weights=d.column("tests")),
        "n test weights",
    ),
    Call("weighted.Localized", PAIRWISE, localized),
    Call(
        "weighted.Localized.predict_set",
        PAIRWISE,
        lambda d: partial(localized(d)().predict_set, [30, 40], ALPHA),
        also="weighted.LocalizedSet",
        forms=ARRAY,
    ),
    Call(
        "weighted.LocalizedSet.p_value",
        PAIRWISE,
        lambda d: partial(localized(d)().predict_set([30, 40], ALPHA).p_value, 77.7),
        forms=ARRAY,
    ),
    Call(
        "weighted.localized_set",
        (10, 100, 1000),
        lambda d: partial(weighted.localized_set, d.column(), kernel(d), ALPHA),
    ),
]


def stream(kind, d):
    return d.column(), d.column("X", d.n, 2) if issubclass(kind, online.OLCP) else None


def streamed(method, scores, X):
    for score, x in zip(scores, X, strict=True):
        method.threshold(x)
        method.update(score)


def online_cases(kind):
    name = f"online.{kind.__name__}"
    return [
        Call(
            f"{name}.run",
            TRAINING,
            lambda d: partial(kind(ALPHA).run, *stream(kind, d)),
            unit="rounds",
            also="online.Method online.Run online.Account",
        ),
        Call(
            f"{name}.update",
            TRAINING,
            lambda d: partial(streamed, kind(ALPHA), d.column(), d.column("X", d.n, 2)),
            "with `threshold`",
            "rounds",
            f"{name}.threshold",
            ("array", "float32", "list"),
        ),
    ]


def filled(d):
    method = online.OLCP(ALPHA, window=d.n)
    method.run(d.draw("scores"), d.draw("X", d.n, 2))
    return method


def saved(d):
    certcp.write_state(filled(d), "state.json")
    return "state.json"


ONLINE = [
    *(
        x
        for kind in (online.ACI, online.DtACI, online.OLCP, online.OLCPHedge)
        for x in online_cases(kind)
    ),
    Call(
        "write_state",
        (10, 100, 1000),
        lambda d: partial(certcp.write_state, filled(d), "state.json"),
        unit="as window",
        also="online.Method.state",
    ),
    Call(
        "read_state",
        (10, 100, 1000),
        lambda d: partial(certcp.read_state, saved(d)),
        unit="as window",
        also="online.resume",
    ),
]
