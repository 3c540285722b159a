"""Common ways to pick a threshold, to name the one that a deployment probably used."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache

from certcp.audit.ends import Cut
from certcp.split.ranks import marginal_rank


def likely_recipes(
    cut: Cut, slack: Fraction, alpha: Fraction, required: int, rounded: bool = False
) -> tuple[str, ...]:
    """The recipes that give this finite threshold to within the slack, at another rank."""
    end, least, most = cut.end, cut.height - slack, cut.height + slack
    lowest, highest = cut.last, cut.last + 1
    if not (cut.between and end.score(lowest).height < least and most < end.score(highest).height):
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
    plain, corrected = 1 + (n - 1) * level, 1 + (n - 1) * Fraction(marginal, max(n, 1))
    if required > n:
        yield n, "the rank was clamped to n, so the most extreme score stands in for infinity"
    yield marginal, "the marginal rank, which ignores delta"
    yield plain, "an interpolated quantile with no n + 1 correction, as np.quantile(s, 1 - alpha)"
    yield (
        math.ceil(n * level),
        "an uncorrected quantile: rank ceil(n (1 - alpha)), with n for n + 1",
    )
    yield math.ceil(plain), 'an uncorrected quantile, as np.quantile with method="higher"'
    yield math.floor(plain), 'an uncorrected quantile, as np.quantile with method="lower"'
    yield corrected, "the right rank k turned into the level k / n, then interpolated"
    yield math.ceil(corrected), "the right rank turned into a level and back, or used as an index"
    yield (
        1 + (n - 1) * level * (n + 1) / max(n, 1),
        "a quantile interpolated at (1 + 1/n)(1 - alpha)",
    )
    yield (n + 1) * level, "a quantile interpolated at rank (n + 1)(1 - alpha), not rounded up"
    yield required - 1, "a rank one too low, as from rounding down"
    yield required + 1, "a rank one too high, as from float rounding or a zero-based index"
    yield 1 + (n - 1) * alpha, "the wrong tail: the quantile at alpha, not 1 - alpha"
    yield n + 1 - marginal, "the wrong tail: the rank was counted from the other end"
