"""With affine residuals, the set is a union of closed intervals between order statistics.

Topic: Full conformal.

Statement: Let the candidate's residual be t, and row i's be r_i - g_i t. Say that row i objects if
its score is below the candidate's, so that k objections reject (full-quantile-form). (1) With
absolute residuals, no row objects at t = 0. Elsewhere row i objects iff v = 1 / t lies in the open
interval (L_i, R_i) with ends (g_i -+ 1) / r_i. With signed residuals, each side's objections are
open rays of v = t from r_i / (1 + g_i), or do not depend on t. Either way they number
f(v) = #{L_i < v} - #{R_i <= v} plus a constant. (2) f(v) >= k iff L(j + k - 1) < v < R(j) for some
j >= 1, where L(j) and R(j) are order statistics. (3) If all |g_i| < 1, the set is the closed
interval from the k-th largest of the rows' lower cuts to the k-th smallest of their upper cuts. The
cuts are r_i / (g_i + 1) and r_i / (g_i - 1) in order, or both r_i / (g_i + 1) if signed.

Assumptions: None. Order statistics of rank below 1 are -inf, and past the end +inf.

Proof: (1) Divide |r_i - g_i t| < |t| by |t| to get |r_i v - g_i| < 1. If r_i = 0, that holds for
all v or for none, and the ends are infinite. For a signed side, r_i - g_i t < t reads
r_i < (1 + g_i) t. A ray (L, inf) adds [L < v], and a ray (-inf, R) adds 1 - [R <= v]. (2) If
j - 1 of the R_i are <= v, then v < R(j), and f(v) >= k says that j + k - 1 of the L_i are below v.
Conversely v < R(j) allows at most j - 1. Both ends rise with j, so a run of intervals in which each
overlaps the next has the union (first left end, last right end). (3) Now |r_i - g_i t| - |t| falls
as t leaves 0 on either side, so row i objects exactly outside its two cuts, which have 0 between
them. Signed, it objects on one side above its cut and on the other below. What is rejected is open,
so the set is closed.

Checked: Every pair of rows with r in -1, 0, 2 and g from -2 to 2 by halves, on and between all
cuts.
"""

from fractions import Fraction
from itertools import combinations_with_replacement, product

import numpy as np
import pytest

from certcp.exact.floats import U
from certcp.full import PFunction
from certcp.full.residuals import Residuals, are_gentle
from tests.full import refits


@pytest.mark.parametrize("signed", [False, True])
def test_every_pair_of_rows(signed):
    lines = list(product([-2, 0, 4], range(-4, 5), [2]))
    for rows in combinations_with_replacement(lines, 2):
        floats = np.array(rows)[:, :2].T / 2
        residuals = Residuals(
            0, 1, 1, rows.__getitem__, *floats, 64 * U, are_gentle(*floats, 64 * U)
        )
        refits.check_function(
            PFunction(residuals, signed),
            lambda t, rows=rows: [*((r - g * t) / d for r, g, d in rows), t],
            signed,
            [Fraction(1, 3), Fraction(2, 3)],
        )
