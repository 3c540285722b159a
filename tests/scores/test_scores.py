"""Orders and counts of every kind of column, against sorted fractions."""

import math
import random
from bisect import bisect_left, bisect_right
from decimal import Decimal
from fractions import Fraction
from itertools import product

import numpy as np
import polars as pl
import pytest

from certcp import InputError
from certcp.inputs.matrices import as_matrix
from certcp.scores.columns import Listed, Scores, as_scores
from certcp.scores.derived import Enclosed
from certcp.scores.formulas import AS_WRITTEN
from certcp.scores.nearest_floats import given, given_array, key_of, meaning
from tests.scores.formulas import overshoots, residuals

HAIR = Fraction(1, 10**30)
TEXTS = ["-inf", "-1e400", "-1e39", "-0.7", "-1e-400", "0", "1e-320", "1e-45", "6e-8", "0.1", "0.7"]
TEXTS += ["0.1", "1", "2", "2048", "9007199254740992", "1e18", "1.7976931348623157e308", "inf"]


def exact(score):
    return float(score) if "inf" in str(score) else Fraction(str(score))


def floats(kind):
    with np.errstate(all="ignore"):
        centres = np.array([x for x in TEXTS if "e400" not in x and "e-400" not in x], float)
        centres = centres.astype(kind)
        return np.concatenate([centres, *(np.nextafter(centres, kind(x)) for x in (-9e3, 9e3))])


def columns():
    rng = random.Random(0)
    near = [Fraction(x) + step * HAIR for x in TEXTS[1:-1] for step in (1, 0, -1)]
    mixed = [0.1, Fraction(0.1), np.float32(0.1), Fraction(float(np.float32(0.1))), Decimal("0.7")]
    whole = [x + step for x in (0, 2048, 2**53, -(2**53), 10**18) for step in (-1, 0, 1)]
    for column in (TEXTS, near, mixed * 2, whole, [0.1], [], [0.1, Fraction(0.1)]):
        yield rng.sample(column, len(column))
    yield from map(floats, (np.float16, np.float32, np.float64))
    yield np.array(["0.1", "0.7", "0.1000000000000000001", "0.6999999999999999999"], np.longdouble)


COLUMNS = [(as_scores(column), list(map(exact, column))) for column in columns()]
Y, F = ["1e20", "0.3", "0.8", "1e308", "0.2", "0.3"], ["1e20", "0.2", "0.1", "-1e308", "0.1", "0.2"]
Y[0], G = "100000000000000000000.7", ["1e21", "0.2", "0.1", "0", "0.3", "1"]
COLUMNS += [
    (
        residuals(as_scores(Y), as_scores(F), None, signed=False),
        [abs(exact(y) - exact(f)) for y, f in zip(Y, F, strict=True)],
    ),
    (
        overshoots(*map(as_scores, (Y, F, G))),
        [max(f - y, y - g) for y, f, g in zip(*(map(exact, x) for x in (Y, F, G)), strict=True)],
    ),
]


@pytest.mark.parametrize(("scores", "values"), COLUMNS, ids=range(len(COLUMNS)))
def test_orders_and_counts(scores, values):
    ordered, n = sorted(values), len(values)
    assert [values[i] for i in scores.ascending()] == ordered
    found = [exact(scores.order_statistic(k)) for k in range(n + 2)]
    assert found == [-math.inf, *ordered, math.inf]
    distinct, codes = scores.distinct(np.arange(n))
    assert [distinct[code] for code in codes] == values
    assert list(map(meaning, scores.float_keys())) == values
    for tests, asked in COLUMNS:
        due = [(bisect_left(ordered, x), bisect_right(ordered, x)) for x in asked]
        assert list(zip(*scores.counts(tests), strict=True)) == due
        given_tests = list(tests.elements())
        if tests.keys.dtype in (np.float64, np.int64) and not isinstance(tests, Listed):
            given_tests = tests.keys.tolist()
        assert list(map(scores.position, given_tests)) == due
        assert [scores.at_most(x).sum() for x in given_tests] == [x for _, x in due]


@pytest.mark.parametrize(("scores", "values"), COLUMNS, ids=range(len(COLUMNS)))
def test_floats_enclose_their_scores(scores, values):
    for centre, radius, value in zip(*scores.floats(), values, strict=True):
        if math.isfinite(radius):
            assert abs(Fraction(centre) - value) <= Fraction(radius)


def test_every_order_statistic_of_a_long_column_of_text():
    scores = as_scores(list(map(str, random.Random(0).sample(range(1000), 1000))))
    assert [scores.order_statistic(k + 1) for k in range(1000)] == list(map(str, range(1000)))


def test_scores_at_the_very_ends_of_their_bounds():
    rng = np.random.default_rng(0)
    for _ in range(100):
        values, radius = rng.integers(9, size=6), rng.integers(3, size=6) * 1.0
        keys = values + radius * rng.integers(-1, 2, size=6)
        scores = Enclosed(keys, formula=AS_WRITTEN, inputs=(Scores(values),), radius=radius)
        assert [scores.order_statistic(k + 1) for k in range(6)] == sorted(values)
        assert values[scores.ascending()].tolist() == sorted(values)


@pytest.mark.parametrize("nan", [math.nan, np.float64("nan"), np.float32("nan")], ids=repr)
def test_nan_is_compared_with_nothing(nan):
    scores = as_scores(np.ones(2, type(nan)))
    for ask in (scores.position, scores.at_most, key_of):
        with pytest.raises(InputError, match="is not a number"):
            ask(nan)


def test_keys_compare_as_their_scores():
    scores = [0.1, "0.1", np.float32(0.1), Fraction(1, 10) + HAIR, "0.10000000000000001", "1/3"]
    scores += [1 / 3, 2**53, 2**53 + 1, -(2**53) - 1, -(2.0**53), "1e400", "inf", "1e-400", 0]
    scores += ["9007199254740993", "3e-324", 5e-324]
    for (x, left), (y, right) in product([(key_of(x), exact(x)) for x in scores], repeat=2):
        found = x < y, x <= y, x == y, x != y, x >= y, x > y
        sign = (left > right) - (left < right)
        assert found == (sign < 0, sign <= 0, sign == 0, sign != 0, sign >= 0, sign > 0)
    assert [exact(given(key_of(x))) for x in scores] == list(map(exact, scores))


@pytest.mark.parametrize(
    ("scores", "kind"),
    [
        ([1, 0.5, math.inf], np.float64),
        ([np.float32(0.1), math.inf], np.float32),
        ([np.float32(0.1), 0.123456789], object),
        ([np.float32(0.1), np.float16(0.1)], object),
        ([2**53 + 1, math.inf], object),
    ],
)
def test_an_array_of_given_scores_rounds_none(scores, kind):
    array = given_array(list(map(key_of, scores)))
    assert (array.dtype, list(map(exact, array))) == (kind, list(map(exact, scores)))


def test_a_column_of_polars_text():
    text = pl.Series(["0.10000000000000001", "0.1", "-1", "0.10"])
    scores = Listed(text.cast(pl.Float64).to_numpy(), items=text)
    assert scores.ascending().tolist()[::3] == [2, 0]
    assert scores.position(0.1) == (1, 3)


def test_rows_of_fractions_are_not_rounded():
    third, seventh = Fraction(1, 3), Fraction(1, 7)
    assert [list(row) for row in as_matrix({"a": [third], "b": [seventh]}, "X")] == [
        [third, seventh]
    ]
