"""Testing each candidate of a grid at delta certifies a wrong one far more often than delta.

Topic: What fails.

Statement: Let 3 candidates each lose 1 with the chance 0.51, independently, on each of 3 rows. At
alpha = 1/2 and delta = 1/8, some candidate passes its own test with the chance 1 - (1 - 0.49^3)^3,
which is over 0.31.

Assumptions: The rows are i.i.d.

Proof: A candidate passes exactly when it loses nothing, since F(0; 3, 1/2) = 1/8.

Checked: The whole example, exactly; with Holm's correction nothing is certified.
"""

import math
from fractions import Fraction
from itertools import product

import numpy as np

from certcp import risk
from proofs.support.risks import failure

CHANCES = Fraction(49, 100), Fraction(51, 100)
LAW = {row: math.prod(CHANCES[x] for x in row) for row in product((0, 1), repeat=3)}


def test_the_grid_needs_its_correction():
    def together(totals):
        return risk.learn_then_test(totals, 3, "1/2", "1/8").certified

    def alone(rows):
        return np.concatenate([together([total]) for total in rows.sum(axis=0)])

    wrong = failure(LAW, 3, Fraction(1, 2), alone)
    assert wrong == 1 - (1 - CHANCES[0] ** 3) ** 3 > Fraction(31, 100)
    assert failure(LAW, 3, Fraction(1, 2), lambda rows: together(rows.sum(axis=0))) == 0
