"""How much of a threshold's shortfall rounding can explain. It never turns a fail into a pass."""

from fractions import Fraction

import numpy as np

from certcp.scores.precision import ULPS, last_place, last_place_near, looks_single
from certcp.split.audit.ends import Placement

_NOISE = {width: Fraction(ULPS, 2**bits) for width, bits in ((2, 10), (4, 23), (8, 52))}
"""Relative to a number, for floats of so many bytes."""


def last_within_rounding(placement: Placement) -> int:
    """The last rank whose score might round to the threshold, or the threshold to it."""
    end, height, last = placement.end, placement.height, placement.last
    if isinstance(height, float) or last >= len(end.scores):
        return last
    score, following = end.score(last + 1)
    if isinstance(following, float):
        return last
    noise, slack = float_noise(placement), last_place(placement.threshold)
    ceiling = last_place(score) or Fraction(1, 10)  # On what the column's digits can hide.
    if following - height > noise + max(slack, ceiling):
        return last
    if height.denominator == following.denominator == 1 and not last_place_near(end.scores, height):
        return last  # Integers are exact.
    if end.strict and end.position(height)[1] > last + 1:
        return last  # The strict rule loses a tie's whole mass, which is no rounding.
    if ceiling > slack:
        slack = max(slack, last_place_near(end.scores, height))
    return end.position(height + noise + slack)[1]


def float_noise(placement: Placement) -> Fraction:
    """A few spacings of the narrowest float type that the finite threshold has been through."""
    size = abs(Fraction(placement.height))
    kinds = placement.end.scores.keys.dtype, np.asarray(placement.threshold).dtype
    widths = [kind.itemsize for kind in kinds if kind.kind == "f"]
    return size * _NOISE[min([4 if looks_single(size) else 8, *widths])]
