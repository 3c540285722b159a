"""Time and peak memory of every interface, on small, usual and ten-times-usual inputs.

The three times are for float64 arrays, or CSV files. The slowest form and the peak are for the
largest size. The peak is what tracemalloc sees, or for a command its whole resident memory.
"""

import argparse
import contextlib
import itertools
import tempfile
import time

from tests.benchmarks.interfaces import SECTIONS
from tests.benchmarks.interfaces.inputs import Inputs
from tests.benchmarks.timing import duration

HEADER = (
    "| Work | Sizes | Small | Usual | Large | Slowest form | Peak |\n|---|---|--:|--:|--:|---|--:|"
)
ENOUGH = 0.1
"""Seconds, set-up included, after which a measurement is not repeated."""


def best(case, n, form):
    """The least of up to five runs, each on new objects."""
    times, deadline = [], time.perf_counter() + ENOUGH
    while len(times) < 5 and time.perf_counter() < deadline:
        times.append(case.seconds(Inputs(n, form)))
    return min(times)


def row(case):
    usual, largest = case.forms[0], case.sizes[-1]
    case.seconds(trial := Inputs(case.sizes[0], usual, seed=1))  # Imports are not the work.
    others = case.forms[1:] if trial.has_forms else ()
    times = [best(case, n, usual) for n in case.sizes]
    slowest, form = max(((best(case, largest, x), x) for x in others), default=(0, ""))
    cells = [
        case.label,
        f"{', '.join(map(size, case.sizes))} {case.unit}".rstrip(),
        *map(duration, times),
        f"{form}: {duration(slowest)}" if slowest > times[-1] else usual * bool(slowest),
        memory(case.peak(Inputs(largest, usual))),
    ]
    return f"| {' | '.join(cells)} |"


def size(n):
    power = len(str(n)) - 1
    return f"10^{power}" if n == 10**power > 1000 else str(n)


def memory(peak):
    return f"{peak / 1e6:.0f} MB" if peak >= 1e6 else "< 1 MB"


def main():
    parser = argparse.ArgumentParser("python -m tests.benchmarks.interfaces", description=__doc__)
    parser.add_argument("words", nargs="*", help="time only what has one in its name or section")
    words = [word.lower() for word in parser.parse_args().words] or [""]
    for title, cases in SECTIONS.items():
        names = [f"{title} {case.label} {' '.join(case.names)}".lower() for case in cases]
        chosen = list(itertools.compress(cases, (any(x in y for x in words) for y in names)))
        if chosen:
            print(f"### {title}\n\n{HEADER}")
            for case in chosen:
                print(row(case), flush=True)
            print()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        main()
