"""The kit's weighted and online checks pass right code, and name each planted fault."""

import math
from fractions import Fraction

import numpy as np
import pytest

from certcp import testing
from tests.online import slow


def exact(number):
    return Fraction(str(number))


def quantile(scores, weights, share):
    return slow.quantile(scores, map(exact, weights), exact(share))


def threshold(scores, weights, alpha, own):
    return quantile([*scores, math.inf], [*weights, own], 1 - exact(alpha))


def in_floats(scores, weights, alpha, own, order=np.argsort, guard=0):
    sums = np.cumsum(weights[order(scores)]) / (weights.sum() + own + guard)
    return np.append(np.sort(scores), np.inf)[np.searchsorted(sums, 1 - alpha)]


def window_rule(scores, level):
    return slow.quantile(scores, [1] * len(scores), 1 - exact(level))


def interpolated(scores, weights, share):
    return np.interp(share, np.cumsum(weights) / weights.sum(), scores)


@pytest.mark.parametrize(
    ("check", "function"),
    [
        ("weighted_threshold", threshold),
        ("weighted_quantile", quantile),
        ("online_update", lambda a, e, alpha, step: a + step * (alpha - e)),
        ("online_threshold", window_rule),
    ],
)
def test_right_code_passes(check, function):
    assert getattr(testing, f"check_{check}")(function, max_n=9).verdict == "exact"


def test_a_repeating_level_may_be_read_as_its_digits():
    testing.assert_weighted_threshold(threshold, alphas=["1/3", "2/3"], max_n=9)
    testing.assert_weighted_quantile(quantile, alphas=["1/3", "2/3"], max_n=9)


def test_wrong_weights_are_not_blamed_on_the_order():
    report = testing.check_weighted_quantile(lambda s, w, p: quantile(s, w.clip(0, 5), p), max_n=9)
    assert report.verdict == "invalid"
    assert "unsorted" not in [finding.kind for finding in report.findings]


def test_a_cap_on_the_size_loses_coverage():
    def capped(scores, weights, alpha, own):
        return threshold(scores[:1000], weights[:1000], alpha, own)

    finding = testing.check_weighted_threshold(capped, alphas=[0.1]).findings[0]
    assert finding.verdict == "invalid"
    assert len(finding.code) < 400
    exec(finding.code, {"capped": threshold})


WEIGHTED = [
    ("unweighted", lambda s, w, a, own: threshold(s, [1] * len(s), a, 1)),
    ("no-test-weight", lambda s, w, a, own: threshold(s, w, a, 0)),
    ("clamped-rank", lambda s, w, a, own: min(threshold(s, w, a, own), max(s))),
    ("boundary", in_floats),
    ("unsorted", lambda s, w, a, own: threshold(sorted(s), w, a, own)),
    ("scores-rounded", lambda s, w, a, own: threshold(s.round(4), w, a, own)),
    ("negative-scores", lambda s, w, a, own: threshold(s.clip(0), w, a, own)),
    ("level-rounded", lambda s, w, a, own: threshold(s, w, round(a, 3), own)),
    ("too-low", lambda s, w, a, own: threshold(s, w, a, min(own, 3 * max(w)))),
    ("scale", lambda s, w, a, own: threshold(s, w, a, max(own, 1e-12))),
]
UPDATES = [
    ("level-rounded", lambda a, e, alpha, step: float(np.float32(a + step * (alpha - e)))),
    ("sign", lambda a, e, alpha, step: a + step * (e - alpha)),
    ("coverage", lambda a, e, alpha, step: a + step * (1 - alpha - e)),
    ("flag", lambda a, e, alpha, step: a + step * (alpha - (not e))),
    ("memoryless", lambda a, e, alpha, step: alpha + step * (alpha - e)),
    ("projected", lambda a, e, alpha, step: min(max(a + step * (alpha - e), 0), 1)),
    ("projected", lambda a, e, alpha, step: min(max(a + step * (alpha - e), 1e-3), 0.999)),
]


@pytest.mark.parametrize(
    ("check", "kind", "function"),
    [
        *(("weighted_threshold", *x) for x in WEIGHTED),
        *(("online_update", *x) for x in UPDATES),
        ("online_threshold", "negative-scores", lambda s, a: window_rule(abs(s), a)),
        ("weighted_quantile", "interpolation", interpolated),
        ("online_threshold", "clamped-rank", lambda s, a: min(window_rule(s, a), max(s))),
    ],
)
def test_a_planted_fault_is_named_with_code_that_fails(check, kind, function):
    report = getattr(testing, f"check_{check}")(function, max_n=6)
    finding = {finding.kind: finding for finding in report.findings}[kind]
    with pytest.raises(AssertionError):
        exec(finding.code, {"fn": function, function.__name__: function})
