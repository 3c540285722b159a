"""A headline states the promise that was tested, and its advice can be followed."""

import re

import numpy as np
import pytest

from certcp import risk

_RNG = np.random.default_rng(1)
LABELS = _RNG.random(3000) < 0.3
SCORES = 1 / (1 + np.exp(-2 * (_RNG.normal(size=3000) + 3 * LABELS - 1.5)))
UNITS, SITES = _RNG.integers(0, 900, 3000), _RNG.choice(["north", "south"], 3000)
PAIR = {"precision": 0.9, "npv": 0.95}


@pytest.mark.parametrize(
    ("metric", "options", "promise"),
    [
        ({"precision": 0.8}, {}, "80% of the cases flagged at score >= 0.7 will be truly positive"),
        ({"npv": 0.8}, {}, "at least 80% of the cases cleared at score < 0.7 will be truly neg"),
        ({"npv": 0.8}, {"strict": True}, "cleared at score <= 0.7"),
        ({"fpr": 0.1}, {}, "at most 10% of the negative cases will be flagged at score >= 0.7"),
        ({"error": 0.2}, {}, "at most 20% of the answers given at score >= 0.7 will be wrong"),
        ({"recall": 0.6}, {"units": UNITS}, "units with positive cases, all of those will be"),
        ({"recall": 0.6}, {"units": UNITS, "cover": "any"}, "one or more of those will be"),
        ({"fpr": 0.2}, {"units": UNITS}, "units with negative cases, one or more of those"),
        ({"fpr": 0.2}, {"units": UNITS, "cover": "any"}, "negative cases, all of those"),
        ({"precision": 0.6}, {"prevalence": 0.1}, "assumes that 10% of new cases are positive"),
        ({"precision": 0.8}, {"groups": SITES}, "for all 2 groups at once, in each group"),
        ({"precision": 0.8}, {"groups": SITES, "each": True}, "each of 2 groups taken alone"),
    ],
)
def test_a_pass_states_its_promise(metric, options, promise):
    found = risk.threshold(
        SCORES, LABELS, metric, delta=0.05, deployed=0.7, held_out=True, **options
    )
    assert found.report().headline.startswith("VALID: with 95% confidence")
    assert promise in found.report().headline
    assert not re.search(r"alpha|delta|\b[np] =", str(found))
    assert "delta = 0.05" in found.details()


def test_without_a_confidence_the_promise_is_on_average():
    headline = risk.threshold(SCORES, LABELS, "recall", 0.9).report().headline
    assert "on average" in headline
    assert "confidence" not in headline


@pytest.mark.parametrize(
    ("metric", "deployed"), [({"precision": 0.9}, 0.5), ({"recall": 0.9}, 0.9), (PAIR, (0.45, 0.5))]
)
def test_the_threshold_that_a_failure_offers_passes(metric, deployed):
    def judged(used):
        return risk.threshold(SCORES, LABELS, metric, delta=0.05, deployed=used, grid="0:1:0.01")

    headline = judged(deployed).report().headline
    assert headline.startswith("INVALID: these rows do not support")
    assert judged(re.search(r"Deploy (\S+),", headline)[1]).verdict == "valid"


def test_a_pair_is_not_offered_with_an_end_that_the_grid_does_not_vouch_for():
    found = risk.threshold(
        SCORES, LABELS, PAIR, delta=0.05, deployed=(0.4321, 0.5), grid="0:1:0.01"
    )
    assert not found
    assert "Deploy" not in found.report().headline
