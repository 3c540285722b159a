"""The expected misses of a mixture of projected levels have an exact account too.

Topic: Online.

Statement: Let expert k have the step g(k), the level a(t, k) and the probability p(t, k). Write
<p, x> for the sum of p(k) x(k) / g(k). Then the sum over rounds of the expected miss, less alpha T,
is <p(1), a(1)> - <p(T + 1), a(T + 1)> + sum <p(t), L(t) - U(t)> + sum <p(t + 1) - p(t), a(t + 1)>.

Assumptions: Each p(t) adds up to 1. The statement is about an expert drawn by p(t), not about the
misses of the mean level, nor those of the draws that were made.

Proof: By projected-identity, e(t, k) - alpha = (a(t, k) - a(t + 1, k) + L - U) / g(k). Multiply by
p(t, k), add over k, and sum by parts over t.

Checked: For all T, by induction. The shipped accounts on every stream of 5 rising or falling
extremes.
"""

from itertools import product

import sympy

from certcp.online import DtACI, OLCPHedge


def test_one_more_round_of_one_expert():
    alpha, g, e, level, moved, now, then = sympy.symbols("alpha g e a moved p p_next")
    after = level + g * (alpha - e) + moved
    gained = now * level - then * after + now * moved + (then - now) * after
    assert sympy.expand(gained / g - now * (e - alpha)) == 0


def test_the_shipped_accounts():
    terms = set()
    for kind, signs in product((DtACI, OLCPHedge), product((-1, 1), repeat=5)):
        scores = [0, *(sign * t for t, sign in enumerate(signs, 1))]
        run = kind("2/5", "2/3", 4, projected=True).run(scores, [0, 3, 1, 4, 1, 5])
        assert run.expected_misses - run.alpha * 5 == run.excess
        terms |= {name for name in ("lower", "upper", "switching") if getattr(run, name)}
    assert len(terms) == 3
