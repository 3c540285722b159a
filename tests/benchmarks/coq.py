"""How long Coq takes over the library and over certificates: python -m tests.benchmarks.coq"""

import subprocess
import tempfile
import time

import numpy as np

import certcp
from certcp import certificates
from certcp.certificates.coq.folder import write_folder


def audit(n):
    scores = np.random.default_rng(0).normal(size=n)
    threshold = certcp.threshold(scores, "0.1", "0.05")
    return certcp.certify_audit(certcp.audit_threshold(scores, threshold, "0.1", "0.05"))


CASES = {
    "The first make, with the library": lambda: (certificates.rank(9, "0.1"), None),
    "A PAC rank at n = 10^9": lambda: (certificates.rank(10**9, "0.1", "0.05"), None),
    "A PAC rank at n = 10^12": lambda: (certificates.rank(10**12, "0.1", "0.05"), None),
    "A PAC table to n = 10^4": lambda: (certificates.rank_table(range(10**4), "0.1", "0.05"), None),
    "An audit of 1,000 scores": lambda: audit(1000),
    "An audit of 10,000 scores": lambda: audit(10_000),
}

if __name__ == "__main__":
    print("| Claim | Seconds |\n|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, issue in CASES.items():
            certificate, data = issue()
            write_folder(folder, certificates.to_bytes(certificate), data)
            start = time.perf_counter()
            subprocess.run(["make", "-C", folder], check=True, capture_output=True)
            print(f"| {name} | {time.perf_counter() - start:.1f} |", flush=True)
