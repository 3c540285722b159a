"""What a rule accepts in each arithmetic, and whether a pass survives them all.

Rounding may move a score that stands alone, which costs nothing under a continuous law. A tie shows
an atom, and an arithmetic that loses it loses its whole mass.

Proof: rounded-rules.
"""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import repeat
from typing import NamedTuple

import numpy as np

from certcp.inputs.columns import Mask
from certcp.inputs.numbers import Number, extended, float_above, nearest_float, to_text
from certcp.scores.arithmetic import EXACT, Arithmetic, as_float, float_arithmetics
from certcp.scores.columns import doubles
from certcp.scores.derived import Derived
from certcp.scores.precision import is_narrow
from certcp.split.audit.ends import End, Placement


class Outcome(NamedTuple):
    """A rule in one arithmetic."""

    name: str
    accepted: Sequence[Mask]
    """By each end."""
    rank: int
    arithmetics: Sequence[Arithmetic] = ()
    """Of each end; none if it is exact."""

    @property
    def total(self) -> int:
        return int(np.count_nonzero(self.accepted[0] & self.accepted[-1]))


def arithmetics(
    ends: Sequence[End], thresholds: Sequence[Number], cautious: bool = False
) -> list[Sequence[Arithmetic]]:
    """Each way but the exact one in which production may apply this rule."""
    observed = zip(*(end.observed for end in ends), strict=True)
    return [
        *float_arithmetics([end.scores for end in ends], thresholds, cautious=cautious),
        *observed,
    ]


def outcomes(placements: Sequence[Placement], thresholds: Sequence[Number]) -> list[Outcome]:
    """The exact outcome and then the others, or none if no rounding can matter."""
    ends, n = [placement.end for placement in placements], len(placements[0].end.scores)
    if not (ways := arithmetics(ends, thresholds)):
        return []

    def outcome(name: str, accepted: list[Mask], way: Sequence[Arithmetic] = ()) -> Outcome:
        # An end that takes in every score there can be stands at rank n + 1.
        lasts = [int(np.count_nonzero(mask)) for mask in accepted]
        lasts = [
            max(x, placement.last) if x == n else x
            for x, placement in zip(lasts, placements, strict=True)
        ]
        return Outcome(name, accepted, joined(lasts, n), way)

    floats = list(map(as_float, thresholds))
    return [
        outcome(EXACT, [placement.end.accepts(placement.threshold) for placement in placements]),
        *(outcome(x[0].name, list(map(End.accepts_in, ends, x, floats)), x) for x in ways),
    ]


def joined(ranks: Sequence[int], n: int) -> int:
    """Each end of rank r rejects n + 1 - r ranks, and the rejections add up. Proof: two-scores."""
    return max(n + 1 - sum(n + 1 - rank for rank in ranks), 0)


def deciding(ends: Sequence[End], found: Sequence[Outcome], required: int) -> Outcome | None:
    """The outcome that the verdict is stated in, if any reaches the required rank.

    It is the first that does, unless another falls short by more than a lone score at each end.
    Then it is the worst of those.
    """
    best = next((outcome for outcome in found if outcome.rank >= required), None)
    if best is None:
        return None
    short = (outcome for outcome in found if outcome.rank < required)
    failing = [x for x in short if not _loses_only_lone_scores(ends, best, x, found)]
    return min(failing, key=lambda outcome: outcome.rank, default=best)


def _loses_only_lone_scores(
    ends: Sequence[End], best: Outcome, other: Outcome, found: Sequence[Outcome]
) -> bool:
    for side, end in enumerate(ends):
        lost = np.flatnonzero(best.accepted[side] & ~other.accepted[side])
        if len(lost) > 1:
            return False
        for row in lost.tolist():
            below, at_most = end.scores.position(end.scores.element(row))
            floats = (outcome.arithmetics[side].scores() for outcome in found[1:])
            if at_most - below > 1 or any(np.count_nonzero(x == x[row]) > 1 for x in floats):
                return False
    return True


def safe_thresholds(ends: Sequence[End], exact: Sequence[Number]) -> list[Number]:
    """Thresholds that accept in every arithmetic the rows that these accept exactly.

    They stay as they are if they can, and must serve as text too, since they are printed. Short
    decimals do not show whether production holds them in float32. So a tie among them is kept in
    float32 too, unless that would take in further scores.
    """
    rounded = [x for x in ends if x.strict or isinstance(x.scores, Derived)]
    if not (rounded or arithmetics(ends, _printed(exact))):
        return list(exact)
    needed = [end.accepts(end.as_compared(x)) for end, x in zip(ends, exact, strict=True)]
    if rounded and any(map(_ends_in_a_tie, ends, needed)):
        safe = _widened(ends, exact, needed, cautious=True)
        if all(map(np.array_equal, map(End.accepts, ends, safe), needed)):
            return safe
    return _widened(ends, exact, needed, cautious=False)


def _ends_in_a_tie(end: End, accepted: Mask) -> bool:
    """Or nearly: this only decides whether to take more care."""
    heights = end.sign * doubles(end.scores.keys)[accepted]
    top = float(heights.max(initial=-math.inf))
    return math.isfinite(top) and int(np.count_nonzero(heights >= top - 1e-9 * abs(top))) > 1


def _widened(
    ends: Sequence[End], exact: Sequence[Number], needed: list[Mask], cautious: bool
) -> list[Number]:
    safe, wider = list(exact), list(map(_wider, ends, exact, needed, repeat(cautious)))
    while short := _short_ends(ends, safe, needed, cautious):
        for side in short:
            safe[side] = next(wider[side])
    return safe


def _printed(thresholds: Sequence[Number]) -> list[Number]:
    return [to_text(extended(x, "threshold")) if is_narrow(x) else x for x in thresholds]


def _short_ends(
    ends: Sequence[End], thresholds: Sequence[Number], needed: list[Mask], cautious: bool
) -> set[int]:
    printed = _printed(thresholds)
    return {
        side
        for given in ([thresholds, printed] if any(map(is_narrow, thresholds)) else [thresholds])
        for floats in [list(map(as_float, given))]
        for way in arithmetics(ends, given, cautious)
        for side, end in enumerate(ends)
        if end.sign * floats[side][0] < math.inf
        and (needed[side] > end.accepts_in(way[side], floats[side])).any()
    }


def _wider(end: End, threshold: Number, needed: Mask, cautious: bool) -> Iterator[float]:
    """The outermost float score of the needed rows, and then steps that grow tenfold."""
    height = end.height(threshold)
    floats = (
        way[0].scores()[needed] for way in arithmetics([end], _printed([threshold]), cautious)
    )
    outermost = max((float((end.sign * x).max()) for x in floats), default=-math.inf)
    if (start := float_above(height)) < outermost < math.inf:
        start = outermost
        yield end.sign * start
    if math.isfinite(start):
        for power in range(math.ceil(math.log10(math.ulp(start or 1e-3))), 309):
            yield end.sign * nearest_float(extended(start, "threshold") + Fraction(10) ** power)
    yield end.sign * math.inf
