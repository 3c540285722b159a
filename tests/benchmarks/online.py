"""Online and weighted methods against plain NumPy: python -m tests.benchmarks.online."""

import math
import tracemalloc

import numpy as np

from certcp import weighted
from certcp.online import OLCP, DtACI, OLCPHedge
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


def plain_hedge(scores, X, window, bandwidth=0.5):
    """The five experts share one sort and one array of distances."""
    widths = bandwidth * np.array([[0.5], [0.75], [1], [1.25], [1.5]])
    levels, chances, losses = np.full(5, ALPHA), np.full(5, 0.2), np.zeros(5)
    kappa, queue, temperature = 1 / (2 * math.sqrt(2 * (4 + math.log(5)))), 0, 1e-3
    rng, thresholds = np.random.default_rng(0), []
    for t in range(1, len(scores)):
        past, distances = sorted_window(scores, X, t, window)
        sums = np.cumsum(np.exp(-distances / widths), axis=1)
        places = (sums < ((1 - levels) * sums[:, -1])[:, None]).sum(axis=1)
        offers = past[np.minimum(places, len(past) - 1)]
        thresholds.append(offers[min(np.searchsorted(np.cumsum(chances), rng.random()), 4)])
        misses = scores[t] > offers
        costs = (offers - offers.min()) / max(offers.max() - offers.min(), 1e-8)
        excess = chances @ misses - ALPHA
        queue += kappa * max(excess, 0)
        charges = kappa * (costs + STEP * math.exp(STEP * queue) * (excess > 0) * (misses - ALPHA))
        gap = chances @ charges + temperature * math.log(chances @ np.exp(-charges / temperature))
        losses += charges
        temperature += max(gap, 0) / math.log(5)
        chances = np.exp((losses.min() - losses) / temperature)
        chances /= chances.sum()
        levels = np.clip(levels + STEP * (ALPHA - misses), 0, 1)
    return thresholds


def plain_dtaci(scores, window=100):
    steps, levels, chances = STEP * np.arange(1, 7) / 4, np.full(6, ALPHA), np.full(6, 1 / 6)
    rate, thresholds = 3 * math.sqrt((math.log(3000) + 2) / 500) / (ALPHA * (1 - ALPHA)), []
    for t in range(1, len(scores)):
        past = np.sort(scores[max(t - window, 0) : t])
        thresholds.append(past[max(math.ceil((1 - chances @ levels) * len(past)) - 1, 0)])
        gaps = levels - (1 - np.searchsorted(past, scores[t]) / len(past))
        chances = chances * np.exp(-rate * gaps * ((gaps > 0) - ALPHA))
        chances = 0.999 * chances / chances.sum() + 0.001 / 6
        levels = np.clip(levels + steps * (ALPHA - (gaps >= 0)), 0, 1)
    return thresholds


def streamed(method, scores, X):
    for score, x in zip(scores, X, strict=True):
        method.threshold(x)
        method.update(score, x)


def against_loops(window, width):
    scores, X = stream(ROUNDS, width)
    for kind, plain in ((OLCP, plain_olcp), (OLCPHedge, plain_hedge)):
        for name, play, target in (("batch", kind.run, 2), ("streaming", streamed, 1)):
            compare(
                f"{kind.name} {name}, window {window}, {width} covariates, a round",
                lambda: play(kind(ALPHA, STEP, window, 0.5), scores, X),  # noqa: B023
                lambda: plain(scores, X, window),  # noqa: B023
                target,
                calls=ROUNDS,
                repeats=3,
            )


def against_a_float_quantile(size):
    scores, weights = np.random.default_rng(size).random((2, size))

    def plain():
        order = np.argsort(scores)
        sums = np.cumsum(weights[order])
        return scores[order[np.searchsorted(sums, 0.9 * (sums[-1] + 1))]]

    def ours():
        return weighted.threshold(scores, weights, ALPHA, test_weight=1)

    compare(f"Weighted threshold, n = {size:,}", ours, plain, None)


def held(kind, rounds):
    """The bytes that a method holds after streaming this many rounds."""
    scores, X = stream(rounds, 1)
    tracemalloc.start()
    method = kind(ALPHA, STEP, 100)
    streamed(method, scores, X)
    size = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return size


def main():
    print(HEADER)
    for window, width in ((100, 1), (400, 1), (100, 4), (400, 4)):
        against_loops(window, width)
    scores, _ = stream(ROUNDS, 1)
    ours, plain = (lambda: DtACI(ALPHA, STEP).run(scores)), (lambda: plain_dtaci(scores))
    compare("DtACI batch, window 100, a round", ours, plain, None, calls=ROUNDS)
    for size in (1000, 10**6):
        against_a_float_quantile(size)
    print("\n| Work | certcp |\n|---|--:|")
    for rounds in (1000, 10_000):
        print(f"| OLCP-Hedge's memory after {rounds:,} rounds | {held(OLCPHedge, rounds):,} B |")


if __name__ == "__main__":
    main()
