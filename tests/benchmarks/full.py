"""Exact full-conformal sets against online-cp's floats, on full-precision data with d = 10."""

import tracemalloc

import numpy as np
from online_cp.classifiers import ConformalNearestNeighboursClassifier
from online_cp.regressors import ConformalNearestNeighboursRegressor, ConformalRidgeRegressor

from certcp import full
from tests.benchmarks.timing import HEADER, compare, duration, seconds

ALPHA = 0.1


def data(n, tests):
    generator = np.random.default_rng(n)
    X = generator.normal(size=(n + tests, 10))
    return X[:n], X[:n] @ generator.normal(size=10) + generator.normal(size=n), X[n:]


def fitted(peer, X, y):
    peer.learn_initial_training_set(X, y)
    return peer


def peak_megabytes(work):
    tracemalloc.start()
    work()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6


def ridge(n, signed):
    X, y, tests = data(n, 200)
    ours, peer = full.Ridge(X, y, signed=signed), fitted(ConformalRidgeRegressor(a=1), X, y)
    compare(
        f"One {'signed ' * signed}ridge set, n = {n:,}",
        lambda: [ours.predict_set(x, ALPHA).intervals for x in tests],
        lambda: [peer.predict(x, ALPHA) for x in tests],
        2,
        calls=len(tests),
        repeats=9,
    )


def neighbours(task, our_model, peer_model, labelled):
    X, y, (x,) = data(5000, 1)
    y = np.digitize(y, [-1, 1]) if labelled else y

    def ours():
        return our_model(X, y, 5).predict_set(x, ALPHA)

    def peer():
        return fitted(peer_model(k=5), X, y).predict(x, ALPHA)

    compare(f"Nearest-neighbour {task}: fit and one set, n = 5,000", ours, peer, 2, repeats=2)
    mine, theirs = peak_megabytes(ours), peak_megabytes(peer)
    goal = "4x" if 4 * mine <= theirs else "4x, missed"
    print(
        f"| Its peak allocation | {mine:.0f} MB | {theirs:.0f} MB | {theirs / mine:.0f}x | {goal} |"
    )


def main():
    print(HEADER)
    for n in (1000, 5000):
        for signed in (False, True):
            ridge(n, signed)
    X, y, _ = data(100_000, 0)
    taken = seconds(lambda: full.Ridge(X, y))
    print(f"| Ridge fit, n = 100,000 | {duration(taken)} | | | 5 s{', missed' * (taken >= 5)} |")
    neighbours("regression", full.NeighboursRegressor, ConformalNearestNeighboursRegressor, False)
    neighbours("classes", full.NeighboursClassifier, ConformalNearestNeighboursClassifier, True)


if __name__ == "__main__":
    main()
