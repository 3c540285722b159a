"""Ranks, tables and thresholds beside SciPy and NumPy: python -m tests.benchmarks.split"""

import shutil
import subprocess
import sys
from itertools import product
from pathlib import Path

import numpy as np
from scipy.stats import binom

import certcp
from tests.benchmarks.timing import HEADER, compare, process, report, seconds

RNG = np.random.default_rng(0)


def table(name, n, alphas, deltas, target, repeats=5):
    p, level = 1 - np.reshape(alphas, (-1, 1, 1)), np.reshape(deltas, (-1, 1))
    compare(
        name,
        lambda: certcp.rank_table(n, alphas, deltas)["rank"],
        lambda: binom.isf(level, n, p),
        target,
        repeats=repeats,
    )


def beside_r(alpha, delta):
    """R times itself, so its start is not counted."""
    n = np.arange(1, 10**6 + 1)
    call = f"n <- 1:1e6; cat(system.time(qbinom({delta}, n, 1 - {alpha}, lower.tail = FALSE))[3])"
    theirs = min(float(subprocess.check_output(["Rscript", "-e", call])) for _ in range(2))
    ours = min(seconds(lambda: certcp.rank_table(n, alpha, delta)["rank"]) for _ in range(9))
    report(f"n = 1..10^6, alpha {alpha:g}, delta {delta:g}, beside R's `qbinom`", ours, theirs, 100)


def sizes(name, alphas, deltas, orders, target=2):
    alpha, delta, order = (x.ravel() for x in np.meshgrid(alphas, deltas, orders))

    def bisection():
        low, high = order - 1, np.ceil(2 * (order - np.log(delta)) / alpha)
        while (high - low > 1).any():
            middle = (low + high) // 2
            enough = binom.cdf(order - 1, middle, alpha) <= delta
            low, high = np.where(enough, low, middle), np.where(enough, middle, high)

    compare(name, lambda: certcp.size_table(alphas, deltas, orders)["n"], bisection, target)


def single(name, largest, alphas, deltas, target):
    n = np.exp(RNG.uniform(np.log(largest / 1e5), np.log(largest), 500)).astype(int).tolist()
    cases = list(
        zip(n, np.resize(alphas, 500).tolist(), np.resize(deltas, 500).tolist(), strict=True)
    )
    compare(
        name,
        lambda: [certcp.rank(n, alpha, delta) for n, alpha, delta in cases],
        lambda: [binom.isf(delta, n, 1 - alpha) for n, alpha, delta in cases],
        target,
        calls=500,
    )


def main():
    print(HEADER)
    n = np.arange(1, 10**6 + 1)
    table("PAC table, n = 1..10^6, alpha 0.1, delta 0.05", n, 0.1, 0.05, 100)
    for alpha, delta in ((0.01, 1e-6), (0.5, 1e-9), (1e-5, 0.05), (0.2, 0.5), (0.9, 0.9)):
        table(f"The same, alpha {alpha:g}, delta {delta:g}", n, alpha, delta, 50, repeats=3)
    for levels in (
        ((0.1, 0.05), (0.07, 0.05), (0.4, 1e-7), (0.2, 0.5)) if shutil.which("Rscript") else ()
    ):
        beside_r(*levels)
    for last, alpha in product((10**4, 1000, 100), (0.1, 0.01)):
        target = 2 if last > 1000 else None
        table(f"n = 1..{last:,}, alpha {alpha}, delta 0.05", n[:last], alpha, 0.05, target, 50)
    for power in (6, 12):
        table(
            f"10,000 scattered n up to 10^{power}", RNG.integers(1, 10**power, 10**4), 0.1, 0.05, 2
        )
    usual = [0.2, 0.1, 0.05, 0.01], [0.1, 0.05, 0.01]
    table("Grid of 11,892 cells, n = 10..1000", np.arange(10, 1001), *usual, 2)
    table(
        "Grid of 1,200 cells, n = 100, 200, ... 10,000", np.arange(100, 10001, 100), *usual, 2, 50
    )
    table("Grid of 60 cells", np.array([100, 500, 1000, 5000, 10000]), *usual, None, 50)
    sizes("`size_table`, 120 cells", *usual, np.arange(1, 11), None)
    sizes(
        "`size_table`, 50,000 cells",
        np.arange(1, 51) / 200,
        np.arange(1, 11) / 100,
        np.arange(1, 101),
    )
    single("One PAC rank, n from 10 to 10^6", 10**6, *usual, 2)
    single("The same, levels of 17 random digits", 10**6, *RNG.uniform(0.001, 0.5, (2, 500)), 2)
    single("One PAC rank, n from 10^7 to 10^12", 10**12, *usual, 1)
    scores = RNG.standard_normal(10**7)
    compare(
        "`threshold` of 10^7 floats, beside `np.quantile`",
        lambda: certcp.threshold(scores, 0.1),
        lambda: np.quantile(scores, 0.9),
        1,
    )
    centres = scores[: 10**6]
    compare(
        "`intervals` of 10^6, beside `f - q, f + q`",
        lambda: certcp.intervals(centres, 1.7),
        lambda: (centres - 1.7, centres + 1.7),
        0.3,
    )
    command = Path(sys.executable).with_name("certcp")
    compare(
        "`certcp rank`, whole process, beside a SciPy one-liner",
        process(command, "rank", "--n", "1000", "--alpha", "0.1", "--delta", "0.05"),
        process(sys.executable, "-c", "from scipy.stats import binom; binom.isf(0.05, 1000, 0.9)"),
        5,
    )


if __name__ == "__main__":
    main()
