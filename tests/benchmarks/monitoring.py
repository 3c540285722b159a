"""A monitor's speed, or else its power: python -m tests.benchmarks.monitoring [power]."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import certcp
from tests.benchmarks.timing import HEADER, compare, duration, whole_process

MONTHS, ROWS = 24, 500


def simulated(runs, drop, seed=0, rows=ROWS):
    """Each run's true coverage at rank 900 of 999, and its counts. The drop begins in month 13."""
    rng = np.random.default_rng(seed)
    coverage = rng.beta(900, 100, (runs, 1))
    return rng.binomial(rows, coverage - drop * (np.arange(MONTHS) >= 12))


def alarm(counts, periods=None, rows=ROWS):
    return certcp.monitor_coverage(counts, rows, "0.1", n=999, periods=periods).alarm


def mapie_alarm(counts):
    """Its threshold is the miss rate at certcp's floor, so that both test the same claim."""
    from mapie.exchangeability_testing import RiskMonitoring

    monitor, rng = (
        RiskMonitoring("accuracy", threshold=0.11933, warn=False),
        np.random.default_rng(0),
    )
    for month, covered in enumerate(counts):
        monitor.update(np.ones(ROWS, int), rng.permutation(np.arange(ROWS) < covered).astype(int))
        if monitor.harmful_shift_detected:
            return month
    return None


def power(runs=4000):
    print("| Rows a month | Fall | False alarms | Fall found | Median month of the alarm |")
    for rows, fall in ((ROWS, 0.05), (5000, 0.02)):
        false, found = (
            [alarm(counts, rows=rows) for counts in simulated(runs, drop, rows=rows)]
            for drop in (0, fall)
        )
        late = [month + 1 for month in found if month is not None and month >= 12]
        shares = f"{1 - false.count(None) / runs:.1%} | {len(late) / runs:.1%}"
        print(f"| {rows:,} | {100 * fall:g} points | {shares} | {np.median(late):g} |", flush=True)


def many_groups(rows_in_a_cell, *options):
    rng, rows = np.random.default_rng(0), rows_in_a_cell * 10**6
    day, site = (pl.Series(x, dtype=pl.Int32) for x in rng.integers(0, 1000, (2, rows)))
    covered = (rng.random(rows) < 0.9).astype(np.int8)
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "log.csv")
        pl.DataFrame({"day": day.cast(pl.Date), "site": site, "covered": covered}).write_csv(log)
        asked = "monitor", log, "--time=day", "--every=day", "--group=site", "--coverage=90%"
        for more in options:
            taken = whole_process(sys.executable, "-m", "certcp", *asked, *more.split())[0]
            work = f"`{f'monitor {more}'.strip()}`, 1,000 groups by 1,000 days, {rows:,} rows"
            print(f"| {work} | {duration(taken)} | | | 5 s |", flush=True)


def speed():
    print(HEADER)
    counts = simulated(1, 0.05)[0]
    work = "Watch 24 months of 500 rows, beside MAPIE's `RiskMonitoring`"
    compare(work, lambda: alarm(counts), lambda: mapie_alarm(counts), None, repeats=2)
    many_groups(3, "", "--n=999")
    many_groups(10, "--n=999")


if __name__ == "__main__":
    (power if sys.argv[1:] == ["power"] else speed)()
