"""Walks and sweeps: their guards and stated bounds, and guesses good enough to keep them quick."""

import math
from fractions import Fraction
from itertools import product
from statistics import NormalDist

import numpy as np
import pytest
from scipy.special import betainc, gammaincinv, log_ndtr

from certcp.binomial import sweep as sweeps
from certcp.binomial.float_arrays import ARRAYS
from certcp.binomial.float_tails import NORMAL_VARIANCE, Unit, rate_of, unit_of
from certcp.binomial.quantile_search import (
    DIAGONAL,
    MISSES,
    TRIALS,
    is_wide,
    target_of,
    try_position,
)
from certcp.binomial.tails import lower_tail
from certcp.exact.floats import SCALARS
from tests import oracles

every_walk = pytest.mark.parametrize("walk", [MISSES, TRIALS, DIAGONAL], ids=["j", "n", "both"])


def line(walk, j, n):
    """(fixed, position) at this point."""
    return map(float, {MISSES: (n, j), TRIALS: (j, -n), DIAGONAL: (n - j, j)}[walk])


def test_the_normal_bound_is_not_used_on_a_narrow_law():
    for top in (1, 50, 99):
        narrow = math.floor(NORMAL_VARIANCE * 100**2 / (top * (100 - top)))
        assert not is_wide(float(narrow), rate_of(top, 100))
        assert is_wide(narrow * 1.01, rate_of(top, 100))


def test_the_score_of_a_target_below_every_float():
    assert log_ndtr(target_of(1, 10**400).z) == pytest.approx(-400 * math.log(10), abs=0.01)


@every_walk
def test_a_guess_is_right_to_the_order_of_its_expansion(walk):
    """The incomplete beta function extends the tail to points that are not whole."""
    for top, z in product((1, 4, 8), (-3.0, -1.5, -0.3)):
        rate, n = rate_of(top, 10), 10**7 // (top * (10 - top))  # A variance of 10^5
        fixed, _ = line(walk, n * top // 10, n)
        guess = walk.guess(SCALARS, fixed, rate, z)
        ends = (walk.point(fixed, guess + step) for step in (-2e-5, 2e-5))
        lower, upper = (betainc(n - j, j + 1, rate.q) for j, n in ends)
        assert lower < NormalDist().cdf(z) < upper, (top, z)


def test_a_guess_at_a_rare_event_follows_the_gamma_law():
    for z in (-3.0, -1.5, -0.3):
        guess = -TRIALS.guess(SCALARS, 399.0, rate_of(1, 10**12), z) / 10**12
        assert guess == pytest.approx(gammaincinv(400, NormalDist().cdf(-z)), abs=1e-6)


@every_walk
def test_a_clamped_position_lies_below_the_mean_and_within_the_limit(walk):
    for p, fixed in product((Fraction(1, 4), Fraction(9, 10)), (1.0, 12.0, 2e14)):
        rate = rate_of(*p.as_integer_ratio())
        (j0, n0), (j1, n1) = (
            map(int, walk.point(fixed, walk.clamp(SCALARS, fixed, rate, far)))
            for far in (-1e30, 1e30)
        )
        assert n0 == 10**15 if walk is TRIALS else j0 == 0
        assert n1 == 10**15 or (n1 <= 10**15 and 0 < n1 * p - j1 < 2)


@every_walk
def test_a_miss_by_a_few_steps_is_corrected_and_then_confirmed(walk):
    p, (fixed, crossing) = Fraction(2, 5), line(walk, 60, 200)
    points = (map(int, walk.point(fixed, crossing + step)) for step in (0, 1))
    target = sum(1 - oracles.tail(n, j + 1, p) for j, n in points) / 2
    levels = rate_of(2, 5), unit_of(*target.as_integer_ratio()), 2.0**-6
    for miss in (-2, -1, 0, 1, 2):
        assert try_position(SCALARS, walk, fixed, crossing + miss, *levels) == (not miss, crossing)


def test_a_confirmed_position_stays_though_the_secant_rounds_to_the_next():
    n, j, p = 10**15, 9 * 10**14 - 3 * 10**7, Fraction(9, 10)
    here, there = (Fraction(lower_tail(j + step, n, p).bounds(20)[0]) for step in (0, 1))
    levels = rate_of(9, 10), unit_of(*((here + 49 * there) / 50).as_integer_ratio()), 0.0
    found = try_position(ARRAYS, MISSES, np.full(2, 1e15), np.array([j, j - 5.0]), *levels)
    assert (found[0].tolist(), found[1][0]) == ([True, False], j)


def test_a_target_just_below_the_first_mass_has_no_crossing():
    assert try_position(SCALARS, MISSES, 4.0, 0.0, rate_of(1, 2), unit_of(1, 17), 0.0) == (True, -1)


def is_proved(monkeypatch, crossing=5, upper=2.0, error=0.0, unit_roundoff=0.0):
    """A lane of four sizes from n = 11 at p = 3/4, where K is 1/3 and F / K from 2 to `upper`."""
    enclosure = [np.array([x]) for x in (1 / 3, 2.0, upper, error)]
    monkeypatch.setattr(sweeps, "by_fraction", lambda *_: enclosure)
    monkeypatch.setattr(sweeps, "U", unit_roundoff)
    _, [proved] = sweeps.sweep(np.array([11]), np.array([crossing]), 4, rate_of(3, 4), Unit(1, 0))
    return proved


def test_a_lane_is_proved_only_from_a_crossing_below_the_mean_and_with_a_small_error(monkeypatch):
    assert [is_proved(monkeypatch, crossing=j) for j in (-1, 0, 8, 9)] == [False, True, True, False]
    assert [is_proved(monkeypatch, error=x / 1024) for x in (0.999, 1)] == [True, False]


def test_a_lane_is_proved_up_to_the_stated_bound_and_no_further(monkeypatch):
    """The formulas of tail-steps and float-sweep, with a roundoff large enough to be seen."""
    tail, kernel, a, calls, changes = 2 / 3, 1 / 3, 6, [], []
    for n in (11, 12, 13):
        calls.append(tail + kernel / a - 1)
        assert calls[-1] < 0  # So j rises.
        changes.append(kernel / a)
        tail, kernel, a = tail + kernel / a, kernel * 0.75 * (n + 1) / a, a + 1
    error, u = 1e-4, 1e-5
    start_error = -max(calls) / 2 - (sum(changes) + 1) * (error + 4 * (5 + 3) * u) - 2 * 4 * u
    upper = (3 * start_error + 2 * (1 - error)) / (1 + error)
    assert is_proved(monkeypatch, 5, upper - 1e-9, error, u)
    assert not is_proved(monkeypatch, 5, upper + 1e-9, error, u)
