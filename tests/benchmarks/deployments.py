"""The time of a file of twenty deployments, and the false alarms of one that is run every day.

python -m tests.benchmarks.deployments [alarms [RUNS [FIRST_SEED]]]
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import chdir
from pathlib import Path

import numpy as np

import certcp
from tests.deployments.worlds import (
    AS_OF,
    COLUMNS,
    ENDS,
    cases,
    dated,
    entry,
    errors,
    issued,
    judged,
    quantile,
    stopped,
)


def twenty(n, m):
    rng, entries = np.random.RandomState(0), []
    for i in range(20):
        calibration = cases(rng, n)
        q = round(quantile(errors(calibration), 0.905), 5)
        calibration.to_csv(f"{i}.csv", index=False)
        Path(f"{i}.json").write_text(json.dumps({"q": q}))
        log = None
        if m:
            dated(issued(cases(rng, m), q).round(5)).to_csv(f"{i}.log.csv", index=False)
            log = {"file": f"{i}.log.csv", "time": "date", "as_of": str(AS_OF)} | ENDS
        keys = {"file": f"{i}.csv", "threshold_from": f"{i}.json#q", "max_width": 20}
        entries.append(entry(log, coverage="90%", **keys, **COLUMNS))
    Path("d.toml").write_text("".join(entries))


def timed():
    files = [[], ["--html", "d.html"], ["--html", "d.html", "--pack", "pack"]]
    for n, m, outputs in ((10**5, 0, files[:1]), (2000, 10**5, files[:1]), (10**5, 10**5, files)):
        twenty(n, m)
        for more in outputs:
            before, start = _cpu(), time.perf_counter()
            command = [sys.executable, "-m", "certcp", "audit", "d.toml", *more]
            done = subprocess.run(command, capture_output=True)
            times = f"{time.perf_counter() - start:.1f} s, CPU {_cpu() - before:.1f} s"
            headline = (done.stdout or done.stderr).decode().splitlines()[0]
            print(f"{n:,} calibration and {m:,} log rows", *more, f"{times}. {headline}")


def _cpu():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def daily(seed, days=120, rows=50):
    """The verdicts that stop a healthy deployment, whose log holds only its last seven days."""
    rng, seen = np.random.RandomState(seed), set()
    calibration, state = cases(rng, 999), f"{seed}.state.json"
    q = round(float(certcp.threshold(errors(calibration), 0.1, 0.05)) + 5e-6, 6)
    log = dated(issued(cases(rng, days * rows), q), days)
    for day in range(2, days + 1):
        kept = log[max(day - 7, 0) * rows : day * rows]
        keys = ENDS | {"state": state, "every": "day", "as_of": kept["date"].iloc[-1]}
        seen |= set(stopped(judged(calibration, kept, q, keys, delta=0.05)).values())
    return seen


def alarms(runs, first=0):
    found = [daily(seed) for seed in range(first, first + runs)]
    alarmed = sum(any(verdict.status == 1 for verdict in seen) for seen in found)
    counts = Counter(str(verdict) for seen in found for verdict in seen)
    print(f"{alarmed} of {runs} ever had status 1. Runs that ever had each verdict: {dict(counts)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        if sys.argv[1:2] == ["alarms"]:
            alarms(*map(int, sys.argv[2:] or [200]))
        else:
            timed()
