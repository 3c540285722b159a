"""Writes float_ranks.csv: a lookup table with two common faults, a float product and a clamp."""

import math
from pathlib import Path

rows = [
    f"{n},{alpha},{min(math.ceil((n + 1) * (1 - alpha)), n)}\n"
    for alpha in (0.1, 0.7)
    for n in (6, 9, 50, 100)
]
Path(__file__).with_name("float_ranks.csv").write_text("n,alpha,rank\n" + "".join(rows))
