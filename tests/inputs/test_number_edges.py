"""Numbers at the limits of the door, and other libraries' numbers."""

from fractions import Fraction

import mpmath
import numpy as np
import pytest

from certcp import InputError, LimitError
from certcp.inputs.numbers import extended


def test_no_numpy_integer_stays_inside_a_fraction():
    for value in (Fraction(np.int64(3)), Fraction(np.int64(3), np.int64(7))):
        assert list(map(type, extended(value, "x").as_integer_ratio())) == [int, int]


def test_an_array_of_one_number_is_no_number():
    with pytest.raises(InputError, match="is not a number"):
        extended(np.ones(1), "x")


def test_text_at_the_limits():
    assert extended("9" * 4000, "x") == 10**4000 - 1
    assert extended("1e-5000", "x") == Fraction(1, 10**5000)
    for text in ("9" * 4001, "1e5001"):
        with pytest.raises(LimitError):
            extended(text, "x")


def test_an_mpmath_float_means_its_shortest_decimal():
    assert extended(mpmath.mpf("0.123"), "x") == Fraction(123, 1000)
    with mpmath.workprec(4):
        assert extended(mpmath.mpf("0.3"), "x") == Fraction(3, 10)
