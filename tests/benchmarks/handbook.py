"""Plans and handbook tables beside SciPy: python -m tests.benchmarks.handbook"""

import numpy as np
from scipy import stats

import certcp
from tests.benchmarks.timing import HEADER, compare, duration, seconds

SIZES = np.arange(5, 1005)
HARDEST = {
    "Acceptance plan at its limit": lambda: certcp.acceptance_plan(
        1e-5, 0.05, good=0.9999e-5, beta=0.05
    ),
    "Study against 10^5 scores": lambda: certcp.holdout_size(0.1, 0.005, n=10**5),
    "Rank for half of 200,000 new points": lambda: certcp.joint_rank(
        10**15, 0.05, 2 * 10**5, at_least=10**5
    ),
    "Budget, 1,000 equal classes": lambda: certcp.class_budget([1] * 1000, 0.05, 0.05),
    "Budget, 1,000 nearly equal classes": lambda: certcp.class_budget(
        range(1000, 2000), 0.05, 0.05
    ),
}


def scanned_plan(alpha, delta, good, beta, most):
    n = np.arange(1, most)
    allowed = stats.binom.ppf(delta, n, alpha) - 1
    return n[np.argmax(stats.binom.sf(allowed, n, good) <= beta)]


def main():
    print(HEADER)
    for good, most in ((0.03, 1100), (0.048, 130_000)):
        compare(
            f"Acceptance plan, 0.05 against {good}",
            lambda good=good: certcp.acceptance_plan(0.05, 0.05, good=good, beta=0.05),
            lambda good=good, most=most: scanned_plan(0.05, 0.05, good, 0.05, most),
            2,
        )
    compare(
        "Ranks for a median",
        lambda: certcp.quantile_ranks(1000, 0.5, 0.05),
        lambda: stats.binom.ppf([0.025, 0.975], 1000, 0.5),
        2,
    )
    orders = np.arange(1, 6)
    compare(
        "Coverage reached, 5,000 cells",
        lambda: certcp.reach_table(SIZES, None, 0.05, order=orders)["coverage_reached"],
        lambda: stats.beta.ppf(0.05, SIZES + 1 - orders[:, None], orders[:, None]),
        2,
    )
    compare(
        "Confidence reached, 5,000 cells",
        lambda: certcp.reach_table(SIZES, 0.01, order=orders)["confidence_reached"],
        lambda: stats.binom.sf(orders[:, None] - 1, SIZES, 0.01),
        2,
    )
    for name, work in HARDEST.items():
        taken = seconds(work)
        print(f"| {name} | {duration(taken)} | | | 1 s{', missed' * (taken >= 1)} |")


if __name__ == "__main__":
    main()
