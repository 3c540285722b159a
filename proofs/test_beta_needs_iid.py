"""The Beta law and the PAC rank need i.i.d. scores; exchangeability is not enough.

Topic: What fails.

Statement: Shuffle 15 distinct scores. At alpha = 1/5 and delta = 1/20, the PAC threshold of the
first 14 has a conditional coverage of 0 with probability 1/15, which exceeds delta.

Assumptions: Exchangeable scores without ties, which are not independent.

Proof: The PAC rank is 14, as (4/5)^14 < 1/20. The calibration set fixes the score that is left, so
the coverage given that set is 0 or 1. It is 0 when the largest score is left.

Checked: The whole example, exactly.
"""

from fractions import Fraction

import certcp


def test_sampling_without_replacement():
    def coverage_given(calibration, _):
        (left,) = set(range(15)) - set(calibration)
        return int(left <= certcp.threshold(calibration, "1/5", "1/20"))

    law = certcp.exchangeable_law(coverage_given, range(15), symmetric=True)
    promised = certcp.supported_delta(14, certcp.rank(14, "1/5", "1/20"), "1/5")
    assert promised < Fraction(1, 20) < law[0] == Fraction(1, 15)
