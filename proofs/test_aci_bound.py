"""On every stream, the miss rate of the unprojected update is within O(1 / T) of alpha.

Topic: Online.

Statement: Let a(t + 1) = a(t) + g (alpha - e(t)) for a step g > 0, where e(t) is 1 for a miss. Over
any T consecutive rounds, sum e - alpha T = (a(1) - a(T + 1)) / g. Every level lies in
[-g, 1 + g], and so |sum e / T - alpha| <= (max(a(1), 1 - a(1)) + g) / (g T).

Assumptions: a(1) lies in [-g, 1 + g], as it may when a run resumes, and as the checker allows. The
threshold is +inf when a(t) < 0, and -inf when
a(t) >= 1, and no score is -inf. Nothing else: the scores, and the thresholds at other levels, may
depend on anything.

Proof: g (sum e - alpha t) + a(t + 1) does not change from one round to the next, which is the
identity. The level falls only on a miss, so only from 0 or above, and then by g (1 - alpha). It
rises only on a cover, so only from below 1, and then by g alpha. Hence it stays in the interval,
and a(1) - a(T + 1) lies between a(1) - 1 - g and a(1) + g.

Checked: For all T, the telescoping sum and the signs. Every error sequence of up to 12 rounds
through the shipped level and threshold, from both ends of the range of a(1) too; and of up to
6 rounds through each whole method.
"""

from fractions import Fraction
from itertools import product

import sympy

from certcp.online import ACI, OLCP, DtACI, OLCPHedge
from certcp.online.accounts import miss_rate_bound
from certcp.online.levels import Level, common_unit
from certcp.online.windows import Window, threshold_at
from proofs.support.symbolic import a, b, nonnegative

ROUNDS = 12
RULES = [tuple(map(Fraction, x.split())) for x in ("1/10 1/4 1/10", "1/2 2/3 1", "4/5 1/2 0")]
RULES += [(alpha, step, first) for alpha, step, _ in RULES for first in (-step, 1 + step)]


def test_the_sum_telescopes():
    t, T = sympy.symbols("t T", integer=True, positive=True)
    alpha, g, e, level = *sympy.symbols("alpha g e"), sympy.Function("a")
    (miss,) = sympy.solve(level(t + 1) - level(t) - g * (alpha - e), e)
    closed = alpha * T + (level(1) - level(T + 1)) / g
    assert sympy.expand(closed.subs(T, 0)) == 0
    assert sympy.expand(closed - closed.subs(T, T - 1) - miss.subs(t, T)) == 0


def test_the_interval_lies_within_a_step_of_the_unit_interval():
    alpha, g = a / (1 + a), b
    assert nonnegative(g - g * (1 - alpha))
    assert nonnegative(g - g * alpha)


def test_every_error_sequence():
    window = Window(1)
    window.push(0.0, None)
    for alpha, step, first in RULES:
        level = Level(alpha, step, first, common_unit(alpha, step, first), projected=False)
        states = {(level.top, 0)}  # Sequences that agree in both have the same futures.
        for rounds in range(1, ROUNDS + 1):
            before, states = states, set()
            for (top, misses), score in product(before, (-1.0, 1.0)):
                level.top, miss = top, score > threshold_at(window, top, level.unit, False)
                level.update(miss)
                states.add((level.top, misses + miss))
            for top, misses in states:
                now = Fraction(top, level.unit)
                assert misses - alpha * rounds == (first - now) / step
                assert min(first, -step * (1 - alpha)) <= now <= max(first, 1 + step * alpha)
                assert abs(Fraction(misses, rounds) - alpha) <= miss_rate_bound(step, first, rounds)


def test_every_method():
    for kind, signs in product((ACI, DtACI, OLCP, OLCPHedge), product((-1, 1), repeat=6)):
        alpha, step, first = RULES[1]
        scores = [0, *(sign * t for t, sign in enumerate(signs, 1))]  # Each is a new extreme.
        run = kind(alpha, step, 3, first_level=first).run(scores, range(7))
        for level, sign, miss in zip(run.levels, signs, run.errors, strict=True):
            assert miss == (sign > 0 if 0 <= level < 1 else level >= 1)
        assert run.misses - alpha * 6 == (first - run.next_level) / step
        assert abs(1 - run.coverage - alpha) <= run.bound
