"""A unit is accepted when all its rows are, so its score is that of its outermost row.

Proof: unit-scores.
"""

from dataclasses import dataclass

import numpy as np

from certcp.inputs.columns import Mask
from certcp.inputs.units import Units
from certcp.scores.arithmetic import Arithmetic, Floats
from certcp.split.audit.ends import End, Rule
from certcp.split.audit.outcomes import arithmetics


def unit_note(rows: int, units: Units) -> str:
    return (
        f"The {rows} rows belong to {units.size} units, and n counts those. A unit is covered when "
        "all its rows are, and the guarantee is for all the rows of a new unit."
    )


def by_unit(rule: Rule, units: Units | None) -> Rule:
    """The rule, with one score for each unit at each end."""
    if units is None:
        return rule
    ends, deployed = rule
    # In floats another row may be the outermost, so each arithmetic is run on all the rows.
    ways = arithmetics(ends, deployed or [0.0] * len(ends))
    found = []
    for side, end in enumerate(ends):
        order = end.scores.ascending()[:: end.sign]
        outermost = order[units.within(order).largest(np.arange(len(order)))]
        observed = [_OverUnits(way[side], units, end.sign) for way in ways]
        found.append(End(end.scores.take(outermost), end.sign, end.strict, observed))
    return tuple(found), deployed


@dataclass(frozen=True)
class _OverUnits:
    rows: Arithmetic
    units: Units
    sign: int

    @property
    def name(self) -> str:
        return f"{self.rows.name}, in each row of a unit"

    def scores(self) -> Floats:
        return np.asarray(self.sign * self.units.largest(self.sign * self.rows.scores()))

    def at_most(self, threshold: Floats, strict: bool) -> Mask:
        each = threshold if len(threshold) == 1 else threshold[self.units.codes]
        below = self.rows.at_most(each, strict)
        return self.units.every(below) if self.sign > 0 else self.units.largest(below)
