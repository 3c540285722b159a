"""Calibrating on the training data can cover nothing.

Topic: What fails.

Statement: Let a model recall the label of each training input and predict 0 elsewhere. Calibrated
on its training data, it covers with probability 0. Full conformal prediction with the same model is
valid, and accepts every label.

Assumptions: Exchangeable data with distinct inputs and labels other than 0. The scores are not
exchangeable, as the model has seen all but the last.

Proof: Every training residual is 0, so the threshold is 0, and the new residual is not. Refitted
with the candidate, the model recalls that too: all scores are 0, and the p-value is 1.

Checked: The whole example, exactly.
"""

import certcp

DATA = [(x, x * x) for x in range(1, 6)]


def residuals(training, points):
    return [abs(y - dict(training).get(x, 0)) for x, y in points]


def test_training_residuals_cover_nothing():
    def covers(training, test):
        return residuals(training, [test])[0] <= certcp.threshold(
            residuals(training, training), "1/5"
        )

    assert certcp.exact_coverage(covers, DATA) == 0


def test_refitting_accepts_every_label():
    def p_value(training, test, label):
        points = [*training, (test[0], label)]
        *scores, last = residuals(points, points)
        return certcp.p_value(scores, last)

    for label in (-(10**9), *range(26)):
        assert certcp.exchangeable_law(lambda *case: p_value(*case, label), DATA) == {1: 1}
