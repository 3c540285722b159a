"""Ranks, against the integer oracle and worked values."""

import math
from fractions import Fraction

import flint
import mpmath
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import certcp
from certcp import InputError, LimitError, rank
from tests import oracles
from tests.strategies import levels, near_ties, plain_levels


@pytest.mark.parametrize(
    ("n", "alpha", "delta", "expected"),
    [
        (9, 0.1, None, 9),
        (9, 0.05, None, 10),
        (9, 0.2, None, 8),
        (99, 0.01, None, 99),
        (9, 1 - 0.9, None, 9),
        (9, 0.7, None, 3),
        (0, 0.5, None, 1),
        (0, 0.5, 0.9, 1),
        (1000000000000017, 0.05, None, 950000000000018),
        (10**40 - 1, 0.1, None, 9 * 10**39),
        (4, 0.2, 0.4096, 4),
        (1000, 0.1, 1e-20, 976),
        (10**9 + 1, 0.5, 0.5, 500000001),
        (10**9 + 1, 0.5, "0." + "4" + "9" * 400, 500000002),
    ],
    ids=lambda value: str(value)[:20],
)
def test_worked_values(n, alpha, delta, expected):
    assert rank(n, alpha, delta) == expected


@settings(max_examples=400)
@given(st.integers(0, 200), levels, st.none() | levels)
def test_against_the_oracle(n, alpha, delta):
    assert rank(n, alpha, delta) == oracles.rank(n, alpha, delta)


@settings(max_examples=400)
@given(near_ties())
def test_at_and_beside_a_tie(case):
    assert rank(*case) == oracles.rank(*case)


@pytest.mark.parametrize("n", [2500, 4001])
@pytest.mark.parametrize("delta", ["0.001", "0.05", "0.5", "0.8"])
def test_laws_wide_enough_for_the_normal_bound(n, delta):
    assert rank(n, "1/4", delta) == oracles.rank(n, Fraction(1, 4), Fraction(delta))


@pytest.mark.parametrize(
    ("n", "alpha", "delta"),
    [
        (10**15, "0.1", "0.05"),
        (10**15, "0.2", "0.5"),
        (10**15, "0.1", "1e-300"),
        (10**6, "0.1", "1e-1000"),
        (10**9, "0.999", "0.999999"),
    ],
)
def test_extremes_against_arbs_incomplete_beta(n, alpha, delta):
    k = rank(n, alpha, delta)
    with flint.ctx.workprec(256):
        tails = [
            (1 - flint.arb(alpha)).beta_lower(x, n + 1 - x, regularized=True) for x in (k, k - 1)
        ]
        assert tails[0] < flint.arb(delta) < tails[1]


def test_a_tiny_alpha_against_a_direct_sum():
    n = 10**15
    k = rank(n, 1e-12, 0.05)
    with mpmath.workdps(60):
        p = mpmath.mpf("1e-12")
        masses = [mpmath.binomial(n, r) * p**r * (1 - p) ** (n - r) for r in range(n - k + 2)]
        assert sum(masses[:-1]) < 0.05 < sum(masses)


def test_refusals():
    with pytest.raises(LimitError, match=r"10\^15"):
        rank(10**15 + 1, 0.1, 0.05)
    with pytest.raises(InputError, match="delta=95"):
        rank(10, 0.1, 95)


@given(st.integers(0, 60), plain_levels, st.none() | plain_levels)
def test_two_sided_ranks(n, alpha, delta):
    lower, upper = certcp.two_sided_ranks(n, alpha, delta)
    assert upper - lower == oracles.rank(n, alpha, delta)
    assert 0 <= lower <= n + 1 - upper <= lower + 1


@given(st.integers(0, 80), plain_levels, st.integers(1, 30))
def test_joint_rank(n, alpha, m):
    def all_covered(k):
        return math.prod(Fraction(k + j, n + 1 + j) for j in range(m))

    found = certcp.joint_rank(n, alpha, m)
    assert found.rank == next(k for k in range(1, n + 2) if all_covered(k) >= 1 - alpha)
    assert found.coverage_lower == all_covered(found.rank)
    assert found.rank <= found.bonferroni_rank == oracles.rank(n, alpha / m)


def test_a_joint_tie_at_a_huge_size():
    assert certcp.joint_rank(9 * 10**14, 0.1, 10**14).rank == 9 * 10**14  # n / (n + m) = 9/10
