"""One step in j, in n or in both changes the tail by K over a simple divisor.

Topic: Binomial tails.

Statement: With a = j + 1, b = n - j >= 1 and F = F(j; n, p):

    F(j + 1; n)     = F + K / (a q)
    F(j; n - 1)     = F + K / (n q)
    F(j + 1; n + 1) = F + K / a,      where K becomes K p (n + 1) / a
    F(j; n + 1)     = F - K / b,      where K becomes K q (n + 1) / b

So one enclosure of K and of F / K encloses the tail on both sides of a crossing. When n grows by
one, the last j whose tail is below a target stays or rises by one.

Assumptions: 0 < p < 1.

Proof: The first step adds f(j + 1). One more trial takes away p f(j) (tail-monotone), which gives
the fourth and, from n - 1, the second. The third is the first and then the fourth, and adds
q f(j + 1). Each is then a ratio of factorials. The old j stays below the target by the fourth
line, and j + 2 is above it by the third, applied at j + 1.

Checked: For all n and j, with the shipped divisors; confirmed crossings against balls, sampled.
"""

from fractions import Fraction

from certcp.binomial.float_tails import Rate, rate_of, unit_of
from certcp.binomial.quantile_search import DIAGONAL, MISSES, TRIALS, try_position
from certcp.exact.balls import ends
from certcp.exact.floats import SCALARS
from proofs.support.balls import tail_ball, tail_cases
from proofs.support.symbolic import j, kernel, mass, n, p, q, same

GAINS = {MISSES: mass(j + 1, n), TRIALS: p * mass(j, n - 1), DIAGONAL: q * mass(j + 1, n)}


def test_the_shipped_divisors():
    for walk, gain in GAINS.items():
        assert same(gain * walk.divisor(j, n, Rate(p, q, 0)), kernel(j, n))
        here, there = walk.point(n, j), walk.point(n, j + 1)
        assert same(there[0] - here[0], walk.dj)
        assert same(there[1] - here[1], walk.dn)


def test_the_steps_of_a_sweep():
    assert same(mass(j + 1, n) - p * mass(j + 1, n), kernel(j, n) / (j + 1))
    assert same(p * mass(j, n), kernel(j, n) / (n - j))
    assert same(kernel(j + 1, n + 1), kernel(j, n) * p * (n + 1) / (j + 1))
    assert same(kernel(j, n + 1), kernel(j, n) * q * (n + 1) / (n - j))


def test_only_true_crossings_are_confirmed():
    """Targets a hair outside a step are never confirmed; those in mid-step mostly are."""
    confirmed = 0
    for j, n, p in tail_cases(400):
        if not tail_ball(j, n, p) > 1e-300:
            continue
        for walk, line in ((MISSES, (n, j)), (TRIALS, (j, -n)), (DIAGONAL, (n - j, j))):
            low = ends(tail_ball(j, n, p))[0]
            high = ends(tail_ball(j + int(walk.dj), n + int(walk.dn), p))[1]
            if high > Fraction(1, 2):
                continue
            rate = rate_of(*p.as_integer_ratio())
            for target in (low, high, (low + high) / 2):
                unit = unit_of(*target.as_integer_ratio())
                sure, position = try_position(SCALARS, walk, *map(float, line), rate, unit, 0.0)
                if sure and position == line[1]:
                    assert low < target < high, (j, n, p)
                    confirmed += 1
    assert confirmed > 100
