"""An audit's rows, as the marks of broken premises look at them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from certcp.cases.samples import Sample
from certcp.inputs.columns import Positions, Reals
from certcp.inputs.label_sets import LabelSets
from certcp.inputs.labels import Members
from certcp.inputs.numbers import nearest_float
from certcp.inputs.units import ANY, MEAN, Units
from certcp.scores.columns import Scores, doubles
from certcp.scores.derived import Derived, sides
from certcp.split.audit.bounds import Bound


@np.errstate(all="ignore")
def sample_of_scores(
    audit: Any, scores: Scores, members: Members | None, units: Units | None
) -> Sample:
    """Of several outputs, the scores are the first one's."""
    ends = [
        (end.sign, nearest_float(end.height(threshold)), rows)
        for part, rows in _parts(audit, members)
        for end, threshold in zip(part.ends, part.per_end(part.threshold), strict=True)
    ]
    signs, limits = {sign for sign, _, _ in ends}, {limit for _, limit, _ in ends}
    if len(signs) > 1:
        low, high = (doubles(side.keys) for side in sides(scores))
        heights = np.full(len(scores), -np.inf)
        for sign, limit, rows in ends:
            values = (low if sign < 0 else high)[rows]
            heights[rows] = np.fmax(heights[rows], sign * values - limit)
        missed = heights > 0
    else:
        heights = -doubles(scores.keys) if -1 in signs else doubles(scores.keys)
        missed = np.zeros(len(scores), bool)
        for _, limit, rows in ends:
            missed[rows] |= heights[rows] > limit + 1e-12 * min(abs(limit), 1e300)
    sample = Sample(
        scores=heights,
        missed=missed,
        rate=audit.alpha,
        values=values_of(scores),
        members=members,
        threshold=limits.pop() if len(limits) == len(signs) == 1 and audit.finding else None,
        rows_are="calibration" if audit.finding else None,
    )
    return of_units(sample, as_judged(audit, units, members))


def as_judged(audit: Any, units: Units | None, members: Members | None) -> Units | None:
    """A unit with rows in several groups is a case in each, unless they must hold together."""
    if units is None or members is None or len(set(audit.families.values())) == 1:
        return units
    codes = units.codes.astype(np.int64)
    for place, rows in enumerate(members.values()):
        codes[rows] += place * units.size
    return Units.of(codes)._replace(cover=units.cover, counted=units.counted)


def values_of(scores: Scores) -> dict[str, Scores]:
    if isinstance(scores, Derived):
        return dict(zip(scores.formula.roles, scores.inputs, strict=True))
    return {"score": scores}


def of_units(sample: Sample, units: Units | None) -> Sample:
    """A unit that must be covered as a whole is looked at through its first row."""
    if units is None or sample.missed is None:
        return sample
    sample = replace(sample, by_unit=None, valued=units.counted, counted=units.counted)
    if units.cover == MEAN:
        return sample
    firsts = np.zeros(len(units.codes), bool)
    firsts[units.largest(-np.arange(len(firsts))) * -1] = True
    sign, counted = (
        -1 if units.cover == ANY else 1,
        True if units.counted is None else units.counted,
    )
    scores = sign * units.largest(np.where(counted, sign * sample.scores, -np.inf))
    missed = ~units.covered(~np.asarray(sample.missed))
    return replace(
        sample,
        counted=firsts,
        missed=missed[units.codes],
        unit_scores=scores[units.codes],
        threshold=None,
    )


def sample_of_bounds(bounds: Sequence[Bound], alpha: Fraction, units: Units | None) -> Sample:
    missed = ~np.logical_and.reduce([bound.nearly for bound in bounds])
    scores: Reals = missed.astype(float)
    values = {}
    if not isinstance(bounds[0].source, LabelSets):
        scores = np.fmax.reduce([bound.distance for bound in bounds])
        values = {"y": bounds[0].source.y}
        values |= {"lower": bounds[0].source.end, "upper": bounds[1].source.end}
    sample = Sample(
        scores=scores,
        missed=missed,
        rate=alpha,
        values=values,
        rows_are="only calibration",
    )
    return of_units(sample, units)


def _is_a_tail(audit: Any) -> bool:
    return any(str(name).endswith("lower") for name in getattr(audit, "families", ()))


def _parts(audit: Any, members: Members | None) -> Iterator[tuple[Any, Positions | slice]]:
    """Each audit of one threshold or pair, with the rows that it is about."""
    parts = getattr(audit, "groups", {None: audit})
    if members is None:
        for part in list(parts.values())[: 2 if _is_a_tail(audit) else 1]:
            yield part, slice(None)
        return
    for name, rows in members.items():
        for own in (name, f"{name}, lower", f"{name}, upper"):
            if own in parts:
                yield parts[own], rows
