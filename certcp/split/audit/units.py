"""A unit has one score at each end: that of its outermost row, or if any may serve, its innermost.

Proof: unit-scores.
"""

import math
from dataclasses import dataclass

import numpy as np

from certcp.errors import InputError
from certcp.inputs.columns import Mask
from certcp.inputs.units import ALL, ANY, Units
from certcp.scores.arithmetic import Arithmetic, Floats
from certcp.scores.columns import Scores, as_scores
from certcp.split.audit.ends import End, Rule
from certcp.split.audit.outcomes import arithmetics


def unit_note(rows: int, units: Units) -> str:
    which = "rows" if units.counted is None else "rows that count"
    event = f"at least one of its {which} is" if units.cover == ANY else f"all its {which} are"
    note = f"The {rows:,} rows belong to {units.size:,} units. A unit is covered when {event}."
    if units.counted is not None and (empty := int((~units.largest(units.counted)).sum())):
        outcome = "missed" if units.cover == ANY else "covered"
        note += f" {empty} have no row that counts, and are {outcome}."
    return note


def by_unit(rule: Rule, units: Units | None) -> Rule:
    """The rule, with one score for each unit at each end."""
    if units is None:
        return rule
    ends, deployed = rule
    if units.cover not in (ALL, ANY):
        raise InputError("the mean share covered is a risk; ask audit_file, or certcp.risk.control")
    if units.cover == ANY and len(ends) > 1:
        raise InputError("two ends may be met by different rows, so 'any' takes one threshold")
    # In floats another row may decide, so each arithmetic is run on all the rows.
    ways = arithmetics(ends, deployed or [0.0] * len(ends))
    found = []
    for side, end in enumerate(ends):
        observed = [_OverUnits(way[side], units, end.sign) for way in ways]
        # No threshold covers a unit that needs a row and has none, not even an infinite one.
        is_endless = deployed is not None and end.height(deployed[side]) == math.inf
        strict = end.strict or (is_endless and units.cover == ANY and units.counted is not None)
        found.append(End(_unit_scores(end, units), end.sign, strict, observed))
    return tuple(found), deployed


def _direction(units: Units, sign: int) -> int:
    """1 if a unit's largest score decides, and -1 if its smallest does."""
    return -sign if units.cover == ANY else sign


def _unit_scores(end: End, units: Units) -> Scores:
    direction = _direction(units, end.sign)
    order = end.scores.ascending()[::direction]
    if units.counted is not None:
        order = order[units.counted[order]]
    last = np.full(units.size, -1)
    np.maximum.at(last, units.codes[order], np.arange(len(order)))
    if last.min(initial=0) >= 0:
        return end.scores.take(order[last])
    scores = np.full(units.size, -direction * math.inf, object)
    scores[last >= 0] = list(end.scores.take(order[last[last >= 0]]).elements())
    return as_scores(scores.tolist())


@dataclass(frozen=True)
class _OverUnits:
    rows: Arithmetic
    units: Units
    sign: int

    @property
    def name(self) -> str:
        return f"{self.rows.name}, in each row of a unit"

    def scores(self) -> Floats:
        direction, counted = _direction(self.units, self.sign), self.units.counted
        heights = direction * self.rows.scores()
        if counted is not None:
            heights = np.where(counted, heights, -np.inf)
        return np.asarray(direction * self.units.largest(heights))

    def at_most(self, threshold: Floats, strict: bool) -> Mask:
        each = threshold if len(threshold) == 1 else threshold[self.units.codes]
        below = self.rows.at_most(each, strict)
        return self.units.covered(below) if self.sign > 0 else ~self.units.covered(~below)
