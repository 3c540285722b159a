"""The coverage law and the inverse questions."""

import math
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import certcp
from certcp import CoverageLaw, InputError, LimitError
from tests import oracles
from tests.strategies import levels, plain_levels

ranks = st.integers(1, 60).flatmap(lambda n: st.tuples(st.just(n), st.integers(1, n)))


def test_worked_values():
    law = CoverageLaw(4, 4)
    assert (law.mean, law.cdf(0.8), law.failure(0.2)) == (Fraction(4, 5), 0.4096, 0.4096)
    assert law.quantile(0.4096).exact() == Fraction(4, 5)
    assert CoverageLaw(99, 90).failure(0.1).bounds(11)[0] == Decimal("0.46447670012")
    assert f"{CoverageLaw(99, 90).holdout_cdf(123, 143):.12f}" == "0.170979683913"
    assert f"{CoverageLaw(199, 180).holdout_cdf(1793, 2000):.12f}" == "0.417824654053"
    assert f"{CoverageLaw(999, 900).holdout_pmf(500, 500):.2e}" == "4.13e-19"
    assert f"{CoverageLaw(999, 900).holdout_cdf(499, 500).complement():.2e}" == "4.13e-19"


@given(ranks, st.integers(0, 8), plain_levels)
def test_moments_and_density(pair, j, v):
    n, k = pair
    law = CoverageLaw(n, k)
    assert law.moment(j) == math.prod(Fraction(k + i, n + 1 + i) for i in range(j))
    assert law.variance == law.moment(2) - law.mean**2
    for point in (v, 0, 1):
        assert law.pdf(point) == k * math.comb(n, k) * point ** (k - 1) * (1 - point) ** (n - k)


@given(ranks, levels)
def test_a_quantile_is_bracketed(pair, p):
    quantile = CoverageLaw(*pair).quantile(p)
    lower, upper = map(Fraction, quantile.bounds(25))
    assert oracles.tail(*pair, lower) <= p <= oracles.tail(*pair, upper)
    assert lower <= quantile <= upper <= lower * (1 + Fraction(1, 10**23))


@pytest.mark.parametrize(("n", "k"), [(10**6, 900000), (10**15, 10**15), (10**12, 3)])
def test_large_quantiles(n, k):
    expected = stats.beta.ppf(0.05, k, n + 1 - k)
    assert float(CoverageLaw(n, k).quantile(0.05)) == pytest.approx(expected, rel=1e-9)


def test_an_irrational_quantile_has_no_fraction():
    with pytest.raises(LimitError, match="bounds"):
        CoverageLaw(2, 2).quantile(0.5).exact()


@given(st.integers(0, 40), st.integers(0, 40), st.data())
def test_the_holdout_count(n, m, data):
    k, j = data.draw(st.integers(1, n + 1)), data.draw(st.integers(0, m))
    masses = [oracles.holdout_pmf(i, m, n, k) for i in range(j + 1)]
    law = CoverageLaw(n, k)
    assert (law.holdout_cdf(j, m), law.holdout_pmf(j, m)) == (sum(masses), masses[-1])
    assert float(law.holdout_cdf(j, m)) == float(sum(masses))


def test_a_symmetric_holdout_is_exactly_even():
    assert CoverageLaw(10**9 - 1, 5 * 10**8).holdout_cdf(10**8, 2 * 10**8 + 1) == 0.5
    assert CoverageLaw(10**8, 9 * 10**7).holdout_cdf(9 * 10**7 - 1, 10**8) == 0.5


def test_an_infinite_threshold_covers_everything():
    law = CoverageLaw(5, 6)
    found = law.mean, law.variance, law.moment(3), law.cdf(0.99), law.cdf(1), law.quantile(0.1)
    assert found == (1, 0, 1, 0, 1, 1)
    with pytest.raises(InputError, match="no density"):
        law.pdf(0.5)


def test_failure_under_a_discrete_law():
    law = CoverageLaw(10, 9)
    assert law.failure(0.1, {2: 0.3, 1: 0.5, 3: 0.2}) == oracles.tail(10, 9, Fraction(4, 5))
    assert law.failure(0.2, {1: 5, 2: 3, 3: 2}) == oracles.tail(10, 9, Fraction(1, 2))
    assert law.failure(0.1, {7: 1}) == 0
    for bad in ({1: -1, 2: 2}, {}, [0.5, 0.5]):
        with pytest.raises(InputError, match="score_law"):
            law.failure(0.1, bad)


@given(ranks, plain_levels)
def test_the_inverse_questions(pair, level):
    n, k = pair
    assert certcp.supported_alpha(n, k) == 1 - Fraction(k, n + 1)
    assert certcp.supported_delta(n, k, level) == oracles.tail(n, k, 1 - level)
    lower, upper = map(Fraction, certcp.supported_alpha(n, k, level).bounds(20))
    assert oracles.rank(n, upper, level) <= k < oracles.rank(n, lower - Fraction(1, 10**30), level)


def test_refusals():
    for k in (0, 7):
        with pytest.raises(InputError, match=f"k={k}"):
            CoverageLaw(5, k)
    with pytest.raises(LimitError, match="holdout"):
        CoverageLaw(10**12, 10**11).holdout_cdf(10**11, 10**12)


def test_a_quantile_at_a_level_that_rounds_to_one():
    level = 1 - Fraction(1, 10**30)
    lower, upper = map(Fraction, certcp.CoverageLaw(500, 1).quantile(level).bounds(9))
    assert (1 - lower) ** 500 > 1 - level > (1 - upper) ** 500
