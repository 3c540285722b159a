"""`monitor_coverage`, against the rule in plain sums."""

from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

import certcp
from certcp import InputError, certificates, monitor_coverage
from tests.benchmarks.monitoring import alarm, simulated
from tests.certificates.second_logs import first_alarm

TENTH, SIZE = Fraction(1, 10), Fraction(1, 20)


@pytest.mark.parametrize("n", [None, 19, 99])
@pytest.mark.parametrize("looks", [None, 12])
def test_the_alarm_is_that_of_the_rule_and_no_later_period_moves_it(n, looks):
    law, seen = n and (n, certcp.rank(n, TENTH)), set()
    rng = np.random.default_rng(n or 0)
    for coverage in np.linspace(0.45, 0.95, 15):
        total = [9, *rng.integers(0, 25, 9).tolist()]
        covered = rng.binomial(total, coverage).tolist()
        due = first_alarm(covered, total, TENTH, SIZE, law, looks)
        for end in (4, 10):
            result = monitor_coverage(covered[:end], total[:end], 0.1, n=n, periods=looks)
            assert result.alarm == (due if due is not None and due < end else None)
        if result.status != 3:
            assert (
                certcp.verify(certificates.monitor(result)).passed == (due is None) == bool(result)
            )
        seen.add(due)
    assert len(seen) > 3


def test_false_alarms_and_power():
    assert np.mean([alarm(x) is not None for x in simulated(100, 0)]) <= 0.05
    drops = simulated(100, 0.05)
    assert np.mean([(alarm(x) or 0) >= 12 for x in drops]) >= 0.85
    assert np.mean([(alarm(x, 24) or 0) >= 12 for x in drops]) >= 0.95


@pytest.mark.parametrize("n", [None, 999])
def test_the_limits_are_where_the_alarm_begins(n):
    past = [440, 445, 436]
    record = monitor_coverage(past, 500, 0.1, n=n, expected=300).to_dict()
    most = record["next"]["alarm_at"]
    found = [
        monitor_coverage([*past, x], [500] * 3 + [300], 0.1, n=n).alarm for x in (most, most + 1)
    ]
    assert found == [3, None]
    lone = next(x["alarm_at"] for x in record["limits"] if (x["ahead"], x["periods"]) == (2, 1))
    logs = ([500] * 3 + [300, x] for x in (lone, lone + 1))
    found = [monitor_coverage(x, [500] * 3 + [300] * 2, 0.1, n=n).whole for x in logs]
    assert [x.alarm == 4 and x.before is None for x in found] == [True, False]
    assert monitor_coverage(past, 500, 0.1, n=n, periods=3).limits == []


def test_a_slow_fall_is_dated_before_its_alarm():
    result = monitor_coverage([450] * 12 + [430] * 12, 500, 0.1, n=999)
    assert (result.change, result.alarm > 14, result.verdict.status) == (12, True, 1)


def test_a_new_group_changes_no_earlier_share_and_the_shares_add_up():
    covered = {"a": [90, 90, 90], "b": [90, 50, 90], "c": [0, 0, 10]}
    total = {"a": 100, "b": 100, "c": [0, 0, 100]}
    early = monitor_coverage({x: covered[x][:2] for x in "ab"}, {"a": 100, "b": 100}, 0.1, n=99)
    late = monitor_coverage(covered, total, 0.1, n=99)
    assert [late.groups[x].rule for x in "ab"] == [early.groups[x].rule for x in "ab"]
    assert sum(watch.rule.significance for _, watch in late.watches) <= SIZE
    assert {name: x.alarm for name, x in late.groups.items()} == {"a": None, "b": 1, "c": 2}
    assert (late.alarm, "group 'b'" in str(late).splitlines()[0]) == (1, True)
    apart = monitor_coverage(covered, total, 0.1, n={"a": 99, "b": 999, "c": 19})
    assert (apart.whole, apart.groups["b"].rule.significance) == (None, SIZE / 3)
    assert not certcp.verify(certificates.monitor(apart))


def test_what_decides_nothing_is_no_pass():
    early = monitor_coverage([90, 10], [100, 30], 0.1, unfinished=True)
    assert (early.verdict, early.alarm, early.verdict.status) == ("warning", None, 3)
    assert monitor_coverage([0], [1], 0.1).verdict == "inconclusive"


@pytest.mark.parametrize(
    ("covered", "total", "options", "words"),
    [
        ([5], [4], {}, "too large"),
        ([1, 2], [4], {}, "totals"),
        ([], [], {}, "no case"),
        (3, 4, {}, "not a list"),
        ([1, 1], 4, {"periods": 1}, "spent"),
        ([1], 4, {"n": 2}, "9 calibration scores"),
        ([1], 4, {"delta": 0.1}, "give its size"),
    ],
)
def test_bad_input(covered, total, options, words):
    with pytest.raises(InputError, match=words):
        monitor_coverage(covered, total, 0.1, **options)


def test_a_fall_that_stays_above_the_floor_is_found_and_one_above_the_target_is_none():
    fall = monitor_coverage([4540] * 12 + [4440] * 3, 5000, 0.1, n=999)
    assert fall.whole.rule.floor < Fraction(4440, 5000)
    assert (fall.alarm, fall.whole.before) == (12, (4540 * 12, 60000))
    assert not certcp.verify(fall.certificate()).passed
    assert monitor_coverage([4700] * 12 + [4500] * 12, 5000, 0.1, n=999)


def test_a_quiet_log_that_plainly_misses_its_target_is_no_pass():
    assert monitor_coverage([820] * 12, 1000, 0.1, n=19).verdict == "short"
    assert monitor_coverage([820] * 12, 1000, n=19, rank=18)
    assert monitor_coverage([8900] * 12, 10000, 0.1, n=999)
    assert monitor_coverage([7, 8], 10, 0.1).verdict == "inconclusive"


def test_groups_calibrated_at_delta_have_its_rank():
    counts, sizes = {"a": [90], "b": [90]}, {"a": 100, "b": 100}
    due = next(k for k in range(201) if stats.binom.cdf(k - 1, 200, 0.9) >= 0.95)
    terms = {"n": {"a": 200, "b": 200}, "coverage": "90%", "confidence": "95%"}
    found = monitor_coverage(counts, sizes, **terms)
    assert (found.groups["a"].rule.law.k, "at delta itself" in found.details()) == (due, True)
    assert certcp.audit_holdout({"a": 90, "b": 90}, sizes, **terms).groups["a"].rank == due
    stated = monitor_coverage(counts, sizes, rank={"a": 190, "b": due - 1}, **terms)
    assert (stated.groups["a"].rule.law.k, stated.verdict) == (190, "inconclusive")


def test_each_group_may_have_its_own_target():
    found = monitor_coverage({"a": [800], "b": [800]}, {"a": 1000, "b": 1000}, {"a": 0.2, "b": 0.1})
    assert {name: x.verdict for name, x in found.groups.items()} == {"a": "quiet", "b": "alarm"}
    assert not certcp.verify(found.certificate()).passed


def test_a_small_fall_is_found_in_large_periods():
    falls = simulated(40, 0.02, rows=5000)
    assert np.mean([(alarm(x, rows=5000) or 0) >= 12 for x in falls]) >= 0.85
