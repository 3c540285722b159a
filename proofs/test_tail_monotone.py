"""The binomial tail is strictly monotone in each argument, so a crossing proves minimality.

Topic: Binomial tails.

Statement: For 0 <= j < n and 0 < p < 1, F(j; n, p) rises with j and falls with n and with p. Also
F(j; n, p) = 1 - F(n - 1 - j; n, 1 - p), which makes F = 1/2 at p = 1/2, n = 2 j + 1. So a rank or a
size is the least one as soon as it passes and its neighbour fails.

Assumptions: None.

Proof: Raising j adds the mass f(j + 1) > 0. By Pascal's rule the mass at i changes, with one more
trial, by p f(i - 1) - p f(i); the sum over i <= j telescopes to -p f(j). The derivative of f(i) in
p is (K(i - 1) - K(i)) / (p q), which telescopes to -K / (p q). Counting failures in place of
successes gives the mirror.

Checked: For all n and j; the shipped searches against integers up to n = 60, ties included.
"""

from fractions import Fraction
from itertools import product

import certcp
from certcp.exact.search import least_true
from proofs.support.symbolic import i, kernel, mass, n, p, q, same
from tests import oracles


def test_the_differences_telescope():
    assert same(mass(i, n + 1) - mass(i, n), p * mass(i - 1, n) - p * mass(i, n))
    slope = mass(i, n).diff(p) - mass(i, n).diff(q)
    assert same(slope, (kernel(i - 1, n) - kernel(i, n)) / (p * q))
    assert mass(-1, n) == 0


def test_the_mirror():
    assert same(mass(i, n), mass(n - i, n).subs({p: q, q: p}, simultaneous=True))


def test_bisection_finds_the_turn_from_any_guess():
    for turn, guess in product(range(3, 14), range(16)):
        assert least_true(turn.__le__, 3, 12, guess) == turn


def test_ranks_and_sizes_are_the_least():
    alphas = [Fraction(1, 5), Fraction(1, 2), Fraction(7, 9)]
    deltas = [Fraction(1, 100), Fraction(256, 625), Fraction(1, 2), Fraction(369, 625)]
    for alpha, delta in product(alphas, deltas):
        ranks = [oracles.rank(n, alpha, delta) for n in range(61)]
        assert [certcp.rank(n, alpha, delta) for n in range(61)] == ranks
        assert certcp.rank_table(range(61), alpha, delta)["rank"].tolist() == ranks
        sizes = certcp.size_table(alpha, delta, range(1, 21))["n"].tolist()
        for order, size in enumerate(sizes, 1):
            assert size == certcp.min_size(alpha, delta, order=order)
            assert size > 60 or size == next(n for n, k in enumerate(ranks) if k <= n + 1 - order)
