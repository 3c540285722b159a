"""Risk control and outlier tests."""

from functools import partial

import numpy as np

from certcp import certificates, outliers, risk
from tests.benchmarks.interfaces.cases import Call, Command
from tests.benchmarks.interfaces.split import ROWS, SIZES


def labelled(d):
    """Scores from 0 to 1, whose precision rises towards 1."""
    scores = 1 - np.exp(-d.draw("scores") / 40)
    return scores, d.draw("noise") % 1 < scores**0.5


def precision(d):
    scores, labels = labelled(d)
    return partial(risk.threshold, d.held(scores), labels, "precision", 0.9, 0.05)


def losses(d):
    return d.held(labelled(d)[0][:, None] * np.linspace(1, 0, 20))


def betting(d):
    held = d.held(labelled(d)[0])
    return lambda: risk.p_value(held, 0.6, test="betting") <= 0.1


def grid(d):
    counts = 1000 + d.labels(1000)
    return partial(risk.learn_then_test, d.held(counts // 14), counts, 0.1, 0.05)


def discovering(d):
    return partial(outliers.discoveries, d.column(), d.held(2 * d.draw("tests")), 0.1)


def precision_file(d):
    scores, labels = labelled(d)
    return f"{d.file('flags', score=scores, label=labels)} --metric precision --target 0.9"


def outlier_files(d):
    return (
        f"{d.file('inliers', score=d.draw('scores'))} {d.file('tests', score=2 * d.draw('tests'))}"
    )


RISKS = [
    Call("risk.threshold", ROWS, precision, "precision", also="risk.RiskControl.to_dict"),
    Call(
        "risk.control", SIZES, lambda d: partial(risk.control, losses(d), 0.1, 0.05), "20 columns"
    ),
    Call(
        "risk.p_value",
        ROWS,
        betting,
        "betting",
    ),
    Call("risk.learn_then_test", (10, 100, 10**4), grid, unit="candidates"),
    Call("outliers.discoveries", ROWS, discovering, "n tests", also="outliers.Discoveries.to_dict"),
    Call(
        "certificates.risk_control",
        SIZES,
        lambda d: partial(certificates.risk_control, precision(d)()),
    ),
    Call(
        "certificates.discoveries",
        SIZES,
        lambda d: partial(certificates.discoveries, discovering(d)()),
    ),
]
RISK_COMMANDS = [
    Command("certcp risk", ROWS, lambda d: f"{precision_file(d)} --delta 0.05"),
    Command("certcp outliers", ROWS, lambda d: f"{outlier_files(d)} --fdr 0.1"),
]
