"""Ties break the Beta equality, though not the bound.

Topic: What fails.

Statement: For n = k = 4 and alpha = 1/5, a continuous law covers less than 4/5 with probability
256/625. Scores that are fair coins do so with probability 1/16.

Assumptions: I.i.d. scores with ties.

Proof: The largest of four coins covers everything unless all four are 0, when it covers 1/2.

Checked: The whole example, exactly.
"""

from fractions import Fraction

import certcp
from proofs.support.cases import chance


def test_fair_coins():
    coin = {0: Fraction(1, 2), 1: Fraction(1, 2)}
    law = certcp.iid_law(lambda x: chance(coin, certcp.threshold(x, "1/5").__ge__), coin, 4)
    assert law == {Fraction(1, 2): Fraction(1, 16), 1: Fraction(15, 16)}
    assert certcp.CoverageLaw(4, 4).failure("1/5", coin) == Fraction(1, 16)
    assert certcp.CoverageLaw(4, 4).failure("1/5") == Fraction(256, 625)
