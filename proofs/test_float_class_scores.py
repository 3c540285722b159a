"""A class's sum of probabilities in float64 lies within its stated radius of the exact sum.

Topic: Floating point.

Statement: Let a row have K probabilities from 0 to 1, each held as a float that is nearest to it in
a type of spacing e and least positive value t, and likewise a draw. Let v be the score aps or raps
worked out from those floats in float64, in any order. Then the exact score lies within
v (2 e + 2 (K + 8) U) + 4 K t of v, with room for the roundings of v -+ that radius; provided that
no other cell shares the float of the label's probability without being equal to it.

Assumptions: Floats round to nearest, U = 2^-53, and K is below 10^12.

Proof: Rounding keeps order, so the floats pick the same cells as the exact numbers do. Where cells
are text, the proviso may fail, and such a row gets an infinite radius. The score is a sum of at
most K + 1 terms that are not negative. A term is a cell, the product of a cell, a count and the
draw, or the product of the penalty and a count. Each input is off by at most a share e / 2 of
itself, or by t / 2, so a term is off by at most a share e + e^2 / 4, plus 2 t for each cell that it
stands for. A term meets at most K + 4 further roundings of a share U each, whatever the order of
the sum, and no term cancels another. So the error is below v (1.5 e + 1.01 (K + 4) U) + 3 K t, and
the rest of the radius exceeds the 3 U v that forming it and its ends can lose.

Checked: Sampled against fractions, in three types of float, from 2 to 300 classes, subnormal cells
and ties included.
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
