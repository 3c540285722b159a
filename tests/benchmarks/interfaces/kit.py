"""Each check of the test kit, on right code. The time includes that code's own."""

import math
from fractions import Fraction
from functools import partial

import numpy as np
from hypothesis import given, settings

import certcp
from certcp import full, outliers, risk, testing, weighted
from certcp.testing import strategies
from tests.benchmarks.interfaces.cases import Call
from tests.testing.other_zoo import classify, for_each_class, running_sum, split

SIZES = 10, 1000, 10**4


def window_quantile(scores, level):
    k = math.ceil((1 - Fraction(str(level))) * len(scores))
    return np.sort(scores)[k - 1] if 0 <= level < 1 else math.inf if level < 0 else -math.inf


RIGHT = {
    "threshold": (certcp.threshold, SIZES),
    "rank": (certcp.rank, SIZES),
    "pac_rank": (certcp.rank, SIZES),
    "min_size": (certcp.min_size, SIZES),
    "pac_size": (certcp.min_size, SIZES),
    "p_value": (certcp.p_value, SIZES),
    "smoothed_p_value": (lambda s, x, tau: certcp.p_value(s, x, tau=tau), SIZES),
    "two_sided": (certcp.two_sided_thresholds, SIZES),
    "label_set": (lambda s, x, alpha: x <= certcp.threshold(s, alpha), SIZES),
    "procedure": (split, (5, 10, 100)),
    "class_procedure": (classify, (5, 10, 100)),
    "class_thresholds": (for_each_class(certcp.threshold), SIZES),
    "class_scores": (running_sum, SIZES),
    "weighted_p_value": (lambda s, w, x, t: (w @ (s >= x) + t) / (w.sum() + t), SIZES),
    "full_p_value": (lambda y, candidate: full.mean_p_function(y)(candidate), (5, 40, 400)),
    "full_set": (lambda y, alpha: full.mean_set(y, alpha).floats(), (5, 40, 400)),
    "weighted_quantile": (weighted.quantile, SIZES),
    "weighted_threshold": (lambda s, w, a, t: weighted.threshold(s, w, a, test_weight=t), SIZES),
    "online_threshold": (window_quantile, SIZES),
    "risk_control": (lambda losses, alpha: risk.control(losses, alpha).index, SIZES),
    "risk_p_value": (lambda s, n, alpha: float(risk.p_value(np.arange(n) < s, alpha)), SIZES),
    "learn_then_test": (lambda *given: risk.learn_then_test(*given).certified, SIZES),
    "discoveries": (lambda *given: outliers.discoveries(*given).rejected, SIZES),
    "online_update": (lambda level, miss, alpha, step: level + step * (alpha - miss), SIZES),
}


def check(name, function, sizes):
    return Call(
        f"testing.check_{name}",
        sizes,
        lambda d: partial(getattr(testing, f"check_{name}"), function, max_n=d.n),
        unit="as `max_n`",
        also=f"testing.assert_{name}",
    )


def parametrized(d):
    def work():
        mark = testing.parametrize_checks("threshold", certcp.threshold, max_n=d.n)
        for parameter in mark.args[1]:
            parameter.values[0]()

    return work


def drawing(d):
    draw = given(strategies.calibrations())(lambda case: None)
    return settings(max_examples=d.n, database=None, deadline=None)(draw)


def interpolated(scores, alpha):
    return np.quantile(scores, 1 - alpha)


CHECKS = [
    *(check(name, *right) for name, right in RIGHT.items()),
    Call(
        "testing.check_threshold",
        SIZES,
        lambda d: lambda: testing.check_threshold(interpolated, max_n=d.n).record(),
        "`np.quantile`",
        "as `max_n`",
        "testing.Report.record testing.Finding",
    ),
    Call("testing.parametrize_checks", SIZES, parametrized, "every case", "as `max_n`"),
    Call("testing.probe_scores", SIZES, lambda d: partial(testing.probe_scores, "plain", d.n)),
    Call(
        "testing.strategies.calibrations",
        (1, 3, 30),
        drawing,
        unit="examples",
        also="testing.strategies.levels testing.strategies.sizes testing.strategies.tied_scores",
    ),
]
