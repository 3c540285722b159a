"""What is taken for a column of numbers, and what is refused."""

import math

import numpy as np
import pandas as pd
import polars as pl
import pytest

from certcp import InputError
from certcp.inputs.columns import is_column
from certcp.scores.columns import as_finite, as_scores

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


@pytest.mark.parametrize("copies", [1, 4000])
def test_text_is_rounded_to_nearest(copies):
    texts = ["9007199254740993.0000000000000000001", "2.4703282292062328e-324", "+.1E1", " 2.\n"]
    due = [2.0**53 + 2, 5e-324, 1, 2, -math.inf, math.inf]
    texts += ["-Infinity", "1e400"]
    assert as_scores(texts * copies).keys.tolist() == due * copies
    assert as_scores([*texts * copies, "1/4", "5%"]).keys.tolist() == [*due * copies, 0.25, 0.05]


@pytest.mark.parametrize("size", [1, 20_001])
@pytest.mark.parametrize("text", ["1_0", "\u0661", "nan", "", "0x1", "1f", "1e", "1,5"])
def test_text_that_is_no_number(text, size):
    with pytest.raises(InputError, match=rf"^scores\[{size}\]=.* is not a number"):
        as_scores(["1"] * size + [text])


class Tensor:
    """Like another library's array of no dimensions."""

    ndim, dtype = 0, "float32"

    def __array__(self, dtype=None, copy=None):
        return np.array(0.1, np.float32)

    def __getitem__(self, index):
        return self


def test_items_are_kept_as_given():
    items = [0.5, "1", 2, np.float32(3)]
    assert list(map(id, as_scores(items).elements())) == list(map(id, items))


def test_a_masked_array_with_nothing_masked():
    assert as_scores(np.ma.masked_equal([1, 2], 3)).keys.tolist() == [1, 2]


def test_one_value_is_no_column():
    found = list(map(is_column, (np.array(1.0), "12", 1, np.ones(1), [1])))
    assert found == [False, False, False, True, True]


def test_arrays_of_no_dimensions_are_numbers():
    scores = as_scores([Tensor(), np.array(0.1), np.array(0.1), 2])
    assert scores.position(Tensor()) == (0, 3)
    for value in (np.datetime64(1, "ns"), np.clongdouble(1), np.ma.masked):
        with pytest.raises(InputError, match=r"^score (holds|is masked)"):
            scores.position(value)
