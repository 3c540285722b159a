"""Risk control beside MAPIE, and discoveries beside SciPy: python -m tests.benchmarks.risks"""

import warnings

import numpy as np
from mapie.risk_control import BinaryClassificationController
from scipy.stats import false_discovery_control

from certcp import outliers, risk
from tests.benchmarks.timing import HEADER, compare

GRID = np.linspace(0, 0.99, 100)


def precision(rows, kind, target):
    rng = np.random.default_rng(0)
    scores = rng.random(rows).astype(kind)
    labels = (rng.random(rows) < scores**0.5).astype(int)
    chances = np.column_stack([1 - scores, scores])

    def peer():
        controller = BinaryClassificationController(
            np.asarray, "precision", 0.9, 0.95, "auto", GRID
        )
        return controller.calibrate(chances, labels).best_predict_param

    compare(
        f"Precision over 100 thresholds, {rows:,} rows in {kind}, beside MAPIE's controller",
        lambda: risk.threshold(scores, labels, "precision", 0.9, 0.05, grid=GRID).safe_threshold,
        peer,
        target,
    )


def discoveries(n, m, target):
    rng = np.random.default_rng(0)
    calibration, tests = rng.normal(size=n), rng.normal(size=m) + 4 * (rng.random(m) < 0.05)

    def peer():
        at_least = n - np.sort(calibration).searchsorted(tests)
        return false_discovery_control((1 + at_least) / (n + 1)) <= 0.1

    compare(
        f"Discoveries among {m:,} tests, n = {n:,}, beside NumPy and SciPy",
        lambda: outliers.discoveries(calibration, tests, 0.1).rejected,
        peer,
        target,
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(HEADER)
    precision(10**5, "float64", 10)
    precision(10**5, "float32", 10)
    precision(1000, "float64", 2)
    for size in (1000, 10**5, 10**6):
        discoveries(size, 10**6, 2)
    discoveries(1000, 1000, 2)
