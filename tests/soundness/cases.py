"""Families of random and boundary cases. Each yields (kind, question, certcp's answer, truth)."""

import math
from fractions import Fraction
from itertools import product
from unittest.mock import patch

import certcp
from certcp import checker
from certcp.binomial.quantile_grids import _swept
from tests.soundness import integers

HALF = Fraction(1, 2)
FINEST = 10**1000


def between(rng, low, high):
    """A whole number whose logarithm is uniform."""
    return min(int(low * ((high + 1) / low) ** rng.random()), high)


def some_alpha(rng, digits=4):
    bottom = rng.choice([2, 10, 20, 100, 1024, between(rng, 2, 10**digits)])
    alpha = Fraction(between(rng, 1, bottom - 1), bottom)
    return rng.choice([alpha, alpha, 1 - alpha])


def some_delta(rng):
    tiny = Fraction(rng.randint(1, 9), 10 ** between(rng, 1, 999))
    near_half = HALF + rng.choice([-1, 0, 1]) * tiny / 2
    return rng.choice([Fraction(rng.randint(1, 999), 1000)] * 3 + [tiny, 1 - tiny, near_half])


def beside(rng, weight, whole):
    """Levels just either side of a tail, and the tail itself if it is short enough for a level."""
    smaller = min(weight, whole - weight)
    zeros = (whole.bit_length() - smaller.bit_length()) * 3 // 10
    digits = rng.choice([rng.randint(2, 9), rng.randint(10, 18), between(rng, 19, 900)])
    scale = 10 ** min(zeros + digits, 999)
    below, above = (weight * scale - 1) // whole, weight * scale // whole + 1
    levels = [Fraction(below, scale), Fraction(above, scale)]
    levels += [Fraction(weight, whole)] if whole <= FINEST else []
    return [level for level in levels if 0 < level < 1]


def some_misses(rng, n, alpha):
    """A count within a few deviations of the mean."""
    deviation = math.sqrt(n * alpha * (1 - alpha)) + 0.5
    return min(max(round(n * alpha + rng.gauss(0, rng.choice([1, 2, 8])) * deviation), 0), n - 1)


def one_size(rng, n, alpha):
    """Many deltas at one n: singly, and as a table, which takes them as scattered cells."""
    whole, counts = alpha.denominator**n, {some_misses(rng, n, alpha) for _ in range(30)}
    deltas = {some_delta(rng) for _ in range(60)}
    for j, weight in zip(range(max(counts) + 1), integers.weights(n, alpha), strict=False):
        deltas.update(beside(rng, weight, whole) if j in counts else ())
    deltas = sorted(deltas)
    cells = certcp.rank_table(n, alpha, deltas)["rank"].tolist()
    for delta, cell, truth in zip(deltas, cells, integers.ranks_at(n, alpha, deltas), strict=True):
        yield "single ranks", (n, alpha, delta), certcp.rank(n, alpha, delta), truth
        yield "scattered rank cells", (n, alpha, delta), cell, truth


