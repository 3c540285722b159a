"""The checker's integer logarithms enclose a binomial mass to the precision that is asked for.

Topic: The checker.

Statement: Let 0 <= j <= n < 2^64, 0 < a < b < 2^65536 and 64 <= bits <= 4128. Then `checker.mass`
returns integers below and above 2^scale P(Bin(n, a / b) = j).

Assumptions: Python's integers are exact.

Proof: Work at w = bits + 112 bits, in units of 2^-w; 3w < 2^14. For a ratio t from 1 to 2,
ln t = 2 (z + z^3 / 3 + ...) with z = (t - 1) / (t + 1) <= 1/3. The stored z is off by less than 1
and its square by less than 5/3, so a power that is off by e gives a next one off by at most
e / 9 + 5/9 + 1, which stays under 2. A term is off by less than 3, at most w / 3 + 1 terms are not
zero, and those left out add up to less than 3. So ln t is off by at most 2 (w + 6) <= 3w, and
ln x = k ln 2 + ln(x / 2^k) by 3w for each bit of x. No argument has more than 2^16 bits, w!
included, so each logarithm is off by less than 2^30.

Under w, ln x! is the logarithm of the exact factorial. From w on it is ln w! + S(x) - S(w), where
S is Stirling's series without its constant. For real x > 0 that series is off by less than its
first omitted term. The sum stops at a term of at most 2 units, which comes within w / 8 terms at
x = w and so at every larger x. The logarithms in the exponent have multipliers that add up to at
most 4n + 3w + 9, and the divisions add at most w + 20 units. The mass is at least b^-n, so at most
2^16 n + 1 multiples of ln 2 are taken out, each off by 3w. What is left lies from 0 to ln 2, and
its exponential series has at most w terms, each off by less than 7. In all, the relative error is
under 2^100 units. The slack is the value over 2^bits, which is 2^112 units, and the last shift
rounds outward.

Checked: Constants; the series' length at every precision in use; sampled against Arb balls.
"""

import math
import random
from fractions import Fraction

from sympy import bernoulli

from certcp import checker
from certcp.binomial.tails import Mass

WIDTHS = [bits + 32 + 112 for bits in checker.PRECISIONS]


def test_the_error_budget():
    w, n = max(WIDTHS), 2**64
    level_bits = (10 ** (2 * (checker.MAX_DIGITS + checker.MAX_EXPONENT))).bit_length()
    assert max(math.factorial(w).bit_length(), level_bits) <= 2**16  # A plan adds two levels.
    exponent = (4 * n + 3 * w + 9) * 3 * w * 2**16 + w + 20 + (2**16 * n + 1) * 3 * w
    assert 2 * exponent + 7 * (w + 4) < 2**100


def test_stirlings_series_has_the_right_terms_and_enough_of_them():
    for i, (top, bottom) in enumerate(checker.stirling_coefficients(WIDTHS[0]), 1):
        assert Fraction(top, bottom << WIDTHS[0]) == bernoulli(2 * i) / (2 * i * (2 * i - 1))
    for w in WIDTHS:
        *others, (top, bottom) = checker.stirling_coefficients(w)
        assert len(others) + 1 == w // 8
        assert abs(top) < bottom * w ** (2 * (w // 8) - 1)


def test_a_logarithm_is_within_its_bound():
    w = WIDTHS[0]
    for top, bottom in ((2, 1), (1, 1), (3, 2), (2**70 - 1, 2**69), (10**9 + 1, 10**9)):
        z = Fraction(top - bottom, top + bottom)
        value = 2 * sum(z**odd / odd for odd in range(1, w, 2))
        assert abs(checker.log_ratio(top, bottom, w) - value * 2**w) <= 3 * w


def test_masses_are_enclosed_tightly():
    draw = random.Random(1)
    for _ in range(150):
        n, bits = draw.randrange(1, 10 ** draw.randint(1, 15)), draw.choice([64, 96, 288])
        p = Fraction(draw.randrange(1, 1000), 10 ** draw.choice([3, 3, 12]))
        j = min(max(int(n * p + draw.uniform(-6, 6) * math.sqrt(n * p * (1 - p))), 0), n)
        low, high = checker.mass(j, n, *p.as_integer_ratio(), bits, 2000)
        exact = Mass(j, n, p)
        assert Fraction(low, 2**2000) <= exact <= Fraction(high, 2**2000), (j, n, p)
        assert high - low <= (high >> bits - 1) + 2
