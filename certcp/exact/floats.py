"""Elementary functions in binary64 with proved errors, for scalars and arrays alike.

No platform promises how accurate its ``log`` and ``exp`` are, so these use only the correctly
rounded ``+ - * / sqrt`` and exact changes of exponent. Errors are counted in U = 2**-53.

Proof: float-functions.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

Floats: TypeAlias = Any
"""A float, or a NumPy array of float64."""

U = 2.0**-53
LN2 = 0.6931471805599453
SQRT_HALF = math.sqrt(0.5)

SMALL_STIRLING = (
    math.nan,
    0.08106146679532726,
    0.0413406959554093,
    0.02767792568499834,
    0.020790672103765093,
    0.016644691189821193,
    0.013876128823070748,
    0.01189670994589177,
    0.010411265261972096,
    0.009255462182712733,
    0.00833056343336287,
    0.007573675487951841,
    0.00694284010720953,
    0.006408994188004207,
    0.0059513701127588475,
    0.005554733551962801,
)
"""`stirling_remainder` at 1 to 15, correctly rounded."""


class FloatOps(NamedTuple):
    """The few operations that floats and arrays spell differently."""

    sqrt: Callable[[Floats], Floats]
    floor: Callable[[Floats], Floats]
    frexp: Callable[[Floats], tuple[Floats, Any]]
    ldexp: Callable[[Floats, Any], Floats]
    integer: Callable[[Floats], Any]
    minimum: Callable[[Floats, Floats], Floats]
    maximum: Callable[[Floats, Floats], Floats]
    every: Callable[[Any], Any]
    look_up: Callable[[tuple[float, ...], Floats, Floats], Floats]
    """(table, x, otherwise): table[x] where the table reaches that far."""
    rough_log1p: Callable[[Floats], Floats]
    """The platform's, which may guide a search but never confirm it."""
    rough_log: Callable[[Floats], Floats]
    patience: int
    """How many terms of a continued fraction are cheaper than the next rung."""


SCALARS = FloatOps(
    sqrt=math.sqrt,
    floor=lambda x: x // 1.0,
    frexp=math.frexp,
    ldexp=math.ldexp,
    integer=int,
    minimum=lambda x, y: x if x < y else y,
    maximum=lambda x, y: x if x > y else y,
    every=bool,
    look_up=lambda table, x, otherwise: table[int(x)] if x < len(table) else otherwise,
    rough_log1p=math.log1p,
    rough_log=math.log,
    patience=1024,
)


def deviance(ops: FloatOps, x: Floats, mean: Floats, excess: Floats) -> Floats:
    """x ln(x / mean) - excess, where excess = x - mean, to within (200 result + 8) U.

    Its two terms cancel when x is near the mean, so they are joined before any rounding. For
    1 <= x <= 2**50 and 2**-200 <= mean <= 2**50, given the mean to a relative 2 U and the excess
    to within (5 |excess| + 6) U.
    """
    _, shift = ops.frexp(x / mean * SQRT_HALF)
    scaled = ops.ldexp(mean, shift)
    moved = mean - scaled  # Exactly 0 while x is within a factor sqrt 2 of the mean.
    near = excess + moved
    v = near / (x + scaled)  # ln(x / scaled) = 2 artanh v, and the exact |v| < 0.1716
    s = v * v
    series = 2 / 13 + s * (2 / 15 + s * (2 / 17 + s * (2 / 19 + s * (2 / 21))))
    series = s * (2 / 3 + s * (2 / 5 + s * (2 / 7 + s * (2 / 9 + s * (2 / 11 + s * series)))))
    return (x * (shift * LN2) + moved) + v * (near + x * series)


def split_exp(ops: FloatOps, x: Floats) -> tuple[Floats, Floats]:
    """(m, e) with m 2**e = exp(x) to a relative error of (2 |x| + 8) U, for |x| <= 2**40."""
    power = ops.floor(x / LN2 + 0.5)
    y = x - power * LN2  # |y| < 0.35
    series = 1 / 3628800 + y * (1 / 39916800 + y * (1 / 479001600 + y * (1 / 6227020800)))
    series = 1 / 720 + y * (1 / 5040 + y * (1 / 40320 + y * (1 / 362880 + y * series)))
    series = 1 / 2 + y * (1 / 6 + y * (1 / 24 + y * (1 / 120 + y * series)))
    return 1.0 + y * (1.0 + y * series), power


def stirling_remainder(ops: FloatOps, x: Floats) -> Floats:
    """ln x! - ln(sqrt(2 pi x) (x / e)**x) to within 2 U, for whole x >= 1."""
    s = 1.0 / (x * x)
    series = (1 / 12 - s * (1 / 360 - s * (1 / 1260 - s * (1 / 1680 - s * (1 / 1188))))) / x
    return ops.look_up(SMALL_STIRLING, x, series)


def halves(x: Floats) -> tuple[Floats, Floats]:
    """Veltkamp's split of x into two floats of 26 bits, whose products are exact."""
    scaled = 134217729.0 * x
    high = scaled - (scaled - x)
    return high, x - high
