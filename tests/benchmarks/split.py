"""Tables, a plan and a rank beside R and SciPy: python -m tests.benchmarks.split"""

import subprocess
import sys
from pathlib import Path

import numpy as np
from scipy.stats import binom

import certcp
from tests.benchmarks.timing import HEADER, compare, process, report, seconds


def rank_table(last, alpha, delta, scipy_target, r_target=None):
    """Each tool gets the sizes in its own form. R times itself, so its start is not counted."""
    name, n = f"Ranks for n = 1..{last:,}, alpha {alpha}, delta {delta}", np.arange(1, last + 1)

    def ours():
        return certcp.rank_table(range(1, last + 1), alpha, delta)["rank"]

    if scipy_target:
        compare(f"{name}, beside SciPy", ours, lambda: binom.isf(delta, n, 1 - alpha), scipy_target)
    calls = max(10**5 // last, 1)
    call = f"for (i in 1:{calls}) qbinom({delta}, 1:{last}, 1 - {alpha}, lower.tail = FALSE)"
    script = ["Rscript", "-e", f"cat(system.time({call})[3])"]
    theirs = min(float(subprocess.check_output(script)) for _ in range(2)) / calls
    report(f"{name}, beside R's `qbinom`", min(seconds(ours) for _ in range(9)), theirs, r_target)


def size_table(alphas, deltas, orders):
    alpha, delta, order = (x.ravel() for x in np.meshgrid(alphas, deltas, orders))

    def bisection():
        low, high = order - 1, np.ceil(2 * (order - np.log(delta)) / alpha)
        while (high - low > 1).any():
            middle = (low + high) // 2
            enough = binom.cdf(order - 1, middle, alpha) <= delta
            low, high = np.where(enough, low, middle), np.where(enough, middle, high)

    name = f"A table of {len(alpha):,} sizes, beside bisection in SciPy"
    compare(name, lambda: certcp.size_table(alphas, deltas, orders)["n"], bisection, 2)


def acceptance_plan(alpha, good, most):
    def scan():
        n = np.arange(1, most)
        allowed = binom.ppf(0.05, n, alpha) - 1
        return n[np.argmax(binom.sf(allowed, n, good) <= 0.05)]

    name = f"An acceptance plan, {alpha} against {good}, beside a scan in SciPy"
    compare(name, lambda: certcp.acceptance_plan(alpha, 0.05, good=good, beta=0.05), scan, 2)


def main():
    print(HEADER)
    rank_table(10**6, 0.1, 0.05, scipy_target=100, r_target=100)
    rank_table(10**6, 0.2, 0.5, scipy_target=None, r_target=100)
    rank_table(1000, 0.1, 0.05, scipy_target=2)
    size_table(np.arange(1, 51) / 200, np.arange(1, 11) / 100, np.arange(1, 101))
    acceptance_plan(0.05, 0.048, 130_000)
    command = Path(sys.executable).with_name("certcp")
    compare(
        "`certcp rank`, whole process, beside a SciPy one-liner",
        process(command, "rank", "--n", "1000", "--alpha", "0.1", "--delta", "0.05"),
        process(sys.executable, "-c", "from scipy.stats import binom; binom.isf(0.05, 1000, 0.9)"),
        5,
    )


if __name__ == "__main__":
    main()
