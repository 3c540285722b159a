"""The exact chance that a procedure certifies a candidate whose risk is too high."""

import math
from collections import Counter
from itertools import combinations_with_replacement, product

import numpy as np


def samples(law, n, ordered=False):
    """Each sample of n draws, with its chance. Unless `ordered`, one stands for all its orders."""
    for sample in product(law, repeat=n) if ordered else combinations_with_replacement(law, n):
        orders = math.factorial(n) // math.prod(map(math.factorial, Counter(sample).values()))
        yield sample, math.prod(map(law.get, sample)) * (1 if ordered else orders)


def failure(law, n, alpha, certified, ordered=False):
    """`law` gives the chance of each row of losses, and `certified` maps rows to a mask."""
    risks = sum(np.array(row, object) * mass for row, mass in law.items())
    return sum(
        mass
        for sample, mass in samples(law, n, ordered)
        if (certified(np.array(sample)) & (risks > alpha)).any()
    )
