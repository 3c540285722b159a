"""Write monthly_log.csv: simulated outcomes, whose spread grows by a third from July 2024."""

from datetime import date
from pathlib import Path

import numpy as np

rng = np.random.default_rng(0)
threshold = np.sort(np.abs(rng.normal(size=999)))[899]
lines = ["date,site,y,lower,upper"]
for month in range(1, 11):
    for day in np.sort(rng.integers(1, 29, 200)):
        forecast, site = rng.normal(20, 3), rng.choice(["north", "south"])
        y = forecast + rng.normal() * (4 / 3 if month >= 7 else 1)
        numbers = ",".join(f"{x:.2f}" for x in (y, forecast - threshold, forecast + threshold))
        lines.append(f"{date(2024, month, day)},{site},{numbers}")
Path(__file__).with_name("monthly_log.csv").write_text("\n".join(lines) + "\n")
