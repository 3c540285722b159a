"""Arrays of rationals give the answers that fractions give.

Topic: Floating point.

Statement: Each operation of `Rationals` is exact. `signs` and `keys` compare the numbers exactly,
and `floats` gives the nearest float to each.

Assumptions: Python's integers are exact, and their quotient is rounded to nearest.

Proof: Sums, products, quotients and the larger of two follow the rules of fractions, with positive
denominators. An array is int64 only while every entry is below 2^63 in size. Before each sum,
product or sum of runs, the same operation on the largest sizes is done in Python's integers. If
that reaches 2^63 the arrays become Python's integers too, so nothing wraps.

A whole t has t / b > v exactly when t > floor(v b), and t / b < v exactly when t < ceil(v b). Over
one denominator, the numerators are in the order of the numbers. Otherwise let M be the largest
denominator. Two ratios that differ do so by at least 1 / M^2, so floor(M^2 t / b) keeps both their
order and their ties. Long integers are ranked by an exact sort, for which floats only supply the
starting order. Integers up to 2^53 are floats, whose quotient is rounded once.

Checked: Against fractions, on numbers at each side of 2^31.5, 2^53, 2^62 and 2^63, on neighbours in
a Farey sequence, and on denominators too long to share.
"""

import operator
import random
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from certcp.exact.rationals import Rationals

EDGES = [1, 7, 3037000499, 2**53, 2**62, 2**63 - 2, 2**63, 10**30, 10**400]
BOTTOMS = [[1], [10], [3, 4], [2**31 - 1, 2**31], [2**53 + 1], [10**500], [1, 10**500]]


def columns(seed):
    generator = random.Random(seed)
    for edge, bottoms in product(EDGES, BOTTOMS):
        tops = [sign * (edge + step) for sign in (1, -1) for step in (-1, 0, 0, 1)]
        generator.shuffle(tops)
        yield [Fraction(top, generator.choice(bottoms)) for top in tops]


def assert_same(found, values):
    assert found.fractions() == values
    keys = found.keys().tolist()
    for (a, x), (b, y) in product(zip(keys, values, strict=True), repeat=2):
        assert (a < b) == (x < y)
    for pivot in (values[0], values[1] + Fraction(1, 10**600)):
        assert found.signs(pivot).tolist() == [(x > pivot) - (x < pivot) for x in values]
    if max(map(abs, values)) < 1e300:
        assert found.floats().tolist() == list(map(float, values))


@pytest.mark.parametrize("step", [operator.add, operator.sub, operator.mul, operator.truediv, max])
def test_arithmetic_at_the_edges_of_int64(step):
    others = list(columns(1))
    for place, left in enumerate(columns(0)):
        for right in (others[place], others[place * 11 % len(others)]):
            right = [abs(x) or Fraction(1) for x in right] if step is operator.truediv else right
            method = Rationals.larger if step is max else step
            found = method(Rationals.of(left), Rationals.of(right))
            assert_same(found, list(map(step, left, right)))


def test_runs_and_joins():
    for values, others in zip(columns(2), reversed(list(columns(3))), strict=True):
        sizes = list(map(abs, values))
        sums = abs(Rationals.of(values)).sums(np.array([0, 3, 0, 5, 0]))
        assert_same(sums, [0, sum(sizes[:3]), 0, sum(sizes[3:]), 0])
        joined = Rationals.joined([1 - Rationals.of(values), Rationals.of(others)])
        assert_same(joined[np.arange(4, 12)], [1 - x for x in values[4:]] + others[:4])


@pytest.mark.parametrize("size", [10, 2**20, 2**21, 2**40])
def test_ratios_as_close_as_their_denominators_allow(size):
    tops, bottoms = [size - 1, size - 2, size - 3, 2, 1], [size, size - 1, size - 2, 4, 2]
    assert_same(Rationals.of(tops) / Rationals.of(bottoms), list(map(Fraction, tops, bottoms)))


@pytest.mark.parametrize("digits", [922337203685477580, 922337203685477581, -922337203685477581])
def test_digits_and_integers_at_the_edge_of_int64(digits):
    found = Rationals.of_digits(np.array([digits, 1]), np.array([0, -1]))
    assert_same(found, [digits, Fraction(1, 10)])
    assert_same(-Rationals.of_integers(np.array([-(2**63), digits])), [2**63, -digits])
    assert_same(Rationals.of_integers(np.array([2**64 - 1, 0], np.uint64)), [2**64 - 1, 0])
