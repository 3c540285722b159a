import math
import pickle
from fractions import Fraction
from itertools import product

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import certcp
from certcp.exact.sets import Interval, RealSet, closed_set

ENDS = st.sampled_from([-math.inf, 0, 1, 2, 3, math.inf])
INTERVALS = st.lists(st.tuples(ENDS, ENDS, st.booleans(), st.booleans()), max_size=4)
POINTS = [Fraction(j, 2) for j in range(-1, 8)]


def members(specs):
    return {
        v
        for v in POINTS
        for a, b, left, right in specs
        if a < v < b
        or (a == v < b and left)
        or (a < v == b and right)
        or (a == v == b and left and right)
    }


def build(specs):
    return RealSet(Interval(*spec) for spec in specs)


@settings(max_examples=200)
@given(INTERVALS, INTERVALS)
def test_set_algebra_agrees_with_sets_of_points(first, second):
    a, b, in_a, in_b = build(first), build(second), members(first), members(second)
    for found, expected in (
        (a, in_a),
        (a | b, in_a | in_b),
        (a & b, in_a & in_b),
        (~a, {*POINTS} - in_a),
    ):
        assert {v for v in POINTS if v in found} == expected
    assert (a == b) == (in_a == in_b)
    assert a.is_empty == (not a) == (not in_a)
    assert a.is_bounded == (POINTS[0] not in in_a and POINTS[-1] not in in_a)
    assert a.length == (sum(v.denominator == 2 for v in in_a) if a.is_bounded else math.inf)
    hull = {v for v in POINTS if in_a and min(in_a) <= v <= max(in_a)}
    assert {v for v in POINTS if v in a.hull} == hull


@settings(max_examples=30)
@given(INTERVALS)
def test_sympy_gets_the_same_set(specs):
    exported = build(specs).to_sympy()
    assert {v for v in POINTS if sympy.Rational(v) in exported} == members(specs)


@pytest.mark.parametrize("ends", [(0, 2), (1, 1), (2, 0), (-math.inf, 1), (1, math.inf)])
@pytest.mark.parametrize("closed", list(product([True, False], repeat=2)))
def test_one_interval_agrees_with_its_points(ends, closed):
    interval, inside = Interval(*ends, *closed), members([(*ends, *closed)])
    bounded = POINTS[0] not in inside and POINTS[-1] not in inside
    assert {v for v in POINTS if v in interval} == inside
    assert {v for v in POINTS if sympy.Rational(v) in interval.to_sympy()} == inside
    assert (interval.is_empty, interval.is_bounded) == (not inside, bounded)
    assert interval.length == (sum(v.denominator == 2 for v in inside) if bounded else math.inf)
    assert (str(interval) == "{}") == (not inside)


def test_the_hull_of_nothing_has_the_ends_of_an_empty_minimum_and_maximum():
    assert tuple(RealSet().hull) == (math.inf, -math.inf)


def test_a_closed_set_is_the_set_of_that_pair():
    assert closed_set(Fraction(1), Fraction(2)) == RealSet([(1, 2)])


@pytest.mark.parametrize("pieces", [(0, 1), ["12"], [(0, 1, 2)], Interval(0, 1)])
def test_pieces_that_are_not_pairs_are_refused(pieces):
    with pytest.raises(certcp.InputError, match="list of pairs"):
        RealSet(pieces)


def test_floats_round_outward():
    ((lower, upper),) = RealSet([("1/3", "2/3")]).floats()
    assert Fraction(repr(lower)) < Fraction(1, 3) < Fraction(repr(math.nextafter(lower, 1)))
    assert Fraction(repr(math.nextafter(upper, 0))) < Fraction(2, 3) < Fraction(repr(upper))


def test_ends_past_the_range_of_floats():
    ray = RealSet([(10**400, math.inf), (0, 10**399)])
    assert (ray.length, ray.hull.length, ray.floats()[0]) == (math.inf, math.inf, (0, math.inf))


@pytest.mark.parametrize(
    ("pieces", "text"),
    [
        ([], "{}"),
        ([(-math.inf, "1/3"), (2, 2), Interval(2.5, 4, False)], "(-inf, 1/3] U {2} U (2.5, 4]"),
        ([(j, j) for j in range(4)], "{0} U {1} U {2} U {3}"),
        ([("0.12345678901234", "1.234567890123456")], "[0.12345678901234, ~1.2345679]"),
        ([(j, j) for j in range(100)], "{0} U (98 more) U {99}"),
        ([(Fraction(10**9000 + 1, 3 * 10**9000), 10**40)], "[~0.33333333, ~1.0000000e+40]"),
    ],
)
def test_repr_is_short(pieces, text):
    assert repr(RealSet(pieces)) == f"<RealSet {text}>"


def test_split_and_full_share_one_interval_type():
    found = certcp.full.mean_set([0, 1, 2], 0.25)
    assert found.intervals == (certcp.interval(1, 2),)
    assert tuple(found.hull) == (found.hull[0], found.hull[1]) == (-1, 3)
    assert {found} == {pickle.loads(pickle.dumps(found)), RealSet([(-1, 3)])}
