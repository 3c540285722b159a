"""How long the checker takes, alone in its own process: python -m tests.benchmarks.certificates."""

import sys
import tempfile
from pathlib import Path

import certcp
from certcp import certificates, checker
from tests.benchmarks.timing import duration, process, seconds

CLAIMS = [
    ("PAC rank, n = 10^9", lambda: certificates.rank(10**9, 0.1, 0.05), 2),
    ("PAC rank, n = 10^9, delta = 0.5", lambda: certificates.rank(10**9, 0.1, 0.5), 2),
    ("PAC rank, n = 10^15", lambda: certificates.rank(10**15, 0.1, 0.05), None),
    ("PAC rank, n = 10^15, delta = 0.5", lambda: certificates.rank(10**15, 0.3, 0.5), None),
    ("Plan, 0.1 +- 0.001", lambda: certificates.plan_size(0.1, 0.1, below=1e-3, above=1e-3), None),
    ("Table, 10^5 rows", lambda: certificates.rank_table(range(10**5), 0.1, 0.05), None),
    ("Table, 10^6 rows", lambda: certificates.rank_table(range(10**6), 0.1, 0.05), 20),
    ("Table, 10^7 rows", lambda: certificates.rank_table(range(10**7), 0.1, 0.05), None),
    ("Table, 10^6 rows, alpha = 0.5", lambda: certificates.rank_table(range(10**6), 0.5, 0.4), 20),
    (
        "Table, 10^4 rows, 10^5 apart",
        lambda: certificates.rank_table(range(0, 10**9, 10**5), 0.1, 0.05),
        None,
    ),
]


def report(name, path, command, target):
    taken = seconds(process(sys.executable, *command, path))
    goal = "" if target is None else f"{target} s{', missed' if taken > target else ''}"
    print(f"| {name} | {path.stat().st_size:,} | {duration(taken)} | {goal} |", flush=True)


def main():
    print("| Check | Bytes | Time | Target |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "claim.json")
        for name, make, target in CLAIMS:
            path.write_bytes(certificates.to_bytes(make()))
            report(name, path, ["-I", "-S", checker.__file__], target)
        path = Path(folder, "table.csv")
        certcp.write_table(certcp.rank_table(range(10**6), 0.1, 0.05), path)
        report("`certcp verify`, CSV of 10^6 rows", path, ["-m", "certcp", "verify"], 20)


if __name__ == "__main__":
    main()
