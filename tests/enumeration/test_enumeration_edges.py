"""Edges of bags and enumeration, at which a small slip changes an answer or a refusal."""

import array
from collections import namedtuple
from fractions import Fraction
from itertools import permutations

import pytest

import certcp
from certcp.enumeration.bags import Bag, multinomial


def test_the_least_size():
    assert certcp.worst_ties(lambda rest, test: not rest, 1) == ([1], 1)


def test_halves_are_probabilities_and_must_add_up_to_one():
    with pytest.raises(certcp.InputError, match="add up to 1/2"):
        certcp.iid_law(sum, {0: 0.5}, 1)


def test_divisions_keep_the_order_and_count_the_ways():
    divisions = sorted(Bag.of("aabc").divisions(2))
    assert [("".join(x), "".join(y), ways) for x, y, ways in divisions] == [
        ("aa", "bc", 1),
        ("ab", "ac", 2),
        ("ac", "ab", 2),
        ("bc", "aa", 1),
    ]


def test_multinomial_counts_the_distinct_orderings():
    assert multinomial([2, 1, 3]) == len(set(permutations("aabccc")))


def test_named_tuples_tie_but_a_subclass_with_state_does_not():
    Point = namedtuple("Point", "x")

    class Tagged(tuple):
        pass

    first, second = Tagged([1]), Tagged([1])
    first.tag = "hard"
    assert Bag.of([Point(1), Point(1), first, second]).counts == [2, 1, 1]


def test_an_array_that_is_not_numpys_ties_with_itself_alone():
    bag = [array.array("i", [1]), array.array("i", [1])]
    assert certcp.exact_coverage(lambda _, test: test is bag[0], bag) == Fraction(1, 2)
