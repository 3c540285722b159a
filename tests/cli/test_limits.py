"""Each stated limit is refused before the work starts, which a cap on memory would show."""

import subprocess
import sys

import pytest

PROGRAM = """
import resource, certcp, numpy as np
from certcp import *
with open("/proc/self/statm") as file:
    used = int(file.read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 2**29,) * 2)
for call in CALLS:
    try:
        eval(call)
        print("accepted:", call)
    except LimitError:
        pass
"""
CALLS = [
    "rank(10**15 + 1, 0.1, 0.05)",
    "rank(9, '1e-999999999')",
    "rank(9, '0.' + '1' * 10**7)",
    "rank('1e999999999', 0.1)",
    "min_size(1e-16, 0.05)",
    "joint_rank(10**16, 0.1, 5)",
    "plan_size(0.1, 0.1, below=1e-9)",
    "binomial_tail(10**12, 10**11, 0.1).exact()",
    "binomial_tail(99, 9, 0.1).bounds(10**9)",
    "CoverageLaw(10**12, 10**11).moment(10**12)",
    "CoverageLaw(10**12, 10**11).holdout_cdf(10**11, 10**12)",
    "rank_table(range(10**12), 0.1)",
    "rank_table(range(10**7), np.arange(1, 100) / 100)",
    "size_table(0.1, 0.1, range(1, 10**9))",
    "rank_table(9, np.arange(1, 2000) / 2000).to_polars(pivot=True)",
    "exact_coverage(lambda calibration, test: True, range(30))",
    "certcp.certificates.rank_table(range(10**8), 0.4, 0.05)",
    "certcp.full.Ridge(np.random.default_rng(0).random((400, 400)), np.zeros(400))",
]


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
def test_limits_under_a_cap_on_memory():
    command = [sys.executable, "-c", f"CALLS = {CALLS!r}{PROGRAM}"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (result.stdout, result.stderr) == ("", "")
