"""A few operations on whole arrays find the shortest decimal of each float.

Topic: Floating point.

Statement: `float_digits` gives, for each finite float of 16, 32 or 64 bits, the decimal that it
means: of those with fewest digits that round to it, the nearest. `widened` gives the float64 that
means the same decimal as a narrower float.

Assumptions: Floats round to nearest, and products of unsigned integers wrap modulo 2^64.

Proof: Write the float as c 2^e, where 2^e is its spacing and c < 2^53 is whole. Take the unit 10^k
in which the spacing g = 2^e / 10^k has 1 <= g < 10, and put V = c g. The decimals that round to the
float are those within g / 2 of V, ends aside. That range is narrower than 10, so it holds at most
one multiple of 10, and it is at least 1 wide, so it holds the whole number nearest to V. With
c >= 20, the range lies above 19. A multiple of 10 in it then has fewer digits than any other number
in it. If there is none, it holds no power of 10 either, so its whole numbers are equally long, and
shorter than the rest. The floats with c < 20 are checked one by one. Below a power of two the range
reaches only g / 4, so there the answer is used only if it is a multiple of 10 within g / 4.

It remains to find V. The table holds g = G / 2^56 + t, with G whole and 0 <= t < 2^-56, and t is
rounded to a float. B is 10 times the whole part of c g / 10 as floats give it. Three roundings move
V < 10 * 2^53 by less than 31, so |V - B| < 41, and c t < 1/8. The integer c G - 2^56 B is therefore
below 2^63 in size, and arithmetic modulo 2^64 gives it exactly. Converting it, and adding c t, give
V - B to within 2^-46. Its distance from a multiple of 10 is compared with g / 2 to within 2^-45.
(Rounding picks the wrong multiple only if both lie 5 away to within 2^-44, and g / 2 < 4.995.) A
float is left to `shortest` if that comparison, or the choice of the nearest whole number, is
within 2^-40 of going the other way. That includes every decimal at an end of its range.

A narrow float's decimal has at most 9 digits, and a decimal of at most 15 is the meaning of its
nearest float64. Those digits, and 10^j for j <= 22, are floats, so one product or quotient gives
that float. Other powers are left to `shortest`.

Checked: The table, exactly. Every float16; in the other types, every c < 20, every power of two
with its neighbours, every power of ten with its neighbours, ties, and sampled bits.
"""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from certcp.inputs.columns import widened
from certcp.inputs.digits import _spacings, float_digits


def printed(x):
    return repr(float(x)) if x.dtype == float else np.format_float_scientific(x, unique=True)


@np.errstate(all="ignore")
def hard_floats(kind):
    info, bits = np.finfo(kind), f"u{np.dtype(kind).itemsize}"
    if kind == np.float16:
        return np.arange(2**16).astype(bits).view(kind)
    rng = np.random.default_rng(0)
    edges = np.r_[2.0 ** np.arange(-1074, 1024), 10.0 ** np.arange(-323, 309)].astype(kind)
    few_bits = rng.integers(1, 2**18, 4000) * 2.0 ** rng.integers(-30, 60, 4000)  # These tie.
    return np.concatenate(
        [
            np.arange(20).astype(bits).view(kind),
            *(np.nextafter(edges, kind(side)) for side in (0, np.inf)),
            edges,
            [info.max, kind(-0.0)],
            few_bits.astype(kind),
            (2.0 ** (info.nmant + 1) + 2 * np.arange(1000)).astype(kind),  # Ends of ranges.
            rng.normal(0, 100, 2000).round(2).astype(kind),
            np.frombuffer(rng.bytes(80_000), kind),
        ]
    )


def test_the_table():
    for exponent, row in enumerate(zip(*(x.tolist() for x in _spacings()), strict=True), -1074):
        power, spacing, leading, trailing = row
        g = Fraction(2) ** exponent / Fraction(10) ** power
        assert 1 <= g < Fraction(999, 100)
        assert leading == g * 2**56 // 1
        assert (spacing, trailing) == (float(g), float(g - Fraction(leading, 2**56)))


@pytest.mark.parametrize("kind", [np.float16, np.float32, np.float64])
def test_the_digits_are_those_that_are_printed(kind):
    floats = hard_floats(kind)
    floats = floats[np.isfinite(floats)]
    texts = list(map(printed, floats))
    for given in (floats, floats.astype(floats.dtype.newbyteorder())):
        digits, powers = (x.tolist() for x in float_digits(given))
        assert list(map(Decimal, map("{}e{}".format, digits, powers))) == list(map(Decimal, texts))
    assert widened(floats).tolist() == list(map(float, texts))
