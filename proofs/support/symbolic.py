"""Identities and signs in symbolic sizes. Each decider may miss a truth, but accepts no error."""

import sympy
from sympy import gamma

a, b, c, d, i, j, k, m, n, p, q = sympy.symbols("a b c d i j k m n p q", positive=True)


def choose(top, bottom):
    return gamma(top + 1) / (gamma(bottom + 1) * gamma(top - bottom + 1))


def mass(j, n):
    """f(j) = P(Bin(n, p) = j)."""
    return choose(n, j) * p**j * q ** (n - j)


def kernel(j, n):
    """K = p (n - j) f(j)."""
    return p * (n - j) * mass(j, n)


def same(left, right):
    """Whether two expressions agree identically, given q = 1 - p.

    Whole shifts are taken out of gamma functions and exponents. What is left of those is treated
    as an unknown, so the question becomes whether a polynomial is zero.
    """
    shifted = sympy.expand_power_exp(sympy.expand_func(_exact(left) - _exact(right)))
    powers = [x for x in shifted.atoms(sympy.Pow) if not x.exp.is_number]
    unknowns = {x: sympy.Dummy() for x in shifted.atoms(gamma)}
    roots = {}
    for power in powers:
        multiple, rest = power.exp.as_coeff_Mul()
        unknowns[power] = roots.setdefault((power.base, rest), sympy.Dummy()) ** multiple
    return sympy.cancel(sympy.together(shifted.xreplace(unknowns).subs(q, 1 - p))) == 0


def nonnegative(expression):
    """Whether a rational function is >= 0 wherever its symbols are, by its coefficients' signs."""
    top, bottom = sympy.fraction(sympy.cancel(sympy.together(expression)))
    coefficients = [
        x for part in (top, bottom) for x in part.expand().as_coefficients_dict().values()
    ]
    return all(x >= 0 for x in coefficients) or all(x <= 0 for x in coefficients)


def _exact(value):
    """The shipped code writes whole numbers as floats."""
    expression = sympy.sympify(value)
    return expression.xreplace({x: sympy.Rational(x) for x in expression.atoms(sympy.Float)})
