"""What localized methods take as covariates and as a bandwidth."""

import math
from fractions import Fraction

import numpy as np
import pytest

from certcp import InputError
from certcp.inputs.covariates import as_bandwidth, check_width, covariate_row, covariate_rows

PAST = math.nextafter(1e100, math.inf)


@pytest.mark.parametrize(
    "given", [[1, 2], [[1], [2]], ["1", "2"], [Fraction(1), 2], np.array([1, 2], np.float32)]
)
def test_one_column_is_one_covariate(given):
    rows = covariate_rows(given, 2)
    assert (rows.tolist(), rows.dtype) == ([[1], [2]], np.float64)


@pytest.mark.parametrize(
    ("given", "row"), [(3, [3]), ([3, 4], [3, 4]), ([[3, 4]], [3, 4]), (np.ones((1, 1, 2)), [1, 1])]
)
def test_one_case_may_come_in_any_flat_shape(given, row):
    assert covariate_row(given) == row


def test_the_limits_themselves_are_taken():
    assert covariate_rows([[-1e100, 1e100]], 1).tolist() == [[-1e100, 1e100]]
    assert covariate_row([-1e100, 1e100]) == [-1e100, 1e100]
    assert [as_bandwidth(x) for x in ("1e-100", "1e100")] == [1e-100, 1e100]


@pytest.mark.parametrize("value", [PAST, -PAST, math.inf, math.nan])
def test_an_unusable_covariate_is_named(value):
    with pytest.raises(InputError, match=r"X\[1, 0\] is"):
        covariate_rows([[0, 0], [value, value]], 2)
    with pytest.raises(InputError, match=r"x\[1\] is"):
        covariate_row([0, value])


@pytest.mark.parametrize("value", [PAST, math.nextafter(1e-100, 0), 0, -1, 10**400])
def test_a_bandwidth_past_the_limits_is_refused(value):
    with pytest.raises(InputError, match="not usable"):
        as_bandwidth(value)


@pytest.mark.parametrize("shape", [(), (3,), (3, 1), (2, 0), (2, 1, 1)])
def test_rows_of_another_shape_are_refused(shape):
    with pytest.raises(InputError, match="has shape"):
        covariate_rows(np.zeros(shape), 2)


@pytest.mark.parametrize("shape", [(0,), (1, 0), (2, 1), (2, 2)])
def test_anything_but_one_case_is_refused(shape):
    with pytest.raises(InputError, match="has shape"):
        covariate_row(np.zeros(shape))


@pytest.mark.parametrize(
    "given",
    [
        {0: 1},
        np.ma.masked_equal([1.0, 2.0], 2),
        np.array([1j]),
        np.array(["2020"], "datetime64[Y]"),
        ["one"],
        [10**400],
        [[1], [1, 2]],
    ],
)
def test_values_that_are_not_real_numbers_are_refused(given):
    with pytest.raises(InputError, match="not an array of real numbers"):
        covariate_row(given)


def test_missing_covariates_are_refused():
    with pytest.raises(InputError, match="X is missing"):
        covariate_rows(None, 1)


@pytest.mark.parametrize("width", [1, 3])
def test_the_number_of_covariates_cannot_change(width):
    check_width(2, 2)
    with pytest.raises(InputError, match="earlier cases have 2"):
        check_width(width, 2)
