"""Equal marginal laws are not enough, and neither is independence.

Topic: What fails.

Statement: Let Z be uniform on 0, ..., 99, every calibration score be Z, and the new score be Z + 1
mod 100. All have one law, yet the 90% threshold covers 1/100. Independent scores that drift upward
are never covered.

Assumptions: n = 9 and alpha = 1/10, without exchangeability.

Proof: The threshold is Z, and the new score is below it only at Z = 99. If score i is 2 i plus a
coin, the last exceeds all the others.

Checked: The whole example, exactly.
"""

from fractions import Fraction

import certcp


def covered(scores):
    return scores[-1] <= certcp.threshold(scores[:-1], "1/10")


def test_equal_marginal_laws():
    uniform = dict.fromkeys(range(100), 1)
    assert certcp.iid_law(lambda z: (z[0] + 1) % 100, uniform, 1) == certcp.iid_law(min, uniform, 1)
    law = certcp.iid_law(lambda z: covered(z * 9 + [(z[0] + 1) % 100]), uniform, 1)
    assert law[True] == Fraction(1, 100)


def test_drift():
    def drifting(coins):
        return covered([2 * i + coin for i, coin in enumerate(coins)])

    assert certcp.iid_law(drifting, {0: 1, 1: 1}, 10) == {False: 1}
