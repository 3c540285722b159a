"""Edges of `Real` and of its balls, at which a small slip changes an answer or spoils a bound."""

import math
import operator
from fractions import Fraction
from itertools import islice, product

import mpmath
import numpy as np
import pytest
from flint import arb, fmpq

import certcp
from certcp.binomial import beta_binomial
from certcp.binomial import tails as binomial
from certcp.binomial.beta_binomial import count_at_most, count_exactly
from certcp.binomial.beta_quantile import _Root, beta_quantile
from certcp.binomial.continued_fraction import brackets
from certcp.binomial.tails import Mass, lower_tail
from certcp.exact.balls import precision, to_ball, widened
from certcp.exact.real import MAX_EXACT_BITS, Known, Sum
from tests import oracles

HAIR = Fraction(1, 10**40)
THIRD = Fraction(1, 3)


class Sized(Known):
    """A known number that claims to be this long."""

    def __init__(self, value, length):
        vars(self).update(value=Fraction(value), length=length)

    def _length(self):
        return self.length


@pytest.fixture
def radii(monkeypatch):
    """What each ball is widened by."""
    seen = []
    for module in (binomial, beta_binomial):
        monkeypatch.setattr(module, "widened", lambda x, by: seen.append(by) or widened(x, by))
    return seen


def test_every_comparison_of_a_real():
    tests = operator.lt, operator.le, operator.eq, operator.ne, operator.ge, operator.gt
    value = oracles.tail(9, 4, THIRD)
    for real in (Known(value), certcp.binomial_tail(9, 4, "1/3")):
        for test, other in product(tests, (value - HAIR, value, value + HAIR, math.inf, -math.inf)):
            assert test(real, other) == test(value, other)
        assert (real.compare(-math.inf), real.compare(math.inf)) == (1, -1)
        assert real
    assert not certcp.binomial_tail(3, 4, "1/3")


def test_a_real_is_not_equal_to_text_or_none_and_leaves_arrays_to_numpy():
    half = Known(Fraction(1, 2))
    assert half not in ("1/2", None)
    assert (half == np.array([0.5, 0.25])).tolist() == [True, False]


def test_a_short_real_against_a_long_one():
    short, long = Known(THIRD), lower_tail(10**5, 10**6, THIRD)
    assert (short.compare(long), long.compare(short)) == (1, -1)


def test_balls_with_no_width_leave_a_tie_to_the_integers():
    assert Sized("1/4", 10**5).compare(Sum(Sized("1/8", 10**5), Sized("1/8", 10**5))) == 0


