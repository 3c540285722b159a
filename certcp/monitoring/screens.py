"""Floats that show most windows of a log to be too likely to alarm. The rest are judged exactly.

The surprise of a chance P is -log2(P), and is bounded from above. An inf or a NaN shows nothing.

Proof: float-windows.
"""

import math
from collections.abc import Iterable
from fractions import Fraction

import numpy as np

from certcp.exact.floats import Floats
from certcp.inputs.columns import Mask, Reals

_SLACK = 2.0**-50
"""Of the trials: more than a mean, or its gap from a count, can be off by."""
_BITS = 1.443
"""More than 1 / ln(2), by more than all the roundings."""


def may_be_under(covered: Reals, total: Reals, level: Fraction) -> Mask:
    return covered < total * (float(level) + _SLACK)


def binomial_surprise(x: Reals, m: Reals, level: Fraction) -> Reals:
    """Of P(Bin(m, level) <= x)."""
    return _BITS * _deviance(x, m, float(level), float(1 - level)) + _spread(np.minimum(x, m - x))


def table_surprise(x: Reals, m: Reals, k: Floats, n: Floats) -> Reals:
    """Of `count_at_most`(x, m, n, k), where x / m < k / n."""
    p, q = (x + k) / (m + n), (m - x + (n - k)) / (m + n)
    least = np.minimum(np.minimum(x, m - x), np.minimum(k, n - k))
    return _BITS * (_deviance(x, m, p, q) + _deviance(n - k, n, q, p)) + _spread(least)


def may_be_rare(surprise: Reals, shares: Reals) -> Mask:
    """Whether a chance of this surprise may be as small as its share, which is known to 1%."""
    exponents = np.frexp(np.maximum(1.02 * shares, 1e-300))[1]
    return np.asarray(~(surprise <= -exponents))


def _deviance(x: Floats, m: Floats, p: Floats, q: Floats) -> Reals:
    """At least m KL(x / m, p) if x is under the mean m p, and at least 0 otherwise."""
    gap = np.maximum(m * p - x, 0) + _SLACK * m
    return np.asarray(gap * gap * (1 / (x + m * p) + 1 / (m * q + np.sqrt((m - x) * (m * q)))))


def _spread(least: Reals) -> Reals:
    """At least 1, and at least half of log2(8 least + 1)."""
    return np.asarray(np.frexp(8 * least + 2)[1] / 2)


def rough_tail(x: int, m: int, p: float) -> float:
    """About P(Bin(m, p) <= x), with no bound: for a picture, or for where a search begins."""
    return _normal_tail(x + 0.5 - m * p, [(x + 0.5, m * p), (m - x - 0.5, m * (1 - p))])


def rough_table_tail(x: int, m: int, k: int, n: int) -> float:
    """About `count_at_most`(x, m, n, k), in the same way."""
    p = (x + k) / (m + n)
    seen = x + 0.5, m - x - 0.5, k - 0.5, n - k + 0.5
    return _normal_tail(
        x + 0.5 - m * p, zip(seen, (m * p, m - m * p, n * p, n - n * p), strict=True)
    )


def _normal_tail(gap: float, cells: Iterable[tuple[float, float]]) -> float:
    """At the signed root of the deviance of counts from their means."""
    deviance = sum(x * math.log(x / max(mean, 1e-200)) for x, mean in cells if x > 0)
    return math.erfc(math.copysign(math.sqrt(abs(deviance)), -gap)) / 2
