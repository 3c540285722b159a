"""Binomial quantiles, one at a time: floats first, then the ladder where they do not decide.

Both questions concern F(r; n, alpha) = P(Bin(n, alpha) <= r), which rises with r and falls with n.
A level above 1/2 is mirrored, F(r; n, alpha) = 1 - F(n - 1 - r; n, 1 - alpha), so that floats
always work on the smaller tail.

Proof: tail-monotone.
"""

from fractions import Fraction

from certcp.binomial.float_tails import NORMAL_REACH, Rate, Unit, in_range, rate_of, tangent_at
from certcp.binomial.quantile_search import (
    DIAGONAL,
    MISSES,
    TOLERANCES,
    TRIALS,
    Target,
    Walk,
    confirmed_by_normal,
    is_wide,
    target_of,
    try_position,
)
from certcp.binomial.tails import MAX_TRIALS, lower_tail
from certcp.exact.floats import SCALARS
from certcp.exact.search import least_true


def most_misses(n: int, alpha: Fraction, delta: Fraction) -> int:
    """The largest r with F(r; n, alpha) <= delta; -1 if even F(0) is larger. n <= 10**15."""
    if n == 0:
        return -1
    mirrored = is_mirrored(delta)
    rate, target = float_rate(alpha, mirrored), float_target(delta, mirrored)
    confirmed, j = _crossing(MISSES, n, rate, target)
    r = n - 2 - j if mirrored else j
    if confirmed:
        return r
    return least_true(lambda r: lower_tail(r, n, alpha) > delta, 0, n - 1, r + 1) - 1


def fewest_trials(r: int, alpha: Fraction, delta: Fraction) -> int:
    """The least n with F(r; n, alpha) <= delta; above 10**15 if past the limit."""
    if r >= MAX_TRIALS:
        return r + 1
    mirrored = is_mirrored(delta)
    rate, target = float_rate(alpha, mirrored), float_target(delta, mirrored)
    if mirrored:
        confirmed, j = _crossing(DIAGONAL, r + 1, rate, target)
        n = j + r + 2
    else:
        confirmed, position = _crossing(TRIALS, r, rate, target)
        n = -position
    if confirmed:
        return n
    return least_true(lambda n: lower_tail(r, n, alpha) <= delta, r + 1, MAX_TRIALS, n)


def is_mirrored(delta: Fraction) -> bool:
    return 2 * delta.numerator > delta.denominator


def float_rate(alpha: Fraction, mirrored: bool) -> Rate:
    top, bottom = alpha.as_integer_ratio()
    return rate_of(bottom - top if mirrored else top, bottom)


def float_target(delta: Fraction, mirrored: bool) -> Target:
    top, bottom = delta.as_integer_ratio()
    return target_of(bottom - top if mirrored else top, bottom)


def _crossing(walk: Walk, fixed: int, rate: Rate, target: Target) -> tuple[bool, int]:
    """(confirmed, position) from the float rung."""
    if not in_range(rate):
        return False, 0 if rate.p < rate.q else fixed
    mantissa, exponent, value, z = target
    line, ops = float(fixed), SCALARS
    position = walk.clamp(ops, line, rate, walk.guess(ops, line, rate, z))
    if (
        z >= -NORMAL_REACH
        and is_wide(walk.point(line, position)[1], rate)
        and confirmed_by_normal(ops, walk, line, position, rate, value, tangent_at(ops, z))
    ):
        return True, int(position)
    unit = Unit(mantissa, exponent)
    for tolerance in TOLERANCES:
        confirmed, better = try_position(ops, walk, line, position, rate, unit, tolerance)
        if confirmed or (better == position and not tolerance):
            break
        position = better
    return confirmed, int(better)
