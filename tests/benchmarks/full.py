"""Exact full-conformal sets beside online-cp's floats: python -m tests.benchmarks.full"""

import numpy as np
from online_cp.regressors import ConformalNearestNeighboursRegressor, ConformalRidgeRegressor

from certcp import full
from tests.benchmarks.timing import HEADER, compare

ALPHA, ROWS = 0.1, 5000


def job(name, our_model, peer_model, tests, target):
    """Fit on rows of 10 features in full precision, and then make a set for each test row."""
    rng = np.random.default_rng(0)
    X, points = rng.normal(size=(ROWS, 10)), rng.normal(size=(tests, 10))
    y = X @ rng.normal(size=10) + rng.normal(size=ROWS)

    def peer():
        model = peer_model()
        model.learn_initial_training_set(X, y)
        return [model.predict(x, ALPHA) for x in points]

    compare(
        f"Full conformal {name}: fit {ROWS:,} rows and make {tests:,} sets, beside online-cp",
        lambda: our_model(X, y).predict_sets(points, ALPHA),
        peer,
        target,
        repeats=2,
    )


if __name__ == "__main__":
    print(HEADER)
    job("ridge", full.Ridge, lambda: ConformalRidgeRegressor(a=1), 1000, 2)
    job(
        "neighbours",
        full.NeighboursRegressor,
        lambda: ConformalNearestNeighboursRegressor(k=5),
        2,
        2,
    )
