"""The float rung for F(j; n, p) = P(Bin(n, p) <= j): two enclosures with proved errors.

`by_fraction` keeps its relative accuracy however far out the tail is. `by_normal` costs the same
for every n and serves near the centre of a wide law, where the continued fraction is slow. Both
take floats or arrays; j and n are whole numbers with 0 <= j < n <= 10**15 + 1.
"""

import math
from typing import NamedTuple

from certcp.binomial.continued_fraction import brackets
from certcp.exact.floats import FloatOps, Floats, U, deviance, halves, split_exp, stirling_remainder

NORMAL_VARIANCE = 400.0
NORMAL_REACH = 4.0
"""`by_normal` needs a variance of at least NORMAL_VARIANCE and |z| <= NORMAL_REACH."""

SATURATION = 700.0
"""`by_fraction` holds its scale within 2**+-SATURATION units, to keep clear of overflow."""

_DENSITY_AT_ZERO = 1 / math.sqrt(math.tau)


class Rate(NamedTuple):
    """A success probability: p and q = 1 - p correctly rounded, and what p's rounding lost."""

    p: Floats
    q: Floats
    lost: Floats


class Unit(NamedTuple):
    """The positive number mantissa * 2**exponent, which may lie below every float."""

    mantissa: Floats
    exponent: Floats


class Tangent(NamedTuple):
    """The standard normal law's distribution function and density at z."""

    z: Floats
    cdf: Floats
    density: Floats


def rate_of(top: int, bottom: int) -> Rate:
    p = top / bottom
    kept, scale = p.as_integer_ratio()
    return Rate(p, (bottom - top) / bottom, (top * scale - kept * bottom) / (bottom * scale))


def in_range(rate: Rate) -> bool:
    """Whether the error bounds hold at this rate: below 2**-200, products could underflow."""
    return bool(rate.p >= 2.0**-200 and rate.q >= 2.0**-200)


def unit_of(top: int, bottom: int) -> Unit:
    """The fraction top / bottom <= 1, with a correctly rounded mantissa between 1/2 and 2."""
    shift = bottom.bit_length() - top.bit_length()
    return Unit((top << shift) / bottom, float(-shift))


def gap_below_mean(j: Floats, n: Floats, rate: Rate) -> Floats:
    """d = np - j to within 2 U |d| + 6 U**2 np, by Dekker's exact product.

    Proof: float-tail.
    """
    p, _, lost = rate
    n_high, n_low = halves(n)
    p_high, p_low = halves(p)
    product = n * p
    residue = (((n_high * p_high - product) + n_high * p_low) + n_low * p_high) + n_low * p_low
    return (product - j) + (residue + n * lost)


def least_gap(n: Floats, rate: Rate) -> Floats:
    """The smallest gap that `by_fraction` accepts: from there on its error is relative."""
    return 4 * U * n * rate.p


def by_fraction(
    ops: FloatOps, j: Floats, n: Floats, rate: Rate, gap: Floats, unit: Unit, width: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    """(K, lower, upper, error), with K = p (n - j) P(Bin(n, p) = j) counted in `unit`.

    F lies between K * lower * (1 - error) and K * upper * (1 + error). The error also covers K
    itself and eight more roundings by the caller. If K is saturated it is too small, or too large,
    by any factor. The work stops once upper - lower <= width. Needs gap >= `least_gap`.

    Proof: float-tail.
    """
    p, q, _ = rate
    a, b, size = j + 1.0, n - j, n + 1.0
    excess = q - gap
    # Loader's saddle-point form: the large logarithms have cancelled before anything is rounded.
    exponent = (
        (stirling_remainder(ops, size) - stirling_remainder(ops, a) - stirling_remainder(ops, b))
        - deviance(ops, a, size * p, excess)
        - deviance(ops, b, size * q, -excess)
    )
    exponent = ops.maximum(exponent, -1e4)  # Saturated in every unit from 1e-2000 up.
    mantissa, power = split_exp(ops, exponent)
    power = ops.minimum(ops.maximum(power - unit.exponent, -SATURATION), SATURATION)
    mantissa = mantissa * ops.sqrt(a * b / (math.tau * size)) / unit.mantissa
    kernel = ops.ldexp(mantissa, ops.integer(power))
    for terms, smaller, larger in brackets(j, q, gap):
        lower, upper = 1.0 / larger, 1.0 / smaller
        if terms >= ops.patience or ops.every(upper * (1 - 16 * U * terms) - lower <= width):
            break
    return kernel, lower, upper, ((20 * terms + 160) - 256 * exponent) * U


def tangent_at(ops: FloatOps, z: Floats) -> Tangent:
    """The normal law at |z| <= NORMAL_REACH: cdf to within 128 U, density to a relative 40 U.

    Proof: float-normal.
    """
    square = z * z
    mantissa, power = split_exp(ops, -0.5 * square)
    density = ops.ldexp(mantissa * _DENSITY_AT_ZERO, ops.integer(power))
    term = total = density
    odd = 1.0
    while not ops.every(term < U):
        for _ in range(4):
            odd += 2.0
            term = term * square / odd
            total = total + term
    return Tangent(z, 0.5 + z * total, density)


def by_normal(
    ops: FloatOps, n: Floats, rate: Rate, gap: Floats, tangent: Tangent
) -> tuple[Floats, Floats]:
    """(centre, radius) of an interval that holds F(np - gap; n, p).

    The normal law with its skewness term is within 0.1 / variance of F. It is expanded about
    tangent.z, so that one tangent serves every cell of a table.

    Proofs: normal-bound, float-normal.
    """
    p, q, _ = rate
    z, cdf, density = tangent
    inverse = 1.0 / ops.sqrt(n * (p * q))
    offset = (0.5 - gap) * inverse - z
    centre = cdf + density * (offset + (q - p) * (1.0 - z * z) / 6.0 * inverse)
    offset = abs(offset)
    return centre, 0.1 * inverse * inverse + offset * (0.125 * offset + 0.1 * inverse) + 256 * U
