"""Inputs that favour the boundaries."""

from fractions import Fraction

from hypothesis import strategies as st

from tests import oracles

_SMALL = st.one_of(
    st.fractions(Fraction(1, 40), Fraction(1, 2), max_denominator=40),
    st.integers(1, 499).map(lambda x: Fraction(x, 1000)),
    st.integers(2, 90).map(lambda x: Fraction(1, 10**x)),
)
levels = st.one_of(_SMALL, _SMALL, _SMALL.map(lambda x: 1 - x))
plain_levels = st.fractions(Fraction(1, 20), Fraction(19, 20), max_denominator=20)


@st.composite
def near_ties(draw, most=120):
    """(n, alpha, delta), with delta equal to a tail or 1e-40 either side of it."""
    n = draw(st.integers(1, most))
    alpha = draw(st.fractions(Fraction(1, 50), Fraction(49, 50), max_denominator=50))
    delta = oracles.tail(n, draw(st.integers(1, n)), 1 - alpha)
    moved = delta + draw(st.sampled_from([-1, 0, 1])) * Fraction(1, 10**40)
    return n, alpha, moved if 0 < moved < 1 else delta
