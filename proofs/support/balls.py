"""Seeded inputs and Arb balls, against which the floating-point bounds are sampled."""

import math
import random
from fractions import Fraction

from flint import arb

from certcp.binomial.tails import MAX_TRIALS, lower_tail
from certcp.exact.balls import precision, to_ball

U = Fraction(1, 2**53)
BITS = 400
"""The precision at which proofs/conftest.py runs every check."""


def ball(value):
    return to_ball(Fraction(value))


def error(computed, true):
    """The distance of a float from a ball, in units of U."""
    return abs(arb(float(computed)) - true) / ball(U)


def tail_ball(j, n, p):
    """F(j; n, p) from the ball rung, which tail-fraction and tail-inversion check."""
    return lower_tail(j, n, p)._ball(72)


def kernel_ball(j, n, p):
    """K, straight from its factorials."""
    ways = arb(n + 1).lgamma() - arb(j + 1).lgamma() - arb(n - j).lgamma()
    return (ways + (j + 1) * ball(p).log() + (n - j) * ball(1 - p).log()).exp()


def log_uniform(rng, low, high):
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def tail_cases(count):
    """(j, n, p) with 0 <= j < n <= 10**15: central, far out, at the ends, and barely below np."""
    rng = random.Random(count)
    for case in range(count):
        n = MAX_TRIALS if case % 17 == 0 else int(log_uniform(rng, 1, 10 ** rng.choice((3, 15))))
        p = Fraction(log_uniform(rng, rng.choice((0.01, 0.01, 1e-15, 1e-59)), 0.7)) * 999 / 997
        p = 1 - p if case % 3 == 0 else p
        z = rng.choice((rng.uniform(-5, 5), rng.uniform(-70, 0), rng.uniform(-1, 1)))
        j = math.floor(n * p + Fraction(z * math.sqrt(n * p * (1 - p))))
        j = min(max(rng.choice((j, j, j, j, rng.randrange(n), 0, n)), 0), n - 1)
        if case % 7 == 0 and j:
            p = Fraction(j, n) * (1 + U * Fraction(rng.randrange(350, 800), 100))
        yield j, n, p


def beta_ball(j, n, p):
    """F(j; n, p) from Arb's own incomplete beta function, which shares no code with certcp."""
    with precision(192):
        value = ball(1 - p).beta_lower(n - j, j + 1, regularized=True)
    assert value.rel_accuracy_bits() > 64
    return value


def normal_density(x):
    return (-x * x / 2).exp() / (2 * arb.pi()).sqrt()


def normal_cdf(x):
    return (-x / arb(2).sqrt()).erfc() / 2
