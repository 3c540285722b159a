"""Edges of ranks, sizes and their tables, at which a small slip in the code changes an answer."""

import math
from fractions import Fraction
from itertools import product

import pytest

import certcp
from certcp.binomial import quantiles
from certcp.exact.search import least_true
from tests.soundness import integers


def test_a_search_finds_every_answer_from_every_guess_and_stays_in_its_range():
    for answer, guess in product(range(3, 14), range(16)):
        questions = {x: x >= answer for x in range(3, 13)}
        assert least_true(questions.__getitem__, 3, 12, guess) == answer


@pytest.mark.parametrize(("n", "alpha"), [(40, Fraction(1, 5)), (1700, Fraction(1, 2))])
def test_ranks_and_sizes_a_few_roundings_from_a_tie(n, alpha):
    whole, weights, mean = alpha.denominator**n, list(integers.weights(n, alpha)), int(n * alpha)
    counts = {0, *(max(mean + z * math.isqrt(n) // 3, 0) for z in (-5, -2, 0, 1, 4))}
    tails = {j: Fraction(weights[j], whole) for j in counts}
    cases = [
        (j, tail + sign * min(tail, 1 - tail) / 10**digits, sign)
        for (j, tail), digits, sign in product(tails.items(), (4, 13, 15, 17), (-1, 1))
    ]
    deltas, ranks = [delta for _, delta, _ in cases], [n - j + (sign < 0) for j, _, sign in cases]
    assert [certcp.rank(n, alpha, delta) for delta in deltas] == ranks
    assert certcp.rank_table(n, alpha, deltas)["rank"].tolist() == ranks
    for j, delta, sign in cases:
        assert certcp.min_size(alpha, delta, order=j + 1) == n + (sign < 0)


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_sweep_that_ends_where_the_ranks_first_change(mirrored):
    alpha, delta = Fraction(1, 256), Fraction(1, 10**11)
    first = math.ceil(math.log(delta) / math.log(1 - alpha))
    alpha, delta = (1 - alpha, 1 - delta) if mirrored else (alpha, delta)
    ranks = integers.ranks_up_to(first + 2, alpha, delta)
    for stop in range(first, first + 4):
        assert certcp.rank_table(range(stop), alpha, delta)["rank"].tolist() == ranks[:stop]


def test_as_many_misses_as_the_limit_need_a_size_past_it():
    for delta in (Fraction(1, 10), Fraction(9, 10)):
        assert quantiles.fewest_trials(10**15, Fraction(1, 2), delta) > 10**15
