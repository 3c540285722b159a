"""Residuals: their radii against the proved bounds, and the exact route for short decimals."""

from fractions import Fraction
from itertools import product

import numpy as np
import polars as pl
import pytest

import certcp
from certcp.scores.columns import Listed, as_scores
from certcp.scores.derived import derive, keys_are_exact, sides
from certcp.scores.formulas import SCALED_SIZE
from tests.scores.formulas import overshoots, residuals

U, TINY = Fraction(1, 2**53), Fraction(1, 2**1070)


def text(*cells):
    column = pl.Series(cells, dtype=pl.String)
    return Listed(column.cast(pl.Float64).to_numpy(), items=column)


def parts(column):
    return [Fraction(x.item()) for x in column.floats()]


def assert_radius(scores, due):
    """Roundings may take 4 U of it, or half of the least float."""
    spare = 4 * U * due + TINY / 32
    assert due - spare <= Fraction(scores.radius.item()) <= due + spare


def test_the_radii_are_those_that_are_proved():
    pairs = [("0.7", "-0.2"), ("1e9", "1000000000.5"), ("3e-300", "1e-300")]
    for (y, f), scale in product(pairs, (np.float16(0.3), np.float16(3e-7), 0.7, 1e300)):
        y, f, scale = as_scores([y]), as_scores([f]), as_scores([scale])
        (_, r), (_, s), (v, e) = map(parts, (y, f, scale))
        plain, scaled = (residuals(y, f, x, signed=False) for x in (None, scale))
        assert_radius(plain, (r + s) * (1 + 16 * U) + 4 * U * Fraction(plain.keys.item()))
        key, radius = Fraction(scaled.keys.item()), Fraction(plain.radius.item())
        quotient = (radius + key * e) / (v - e)
        assert_radius(scaled, quotient * (1 + 16 * U) + 4 * U * key + TINY)


def test_a_quotient_that_underflows():
    y, f, scale = (as_scores([x]) for x in ("3e-324", "0", "1e-323"))
    scores = residuals(y, f, scale, signed=True)
    assert scores.position("0.3") == (0, 1)


SHORT = [
    (text("0.3", "0", "-12345678901.25"), text("0.1", "0.00", "1e2")),
    (as_scores([0.3, 2.25] * 101), as_scores([1, 2] * 101)),
    (as_scores([0.5] * 101 + [0.123456789012]), as_scores([1.0] * 102)),
    (text(), text()),
]
LONG = [
    (text("0.30000000000000001"), text("0.1")),
    (text("0.3", "1e-400"), text("0.1", "0")),
    (text("1e300"), text("0.123456789")),
    (as_scores([99999999999999.9]), as_scores([0.01])),
    (as_scores([1234567.1]), as_scores([0.000000000001])),
    (as_scores([2**53 + 1]), as_scores([0])),
    (as_scores(np.array([123456792], np.float32)), as_scores([0])),
    (as_scores([0.5] * 101 + [1 / 3]), as_scores([0.25] * 102)),
]


@pytest.mark.parametrize(
    ("y", "f", "short"), [(*x, True) for x in SHORT] + [(*x, False) for x in LONG], ids=range(12)
)
def test_only_short_decimals_are_subtracted_in_floats(y, f, short):
    due = [
        Fraction(str(a)) - Fraction(str(b)) for a, b in zip(y.elements(), f.elements(), strict=True)
    ]
    for scores, values in (
        (residuals(y, f, None, signed=True), due),
        (overshoots(y, f, f), list(map(abs, due))),
    ):
        assert [scores.exact(i) for i in range(len(y))] == values
        assert isinstance(scores, Listed) != short


@pytest.mark.parametrize(
    "cells", [("0.3", 0.1, "0.25"), ("1", "0", "3"), ("1e200", "1e-200", 1), ("1/3", "0", "2")]
)
def test_all_scores_at_once_are_exact_even_where_decimals_are_not(cells):
    y, f, scale = (Fraction(str(cell)) for cell in cells)
    scores = residuals(*(as_scores([cell]) for cell in cells), signed=True)
    assert list(scores.elements()) == [(y - f) / scale]
    scores = residuals(as_scores([cells[0]]), as_scores([cells[1]]), None, signed=False)
    assert list(scores.elements()) == [abs(y - f)]


def test_only_overshoots_have_a_score_for_each_side():
    y, lower, upper = (as_scores([x]) for x in (1, 3, 7))
    assert [side.element(0) for side in sides(overshoots(y, lower, upper))] == [-2, -6]
    signed = residuals(y, lower, None, signed=True)
    assert all(side is signed for side in sides(signed))


def test_scaled_residuals_that_tie_in_lowest_terms():
    rng = np.random.default_rng(0)
    scale, pred = rng.integers(1, 50, (2, 300)) * [[3], [1]]
    y = pred + scale * rng.integers(-4, 5, 300) // 3
    scores = derive(SCALED_SIZE, *(as_scores(x / 100) for x in (y, pred, scale)))
    exact = sorted(
        Fraction(int(abs(a - b)), int(c)) for a, b, c in zip(y, pred, scale, strict=True)
    )
    assert [scores.order_statistic(k) for k in range(1, 301, 7)] == exact[::7]
    assert scores.position(Fraction(2, 3))[1] == sum(x <= Fraction(2, 3) for x in exact)


def test_many_scores_far_past_the_floats_are_refused():
    assert certcp.threshold([f"{i}e4990" for i in range(1, 100)], 0.5) == "50e4990"
    with pytest.raises(certcp.LimitError, match="range of floats"):
        certcp.threshold([f"{i}e4990" for i in range(1, 3000)], 0.5)


@pytest.mark.parametrize("cell", ["1e-400", "4.941e-324", "-1.234567e-320"])
def test_short_text_that_underflows_is_not_taken_for_its_float(cell):
    assert Fraction(repr(float(cell))) != Fraction(cell)
    assert not keys_are_exact(text("0.5", cell))
    assert keys_are_exact(text("0.5", "0", "2.3e-308"))
