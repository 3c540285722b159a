"""Why a threshold falls short: by rounding, or by a faulty recipe. Neither makes it pass.

Rounding explains a gap of 8 float spacings, plus half a unit in the last printed place of the
threshold or of the scores. So 87.2 may stand for 87.2026, and 87.200 may not.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache

import numpy as np

from certcp.scores.precision import ULPS, last_place, last_place_near, looks_single
from certcp.split.audit.ends import Placement
from certcp.split.ranks import marginal_rank
from certcp.split.recipes import RECIPES

_NOISE = {width: Fraction(ULPS, 2**bits) for width, bits in ((2, 10), (4, 23), (8, 52))}
"""Relative to a number, for floats of so many bytes."""


def likely_recipes(
    placement: Placement, slack: Fraction, alpha: Fraction, required: int, rounded: bool = False
) -> tuple[str, ...]:
    """The recipes that give this finite threshold to within the slack, at another rank."""
    end, least, most = placement.end, placement.height - slack, placement.height + slack
    lowest, highest = placement.last, placement.last + 1
    if not (
        placement.between and end.score(lowest).height < least and most < end.score(highest).height
    ):
        lowest, highest = end.position(least)[0], end.position(most)[1] + 1
    if rounded and highest - lowest > 3:  # So few digits would fit almost any recipe.
        return ()
    found = []
    for floor, ceiling, share, name in _candidates(len(end.scores), alpha, required):
        if lowest <= floor and ceiling <= highest:
            below, above = end.score(floor).height, end.score(ceiling).height
            if isinstance(below, float) or isinstance(above, float):
                continue
            if least <= (below + (above - below) * share if share else below) <= most:
                found.append(name)
    return tuple(found[:2])


@lru_cache(4096)  # Many groups share a size.
def _candidates(n: int, alpha: Fraction, required: int) -> list[tuple[int, int, Fraction, str]]:
    """The two ranks that each recipe lies between, and how far; one recipe for each place."""
    names: dict[Fraction | int, str] = {}
    for rank, name in _recipes(n, alpha, required):
        if 1 <= rank <= n and rank != required:
            names.setdefault(rank, name)
    return [(math.floor(x), math.ceil(x), Fraction(x % 1), name) for x, name in names.items()]


def _recipes(n: int, alpha: Fraction, required: int) -> Iterator[tuple[Fraction | int, str]]:
    """Each recipe's rank, fractional where it interpolates; the commonest first."""
    level, marginal = 1 - alpha, marginal_rank(n, alpha)
    if required > n:
        yield n, "the rank was clamped to n, so the most extreme score stands in for infinity"
    yield marginal, "the marginal rank, which ignores delta"
    for _, at, position, words in RECIPES if n else ():
        if words:
            yield position(n, at(n, level, Fraction(marginal))), words
    yield (n + 1) * level, "a quantile interpolated at rank (n + 1)(1 - alpha), not rounded up"
    yield required - 1, "a rank one too low, as from rounding down"
    yield required + 1, "a rank one too high, as from float rounding or a zero-based index"
    yield 1 + (n - 1) * alpha, "the wrong tail: the quantile at alpha, not 1 - alpha"
    yield n + 1 - marginal, "the wrong tail: the rank was counted from the other end"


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
