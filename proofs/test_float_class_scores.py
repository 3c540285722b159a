"""A class's sum of probabilities in float64 lies within its stated radius of the exact sum.

Topic: Floating point.

Statement: Let a row have K probabilities from 0 to 1, each held as a float that is nearest to it in
a type of spacing e and least positive value t, and likewise a draw. Let v be the score aps or raps
worked out from those floats in float64, in any order. Then the exact score lies within
v (2 e + 2 (K + 8) U) + 4 K t of v, with room for the roundings of v -+ that radius; provided that
no other cell shares the float of the label's probability without being equal to it. Bounds
on the score less 1, and the sets of `label_sets`, decide only what the exact scores would.

Assumptions: Floats round to nearest, U = 2^-53, and K is below 10^12.

Proof: Rounding keeps order, so the floats pick the same cells as the exact numbers do. Where cells
are text, the proviso may fail, and such a row gets an infinite radius. The score is a sum of at
most K + 1 terms that are not negative. A term is a cell, the product of a cell, a count and the
draw, or the product of the penalty and a count. Each input is off by at most a share e / 2 of
itself, or by t / 2, so a term is off by at most a share e + e^2 / 4, plus 2 t for each cell that it
stands for. A penalty that underflows adds K t / 2, here and in d below. A term meets at most K + 4
further roundings of a share U each, whatever the order of the sum, and no term cancels another. So
the error is below v (1.5 e + 1.01 (K + 4) U) + 3 K t, and the rest of the radius exceeds the 3 U v
that forming it and its ends can lose.

Near 1 that radius tells few scores apart, so the score is split as H + T, where H is the exact sum
of some large cells (exact-arrays). T is again a sum of such terms, so its float has the same radius
in terms of its own, small, value. The float h nearest to H - 1 gets the radius 4 U |h| + 2^-1070,
which covers its own rounding and that of its ends. The two lower ends add up to at most the score
less 1. Rounding keeps order, so their float sum is at most the float nearest to the score less 1,
and likewise above. Bounds that lie apart from each other, or from the float nearest to a threshold
less 1, therefore order the exact numbers. For sets under raps, the penalty of some whole number of
ranks is taken off both the threshold and the score. What is left of the score's penalty, d, may be
negative. It meets four roundings, which a further radius of 8 U |d| covers.

A smaller cell of a row never has a smaller score: it counts in full all that the larger one counts
in part. So under one threshold a row accepts its largest cells, and their number gives the set.

Checked: Sampled against fractions, in three types of float, from 2 to 300 classes, subnormal cells
and ties included; and on confident rows, with thresholds at a score and just to each side of it.
"""

from fractions import Fraction

import numpy as np
import pytest

import certcp


def meaning(x):
    return Fraction(np.format_float_scientific(x, unique=True))


@pytest.mark.parametrize("kind", [np.float16, np.float32, np.float64])
@pytest.mark.parametrize("classes", [2, 7, 300])
def test_the_exact_score_is_enclosed(kind, classes):
    rng = np.random.default_rng(classes)
    rows = rng.dirichlet(np.full(classes, 0.3), 20).astype(kind)
    rows[:4] = np.finfo(kind).smallest_subnormal * rng.integers(0, 9, (4, classes))
    labels, draws = rng.integers(0, classes, 20), rng.random(20).astype(kind)
    scores = certcp.class_scores(rows, labels, "raps", penalty="1/3", k_reg=5, draws=draws)
    for row, label, draw, *ball in zip(rows, labels, draws, *scores.floats(), strict=True):
        cells = list(map(meaning, row))
        p = cells[label]
        exact = sum(x for x in cells if x > p) + meaning(draw) * p * cells.count(p)
        exact += Fraction(max(sum(x >= p for x in cells) - 5, 0), 3)
        assert ball[0] - ball[1] <= exact <= ball[0] + ball[1]


@pytest.mark.parametrize("kind", [np.float32, np.float64])
@pytest.mark.parametrize("penalty", [Fraction(0), Fraction(1, 3)])
def test_scores_near_one_are_told_from_their_neighbours(kind, penalty):
    chances = np.exp(np.random.default_rng(0).normal(0, 12, 30))
    row = np.sort(chances / chances.sum()).astype(kind)[::-1]
    exact = [sum(map(meaning, row[:rank])) + penalty * rank for rank in range(1, 31)]
    rows, settings = np.tile(row, (30, 1)), {"penalty": penalty, "k_reg": 0}
    column = certcp.class_scores(rows, range(30), "raps", **settings)
    for score, lower, upper in zip(exact, *column._less_one(), strict=True):
        assert lower <= float(score - 1) <= upper
    every = certcp.class_scores(rows[:2], None, "raps", **settings)
    for size, score in enumerate(exact):
        assert certcp.label_sets(every, score).sum(1).tolist() == [size + 1] * 2
        assert certcp.label_sets(every, score - Fraction(1, 10**99)).sum(1).tolist() == [size] * 2


def test_the_rounding_of_the_large_cells_is_covered():
    rows = np.random.default_rng(0).random((50, 2)) * [0.4, 1e-16]
    column = certcp.class_scores(rows, [1] * 50, "aps")
    for row, lower, upper in zip(rows, *column._less_one(), strict=True):
        assert lower <= float(sum(map(meaning, row)) - 1) <= upper
