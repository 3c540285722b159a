"""`Real`, and the rungs that it climbs."""

import decimal
import math
import pickle
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction

import flint
import mpmath
import pytest
from hypothesis import given
from hypothesis import strategies as st

import certcp
from certcp import CoverageLaw, LimitError, binomial_tail
from certcp.binomial import tails as binomial
from tests import oracles
from tests.strategies import levels


@given(st.integers(0, 150), st.integers(0, 152), levels, st.integers(1, 40))
def test_a_tail_in_every_form(n, k, p, digits):
    tail, exact = binomial_tail(n, k, p), oracles.tail(n, k, p)
    assert tail == exact == tail.exact()
    assert exact * (1 - Fraction(1, 10**60)) <= tail < exact + Fraction(1, 10**900)
    assert float(tail) == float(exact)
    if exact > Fraction(1, 10**5000):
        ends = [
            decimal.Context(digits, rounding).divide(exact.numerator, exact.denominator)
            for rounding in (decimal.ROUND_FLOOR, decimal.ROUND_CEILING)
        ]
        assert list(tail.bounds(digits)) == ends


def test_a_tail_that_mpmath_does_not_converge_on():
    tail = binomial_tail(100000, 90156, 0.9)
    assert tail.bounds(18) == (Decimal("0.0503462649979289467"), Decimal("0.0503462649979289468"))
    assert repr(tail) == "Real(~0.0503462649979)"
    assert f"{tail:.3%}" == "5.035%"
    with mpmath.workdps(50):
        scaled = math.floor(tail.exact() * 10**50)
        assert abs(tail.to_mpf(45) * 10**50 - scaled) < 10**4


@pytest.mark.parametrize("n", [10**7, 10**11, 10**15])
@pytest.mark.parametrize("z", [-7, -1, 0, 0.4, 3])
def test_large_tails_against_arbs_incomplete_beta(n, z):
    k = round(0.75 * n + z * math.sqrt(n * 3 / 16))
    lower, upper = binomial_tail(n, k, "3/4").bounds(25)
    with flint.ctx.workprec(256):
        reference = flint.arb(0.75).beta_lower(k, n + 1 - k, regularized=True)
        assert flint.arb(str(lower)) < reference < flint.arb(str(upper))


def test_tails_beyond_every_float():
    tiny = binomial_tail(10**15, 10**15, "1e-1000")
    assert 0 < tiny < "1e-4000"
    assert float(tiny) == 0
    assert tiny.bounds(3)[1].adjusted() == -(10**18)
    assert 1 - Fraction(1, 10**4000) < binomial_tail(10**12, 5, 0.5) < 1
    with pytest.raises(LimitError, match="bounds"):
        tiny.exact()


def test_comparisons():
    tail = binomial_tail(4, 4, 0.8)
    assert tail == 0.4096 == binomial_tail(4, 4, "4/5")
    assert Fraction(2, 5) < tail < Decimal("0.41") < math.inf > tail
    assert tail != math.nan
    assert tail != "text"
    assert binomial_tail(10**12, 7, 0.5) == binomial_tail(10**12, 7, 0.5)
    assert binomial_tail(10**9, 10**8 + 1, 0.1) < binomial_tail(10**9, 10**8, 0.1)
    assert binomial_tail(2, 2, 0.5) == CoverageLaw(2, 2).quantile("1/16")
    assert pickle.loads(pickle.dumps(tail)) == Fraction(256, 625)


@pytest.fixture
def rungs(monkeypatch):
    """Which rungs above the floats a query reaches."""
    reached = set()
    for name in ("_by_fraction", "_by_inversion", "_fraction"):
        original = getattr(binomial._Tail, name)

        def spy(*arguments, name=name, original=original):
            reached.add(name)
            return original(*arguments)

        monkeypatch.setattr(binomial._Tail, name, spy)
    return reached


def test_floats_alone_settle_a_usual_query(rungs):
    assert certcp.rank(300, 0.1, 0.05) == oracles.rank(300, Fraction(1, 10), Fraction(1, 20))
    assert not rungs


@pytest.mark.parametrize(("k", "rung"), [(503000, "_by_fraction"), (500020, "_by_inversion")])
def test_balls_settle_a_near_tie(k, rung, rungs):
    n = 10**6
    with flint.ctx.workprec(256):
        tail = flint.arb(0.5).beta_lower(k, n + 1 - k, regularized=True)
        delta = Fraction(tail.str(50, radius=False))
    margin = Fraction(1, 10**30)
    assert certcp.rank(n, 0.5, delta + margin) == k == certcp.rank(n, 0.5, delta - margin) - 1
    assert rung in rungs
    assert "_fraction" not in rungs


def test_integers_settle_a_tie(rungs):
    assert certcp.rank(900, 0.1, oracles.tail(900, 830, Fraction(9, 10))) == 830
    assert "_fraction" in rungs


def test_the_callers_settings_are_neither_changed_nor_used():
    expected = decimal.Context(30, decimal.ROUND_FLOOR).divide(
        *oracles.tail(500, 460, Fraction(9, 10)).as_integer_ratio()
    )
    traps = list(decimal.getcontext().flags)
    with (
        flint.ctx.workprec(7),
        mpmath.workprec(9),
        decimal.localcontext(prec=2, traps=traps) as ours,
    ):
        ours.clear_flags()
        tail = binomial_tail(500, 460, Decimal("0.9"))
        lower, _ = tail.bounds(30)
        repr(tail), tail.to_mpf(30), float(CoverageLaw(99, 90).quantile("5%"))
        assert (flint.ctx.prec, mpmath.mp.prec, ours.prec) == (7, 9, 2)
        assert not any(ours.flags.values())
    assert lower == expected


def test_threads():
    def work(n):
        exact = oracles.tail(n, n - 20, Fraction(9, 10))
        lower, upper = binomial_tail(n, n - 20, 0.9).bounds(n)
        near = certcp.rank(n, 0.1, exact - Fraction(1, 10**40))
        return lower <= exact <= upper and near == n - 19

    before = flint.ctx.prec
    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(work, range(200, 320)))
    assert flint.ctx.prec == before


@pytest.mark.parametrize("places", [0, 1, 2, 11, 60, 300])
def test_formatting_rounds_the_true_value_to_nearest(places):
    unit, hair = Fraction(1, 10**places), Fraction(1, 10**400)
    for p in (Fraction(2, 3), unit / 2, unit / 2 + hair, 1 - unit / 2, 1 - unit / 2 - hair):
        with decimal.localcontext(rounding=decimal.ROUND_UP):
            shown = f"{binomial_tail(1, 1, p):.{places}f}"
        assert Fraction(shown) == round(p, places)


def test_text_rounds_the_true_value_to_twelve_digits():
    half, hair = Fraction("0.1234567890125"), Fraction(1, 10**40)
    shown = [str(binomial_tail(1, 1, p)) for p in (half, half + hair, "0.123456789012", 1 - hair)]
    assert shown == ["~0.123456789012", "~0.123456789013", "0.123456789012", "~1"]


def test_two_tails_that_are_both_next_to_one():
    assert binomial_tail(10**12, 5, 0.5) < binomial_tail(10**12, 4, 0.5)


def test_a_zero_that_no_ball_shows():
    for one in (CoverageLaw(2, 1).pdf(0.5), CoverageLaw(9, 4).holdout_pmf(0, 0)):
        assert one.complement().bounds() == (0, 0)
