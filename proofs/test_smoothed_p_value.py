"""The smoothed p-value is exactly uniform, ties or not.

Topic: Exchangeable scores.

Statement: p = (#{S_i > s} + tau (1 + #{S_i = s})) / (n + 1) is uniform on [0, 1].

Assumptions: The n + 1 scores are exchangeable, and tau is uniform and independent of them.

Proof: Fix the bag. A value with c copies and g elements above it is the new score with probability
c / (n + 1), and p is then uniform from g / (n + 1) to (g + c) / (n + 1). These intervals tile
[0, 1], and each has a probability equal to its length.

Checked: Up to 7 points, with p at the ends of tau's range and at one point inside it.
"""

from fractions import Fraction

import certcp
from proofs.support.cases import bags


def span(calibration, test):
    start, inside, stop = certcp.p_values(calibration, [test] * 3, tau=[0, "2/7", 1])
    assert inside == start + Fraction(2, 7) * (stop - start)
    return start, stop


def test_the_intervals_tile_and_have_their_length_as_probability():
    for bag in bags():
        reached = 0
        for (start, stop), mass in certcp.exchangeable_law(span, bag, symmetric=True).items():
            assert (start, stop) == (reached, reached + mass), bag
            reached = stop
