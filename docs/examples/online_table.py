"""Simulations A-C of Lai and Raskutti (arXiv:2605.05497), by the published and the default rules.

    python docs/examples/online_table.py [--repetitions 100] [--simulations ABC]

The design and the published figures are from the authors' notebooks.
"""

import argparse
import math

import numpy as np

from certcp.online import ACI, OLCP, DtACI, OLCPHedge

LENGTH, FITTED, FIRST_ONLINE, CHANGE = 1500, 500, 301, 750
PUBLISHED = {  # Coverage and mean width.
    ACI: {"A": (0.900, 3.357), "B": (0.900, 3.733), "C": (0.899, 7.841)},
    DtACI: {"A": (0.900, 3.347), "B": (0.900, 3.691), "C": (0.897, 7.757)},
    OLCP: {"A": (0.901, 3.401), "B": (0.901, 3.550), "C": (0.900, 6.301)},
    OLCPHedge: {"A": (0.900, 3.403), "B": (0.900, 3.550), "C": (0.899, 6.312)},
}


def simulate(name, seed):
    """(x, y, prediction) for the online rounds of one repetition."""
    series = np.random.RandomState(seed).standard_normal(LENGTH + 1)
    for t in range(1, LENGTH + 1):
        x = series[t - 1]
        slope = 0.5 if name != "C" else 0.8 if t <= CHANGE else -0.8
        series[t] = slope * x + series[t] * (min(math.exp(x / 4), 10) if name == "B" else 1)
    x, y = series[:-1], series[1:]
    prediction = np.polyval(np.polyfit(x[:FITTED], y[:FITTED], 1), x)
    return x[FIRST_ONLINE - 1 :], y[FIRST_ONLINE - 1 :], prediction[FIRST_ONLINE - 1 :]


def measure(method, name, seed, projected):
    """Coverage, mean finite width and the share of infinite sets, after the fitted rounds."""
    x, y, prediction = simulate(name, seed)
    options = {"seed": seed} if method is OLCPHedge else {}
    online = method(
        0.1, step=1 / (2 * math.sqrt(len(y))), window=200, projected=projected, **options
    )
    run = online.run(np.abs(y - prediction), x)
    errors, thresholds = run.errors[FITTED - LENGTH :], run.thresholds[FITTED - LENGTH :]
    finite = thresholds < np.inf
    return 1 - errors.mean(), 2 * np.maximum(thresholds[finite], 0).mean(), 1 - finite.mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repetitions", type=int, default=100)
    parser.add_argument("--simulations", default="ABC")
    options = parser.parse_args()
    print("| | Method | Published | Projected | Standard error | Default | Infinite | Width |")
    print("|---|---|---|---|--:|---|--:|--:|")
    for name in options.simulations:
        for method, published in PUBLISHED.items():
            projected, default = (
                np.array([measure(method, name, seed, x) for seed in range(options.repetitions)])
                for x in (True, False)
            )
            pairs = published[name], projected.mean(axis=0), default.mean(axis=0)
            theirs, ours, safe = (f"{pair[0]:.3f} / {pair[1]:.3f}" for pair in pairs)
            error = projected[:, 1].std(ddof=1) / math.sqrt(options.repetitions)
            change = pairs[2][1] / published[name][1] - 1
            cells = name, method.name, theirs, ours, f"{error:.3f}", safe, f"{pairs[2][2]:.1%}"
            print(f"| {' | '.join(cells)} | {change:+.1%} |", flush=True)


if __name__ == "__main__":
    main()
