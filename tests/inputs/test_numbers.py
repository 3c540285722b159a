"""What a number means."""

import math
from decimal import Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from certcp import InputError, LimitError
from certcp.inputs.levels import level
from certcp.inputs.numbers import count, extended, float_above, float_below, to_text

TENTHS = [
    *(0.1, "0.1", " .1 ", "1/10", "10%", "10 %", "1e-1", "+1E-1", Fraction(1, 10), Decimal("0.10")),
    *(np.float64(0.1), np.float32(0.1), np.float16(0.1), np.longdouble("0.1"), np.array(0.1)),
    *(sympy.Rational(1, 10), sympy.Float("0.1", 30), mpmath.mpf("0.1"), 1 - 0.9),
    Fraction(np.int64(1), np.int64(10)),
]


@pytest.mark.parametrize("value", TENTHS, ids=repr)
def test_every_spelling_of_a_tenth(value):
    assert level(value, "alpha") == Fraction(1, 10)
    assert type(level(value, "alpha").numerator) is int


def test_only_a_float_level_is_snapped():
    assert level(0.1 / 3, "alpha") == Fraction(1, 30)
    assert level(repr(1 - 0.9), "alpha") == Fraction("0.09999999999999998")
    assert extended(1 - 0.9, "score") == Fraction("0.09999999999999998")
    assert level(1e-17, "alpha") == Fraction(1, 10**17)
    assert level(1 - 2**-53, "alpha") == Fraction("0.9999999999999999")


def test_print_options_do_not_change_a_meaning():
    with np.printoptions(legacy="1.13"):
        assert extended(np.float32(1.2345678), "score") == Fraction("1.2345678")


@pytest.mark.parametrize(
    "value",
    [0, 1, 95, -0.1, math.nan, math.inf, "nan", "", "abc", "1/0", "0,1", None, [0.1], 1j, True],
)
def test_bad_levels_are_named(value):
    with pytest.raises(InputError, match=r"^alpha=.*; "):
        level(value, "alpha")


@pytest.mark.parametrize(
    "value",
    [
        "1e-999999999",
        "1e-1001",
        "0." + "3" * 1001,
        "1" * 10**6,
        Decimal("1e-99999999"),
        mpmath.mpf("1e-99999999"),
        Fraction(1, 10**9000),
    ],
    ids=range(7),
)
def test_levels_past_the_limit(value):
    with pytest.raises(LimitError, match="limit") as error:
        level(value, "alpha")
    assert len(str(error.value)) < 200


def test_levels_at_the_limit():
    assert level("1e-1000", "alpha") == Fraction(1, 10**1000) == 1 - level("0." + "9" * 1000, "a")


def test_infinities():
    for value in ("Infinity", Decimal("inf"), np.float32("inf"), mpmath.inf, sympy.oo):
        assert extended(value, "score") == math.inf


def test_counts():
    assert [count(x, "n") for x in (7, 7.0, "7", "0.7e1", np.uint8(7), Decimal(7))] == [7] * 6
    for value in (-1, 2.5, "x", math.inf, math.nan, True, None):
        with pytest.raises(InputError, match=r"^n="):
            count(value, "n")


@given(st.one_of(st.fractions(), st.decimals(allow_nan=False, allow_infinity=False).map(Fraction)))
def test_text_reads_back(value):
    assert Fraction(to_text(value)) == value


@given(st.fractions())
def test_floats_either_side(value):
    lower, upper = float_below(value), float_above(value)
    assert Fraction(repr(lower)) <= value <= Fraction(repr(upper))
    assert upper <= math.nextafter(lower, math.inf)
