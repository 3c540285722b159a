"""Time and peak memory of the functions that take columns, as the column grows tenfold.

python -m tests.benchmarks.interfaces
"""

import tracemalloc

import numpy as np
import pandas as pd
import polars as pl

import certcp
from tests.benchmarks.timing import duration, seconds

SIZES = (100, 10**5, 10**6)
FORMS = {
    "array": np.asarray,
    "float32": lambda x: x.astype(np.float32),
    "list": np.ndarray.tolist,
    "pandas": pd.Series,
    "Polars": pl.Series,
    "text": lambda x: list(map(repr, x.tolist())),
    "tied integers": lambda x: x.astype(int),
}
CALLS = {
    "threshold": lambda s, t, g: certcp.threshold(s, 0.1, 0.05),
    "p_value": lambda s, t, g: certcp.p_value(s, 40),
    "p_values": lambda s, t, g: certcp.p_values(s, t),
    "group_thresholds": lambda s, t, g: certcp.group_thresholds(s, g, 0.1),
    "intervals": lambda s, t, g: certcp.intervals(s, 1.5, scale=t),
    "label_set": lambda s, t, g: certcp.label_set(s, 2),
    "audit_threshold": lambda s, t, g: str(certcp.audit_threshold(s, 77.7, 0.1, 0.05)),
    "audit_groups": lambda s, t, g: str(certcp.audit_groups(s, g, 77.7, 0.1)),
}


def peak(work):
    tracemalloc.start()
    work()
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return most


def row(name, inputs):
    """One function at each size, on its fastest and slowest form of column."""
    times = {
        form: [seconds(lambda x=x: CALLS[name](*x)) for x in cases]
        for form, cases in inputs.items()
    }
    numeric = [form for form in times if form != "text"]
    for form in dict.fromkeys(["array", max(numeric, key=lambda x: times[x][-1]), "text"]):
        memory = (
            ""
            if form == "text"
            else f"{peak(lambda f=form: CALLS[name](*inputs[f][-1])) / 1e6:.0f} MB"
        )
        print(
            f"| `{name}` | {form} | {' | '.join(map(duration, times[form]))} | {memory} |",
            flush=True,
        )


def main():
    rng = np.random.default_rng(1)
    raw = [(rng.gamma(2, 20, n), rng.gamma(2, 20, n), rng.integers(0, 20, n)) for n in SIZES]
    inputs = {form: [(make(s), t, g) for s, t, g in raw] for form, make in FORMS.items()}
    print("| Function | Column | n = 100 | 10^5 | 10^6 | Peak memory |\n|---|---|--:|--:|--:|--:|")
    for name, call in CALLS.items():
        call(*inputs["array"][0])
        row(name, inputs)


if __name__ == "__main__":
    main()
