"""The rank that sets or intervals reach, from how many of their calibration rows they cover.

Proof: nested-family.
"""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from certcp.inputs.columns import Mask
from certcp.inputs.label_sets import LabelSets
from certcp.split.audit.bounds import READINGS, Bound
from certcp.split.audit.judging import requirement
from certcp.split.audit.predictions_report import PredictionAudit
from certcp.verdicts import BORDERLINE, CONSERVATIVE, INCONCLUSIVE, INVALID, VALID, Verdict

_FEW_TIES, _MOSTLY_TIED = 0.05, 0.6
"""Shares of tied rows. Under the first, rows on the ends are no tie; over the second, they are."""
_SEVERAL = (
    "Calibration seems to have set {0} thresholds, for several ends or groups. That takes more "
    "covered rows than one does, and here there are too few. Audit thresholds for groups with "
    "groups= (--group). If it set only one, say so with parameters=1 (--parameters 1)."
)
_UNSEEN = (
    "With so few rows only sets that always hold every label are valid, and these rows cannot show "
    "that later sets will. Audit the threshold itself, which must be infinite."
)


def judge_count(
    bounds: Sequence[Bound], alpha: Fraction, delta: Fraction | None, stated: int | None
) -> PredictionAudit:
    n, live = len(bounds[0].nearly), [bound for bound in bounds if not bound.is_endless]
    required, _, min_size = requirement(n, alpha, delta, 1)
    parameters = min(stated, max(len(live), 1)) if stated else _parameters(live)
    verdict, reading, rank = _verdict(live, parameters, n, required)
    source, notes = bounds[0].source, []
    if isinstance(source, LabelSets) and required > n:
        if (source.sizes[bounds[0].rows] == source.classes).all():
            verdict, notes = INCONCLUSIVE, [_UNSEEN]
    elif not n:
        verdict, notes = INCONCLUSIVE, ["A group with no rows needs infinite intervals."]
    elif verdict.status and not stated and not _verdict(live, 1, n, required)[0].status:
        verdict, notes = INCONCLUSIVE, [_SEVERAL.format(parameters)]
    if not live:
        notes.append("Every end here is infinite, which passes provided that later ones are too.")
    return PredictionAudit(
        finding=verdict,
        n=n,
        alpha=alpha,
        delta=delta,
        accepted=int(np.logical_and.reduce([x.within[:, reading] for x in bounds]).sum()),
        rank=rank,
        required_rank=required,
        min_size=min_size,
        arithmetic=READINGS[reading],
        parameters=parameters,
        notes=tuple(notes),
        bounds=tuple(bounds),
    )


def _parameters(live: Sequence[Bound]) -> int:
    """How many thresholds the rows show.

    Each that is a calibration score puts a row on an end, and each group has its own width.
    """
    if not live or isinstance(live[0].source, LabelSets):
        return 1
    edges = [
        len(np.unique(x.source.y.keys[x.rows[x.on_edge]]))
        if x.units is None
        else int(x.on_edge.sum())
        for x in live
    ]
    if sum(edges) == 1:
        return 1
    least = max(len({bound.output for bound in live}), _widths(live))
    distances = np.maximum.reduce([x.distance for x in live])
    if not sum(edges) or not (distances % 1).any():
        return least
    gaps = np.diff(others := np.sort(distances[~np.logical_or.reduce([x.on_edge for x in live])]))
    ties = np.count_nonzero(gaps <= 1e-9 * np.abs(others[1:])) / max(len(gaps), 1)
    if ties < _FEW_TIES and sum(edges) > 2 and len(gaps) >= 30:
        return max(least, sum(edges))
    misses = [int(np.count_nonzero(~bound.nearly)) for bound in live]
    is_sign = ties < _FEW_TIES or (ties < _MOSTLY_TIED and max(misses) - min(misses) <= 1)
    return max(least, sum(map(bool, edges))) if is_sign else least


def _widths(live: Sequence[Bound]) -> int:
    """How many widths one output's intervals have, if each may be a calibrated group's; else 1."""
    if len(live) != 2 or live[0].output != live[1].output or live[0].units is not None:
        return 1
    order = np.argsort(widths := -(live[0].distance + live[1].distance))
    widths, printing = widths[order], sum(bound.source.printing for bound in live)
    with np.errstate(invalid="ignore"):
        steps = np.diff(widths) > 2 * printing + 1e-5 * np.abs(widths[:-1])
    sizes = np.bincount(groups := np.r_[0, np.cumsum(steps)])
    covered = np.bincount(groups, (live[0].nearly & live[1].nearly)[order])
    return len(sizes) if sizes.min() >= 5 and (2 * covered > sizes).all() else 1


def _rank(within: Sequence[Mask], parameters: int, n: int) -> int:
    """Each parameter rejects one rank more than the rows that it leaves out."""
    if not within:
        return n + 1
    if parameters == 1:
        return int(np.count_nonzero(np.logical_and.reduce(within)))
    return max(n + 1 - parameters - sum(int(np.count_nonzero(~mask)) for mask in within), 0)


def _verdict(
    live: Sequence[Bound], parameters: int, n: int, required: int
) -> tuple[Verdict, int, int]:
    """The verdict, and the reading and the rank that it is stated in. Proof: rounded-rules."""
    readings = range(len(READINGS))
    ranks = [_rank([x.within[:, i] for x in live], parameters, n) for i in readings]
    best = next((i for i in readings if ranks[i] >= required), None)
    if best is None:
        nearly = _rank([x.nearly for x in live], parameters, n) >= required
        return BORDERLINE if nearly else INVALID, 0, ranks[0]
    edges = [int(np.count_nonzero(x.on_edge)) for x in live]
    tied = [
        x for x, own in zip(live, edges, strict=True) if (own if parameters > 1 else sum(edges)) > 1
    ]
    for i in sorted((i for i in readings if ranks[i] < required), key=ranks.__getitem__):
        if any((x.within[:, best] > x.within[:, i]).any() for x in tied):
            return BORDERLINE, i, ranks[i]
    edge = sum(int(np.count_nonzero(x.on_edge & x.within[:, best])) for x in live)
    if ranks[best] - required <= max(edge - parameters, 0):  # Ties explain what is to spare.
        return VALID, best, required
    return CONSERVATIVE, best, ranks[best]
