"""The float rung keeps the guards and the constants that its proofs state.

Each bound has slack, so no sample would notice a margin being spent. These tests read it off.
"""

import math
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

import certcp
from certcp.binomial import float_arrays
from certcp.binomial.float_arrays import exact_integers, tail_bounds
from certcp.binomial.float_tails import (
    Rate,
    Unit,
    by_fraction,
    by_normal,
    in_range,
    rate_of,
    unit_of,
)
from certcp.exact.floats import SCALARS
from certcp.inputs.levels import level
from tests.soundness import integers

U, ONE = 2.0**-53, Unit(1.0, 0.0)


def closely(value):
    return pytest.approx(value, rel=1e-9, abs=0)


def bounds(counts, n, p, accuracy, unit=ONE):
    j = np.array(counts, float)
    rate, cells = rate_of(*p.as_integer_ratio()), np.ones(len(j))
    return tail_bounds(j, n * cells, rate, unit, accuracy * cells)


def test_the_limit_on_levels_counts_significant_digits():
    longest = Fraction(10**1000 - 1, 10**1999)
    assert level(longest, "alpha") == longest
    for past in (Fraction(10**1000, 10**1001 + 1), Fraction(1, 10**1000 + 1)):
        with pytest.raises(certcp.LimitError):
            level(past, "alpha")


def test_the_range_of_rates():
    edge = 2.0**-200
    for small in (edge, math.nextafter(edge, 0)):
        assert in_range(Rate(small, 1.0, 0.0)) == in_range(Rate(1.0, small, 0.0)) == (small == edge)


@pytest.mark.parametrize("terms", [4, 12])
def test_the_stated_error_of_the_fraction(terms):
    j, n, kit = 400, 1000, SCALARS._replace(patience=terms)
    kernel = (n - j) * math.comb(n, j) / 2 ** (n + 1)
    exponent = math.log(kernel / math.sqrt((j + 1) * (n - j) / (math.tau * (n + 1))))
    *_, error = by_fraction(kit, float(j), float(n), rate_of(1, 2), 100.0, ONE, -1.0)
    assert error == closely((20 * terms + 160 + 256 * abs(exponent)) * U)


def test_arrays_use_the_normal_bound_only_where_it_is_proved(monkeypatch):
    used = []

    def spy(kit, n, rate, gap, tangent):
        used.extend(zip(gap, tangent.z, strict=True))
        return by_normal(kit, n, rate, gap, tangent)

    monkeypatch.setattr(float_arrays, "by_normal", spy)
    bounds(range(1599), 1599, Fraction(1, 2), 1e9)
    assert not used
    bounds(range(1600), 1600, Fraction(1, 2), 1e9)
    assert used == [(800 - j, (j + 0.5 - 800) / 20) for j in range(720, 880)]


@pytest.mark.parametrize(("n", "accuracy"), [(30, 1e-9), (2500, 1e-9), (2500, 1e-2)])
def test_bounds_are_as_tight_as_asked_on_both_sides_of_the_mean(n, accuracy):
    p, unit = Fraction(3, 10), Fraction(7, 8) / 5
    weights, counts = list(integers.weights(n, p)), range(n // 5, 2 * n // 5)
    found = bounds(counts, n, p, accuracy, unit_of(*unit.as_integer_ratio()))
    for j, lower, upper in zip(counts, *found, strict=True):
        tail = weights[j] / 10**n / unit
        assert lower < tail < upper < lower * (1 + 2 * accuracy)


def test_the_stated_margins_of_a_mirrored_tail(monkeypatch):
    """4 U for the centre and radius, and 8 U for the ends, once 1 - F is cut to 1."""
    ends = np.array([0.25, 0.5]), np.array([0.25, np.inf])
    monkeypatch.setattr(float_arrays, "_by_fraction", lambda *_: ends)
    lower, upper = bounds([8, 8], 10, Fraction(1, 2), 1e-9)
    assert lower.tolist() == [0.75 - 12 * U, 0]
    assert upper.tolist() == [0.75 + 12 * U, 0.5 + 12 * U]
    monkeypatch.setattr(float_arrays, "_in_unit", lambda centre, radius, _: (centre, radius))
    centre, radius = bounds([8, 8], 10, Fraction(1, 2), 1e-9)
    assert (centre[1], radius[1]) == (0.25, 0.25 + 4 * U)


def test_a_saturated_kernel_gives_only_the_bound_that_stays_true():
    for power, n in product((600, 690, 710, 3000), (4, 10**4)):
        [lower], [upper] = bounds([n // 2 - 1], n, Fraction(1, 2), 1e-9, Unit(1.0, -float(power)))
        tail = (1 - Fraction(math.comb(n, n // 2), 2**n)) / 2 * 2**power
        assert 0 < float(lower) <= tail <= float(upper)
        [lower], [upper] = bounds([0], power, Fraction(1, 2), 1e-9)
        assert float(lower) <= Fraction(1, 2**power) <= float(upper) < 1e-150


def test_integers_leave_64_bits_before_a_product_overflows():
    for value in (2**31 - 2, 2**31 - 1, 2**31, 2**32 - 2):
        products = (exact_integers(np.array([value]), Fraction(1, 2**32)) + 1) * 2**32
        assert products.tolist() == [(value + 1) << 32]
