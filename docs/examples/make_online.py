"""Writes online_stream.csv and online_log.csv beside this script. The data are simulated."""

from pathlib import Path

import numpy as np
import polars as pl

ROWS, WINDOW, ALPHA, STEP = 600, 50, 0.1, 0.05

rng = np.random.default_rng(0)
load = rng.uniform(0, 1, ROWS).round(2)
spread = (0.5 + 2 * load) * np.where(np.arange(ROWS) < ROWS // 2, 1, 3)  # It triples halfway.
forecast = (20 + 10 * load).round(2)
demand = (forecast + spread * rng.standard_normal(ROWS)).round(2)
stream = pl.DataFrame({"load": load, "forecast": forecast, "demand": demand})
stream.write_csv(Path(__file__).with_name("online_stream.csv"))

# ACI as it is often written: in floats, with a rank that is kept inside the window.
scores, level, log = np.abs(demand - forecast).round(2), ALPHA, [(None, None, None)]
for t in range(1, ROWS):
    past = scores[max(t - WINDOW, 0) : t]
    threshold = np.quantile(past, np.clip(1 - level, 0, 1), method="inverted_cdf")
    error = int(scores[t] > threshold)
    log.append((level, threshold, error))
    level += STEP * (ALPHA - error)
frame = pl.DataFrame(log, ["level", "threshold", "error"], orient="row")
frame.insert_column(0, pl.Series("score", scores)).write_csv(
    Path(__file__).with_name("online_log.csv")
)
