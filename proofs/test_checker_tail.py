"""The checker's recurrence of moments encloses a binomial tail at any depth.

Topic: The checker.

Statement: For 0 <= j < n and 0 < p < 1, `checker.enclose` returns integers below and above
2^scale F(j; n, p), whatever depth it chooses. So `checker.compare` gives the true sign, or refuses.

Assumptions: checker-mass.

Proof: Let Y = j - X, g = np - j, (Y)_r = Y (Y - 1) ... (Y - r + 1) and M(r) = E[(Y)_r; Y >= 0].
Since q (x + 1) f(x + 1) = p (n - x) f(x), every h has E[q X h(X - 1)] = E[p (n - X) h(X)]. Take
h(x) = (j - x)_r for x <= j, and 0 beyond. At r = 0 this gives K = g M(0) + M(1). For r >= 1, the
identities (Y + 1)_r = (Y)_r + r (Y)_(r - 1) and Y (Y)_r = (Y)_(r + 1) + r (Y)_r turn it into

    q r (j + 1 - r) M(r - 1) = (g + r (1 + q)) M(r) + M(r + 1).

M(r) > 0 for r <= j, and M(0) = F. With R(r) = M(r) / M(r - 1), therefore, F = K / (g + R(1)) and
R(r) = q r (j + 1 - r) / (g + r (1 + q) + R(r + 1)). As Y <= j, R(r + 1) lies from 0 to j - r. When
g > 0 each step falls as R(r + 1) rises, so it maps an upper bound to a lower one and a lower to an
upper, and the code rounds both outward. If g < 1/2 it encloses 1 - F = F(n - 1 - j; n, q), whose
g is 1 - g. An integer above the floor of 2^scale times a level is above the level, and one under
that floor is under it. What enclosures leave open is added up in integers, or else refused.

Checked: The recurrence in fractions up to 12 points; every depth up to 12 points; sampled against
Arb balls up to n = 10^15.
"""

import math
import random
from fractions import Fraction
from itertools import product

import certcp
from certcp import checker
from tests import oracles

RATES = [Fraction(1, 10), Fraction(1, 2), Fraction(5, 7)]
POINTS = [(j, n, p) for n in range(1, 13) for j in range(n) for p in RATES]


def test_the_recurrence():
    for j, n, p in POINTS:
        q, g = 1 - p, n * p - j
        f = [math.comb(n, x) * p**x * q ** (n - x) for x in range(j + 1)]
        m = [sum(math.perm(j - x, r) * f[x] for x in range(j + 1)) for r in range(j + 2)]
        assert p * (n - j) * f[j] == g * m[0] + m[1]
        for r in range(1, j + 1):
            assert q * r * (j + 1 - r) * m[r - 1] == (g + r * (1 + q)) * m[r] + m[r + 1]


def test_every_depth_encloses_the_tail(monkeypatch):
    for depth, (j, n, p) in product(range(12), POINTS):
        monkeypatch.setattr(checker, "depth", lambda *_, depth=depth: depth)
        low, high = checker.enclose((j, n, p), 32, 90)
        exact = 1 - oracles.tail(n, j + 1, p)
        assert low <= exact * 2**90 <= high, (depth, j, n, p)
        assert checker.exactly((j, n, p)) == exact


def test_large_tails_are_enclosed_tightly():
    draw = random.Random(2)
    for _ in range(60):
        n, p = draw.randrange(10**3, 10 ** draw.randint(4, 15)), draw.choice(RATES)
        j = int(n * p + draw.uniform(-5, 5) * math.sqrt(n * p * (1 - p)))
        low, high = checker.enclose((j, n, p), 32, 200)
        assert (
            Fraction(low, 2**200) <= certcp.binomial_tail(n, n - j, 1 - p) <= Fraction(high, 2**200)
        )
        assert high - low <= high >> 28
