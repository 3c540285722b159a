"""Holdout tests."""

from fractions import Fraction

import pytest
from scipy import stats

from certcp import InputError, audit_holdout
from tests import oracles


def test_the_count_is_not_binomial():
    test = audit_holdout(123, 143, 99, 90, significance=0.1)
    assert stats.binom.cdf(123, 143, 0.9) < 0.1
    assert (f"{test.p_value:.5f}", test.verdict) == ("0.17098", "consistent")
    reference = stats.binomtest(123, 143).proportion_ci(0.9, "exact")
    assert list(map(float, test.interval)) == pytest.approx(list(reference), rel=1e-9)


def test_false_alarms_are_as_rare_as_stated_and_no_rarer():
    alarms = [x for x in range(61) if audit_holdout(x, 60, 19, 18).status == 1]
    rate = sum(oracles.holdout_pmf(x, 60, 19, 18) for x in alarms)
    assert alarms == list(range(len(alarms)))
    assert rate <= Fraction(1, 20) < rate + oracles.holdout_pmf(len(alarms), 60, 19, 18)


def test_over_coverage_is_no_alarm():
    assert audit_holdout(5000, 5000, 999, 900).verdict == "consistent"


def test_an_infinite_threshold_cannot_miss():
    assert audit_holdout(99, 100, 5, 6).verdict == "inconsistent"


def test_a_failing_group_fails_the_log_and_all_tests_share_the_significance():
    covered, total = {"a": 930, "b": 5}, {"a": 1000, "b": 20}
    assert audit_holdout(935, 1020, 99, 90)
    pooled = audit_holdout(covered, total, 99, 90)
    assert "1 of 2 groups. In 'b', only 25% of 20" in pooled.report().headline
    assert (pooled.groups["b"].significance, pooled.share) == (Fraction(1, 80), Fraction(1, 40))
    apart = audit_holdout(covered, total, {"a": 99, "b": 99}, 90)
    assert (apart.verdict, apart.groups["b"].significance) == ("inconsistent", Fraction(1, 40))
    with pytest.raises(InputError, match="'b' has no n"):
        audit_holdout(covered, total, {"a": 99}, 90)


@pytest.mark.parametrize("arguments", [(5, 4, 9, 9), (0, 0, 9, 9), (4, 5, 9, 11)])
def test_impossible_counts(arguments):
    with pytest.raises(InputError):
        audit_holdout(*arguments)


def test_twice_the_misses_are_no_pass_where_no_test_can_reject():
    assert [audit_holdout(x, 10, alpha=0.1).verdict for x in (7, 8)] == [
        "inconclusive",
        "consistent",
    ]
    assert audit_holdout([3250] * 8, [5000] * 8, alpha=0.1).too_many
    assert audit_holdout(2940, 3960, 10, 10).verdict == "inconclusive"
    assert audit_holdout({"a": 900, "b": 3}, {"a": 1000, "b": 4}, alpha=0.1)


def test_a_calibration_that_cannot_have_the_guarantee_is_no_pass():
    assert audit_holdout(100, 100, 2, alpha=0.1).needed == 9
    assert not audit_holdout(100, 100, 2, alpha=0.1)
    assert "takes rank 90" in str(audit_holdout(90, 100, 99, 89, alpha=0.1))
    assert [audit_holdout(50, 100, **x).status for x in ({"alpha": 0.9}, {"coverage": 0.1})] == [
        3,
        0,
    ]
