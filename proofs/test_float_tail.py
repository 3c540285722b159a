"""The continued fraction in floats is within a relative (20 m + 160 + 256 |E|) U.

Topic: Floating point.

Statement: `gap_below_mean` gives d = np - j to within 2 U |d| + 6 U^2 np. After m terms,
`by_fraction` encloses F and K with the relative error above, where exp(E) is the exponential factor
of K. `tail_bounds` encloses F for every 0 <= j < n, and `failure_upper` is an upper bound.

Assumptions: Those of float-functions; n <= 10^15 + 1, so that U n < 0.112; p, q >= 2^-200; a unit
of at least 1e-2000; and, for `by_fraction`, a computed gap of at least 4 U n p.

Proof: The gap. Dekker's product gives n times the rounded p exactly, as product + residue. The part
`lost` is at most U p, and rounding it and multiplying it by n cost 2 U^2 np. The residue and that
part are each at most U np, so their sum costs 2 U^2 np. Then product - j costs U (|d| + 2 U np),
and the last sum U |d|. Higher orders fit, since a rounding is at most U / (1 + U) and that
difference is exact unless |d| > np / 3. From d >= 4 U np on, that is a relative 3.5 U. For d < 4 U
np < 0.45 the arrays use the mirrored law, whose gap 1 - d > 0.55 is at least |d| and has a relative
error of 3 + 0.672 / 0.55 < 5 U. In either case the excess e = q - d is within (4 |e| + 4.7) U, and
the means (n + 1) p and (n + 1) q within 2 U, as `deviance` needs.

The kernel. With a = j + 1, b = n - j, N = n + 1 and Stirling's remainder s, Loader's form is

    K = sqrt(a b / (2 pi N)) exp(E),   E = s(N) - s(a) - s(b) - D(a, N p) - D(b, N q).

s falls and D >= 0, so all three parts of E are negative, and the two D add up to at most |E|. The
error of E, in U, is 3 * 2 + 0.4 from s, 200 |E| + 16 from D, and 2 |E| from the subtractions. The
exponential adds 2 |E| + 8. The square root adds 3 and the scaling by it and by the unit 3 more. So
K is within 204 |E| + 37; as |E| <= 10^4, higher orders are negligible.

The fraction. a(m) carries 3 roundings and b(m) at most 6, of which 5 come from d. All values are
positive, so a step of Wallis's recurrence adds at most 6 + 2 to the relative error, and rescaling
adds 1 in every four steps. Numerator and denominator together have 16.5 m, and d itself, the
quotient and its reciprocal add 7. With 8 for the caller, the total is 16.5 m + 52 + 204 |E|.

Range. Between rescalings, values grow by less than 2^64 a step, and d >= 2^-251, so nothing
overflows or underflows. The mantissa of K lies from 2^-4 to 2^25. A kernel held at the power -700
is therefore below 2^-668 and too large, and one held at 700 is above 2^668 and too small; the
arrays then keep only the bound that this leaves true. E is cut off at -10^4, where K is below
2^-700 units already. A walk confirms no crossing from a saturated K, as F / K and one step over K
lie from 2^-51 to 2^252.

The mirror. 1 - F is turned into a centre and a radius with errors of at most 4 U, and these into
two ends with at most 8 U, which are added to the radius. The bound on 1 - F is first cut to 1.
`failure_upper` rounds up with a margin of 32 U, against five roundings.

Checked: Loader's form for all n and j; constants; the gap in fractions and the enclosures against
balls, sampled up to n = 10^15, down to p = 1e-59 and at the least gap.
"""

import math
from fractions import Fraction

import numpy as np
import sympy
from flint import arb

import certcp
from certcp.binomial.float_arrays import tail_bounds
from certcp.binomial.float_tails import (
    SATURATION,
    by_fraction,
    gap_below_mean,
    least_gap,
    rate_of,
    unit_of,
)
from certcp.binomial.quantile_arrays import stack
from certcp.exact.floats import SCALARS
from proofs.support.balls import U, ball, error, kernel_ball, tail_ball, tail_cases
from proofs.support.symbolic import a, b, kernel, p, q, same


