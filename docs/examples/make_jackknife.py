"""Write jackknife_log.csv: jackknife+ intervals at 90% from a line fitted to 200 simulated rows."""

from pathlib import Path

import numpy as np

import certcp

rng = np.random.default_rng(0)
x = rng.uniform(0, 10, 500)
y = 2 * x + rng.normal(size=500)
lines = [np.poly1d(np.polyfit(np.delete(x[:200], i), np.delete(y[:200], i), 1)) for i in range(200)]
residuals = [y[i] - line(x[i]) for i, line in enumerate(lines)]
rows = ["y,lower,upper"]
for at, outcome in zip(x[200:], y[200:], strict=True):
    found = certcp.full.jackknife_plus([line(at) for line in lines], residuals, 0.1).interval
    rows.append(f"{outcome:.3f},{float(found.lower):.3f},{float(found.upper):.3f}")
Path(__file__).with_name("jackknife_log.csv").write_text("\n".join(rows) + "\n")
