"""How much of a threshold's shortfall rounding can explain. It never turns a fail into a pass."""

from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from certcp.exact.derived import Derived
from certcp.exact.numbers import Number, extended, nearest_float, to_text
from certcp.exact.scores import Scores

ULPS = 8
_SAMPLE = 200


def float_noise(threshold: Number, scores: Scores) -> Fraction:
    """A few spacings of the narrowest float type that the finite threshold has been through."""
    value = extended(threshold, "threshold")
    kinds: list[Any] = [np.dtype(float), scores.keys.dtype, np.asarray(threshold).dtype]
    nearest = nearest_float(value)
    if 1e-38 < abs(nearest) < 1e38 and float(np.float32(nearest)) == nearest:
        kinds.append(np.dtype(np.float32))
    spacing = max(float(np.finfo(kind).eps) for kind in kinds if kind.kind == "f")
    return ULPS * Fraction(spacing) * abs(Fraction(value))


def threshold_rounding(threshold: Number) -> Fraction:
    """Half a unit in the threshold's last printed place. Integers and fractions are exact."""
    written = _written(threshold)
    places = 0 if written is None or not written else -int(written.as_tuple().exponent)
    return Fraction(1, 2 * 10**places) if places > 0 else Fraction(0)


def most_score_rounding(score: Number) -> Fraction:
    """A quick ceiling on what the printed digits of this score's column can hide."""
    return threshold_rounding(score) or Fraction(1, 10)


def score_rounding(scores: Scores, near: Fraction) -> Fraction:
    """Half a unit in the last place that the column prints for a score of this size."""
    if isinstance(scores, Derived):
        if scores.is_scaled:
            return Fraction(0)
        return sum(
            sorted(score_rounding(column, near) for column in scores.inputs)[-2:], Fraction(0)
        )
    positions = range(0, len(scores), len(scores) // _SAMPLE + 1)
    sample = [x for x in (_written(scores.element(i)) for i in positions) if x is not None]
    if all(x == x.to_integral_value() for x in sample):
        return Fraction(0)
    places = max(-int(x.as_tuple().exponent) for x in sample)
    digits = max(len(x.as_tuple().digits) for x in sample)
    size = _written(nearest_float(near))
    if size:  # The column may hold a fixed number of digits rather than of places.
        places = min(places, max(digits - 1 - size.adjusted(), 1))
    return Fraction(1, 2 * 10**places)


def _written(value: Number) -> Decimal | None:
    """The finite decimal that was printed, trailing zeros included; None for anything else."""
    if isinstance(value, str | Decimal) and set(str(value)).isdisjoint("/%fF"):
        return Decimal(value)
    exact = extended(value, "threshold")
    if isinstance(exact, float) or isinstance(value, Fraction):
        return None
    text = to_text(exact)
    if "/" in text:
        return None
    is_whole_float = exact.denominator == 1 and isinstance(value, float | np.floating)
    return Decimal(f"{exact.numerator}.0" if is_whole_float and abs(exact) < 10**15 else text)
