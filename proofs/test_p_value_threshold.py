"""p > alpha exactly when the score is at most the threshold.

Topic: Exchangeable scores.

Statement: For any scores, any s and k = ceil((n + 1)(1 - alpha)): p(s) > alpha iff s <= S(k).

Assumptions: None; this is arithmetic.

Proof: Let L scores lie strictly below s, so that p = (n + 1 - L) / (n + 1). Then p > alpha iff
L < (n + 1)(1 - alpha) iff L < k, since L is whole. And L < k iff s <= S(k).

Checked: Up to 7 points, with alpha at and between the breakpoints.
"""

import certcp
from proofs.support.cases import bags, levels


def accepted_by_p_value(calibration, test):
    value = certcp.p_value(calibration, test)
    return [value > alpha for alpha in levels(len(calibration) + 1)]


def accepted_by_threshold(calibration, test):
    limits = [certcp.threshold(calibration, alpha) for alpha in levels(len(calibration) + 1)]
    return [bool(certcp.label_set([test], limit)) for limit in limits]


def test_the_two_forms_agree():
    def agree(*case):
        return accepted_by_p_value(*case) == accepted_by_threshold(*case)

    for bag in bags():
        assert certcp.exact_coverage(agree, bag, symmetric=True) == 1, bag
