"""`audit_shift` against its definition, R and SciPy."""

import math
import random
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

import certcp
from certcp import audit_shift
from certcp.shift import law
from tests.shift import plain

FROM_R = {  # ks.test(exact = TRUE) of R 4.2.2: alternative = "greater", and "two.sided".
    (30, 41, 10, 9): (0.6229540572174, 0.9722652924483),
    (200, 150, 7, 12): (0.02663554948559, 0.05232008271058),
    (400, 500, 1, 6): (0.05877948744091, 0.1158916243423),
    (60, 900, 25, 11): (0.0683339609326, 0.1370583726043),
}


def normal(n, mean=0.0):
    return np.random.default_rng(n).normal(mean, size=n)


@pytest.mark.parametrize(("n", "m", "width", "move"), FROM_R)
def test_tied_scores_get_the_p_values_of_r(n, m, width, move):
    old = np.arange(1, n + 1) * 37 % 101 // width
    new = (np.arange(1, m + 1) * 53 % 103 + move) // width
    found = [float(audit_shift(old, new, two_sided=x).p_value) for x in (False, True)]
    assert found == pytest.approx(FROM_R[n, m, width, move], rel=1e-9)


@pytest.mark.parametrize(("n", "m", "mean"), [(40, 55, 0.4), (300, 410, 0.1), (500, 500, 1.2)])
@pytest.mark.parametrize("alternative", ["greater", "less", "two-sided"])
def test_untied_scores_get_the_p_values_of_scipy(n, m, mean, alternative):
    old, new = normal(n), np.random.default_rng(1).normal(mean, size=m)
    due = stats.ks_2samp(old, new, alternative, method="exact")
    sides = {"two_sided": alternative == "two-sided", "higher_is_better": alternative == "less"}
    shift = audit_shift(old, new, **sides)
    assert float(shift.statistic) == pytest.approx(due.statistic, abs=1e-12)
    assert float(shift.p_value) == pytest.approx(due.pvalue, rel=1e-9, abs=0)


def test_any_kind_of_number_is_compared_exactly():
    rng, hair = random.Random(0), Fraction(1, 10**30)
    values = [
        -math.inf,
        Fraction(1, 10),
        Fraction(1, 10) + hair,
        2**60,
        2**60 + 1,
        10**400,
        math.inf,
    ]
    spellings = [[-math.inf], [0.1, "0.10", Decimal("0.1")], *([x] for x in values[2:])]
    for _ in range(60):
        places = [rng.choices(range(len(values)), k=rng.randint(1, 5)) for _ in range(2)]
        shift = audit_shift(*([rng.choice(spellings[i]) for i in x] for x in places))
        assert shift.p_value == plain.by_enumeration(*places, False)
        assert shift.statistic == plain.statistic(*places, False)
        assert [sum(values[i] <= shift.threshold for i in x) for x in places] == [*shift.gap[:2]]


def test_a_p_value_equal_to_the_significance_is_a_shift():
    old, new = [0] * 1900, [0] * 99 + [1]
    shift = audit_shift(old, new)
    assert (shift.p_value, shift.verdict, shift.method) == (Fraction(1, 20), "shifted", "exact")
    lower = audit_shift(old, new, significance=Fraction(1, 20) - Fraction(1, 10**40))
    assert lower.verdict == "consistent"
    assert [bool(certcp.verify(*x.certificate())) for x in (shift, lower)] == [False, True]


def test_past_the_limit_a_bound_stands_in_and_the_report_says_so(monkeypatch):
    old, new = normal(900), normal(1100, 0.05)
    counted = audit_shift(old, new, significance=1e-6)
    monkeypatch.setattr(law, "MAX_FLOAT_WORK", 0)
    bounded = audit_shift(old, new, significance=1e-6)
    assert (counted.method, bounded.method) == ("enclosed", "bounded")
    assert counted.p_value < bounded.p_value < counted.p_value * Fraction(5, 4)
    assert "proved bound" in bounded.details()
    assert certcp.verify(*bounded.certificate())["test"] == "bound"


def test_samples_that_do_not_overlap_have_a_tiny_p_value():
    shift = audit_shift(range(3000), range(3000, 7000), significance="1e-900")
    assert Fraction(1, math.comb(7000, 3000)) <= shift.p_value < Fraction(1, 10**1000)
    assert (shift.verdict, shift.statistic, shift.threshold) == ("shifted", 1, 2999)
    assert not certcp.verify(*shift.certificate())


