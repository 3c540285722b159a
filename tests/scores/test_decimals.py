"""Columns as integers over one denominator."""

from fractions import Fraction

import numpy as np
import pytest

from certcp import InputError, LimitError
from certcp.scores.decimals import common_scale, scaled_integers


@pytest.mark.parametrize(
    ("column", "due"),
    [
        (np.array([0.1, 25], np.float32), ([1, 250], 10)),
        (["1e2", "-3"], ([100, -3], 1)),
        ([Fraction(1, 3), "0.2"], ([5, 3], 15)),
    ],
)
def test_integers_and_their_scale(column, due):
    assert scaled_integers(column, "y") == due


def test_refusals():
    with pytest.raises(InputError, match=r"y\[1\] is infinite"):
        scaled_integers(np.array([1, np.inf]), "y")
    with pytest.raises(InputError, match="shape"):
        scaled_integers(np.empty((0, 2)), "y")


def test_the_limit_on_a_common_denominator():
    assert common_scale([2**10_000, 5**10_000], "y") == 10**10_000
    with pytest.raises(LimitError, match="10,000 digits"):
        common_scale([10**10_000 + 1], "y")
