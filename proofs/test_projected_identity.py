"""A projected level accounts for its misses exactly, but bounds nothing.

Topic: Online.

Statement: Let b = a(t) + g (alpha - e(t)), L(t) = max(-b, 0), U(t) = max(b - 1, 0) and
a(t + 1) = b + L(t) - U(t). Then sum e - alpha T = (a(1) - a(T + 1) + sum L - sum U) / g.

Assumptions: None.

Proof: Solve the update for e(t) and add up; the levels telescope. Sum L may grow in proportion to
T, as in projected-misses-all.

Checked: For all T, by induction. Every error sequence of up to 10 rounds through the shipped level.
"""

from fractions import Fraction
from itertools import product

import sympy

from certcp.online.levels import Level, common_unit


def test_the_sum_telescopes():
    t, alpha, g, e = sympy.symbols("t alpha g e")
    level, lower, upper = sympy.symbols("a lower upper", cls=sympy.Function)  # Sums up to t.
    moved = lower(t) - lower(t - 1) - (upper(t) - upper(t - 1))
    closed = alpha * t + (level(1) - level(t + 1) + lower(t) - upper(t)) / g
    gained = (closed - closed.subs(t, t - 1)).subs(level(t + 1), level(t) + g * (alpha - e) + moved)
    assert sympy.expand(gained) == e
    assert closed.subs(t, 0).subs({lower(0): 0, upper(0): 0}) == 0


def test_every_error_sequence():
    alpha, step = Fraction(2, 5), Fraction(2, 3)
    for errors in product((False, True), repeat=10):
        level = Level(alpha, step, alpha, common_unit(alpha, step, alpha), projected=True)
        for rounds, miss in enumerate(errors, 1):
            level.update(miss)
            if not any(errors[rounds:]):  # Each prefix is looked at once.
                now, lower, upper, *_ = level.totals()
                assert 0 <= now <= 1
                assert sum(errors) - alpha * rounds == (alpha - now + lower - upper) / step
