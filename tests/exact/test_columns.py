"""What is taken for a column of numbers, and what is refused."""

import math

import numpy as np
import pandas as pd
import polars as pl
import pytest

from certcp import InputError
from certcp.exact.scores import as_finite, as_scores

TABLE = {"y": [1.5, 2.5], "pred": [1, 2]}


@pytest.mark.parametrize(
    ("column", "words"),
    [
        (pl.LazyFrame(TABLE), r"is a LazyFrame.*\.collect\(\)"),
        (pl.DataFrame(TABLE), r"is a whole data frame.*'y', 'pred'"),
        (pd.DataFrame(TABLE), r"is a whole data frame.*'y', 'pred'"),
        (np.ones((1, 2)), r"has shape \(1, 2\)"),
        (np.ones((2, 1, 1)), r"has shape \(2, 1, 1\)"),
        (np.array(1.0), r"has shape \(\)"),
    ],
    ids=range(6),
)
def test_the_cause_is_named(column, words):
    with pytest.raises(InputError, match=f"^scores {words}"):
        as_scores(column)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_frame_of_one_column_is_that_column(frame):
    assert as_scores(frame({"score": [3, 2**60 + 1]})).keys.tolist() == [3, 2**60 + 1]


def test_finite_numbers_may_lie_past_the_range_of_floats():
    assert as_finite([1, "1e400"], "y").exact(1) == 10**400
    with pytest.raises(InputError, match=r"^y\[2\] is infinite"):
        as_finite([1, "1e400", -math.inf], "y")
    with pytest.raises(InputError, match=r"^line 3: 'y' must be finite and below 1e308"):
        as_finite([1, "1e400"], "y", lambda row: f"line {row + 2}", floats=True)
