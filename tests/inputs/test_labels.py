"""Columns of labels, and the rows of each group."""

import math
import random
from datetime import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest

from certcp import InputError
from certcp.inputs.labels import as_labels, group_members

FORMS = [
    *(list, iter, np.array, pd.Series, pl.Series, pd.Categorical),
    lambda x: np.array(x)[:, None],
    lambda x: pd.DataFrame({"g": x}),
    lambda x: pl.DataFrame({"g": x}),
]
CHOICES = [[7, -2, 0, 3], [5, 6], [10**15, -(10**15), 1], ["b", "a", ""], [0.5, 2.0], [True, False]]


def assert_members(column, labels):
    found = group_members(column, len(labels))
    due = {x: [i for i, label in enumerate(labels) if label == x] for x in dict.fromkeys(labels)}
    assert repr([(x, rows.tolist()) for x, rows in found.items()]) == repr(list(due.items()))


@pytest.mark.parametrize("form", FORMS)
def test_groups_come_in_order_of_first_appearance(form):
    for choices in CHOICES:
        for size in (0, 1, 40):
            labels = random.Random(size).choices(choices, k=size)
            assert_members(form(labels), labels)
            assert as_labels(form(labels), "y") == labels


def test_integers_at_the_ends_of_their_type():
    for kind, start, size in ((np.int8, -128, 256), (np.uint64, 2**63 - 1, 2), (np.int16, 0, 257)):
        labels = list(range(start, start + size))[::-1] * 2
        assert_members(np.array(labels, kind), labels)
    assert_members(pl.Series([2**100, 1], dtype=pl.Int128), [2**100, 1])
    assert_members(np.full(3, 2**63, np.uint64), [2**63] * 3)


def test_polars_times_stay_times():
    times = [datetime(2020, 1, 2), datetime(2020, 1, 1)]
    assert_members(pl.Series(times, dtype=pl.Datetime("ns")), times)


@pytest.mark.parametrize(
    "labels",
    [
        *(["a", missing, None] for missing in (None, math.nan, pd.NA, pd.NaT, [], (1, []))),
        np.array([1, math.nan, 2]),
        np.ma.masked_equal([1, 2, 3], 2),
        pd.Series(["a", None, "b"], dtype="string"),
        pd.Series(["a", [], "b"]),
        pl.Series([1, None, 2]),
    ],
    ids=range(11),
)
def test_the_first_missing_label_is_named(labels):
    with pytest.raises(InputError, match=r"^groups\[1\]"):
        group_members(labels, 3)
    with pytest.raises(InputError, match=r"^y\[1\]"):
        as_labels(labels, "y")


@pytest.mark.parametrize("labels", ["ab", {"a", "b"}, {0: "a", 1: "b"}, pd.DataFrame(np.eye(2))])
def test_what_holds_no_label_for_each_row(labels):
    with pytest.raises(InputError, match=r"^groups.*(not a column|whole data frame)"):
        group_members(labels, 2)
