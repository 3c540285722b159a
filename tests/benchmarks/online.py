"""Online and weighted methods against plain NumPy: python -m tests.benchmarks.online."""

import numpy as np

from certcp import weighted
from certcp.online import OLCP
from tests.benchmarks.timing import HEADER, compare

ALPHA, STEP, ROUNDS = 0.1, 0.0123, 4000


def stream(rounds, width, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((rounds, width))
    return np.abs(rng.standard_normal(rounds)) * np.exp(X[:, 0] / 4), X


def sorted_window(scores, X, t, window):
    past, rows = scores[max(t - window, 0) : t], X[max(t - window, 0) : t]
    deviation = rows.std(axis=0)
    deviation[deviation < 1e-12] = 1
    order = np.argsort(past)
    return past[order], np.linalg.norm((rows - X[t]) / deviation, axis=1)[order]


def plain_olcp(scores, X, window, bandwidth=0.5):
    level, thresholds = ALPHA, []
    for t in range(1, len(scores)):
        past, distances = sorted_window(scores, X, t, window)
        sums = np.cumsum(np.exp(-distances / bandwidth))
        thresholds.append(past[min(np.searchsorted(sums, (1 - level) * sums[-1]), len(past) - 1)])
        level = min(max(level + STEP * (ALPHA - (scores[t] > thresholds[-1])), 0), 1)
    return thresholds


def plain_threshold(scores, weights):
    order = np.argsort(scores)
    sums = np.cumsum(weights[order])
    return scores[order[np.searchsorted(sums, (1 - ALPHA) * (sums[-1] + 1))]]


def main():
    print(HEADER)
    scores, X = stream(ROUNDS, 1)
    compare(
        f"OLCP over {ROUNDS:,} rounds with a window of 400, beside a NumPy loop",
        lambda: OLCP(ALPHA, STEP, 400, 0.5).run(scores, X),
        lambda: plain_olcp(scores, X, 400),
        2,
    )
    many, weights = np.random.default_rng(0).random((2, 10**6))
    compare(
        "Weighted threshold of 10^6 scores, beside NumPy",
        lambda: weighted.threshold(many, weights, ALPHA, test_weight=1),
        lambda: plain_threshold(many, weights),
        None,
    )


if __name__ == "__main__":
    main()
