"""Whole jobs of risk control and outlier tests: python -m tests.benchmarks.risks"""

import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import polars as pl
from mapie.risk_control import BinaryClassificationController
from scipy.stats import false_discovery_control

from certcp import outliers, risk
from tests.benchmarks.timing import HEADER, compare, process

GRID = np.linspace(0, 0.99, 100)


def precision(rows, target):
    rng = np.random.default_rng(0)
    scores = rng.random(rows)
    labels = (rng.random(rows) < scores**0.5).astype(int)
    chances = np.column_stack([1 - scores, scores])

    def peer():
        controller = BinaryClassificationController(
            np.asarray, "precision", 0.9, 0.95, "auto", GRID
        )
        return controller.calibrate(chances, labels).best_predict_param

    compare(
        f"Precision over 100 thresholds, {rows:,} rows, beside MAPIE's controller",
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


def page():
    """The command with its page, beside itself without: the target of 0.2x is 5 times as long."""
    rng, limits = np.random.default_rng(0), np.linspace(0, 1, 100)
    hardness = rng.beta(2, 3, 5000)
    losses = {f"at_{x:.3f}": 1 / (1 + np.exp(12 * (x - hardness))) for x in limits}
    with tempfile.TemporaryDirectory() as folder:
        pl.DataFrame(losses).write_csv(path := Path(folder, "losses.csv"))
        options = ["--metric=loss", "--target=0.1", "--confidence=90%"]
        asked = [sys.executable, "-m", "certcp", "risk", path, *options]
        compare(
            "`risk --metric loss --html`, 5,000 rows of 100 losses, beside no page",
            process(*asked, "--html", Path(folder, "a.html")),
            process(*asked),
            0.2,
            repeats=3,
        )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(HEADER)
    precision(10**5, 10)
    discoveries(10**5, 10**6, 2)
    page()