def test_loaders_form():
    def remainder(x):
        return sympy.log(sympy.gamma(x + 1) / (sympy.sqrt(2 * sympy.pi * x) * (x / sympy.E) ** x))

    def deviance(x, mean):
        return x * sympy.log(x / mean) - (x - mean)

    size = a + b
    factorials = sympy.gamma(size + 1) / (sympy.gamma(a + 1) * sympy.gamma(b + 1))
    direct = a * b / size * factorials * p**a * q**b
    assert same(kernel(a - 1, size - 1), direct)
    exponent = remainder(size) - remainder(a) - remainder(b)
    exponent -= deviance(a, size * p) + deviance(b, size * q)
    gap = sympy.log(a * b / (2 * sympy.pi * size)) / 2 + exponent - sympy.log(direct)
    assert sympy.expand(sympy.expand_log(gap, force=True).subs(q, 1 - p)) == 0


def test_the_constants():
    largest = U * (10**15 + 1)
    assert largest < 0.112
    assert 3 + 6 * largest / (1 - 4 * largest) < 5
    assert 1 + 3 + 6 * largest < 4.7
    constant = (3 * 2 + 0.4 + 16) + 8 + 3 + 3 + 7 + 8
    for terms, exponent in ((4, 0), (8192, 0), (4, 10**4)):
        needed = 2 * (8 + 1 / 4) * terms + constant + (200 + 2 + 2) * exponent
        assert 1.1 * needed < 20 * terms + 160 + 256 * exponent
    assert 0.7 * math.sqrt(1 / (2 * math.tau)) / 2 > 2**-4
    assert 1.42 * math.sqrt(2**50 / 4 / math.tau) * 2 < 2**25
    assert arb(-(10**4)).exp() * 2**25 < arb(10) ** -2000 * arb(2) ** -SATURATION


def test_the_gap_in_fractions():
    for j, n, p in tail_cases(2000):
        gap = gap_below_mean(float(j), float(n), rate_of(*p.as_integer_ratio()))
        assert abs(Fraction(gap) - (n * p - j)) <= 2 * U * abs(n * p - j) + 6 * U**2 * n * p


def test_the_fraction_against_balls():
    """Each enclosure holds even with the eight roundings that it promises the caller taken off."""
    checked = 0
    for case, (j, n, p) in enumerate(tail_cases(1500)):
        rate, true_kernel = rate_of(*p.as_integer_ratio()), kernel_ball(j, n, p)
        gap = gap_below_mean(float(j), float(n), rate)
        if gap < least_gap(n, rate) or true_kernel < arb(10) ** -1000:
            continue
        level = Fraction(2) ** min(int(float(true_kernel.log()) / math.log(2)), 0) * 5 / 7
        unit, width = unit_of(*level.as_integer_ratio()), (0.0, math.inf)[case % 2]
        kernel, lower, upper, bound = by_fraction(
            SCALARS, float(j), float(n), rate, gap, unit, width
        )
        spare, tail = ball(Fraction(bound) - 8 * U), tail_ball(j, n, p) / ball(level)
        assert error(kernel, true_kernel / ball(level)) * ball(U) < spare * kernel, (j, n, p)
        assert arb(kernel) * lower * (1 - spare) < tail < arb(kernel) * upper * (1 + spare), (
            j,
            n,
            p,
        )
        checked += 1
    assert checked > 500


def test_the_arrays_against_balls():
    cases = list(tail_cases(600))
    tails = [tail_ball(*case) for case in cases]
    j, n = (np.array([case[column] for case in cases], float) for column in (0, 1))
    rate = stack([rate_of(*p.as_integer_ratio()) for _, _, p in cases])
    for level, accuracy in (
        ("1", 1e-7),
        ("1/20", 2.0**-26),
        ("1e-300", 2.0**-6),
        ("1e-1000", 1e-4),
    ):
        unit = unit_of(*Fraction(level).as_integer_ratio())
        lower, upper = tail_bounds(j, n, rate, unit, np.full(len(j), accuracy))
        for case, least, tail, most in zip(cases, lower, tails, upper, strict=True):
            assert arb(least) <= tail / ball(level) <= arb(most), (case, level)


def test_failure_upper_is_above_the_tail():
    sizes = [1, 4, 30, 999, 10**6, 10**12]
    for alpha in ("0.2", "1e-70"):
        for delta in (None, "0.4096", "1e-40", "1e-400"):
            table = certcp.rank_table(sizes, alpha, delta, failure=True)
            for n, k, bound in zip(sizes, table["rank"], table["failure_upper"], strict=True):
                assert certcp.supported_delta(n, k, alpha) <= bound, (n, alpha, delta)
