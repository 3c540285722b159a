"""A projected online level can cover nothing.

Topic: What fails.

Statement: On the scores 0, 1, 2, ..., projected ACI, DtACI, OLCP and OLCP-Hedge miss every round.
With alpha = 1/10, step 1/100, a window of 10 and 1000 rounds, projected ACI misses 1000, with
sum L = 89/10, and unprojected ACI misses 110.

Assumptions: None.

Proof: A projected threshold is a score of the window, and each new score exceeds them all.

Checked: The whole example, exactly; the other methods over 100 rounds.
"""

from fractions import Fraction

from certcp.online import ACI, OLCP, DtACI, OLCPHedge


def test_the_example():
    projected, default = (ACI(0.1, 0.01, 10, projected=x).run(range(1001)) for x in (True, False))
    assert (projected.misses, projected.lower, default.misses) == (1000, Fraction(89, 10), 110)


def test_the_other_methods():
    for kind in (DtACI, OLCP, OLCPHedge):
        assert kind(0.1, 0.01, 10, projected=True).run(range(101), range(101)).coverage == 0