def test_the_limit_on_exact_bits():
    assert Sized(1, MAX_EXACT_BITS).exact() == 1
    half = Sized(1, MAX_EXACT_BITS // 2)
    assert Sum(half, half) == 2
    too_long = Sum(half, Sized(1, MAX_EXACT_BITS // 2 + 1))
    for ask in (too_long.exact, lambda: too_long == 2):
        with pytest.raises(certcp.LimitError):
            ask()


def test_the_stated_length_of_a_table_covers_its_fraction():
    for a, b, c, d in product((3, 40, 10**6), repeat=4):
        cells = a, b, c, d
        margin = min(a + b, c + d, a + c, b + d)
        if margin < 100:
            table = beta_binomial._Table(*cells)
            assert table.exact().denominator.bit_length() <= table._length() <= 22 * margin


@pytest.mark.parametrize("odd", [1, 3])
def test_a_real_at_and_beside_the_midpoint_of_two_floats(odd):
    middle = Fraction(1, 2) + Fraction(odd, 2**54)
    for p in (middle - HAIR, middle, middle + HAIR):
        assert float(certcp.binomial_tail(1, 1, p)) == float(p)


def test_digits_survive_cancellation():
    value = 1 - (1 - HAIR**3) ** 5
    lower, upper = Mass(0, 5, HAIR**3).complement().bounds(20)
    assert value * (1 - Fraction(1, 10**18)) < lower <= value <= upper


def test_the_most_digits():
    lower, upper = certcp.binomial_tail(1, 1, "1/3").bounds(2000)
    assert (str(lower), str(upper)) == ("0." + "3" * 2000, "0." + "3" * 1999 + "4")


def test_the_least_number_whose_bounds_meet():
    assert certcp.binomial_tail(5, 5, "1e-1000").bounds() == (Fraction(1, 10**5000),) * 2


def test_zero_has_the_bounds_zero():
    assert certcp.binomial_tail(3, 4, "1/3").bounds() == (0, 0)


def test_a_format_with_no_precision_cuts_at_fifty_digits():
    assert f"{Known(2 * THIRD):f}" == "0." + "6" * 50


def test_an_mpmath_number_has_the_digits_asked_for():
    for digits, top in product(range(1, 30), range(90, 97)):
        found = Known(Fraction(top, 97)).to_mpf(digits)
        with mpmath.workdps(60):
            assert abs(found * 97 / top - 1) < mpmath.mpf(10) ** -digits / 10


def test_a_mass_and_its_complement_in_balls_and_integers():
    value, mass = 3 * math.comb(9, 4) * THIRD**4 * (1 - THIRD) ** 5, Mass(4, 9, THIRD, 3)
    with precision(100):
        for real, true in ((mass, value), (mass.complement(), 1 - value)):
            assert real._ball(64).overlaps(to_ball(true))
            assert Sum(real, real).exact() == 2 * true


def test_tails_at_the_rates_zero_and_one():
    for j, p in product(range(4), (Fraction(0), Fraction(1))):
        tail = lower_tail(j, 4, p)
        assert tail.bounds() == (1 - p, 1 - p)


def test_the_ends_of_the_coverage_law():
    law = certcp.CoverageLaw(9, 4)
    assert (law.quantile(0).exact(), law.quantile(1).exact()) == (0, 1)
    assert law.quantile(oracles.tail(9, 4, THIRD)).exact() == THIRD
    assert -1 < law.quantile(0.1) < Fraction(3, 2)


def test_a_quantile_is_confirmed_however_newton_misleads(monkeypatch):
    """The first steps say that the start, which is 2/5, is the root."""
    honest = _Root._newton_step
    for root in (THIRD, Fraction(4, 9)):
        lies = [arb(0)] * 2
        monkeypatch.setattr(_Root, "_newton_step", lambda *x, y=lies: y.pop() if y else honest(*x))
        with precision(200):
            found = beta_quantile(9, 4, oracles.tail(9, 4, root))._ball(20)
            assert found.contains(to_ball(root))
        assert not lies


@pytest.mark.parametrize(
    "real",
    [
        Mass(10**14, 10**15, Fraction(1, 10)),
        lower_tail(10**14 - 10**8, 10**15, Fraction(1, 10)),
        lower_tail(10**14 - 10**7, 10**15, Fraction(1, 10)),
        lower_tail(3000, 10**4, THIRD),
        count_exactly(900, 1000, 10**15, 9 * 10**14),
        count_at_most(8900, 10**4, 10**4, 9000),
        beta_quantile(100, 20, THIRD),
    ],
    ids=["mass", "far tail", "near tail", "small tail", "table", "table tail", "quantile"],
)
def test_a_ball_has_about_the_bits_asked_for(real):
    for bits in (48, 128):
        with precision(bits + 16):
            assert real._ball(bits).rel_accuracy_bits() >= bits - 4


def test_a_rough_ball_from_inversion_holds_the_tail():
    n, half = 50_000, Fraction(1, 2)
    for j, bits in product(range(24_870, 25_000, 3), (8, 16, 32)):
        tail = lower_tail(j, n, half)
        assert tail._ball(bits).contains(tail._ball(bits + 60).mid())


def test_inversion_widens_by_the_proved_radius(radii, monkeypatch):
    """The two bounds of tail-inversion, for the nodes that were used."""
    j, n, p, fractions = 90, 300, THIRD, []
    monkeypatch.setattr(binomial, "fmpq", lambda *x: fractions.append(x) or fmpq(*x))
    with precision(200):
        binomial._Tail(j, n, p)._by_inversion(16)
        odd, twice_nodes = [x for x in fractions if x[1] > 2][-1]
        variance, r = to_ball(n * p * (1 - p)), twice_nodes - to_ball(n * p - j) - 1
        sine = (arb.pi() * odd / twice_nodes / 2).sin()
        dropped = (1 - 4 * variance / n * sine**2) ** (n // 2) / sine
        assert radii[0].overlaps(2 * (-(r**2) / (2 * variance + 2 * r / 3)).exp() + dropped)


def test_a_table_tail_widens_by_the_geometric_sum_of_its_rest(radii):
    (a, b), (c, d) = (210, 190), (190, 210)
    with precision(200):
        beta_binomial._TableTail(a, b, c, d)._ball(16)
        ratios = [Fraction((b - i) * (c - i), (a + 1 + i) * (d + 1 + i)) for i in range(60)]
        rests = [math.prod(ratios[:i]) * r / (1 - r) for i, r in enumerate(ratios)]
        assert any(radii[0].overlaps(to_ball(rest)) for rest in rests)


def test_a_table_tail_whose_terms_do_not_fall_at_first():
    for a in (1, 2):
        tail = Fraction(sum(math.comb(5, i) ** 2 for i in range(a, 6)), math.comb(10, 5))
        with precision(200):
            found = beta_binomial._TableTail(a, 5 - a, 5 - a, a)._ball(64)
            assert abs(found - to_ball(tail)) < 1e-15


def test_no_term_of_the_continued_fraction_is_negative_after_its_end():
    factors = []

    class Count(float):
        def __sub__(self, other):
            return Count(float(self) - other)

        def __rmul__(self, other):
            factors.append(float(self))
            return float(self) * other

    list(islice(brackets(Count(2), 0.5, 1.0), 2))
    assert factors == [2, 1, 0, 0, 0, 0, 0, 0]
