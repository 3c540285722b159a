"""A shift, beside peers: python -m tests.benchmarks.shift [power]."""

import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
from crepes.martingales import SimpleJumper, semi_online_p_values
from mapie.exchangeability_testing import PValuePermutationTest
from mapie.regression import SplitConformalRegressor
from scipy import stats
from sklearn.dummy import DummyRegressor

import certcp
from tests.benchmarks.timing import HEADER, compare, duration, report, seconds

RUNS, SIZE = 100, 100
CASES = {  # Residuals of a given scale, and the scale of the new ones.
    "No shift": (lambda rng, scale: scale * rng.normal(size=SIZE), 1),
    "Normal errors, 1.5 times as large": (lambda rng, scale: scale * rng.normal(size=SIZE), 1.5),
    "The same in whole numbers": (lambda rng, scale: np.round(scale * rng.normal(size=SIZE)), 1.5),
    "Heavy tails (t, 2), 1.7 times": (lambda rng, scale: scale * rng.standard_t(2, SIZE), 1.7),
}
IN_R = """
x <- scan(commandArgs(TRUE)[1], quiet = TRUE); y <- scan(commandArgs(TRUE)[2], quiet = TRUE)
test <- function() suppressWarnings(ks.test(x, y, alternative = "greater", exact = TRUE))
cat(min(replicate(3, system.time(test())[["elapsed"]])))
"""


def by_certcp(old, new, two_sided=False):
    return not certcp.audit_shift(old, new, two_sided=two_sided)


def by_mapie(old, new, permutations=1000):
    zero = DummyRegressor(strategy="constant", constant=0).fit([[0]], [0])
    model, y = SplitConformalRegressor(zero, prefit=True), np.append(old, new)
    test = PValuePermutationTest(0.05, model, "regression", 0, permutations, warn=False)
    return not test.run(np.zeros((len(y), 1)), y).is_exchangeable


def by_crepes(old, new):
    """By Ville's inequality, a martingale reaches 20 with chance at most 0.05."""
    return SimpleJumper().apply(semi_online_p_values(np.append(old, new), seed=0)).max() >= 20


def power():
    tests = [by_certcp, lambda *x: by_certcp(*x, True), lambda *x: by_mapie(*x, 199), by_crepes]
    for place, (name, (draw, scale)) in enumerate(CASES.items()):
        rng = np.random.default_rng(place)
        pairs = [(np.abs(draw(rng, 1)), np.abs(draw(rng, scale))) for _ in range(RUNS)]
        found = [str(sum(test(*pair) for pair in pairs)) for test in tests]
        print(f"| {name} | {' | '.join(found)} |", flush=True)
    pair, tests[2] = np.abs(np.random.default_rng(0).normal(size=(2, 500))), by_mapie
    print(f"| Time for 500 against 500 | {' | '.join(processor_time(x, *pair) for x in tests)} |")


def false_alarms():
    pairs = np.abs(np.random.default_rng(9).normal(size=(4000, 2, SIZE)))
    found = [sum(by_certcp(*pair, two_sided) for pair in pairs) for two_sided in (False, True)]
    print(f"False alarms in {len(pairs):,} runs, on one side and on two: {found}")


def processor_time(test, *samples):
    start = time.process_time()
    test(*samples)
    return duration(time.process_time() - start)


def speed():
    rng = np.random.default_rng(0)
    old, new = (np.abs(rng.normal(size=size)).round(2) for size in (5000, 5001))
    by_certcp(old, new)
    print(HEADER)
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in ("test.R", "old.txt", "new.txt")]
        paths[0].write_text(IN_R)
        np.savetxt(paths[1], old, "%.2f")
        np.savetxt(paths[2], new, "%.2f")
        in_r = float(subprocess.check_output(["Rscript", *paths]))
    ours = min(seconds(lambda: by_certcp(old, new)) for _ in range(5))
    report("5,000 against 5,001 tied scores, beside R's `ks.test`", ours, in_r, 5)
    few, many = rng.normal(size=10**4), rng.normal(size=10**6)
    compare(
        "10^4 against 10^6 scores, beside SciPy's approximation (target: 1 s)",
        lambda: by_certcp(few, many),
        lambda: stats.ks_2samp(few, many, "greater", method="asymp"),
        None,
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    if sys.argv[1:] == ["power"]:
        power()
        false_alarms()
    else:
        speed()
