"""One inverse gives every residual of the refitted ridge, as an affine function of y.

Topic: Full conformal.

Statement: Let G = X'X + penalty D be invertible, where D is the identity but for a 0 at the
intercept. Put b = G^-1 X'Y, r_i = Y_i - x_i'b, w = G^-1 x and g_i = x_i'w. After the refit with
(x, y), the candidate's residual is t = (y - x'b) / (1 + x'w), and row i's is r_i - g_i t. For the
mean, w = g_i = 1 / n.

Assumptions: penalty >= 0.

Proof: G is positive definite, so x'w >= 0, and the new matrix G + x x' is invertible. Then
(G + x x')(b + w t) = X'Y + x (t + x'b + x'w t) = X'Y + x y, so b + w t solves the new normal
equations. Its residuals are Y_i - x_i'b - x_i'w t, and y - x'b - x'w t = t.

Checked: The identity in symbols for two features; the shipped integers against a SymPy refit.
"""

from fractions import Fraction

import sympy

from certcp import full


def test_the_update_solves_the_new_normal_equations():
    p, q, r, t = sympy.symbols("p q r t")
    G, b, w = sympy.Matrix([[p, q], [q, r]]), *(sympy.Matrix(sympy.symbols(f"{x}:2")) for x in "bw")
    x = G * w
    y = x.dot(b) + (1 + x.dot(w)) * t
    assert sympy.expand((G + x * x.T) * (b + w * t) - G * b - x * y).is_zero_matrix


def test_the_shipped_residuals():
    X, Y, x = (
        [["0.5", "2"], ["1/3", "-1"], ["4", "0.25"], ["1", "1"]],
        ["1", "0.3", "-2", "7"],
        ["1/7", "3"],
    )
    found = full.Ridge(X, Y, "2/3", intercept=True).p_function(x)._residuals
    t = sympy.Symbol("t")
    design = sympy.Matrix([[1, *map(Fraction, row)] for row in [*X, x]])
    targets = sympy.Matrix([*map(Fraction, Y), (found.centre + found.stretch * t) / found.scale])
    normal = design.T * design + sympy.diag(0, 1, 1) * 2 / 3
    residuals = sympy.expand(targets - design * normal.inv() * design.T * targets)
    assert list(residuals) == [*((r - g * t) / d for r, g, d in map(found.row, range(4))), t]
