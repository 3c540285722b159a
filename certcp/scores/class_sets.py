"""Which classes each row accepts under aps, raps or rank, from one sort of the row.

The cells climb the rungs of `Summed`, a block of rows at a time.

Proof: float-class-scores.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from certcp.exact.floats import U
from certcp.exact.rationals import Rationals
from certcp.inputs.columns import Ints, Mask, Positions, Reals
from certcp.inputs.numbers import Extended
from certcp.scores.class_rules import ClassRule, Falling, blocks
from certcp.scores.columns import Scores, doubles
from certcp.scores.summed import bounds_of, exact_scores, radius_of, small_cell, sums_less_one


class _Limits(NamedTuple):
    """Thresholds. Saturated scores lie near 1 plus the penalty of some number of ranks."""

    exact: Rationals
    nearest: Reals
    past: Ints
    """That number of ranks, for each threshold."""
    gaps: Reals
    """The float nearest to each threshold, less 1 and that penalty."""

    @classmethod
    def of(cls, thresholds: Sequence[Extended], penalty: Fraction, width: int) -> "_Limits":
        values = [Fraction(min(max(x, -1), width * (1 + penalty))) for x in thresholds]
        past = [min(max(round((x - 1) / penalty), 0), width) if penalty else 0 for x in values]
        gaps = [float(x - 1 - penalty * ranks) for x, ranks in zip(values, past, strict=True)]
        return cls(Rationals.of(values), np.array(values, float), np.array(past), np.array(gaps))


def accepted_classes(
    rule: ClassRule, rows: NDArray[Any], draws: Scores | None, thresholds: Sequence[Extended]
) -> Mask:
    """`rows` are floats. There is one threshold, or one for each class."""
    limits = _Limits.of(thresholds, rule.penalty, rows.shape[1])
    accepted = np.empty(rows.shape, bool)
    for span in blocks(rows, 2**17):
        block = np.ascontiguousarray(rows[span])
        places = np.arange(len(block))
        shares = [] if draws is None else [draws.take(span)]
        if len(thresholds) == 1:  # A row then accepts its likeliest classes, whichever they are.
            falling = np.sort(block)[:, ::-1]
            sizes = _within(rule, Scores(falling), shares, limits, np.zeros(1, np.intp)).sum(1)
            accepted[span] = block >= np.where(sizes, falling[places, sizes - 1], np.inf)[:, None]
        else:
            order = block.argsort()[:, ::-1]
            taken = _within(rule, Scores(block[places[:, None], order]), shares, limits, order)
            accepted[span][places[:, None], order] = taken
    return accepted


def _within(
    rule: ClassRule, rows: Scores, draws: list[Scores], limits: _Limits, which: Positions
) -> Mask:
    """Of sorted rows. `which` says which of the limits each cell has."""
    cells = Falling(rule, doubles(rows.keys), *(doubles(x.keys)[:, None] for x in draws))
    scores, nearest = cells.scores(), limits.nearest[which]
    radii = radius_of(scores, rows, *draws)
    taken = scores + radii < nearest
    unsure = ~taken & (scores - radii <= nearest)

    large = cells.rows > small_cell(rows)
    if rule.name != "rank" and np.count_nonzero(again := unsure & ~large) > len(rows) // 16:
        tails = cells.sums(cells.rows * ~large)
        radii, gaps = radius_of(tails, rows, *draws), limits.gaps[which]
        if rule.penalty:
            extra = (np.maximum(cells.ranks - rule.k_reg, 0) - limits.past[which]) * float(
                rule.penalty
            )
            tails, radii = tails + extra, radii + 8 * U * np.abs(extra)
        lower, upper = bounds_of(sums_less_one(rows, large)[:, None], tails, radii)
        taken |= again & (upper < gaps)
        unsure &= ~taken & (large | (lower <= gaps))

    if unsure.any():
        labels = np.broadcast_to(which, unsure.shape)[unsure]
        taken[unsure] = _exactly(rule, rows, draws, unsure, limits.exact, labels)
    return taken


def _exactly(
    rule: ClassRule,
    rows: Scores,
    draws: list[Scores],
    unsure: Mask,
    limits: Rationals,
    which: Positions,
) -> Mask:
    """Equal cells of a row have one score, which is worked out once."""
    row, own = np.repeat(np.arange(len(rows)), unsure.sum(1)), rows.keys[unsure]
    is_new = np.r_[True, (row[1:] != row[:-1]) | (own[1:] != own[:-1])]
    used = np.bincount(which, minlength=len(limits)) > 0
    parts, firsts = [limits[used]], np.flatnonzero(is_new)
    for some in np.array_split(firsts, len(firsts) // len(rows) + 1):
        inputs = (column.take(row[some]) for column in (rows, *draws))
        parts.append(exact_scores(rule, Scores(own[some]), *inputs))
    bars, scores = np.split(Rationals.joined(parts).keys(), [len(parts[0])])
    return np.asarray(scores[is_new.cumsum() - 1] <= bars[used.cumsum() - 1][which])
