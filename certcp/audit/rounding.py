"""How much of a threshold's shortfall rounding can explain. It never turns a fail into a pass."""

from decimal import Decimal
from fractions import Fraction

import numpy as np

from certcp.audit.ends import Cut
from certcp.audit.precision import SAMPLE, looks_single
from certcp.exact.derived import Derived
from certcp.exact.numbers import Number, extended, nearest_float, to_text
from certcp.exact.scores import Scores

ULPS = 8
_NOISE = {width: Fraction(ULPS, 2**bits) for width, bits in ((2, 10), (4, 23), (8, 52))}
"""Relative to a number, for floats of so many bytes."""


def last_within_rounding(cut: Cut) -> int:
    """The last rank whose score might round to the threshold, or the threshold to it."""
    end, height, last = cut.end, cut.height, cut.last
    if isinstance(height, float) or last >= len(end.scores):
        return last
    score, following = end.score(last + 1)
    if isinstance(following, float):
        return last
    noise, slack = float_noise(cut), threshold_rounding(cut.threshold)
    ceiling = threshold_rounding(score) or Fraction(1, 10)  # On what the column's digits can hide.
    if following - height > noise + max(slack, ceiling):
        return last
    if height.denominator == following.denominator == 1 and not score_rounding(end.scores, height):
        return last  # Integers are exact.
    if end.strict and end.position(height)[1] > last + 1:
        return last  # The strict rule loses a tie's whole mass, which is no rounding.
    if ceiling > slack:
        slack = max(slack, score_rounding(end.scores, height))
    return end.position(height + noise + slack)[1]


def float_noise(cut: Cut) -> Fraction:
    """A few spacings of the narrowest float type that the finite threshold has been through."""
    size = abs(Fraction(cut.height))
    kinds = cut.end.scores.keys.dtype, np.asarray(cut.threshold).dtype
    widths = [kind.itemsize for kind in kinds if kind.kind == "f"]
    return size * _NOISE[min([4 if looks_single(size) else 8, *widths])]


def threshold_rounding(threshold: Number) -> Fraction:
    """Half a unit in the threshold's last printed place. Integers and fractions are exact."""
    written = _written(threshold)
    places = 0 if written is None or not written else -int(written.as_tuple().exponent)
    return Fraction(1, 2 * 10**places) if places > 0 else Fraction(0)


def score_rounding(scores: Scores, near: Fraction) -> Fraction:
    """Half a unit in the last place that the column prints for a score of this size."""
    if isinstance(scores, Derived):
        if scores.is_scaled:
            return Fraction(0)
        return sum(
            sorted(score_rounding(column, near) for column in scores.inputs)[-2:], Fraction(0)
        )
    positions = range(0, len(scores), len(scores) // SAMPLE + 1)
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
    if isinstance(value, float) and 1e-4 < abs(value) < 1e15:
        return Decimal(float.__repr__(value))
    exact = extended(value, "threshold")
    if isinstance(exact, float) or isinstance(value, Fraction):
        return None
    text = to_text(exact)
    if "/" in text:
        return None
    is_whole_float = exact.denominator == 1 and isinstance(value, float | np.floating)
    return Decimal(f"{exact.numerator}.0" if is_whole_float and abs(exact) < 10**15 else text)