def test_a_tolerance_passes_only_a_small_shift():
    old, new = np.arange(50_000), np.arange(50_000) + 1500
    verdicts = [audit_shift(old, new, tolerance=x).verdict for x in (0, 0.017, 0.018, "3%")]
    assert verdicts == ["shifted", "shifted", "consistent", "consistent"]
    assert "Chance does not explain" in str(audit_shift(old, new, tolerance=0.02))
    shift, margin = audit_shift(old, new), 2 * math.sqrt(math.log(40) / 100_000)
    assert float(shift.shift_lower) == pytest.approx(0.03 - margin)
    assert float(shift.shift_upper) == pytest.approx(0.03 + margin)


@pytest.mark.parametrize(
    ("n", "m", "options", "verdict"),
    [
        (3, 3, {}, "shifted"),
        (3, 3, {"two_sided": True}, "inconclusive"),
        (18, 1, {}, "inconclusive"),
        (19, 1, {}, "shifted"),
        (1000, 2, {"tolerance": 0.02}, "inconclusive"),
        (1000, 3, {"tolerance": 0.02}, "shifted"),
    ],
)
def test_a_test_that_could_not_fail_is_no_pass(n, m, options, verdict):
    shift = audit_shift(range(n), range(n, n + m), **options)
    assert shift.verdict == verdict
    assert (shift.certificate() is None) == (verdict == "inconclusive")


def test_smaller_scores_pass_one_side_with_a_word_and_fail_two():
    old, new = normal(800), normal(900, -0.6)
    assert audit_shift(old, new)
    assert "new values are smaller" in str(audit_shift(old, new))
    assert "coverage has risen" in str(audit_shift(old, new, two_sided=True))
    assert "coverage has fallen" in str(audit_shift(old, new, higher_is_better=True))


def test_samples_that_were_saved_differently_are_doubted():
    tenths = np.random.default_rng(0).integers(1, 8, size=(2, 2000)) / 10
    fine = np.abs(normal(20_000))
    for old, new in (
        (tenths[0], tenths[1].astype(np.float32).astype(float)),
        (fine[:10_000].round(1), fine[10_000:]),
    ):
        assert audit_shift(old, new).verdict == "inconclusive"
        assert audit_shift(old, new, literal=True).verdict == "shifted"
        assert audit_shift(old, new + 1).verdict == "shifted"
    assert audit_shift(tenths[0], tenths[1].astype(np.float32))


@pytest.mark.parametrize(
    ("new", "options", "words"),
    [
        ([], {}, "new is empty"),
        ([1, math.nan], {}, r"new\[1\] is NaN"),
        ([1], {"tolerance": 2}, "two points"),
        ([1], {"tolerance": 1}, "under 1"),
        ([1], {"significance": 0}, "strictly between"),
        ([1], {"two_sided": "no"}, "two_sided"),
    ],
)
def test_bad_input_is_named(new, options, words):
    with pytest.raises(certcp.InputError, match=words):
        audit_shift([1, 2], new, **options)


@pytest.mark.parametrize("two_sided", [False, True])
@pytest.mark.parametrize(("n", "m", "places"), [(300, 700, 9), (900, 250, 1)])
def test_the_checker_turns_where_the_p_value_lies(n, m, places, two_sided):
    old, new = normal(n).round(places), normal(m, 0.15).round(places)
    p = audit_shift(old, new, two_sided=two_sided).p_value
    for step, passes in ((1, False), (-1, True)):
        level = Decimal(f"{float(p) * (1 + step * 1e-8):.11e}")
        shift = audit_shift(old, new, two_sided=two_sided, significance=level)
        assert bool(shift) == bool(certcp.verify(*shift.certificate())) == passes


def test_ties_that_both_samples_have_raise_no_doubt():
    rng = np.random.default_rng(0)
    leaves = rng.random(40)
    for draw in (
        lambda: rng.choice(leaves, 600),
        lambda: rng.poisson(6, 600),
        lambda: np.maximum(rng.normal(size=600), 0),
        lambda: np.repeat(np.arange(20), 30),
    ):
        assert not any(audit_shift(draw(), draw() + move).doubts for move in (0, 0, 0, 0, 3))
