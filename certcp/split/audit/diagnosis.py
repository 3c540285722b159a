"""Common ways to pick a threshold, to name the one that a deployment probably used."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache

from certcp.split.audit.ends import Placement
from certcp.split.ranks import marginal_rank
from certcp.split.recipes import RECIPES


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
