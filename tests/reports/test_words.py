"""Percentages are rounded to their safe side, and never look like a target that they are not."""

import random
from fractions import Fraction as F

import pytest

from certcp.reports.words import percent, percent_at_least, percent_at_most, percent_of


def read(text):
    return F(text.removesuffix("%")) / 100


def side(x, y):
    return (x > y) - (x < y)


@pytest.mark.parametrize(
    ("level", "text"),
    [
        (F(9, 10), "90%"),
        (F(1), "100%"),
        (F(9995, 10000), "99.95%"),
        (F(2, 3), "2/3"),
        (1 - F(1, 10**20), "(1 - 1e-20)"),
    ],
)
def test_a_level_is_spelt_exactly(level, text):
    assert percent(level) == text


def test_a_share_keeps_its_side_of_the_target_and_of_all():
    rng = random.Random(0)
    for _ in range(300):
        n, target = rng.choice([7, 1106, 10**6 + 1, 10**12]), F(rng.choice([1, 50, 90, 99]), 100)
        k = rng.choice([int(n * target), int(n * target) + 1, n - 1, n, 0, rng.randrange(n)])
        share = F(k, n)
        lower, upper = read(percent_at_least(share, target)), read(percent_at_most(share, target))
        seen = read(percent_of(k, n, target))
        assert lower <= share <= upper <= lower + F(4, 1000)
        assert abs(seen - share) <= F(1, 2000)
        assert (lower >= target) == (share >= target)
        for shown in (seen, upper):
            assert [side(shown, x) for x in (0, target, 1)] == [
                side(share, x) for x in (0, target, 1)
            ]
