"""The checker's enclosures, at precisions so low that one rounding the wrong way shows."""

import math
from fractions import Fraction
from itertools import product

import pytest

from certcp import checker
from certcp.binomial.tails import Mass
from tests import oracles

RATES = [Fraction(1, 10), Fraction(1, 2), Fraction(5, 7), Fraction(99, 100)]
POINTS = [(j, n, p) for n in (1, 2, 3, 5, 8, 13) for j in range(n) for p in RATES]


def exact_mass(j, n, p):
    return math.comb(n, j) * p**j * (1 - p) ** (n - j)


def exact_tail(j, n, p):
    return 1 - oracles.tail(n, j + 1, p)


def test_a_mass_is_rounded_outward_at_every_scale():
    for (j, n, p), scale in product(POINTS[::3], (0, 3, 20, 100)):
        low, high = checker.mass(j, n, *p.as_integer_ratio(), 64, scale)
        assert low <= exact_mass(j, n, p) * 2**scale <= high


@pytest.mark.parametrize(("j", "n"), [(0, 1), (2, 5), (175, 351), (176, 353), (10**18, 3 * 10**18)])
def test_a_mass_has_all_its_slack_and_needs_almost_none(j, n):
    low, high = (Fraction(x, 2**600) for x in checker.mass(j, n, 1, 3, 64, 600))
    centre, slack = (low + high) / 2, (high - low) / 2
    assert abs(slack / centre * 2**64 - 1) < Fraction(1, 2**50)
    assert centre - slack / 2**12 < Mass(j, n, Fraction(1, 3)) < centre + slack / 2**12


def test_sums_that_have_nothing_to_round_are_exact():
    assert checker.log_ratio(1, 1, 176) == 0
    one, slack = 2**176, 2**112
    assert checker.mass(0, 0, 1, 2, 64, 176) == (one - slack, one + slack + 1)


def test_stirlings_series_stops_only_at_a_term_under_two_units(monkeypatch):
    def total(*terms):
        ratios = [(term * 200 ** (2 * i + 1), 1) for i, term in enumerate(terms)]
        monkeypatch.setattr(checker, "stirling_coefficients", lambda _: ratios)
        return checker.stirling(200, 176)

    assert total(5, -2, 3, 2, -1, 9) == total() + 8


def test_a_level_near_one_is_resolved():
    tails, gap = [(1999, 2000, RATES[0])], RATES[0] ** 2000  # The tail is 1 - gap.
    assert [checker.side(tails, 1 - x, 32) for x in (2 * gap, gap / 2)] == [1, -1]


def test_a_deviate_is_bounded_just_where_its_proof_holds():
    half, hair = Fraction(1, 2), Fraction(1, 10**9)
    inside = [(31, 63, half), (31, 63, Fraction(5, 8)), (31, 63, Fraction(3, 8))]  # s = 4.
    outside = [(30, 63, half), (31, 63, inside[1][2] + hair), (31, 63, inside[2][2] - hair)]
    assert all(type(bound) is int for tail in inside for bound in checker.deviate(tail))
    assert all(checker.deviate(tail) == (-math.inf, math.inf) for tail in outside)


def test_a_precedent_must_hold_for_both_tails():
    precedents = checker.KnownTails(None)
    precedents.under = precedents.over = [(1, 8), (5, 2)]
    for point, sign in {(2, 9): -1, (6, 3): -1, (0, 7): 1, (4, 1): 1, (2, 3): 0, (6, 1): 0}.items():
        assert precedents.recall(point, point) == sign
    assert precedents.recall((0, 7), (2, 9)) == 0


def test_the_recurrence_is_rounded_outward(monkeypatch):
    def tightest(j, n, a, b, _, scale):
        value = exact_mass(j, n, Fraction(a, b)) * 2**scale
        return math.floor(value), math.ceil(value)

    monkeypatch.setattr(checker, "mass", tightest)
    for depth in (0, 1, 2, 20):
        monkeypatch.setattr(checker, "depth", lambda *_, depth=depth: depth)
        for tail, (bits, scale) in product(POINTS, [(-32, 40), (-29, 40), (32, 4), (32, 8)]):
            low, high = checker.enclose(tail, bits, scale)
            assert low <= exact_tail(*tail) * 2**scale <= high, (tail, depth, bits, scale)


def test_bounds_that_touch_a_level_decide_nothing(monkeypatch):
    level = Fraction(1, 4)
    rule, (scale, floor) = checker.TableRule(level, level), checker.mark(level, 32)
    assert floor == level * 2**scale
    for (low, high), sign in {(-1, -1): -1, (-1, 0): 0, (0, 0): 0, (0, 1): 0, (1, 1): 1}.items():
        bounds = floor + low, floor + high
        monkeypatch.setattr(checker, "enclose", lambda *_, bounds=bounds: bounds)
        rule.bounds = (0, 0, *bounds)
        assert checker.side([POINTS[0]], level, 32) == rule.walk(0, 0) == sign


def test_one_step_of_a_walk_is_rounded_outward():
    for (j, n, p), (up, on), one in product(POINTS, [(0, 1), (1, 0)], (2**5, 2**30)):
        rule = checker.TableRule(p, p)
        values = exact_mass(j, n, p) * one, exact_tail(j, n, p) * one
        rule.j, rule.n = j, n
        rule.bounds = tuple(f(x) for x in values for f in (math.floor, math.ceil))
        rule.walk(j + up, n + on)
        least, most, low, high = rule.bounds
        assert all(type(x) is int for x in rule.bounds)
        assert max(most - least, high - low) < 2**11
        assert least <= exact_mass(j + up, n + on, p) * one <= most
        assert low <= exact_tail(j + up, n + on, p) * one <= high


@pytest.mark.parametrize("delta", ["1/20", "1/2", "0.7"])
def test_a_rule_may_be_asked_in_any_order(delta):
    alpha, delta = Fraction(2, 5), Fraction(delta)
    rule = checker.TableRule(alpha, delta)
    for n in (3, 1, 2, 150, 149, 151, 190, 100, 400, 5, 401):
        k = oracles.rank(n, alpha, delta)
        for other in (k + 2, k - 1, k, k - 3, k + 1, 0, n + 1):
            assert rule.suffices(n, other) == (other >= k)


def test_only_the_middle_of_a_symmetric_law_is_known_at_every_size():
    half, n = Fraction(1, 2), 10**6 + 1
    assert checker.exactly((n // 2, n, half)) == half
    for tail in ((n // 2 - 1, n, half), (n // 2, n + 1, half), (n // 2, n, RATES[0])):
        assert checker.exactly(tail) is None
