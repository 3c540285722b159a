"""Whole-process audits beside their peers: python -m tests.benchmarks.audit"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from tests.benchmarks.timing import HEADER, compare, process

AUDIT = sys.executable, "-m", "certcp", "audit", "--alpha=0.1", "--delta=0.05"
PEER = """
import sys, pandas as pd
from scipy.stats import binom
frame = pd.read_csv(sys.argv[1])
scores = frame.eval(sys.argv[2]).abs().to_numpy(copy=True)
k = int(binom.isf(0.05, len(scores), 0.9))
scores.partition(k)
print(scores[k])
"""
BARE = "import sys, polars as pl; print(pl.read_csv(sys.argv[1])['score'].sort()[900_000])"
PAIRS = "--y=y", "--pred=pred", "--threshold=14.85"
MILLIONS = [
    ("scores", "small.csv", "score", ("--threshold=78",)),
    ("rows of y and pred to two places", "pairs.csv", "y - pred", PAIRS),
    ("rows of y and pred with all their digits", "digits.csv", None, PAIRS),
    ("tied scores", "tied.csv", None, ("--threshold=78",)),
]


def write_files(folder):
    rng = np.random.default_rng(0)
    for name, n in (("small", 10**6), ("large", 10**7)):
        columns = {"group": rng.integers(0, 10**4, n), "score": rng.gamma(2, 20, n)}
        pl.DataFrame(columns).write_csv(folder / f"{name}.csv")
    y = rng.normal(100, 30, 10**6)
    pairs = pl.DataFrame({"y": y, "pred": y + rng.normal(0, 9, 10**6)})
    pairs.write_csv(folder / "pairs.csv", float_precision=2)
    pairs.write_csv(folder / "digits.csv")
    pl.DataFrame({"score": rng.gamma(2, 20, 10**6).round()}).write_csv(folder / "tied.csv")


def main(folder):
    write_files(folder)
    print(HEADER)
    for name, file, formula, options in MILLIONS:
        audit = *AUDIT, folder / file, *options
        if formula:
            peer = process(sys.executable, "-c", PEER, folder / file, formula)
            title = f"`certcp audit` of a million {name}, beside pandas and SciPy"
            compare(title, process(*audit), peer, 2, repeats=4)
        certified = process(*audit, "--certificate", folder / "claim.json")
        title = f"A million {name} with `--certificate`, beside the audit alone"
        compare(title, certified, process(*audit), 0.2, repeats=2)
    ours = process(*AUDIT, folder / "large.csv", "--threshold=80")
    bare = process(sys.executable, "-c", BARE, folder / "large.csv")
    compare("Ten million scores, beside a bare Polars read and sort", ours, bare, 0.7, repeats=3)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