def small(rng):
    """Short tails, so that most boundaries are exact ties. Some alphas are out of floats' range."""
    tiny = Fraction(rng.randint(1, 9), 10 ** rng.randint(10, 90))
    alpha = rng.choice([some_alpha(rng, 3)] * 6 + [some_alpha(rng, 18)] * 2 + [tiny, 1 - tiny])
    yield from one_size(rng, between(rng, 1, 1000 // len(str(alpha.denominator))), alpha)


def wide(rng):
    """A variance over 400, where the normal bound applies; now and then, over 12,500."""
    alpha = Fraction(rng.randint(1, 9), 10) if rng.random() < 0.97 else HALF
    variance = rng.randint(395, 900) if alpha != HALF or rng.random() < 0.7 else 12_600
    yield from one_size(rng, int(variance / (alpha * (1 - alpha))) + rng.randint(0, 9), alpha)


def grid(rng):
    """Several alphas and deltas in one table."""
    sizes, alphas = rng.sample(range(400), 8), [some_alpha(rng) for _ in range(4)]
    yield from one_grid(sizes, alphas, [some_delta(rng) for _ in range(12)], "scattered rank cells")


def mild_grid(rng):
    """No level is extreme, so masses are added up. Most levels lie on or beside some law's tail."""
    sizes = [between(rng, 1, 2000) for _ in range(3)]
    alphas, deltas = [some_alpha(rng, 3) for _ in range(2)], [HALF]
    for n, alpha in 2 * list(product(sizes, alphas)):
        weight = integers.weight(some_misses(rng, n, alpha), n, alpha)
        deltas += [x for x in beside(rng, weight, alpha.denominator**n) if 1e-7 < x < 1 - 1e-7]
    yield from one_grid(sizes, alphas, deltas, "rank cells of small grids")


def one_grid(sizes, alphas, deltas, kind):
    cells = certcp.rank_table(sizes, alphas, deltas)["rank"].reshape(len(alphas), len(deltas), -1)
    for (row, alpha), (column, n) in product(enumerate(alphas), enumerate(sizes)):
        truths = integers.ranks_at(n, alpha, deltas)
        for delta, cell, truth in zip(deltas, cells[row, :, column], truths, strict=True):
            yield kind, (n, alpha, delta), cell, truth


def one_column(rng, last, alpha, kind):
    """Ranks and sizes at one pair of levels, which is often a tie or nearly so at some n."""
    at = rng.choice([between(rng, 1, last), rng.randint(1, last)])
    weight = integers.weight(some_misses(rng, at, alpha), at, alpha)
    delta = rng.choice([some_delta(rng), *beside(rng, weight, alpha.denominator**at)])
    ranks = integers.ranks_up_to(last, alpha, delta)
    start = rng.choice([0, rng.randrange(last // 20 + 1)])
    run = range(start, last + 1)
    sizes = rng.choice([run, run, run[::-1], rng.sample(run, len(run) * 19 // 20)])
    for n, cell in zip(sizes, certcp.rank_table(sizes, alpha, delta)["rank"].tolist(), strict=True):
        yield kind, (n, alpha, delta), cell, ranks[n]
    least = {n + 1 - k: n for n, k in reversed(list(enumerate(ranks))) if k <= n}
    cells = certcp.size_table(alpha, delta, list(least))["n"].tolist()
    for order, cell in zip(least, cells, strict=True):
        yield "size cells", (alpha, delta, order), cell, least[order]
        if order < 200 or order % 10 == 0 or least[order] in (at, at + 1):
            found = certcp.min_size(alpha, delta, order=order)
            yield "single sizes", (alpha, delta, order), found, least[order]


def short_column(rng):
    yield from one_column(rng, between(rng, 20, 1500), some_alpha(rng), "rank cells in runs")


def long_column(rng):
    """A sweep is asked for, since it would be chosen only for runs too long for the oracle."""
    with patch("certcp.binomial.quantile_grids._cheapest", return_value=_swept):
        yield from one_column(rng, rng.randint(6700, 9000), some_alpha(rng, 2), "swept rank cells")


def flat_column(rng):
    alpha = Fraction(1, between(rng, 9000, 10**6))
    last = between(rng, 100, 4000)
    yield from one_column(rng, last, rng.choice([alpha, 1 - alpha]), "rank cells in runs")


def marginal(rng):
    """Sizes at and beside those where (n + 1) alpha is whole, judged by the defining inequality."""
    alpha = some_alpha(rng, rng.choice([3, 9, 17]))
    a, b = alpha.as_integer_ratio()
    sizes = {b * between(rng, 1, 9 * 10**18 // b) + x for _ in range(30) for x in (-2, -1, 0)}
    for n, k in zip(sizes, certcp.rank_table(list(sizes), alpha)["rank"].tolist(), strict=True):
        for found in (k, certcp.rank(n, alpha)):
            least = (found - 1) * b < (n + 1) * (b - a) <= found * b
            yield "marginal ranks", (n, alpha, found), least, True
    orders = {max(a * between(rng, 1, 10**18 // b) + x, 1) for _ in range(10) for x in (-1, 0, 1)}
    cells = certcp.size_table(alpha, order=list(orders))["n"].tolist()
    for order, n in zip(orders, cells, strict=True):
        for found in (n, certcp.min_size(alpha, order=order)):
            least = found * a < order * b <= (found + 1) * a
            yield "marginal sizes", (alpha, order, found), least, True


def huge(rng):
    """Sizes up to 10^15, where no one can add up a tail. The checker's integer bounds judge."""
    n, alpha = between(rng, 10**5, 10**15), some_alpha(rng, 12)
    tail = certcp.binomial_tail(n, n - some_misses(rng, n, alpha), 1 - alpha)
    close = [Fraction(x) for x in tail.bounds(rng.randint(3, 20)) if 1e-300 < x < 1]
    # The checker is slow to separate a tail from its level near the median of a very wide law.
    for delta in [Fraction(rng.randint(1, 300), 1000), *(x for x in close if abs(x - HALF) > 0.2)]:
        rule, k = checker.TableRule(alpha, delta), certcp.rank(n, alpha, delta)
        least = rule.suffices(n, k) and not rule.suffices(n, k - 1)
        yield "huge, by the checker", (n, alpha, delta, k), least, True
        if k <= n:
            m = certcp.min_size(alpha, delta, order=n + 1 - k)
            least = rule.suffices(m, m - n + k) and not rule.suffices(m - 1, m - 1 - n + k)
            yield "huge, by the checker", (alpha, delta, n + 1 - k, m), least, True


ROUND = {
    small: 60,
    wide: 10,
    grid: 6,
    mild_grid: 20,
    short_column: 12,
    long_column: 2,
    flat_column: 4,
    marginal: 10,
    huge: 60,
}
"""How many times each family is drawn from in one round."""
