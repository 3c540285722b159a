"""Tests of a log against its calibration that may be repeated for ever.

After each finished period the last 1, 2, 4, ... periods and the whole log may be tested, and each
has its share of one significance.

Proof: deployment-bound.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from certcp.cases.selection import Cases
from certcp.cases.units import ALL, UnitOptions
from certcp.files.score_columns import Scored
from certcp.inputs.columns import Ints, Mask, Positions
from certcp.monitoring.alarms import HALF_LIFE, window_lengths
from certcp.scores.columns import doubles


def weight(look: int) -> Fraction:
    """Of the look after so many periods. The weights of all looks add up to 1."""
    return Fraction(HALF_LIFE, (look + HALF_LIFE - 1) * (look + HALF_LIFE))


@dataclass(frozen=True)
class ScoredCases:
    """The rows of a calibration or a log, with their scores."""

    cases: Cases
    scored: Scored
    units: UnitOptions
    higher_is_better: bool

    @cached_property
    def unit_of_row(self) -> Positions:
        if self.units.unit is None:
            return np.arange(len(self.cases.sheet))
        return self.cases.units(self.units.unit).codes

    @cached_property
    def deciding(self) -> Mapping[str | None, Positions]:
        """For each group, a row of each case: that which decides whether its unit is covered."""
        cases = self.cases
        members = dict(cases.members()) if cases.groups else {None: np.arange(len(cases.sheet))}
        if self.units.unit is None:
            return members  # type: ignore[return-value]
        scores, counted = doubles(self.scored.scores.keys), self.units.counted(cases.sheet)
        if ((self.units.cover or ALL) == ALL) != self.higher_is_better:
            scores = -scores
        found = {}
        for group, rows in members.items():
            ordered = rows[counted[rows]][scores[rows][counted[rows]].argsort()]
            found[group] = ordered[np.unique(self.unit_of_row[ordered], return_index=True)[1]]
        return found


class Pair(NamedTuple):
    """Rows of the calibration and of the log that are exchangeable if the deployment is healthy."""

    calibration: Positions
    log: Positions
    words: str
    group: str | None = None


@dataclass(frozen=True)
class Look:
    """The newest finished period's."""

    calibration: ScoredCases
    log: ScoredCases
    period_of_row: Positions
    labels: Sequence[str]
    """Of the finished periods since the watch began, which the file may no longer hold."""
    totals: Sequence[int]
    """How many cases each had."""

    @property
    def share(self) -> Fraction:
        """Of a test's significance, for each pair."""
        look, groups = max(len(self.labels), 1), len(self.calibration.deciding)
        return weight(look) / (len(window_lengths(look)) * groups)

    @cached_property
    def pairs(self) -> list[Pair]:
        return list(self._pairs()) if self.labels else []

    def _pairs(self) -> Iterator[Pair]:
        look, periods = len(self.labels), self._period_of_case
        starts = [look - x for x in window_lengths(look) if self._is_held[-x:].all()]
        for group, rows in self.log.deciding.items():
            ours, own = self.calibration.deciding.get(group, ()), periods[rows]
            where = "" if group is None else f" in group {group!r}"
            for start in starts:
                theirs = rows[(own >= start) & (own < look)]
                if len(ours) and len(theirs):
                    span = " to ".join(dict.fromkeys([self.labels[start], self.labels[-1]]))
                    yield Pair(np.asarray(ours), theirs, f"{span}{where}", group)

    @cached_property
    def _is_held(self) -> Mask:
        """For each finished period, whether the file has all its cases."""
        periods = np.zeros(self.log.unit_of_row.max() + 1, np.int64)
        periods[self.log.unit_of_row] = self._period_of_case
        held = np.bincount(periods, minlength=len(self.totals))[: len(self.totals)]
        return np.asarray(held >= np.array(self.totals))

    @cached_property
    def _period_of_case(self) -> Ints:
        """For each row. A unit belongs to the period of its last row."""
        units = self.log.unit_of_row
        last = np.zeros(units.max() + 1, np.int64)
        np.maximum.at(last, units, self.period_of_row)
        return last[units]
