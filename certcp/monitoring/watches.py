"""One series of a log over time: the whole log, or one group. Periods are numbered from 0."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from certcp.monitoring.alarms import AlarmRule, Amount, Counts, Window
from certcp.monitoring.evidence import Evidence
from certcp.monitoring.findings import ALARM, QUIET, SHORT, WARNING
from certcp.verdicts import INCONCLUSIVE, Verdict

MARGIN = Fraction(11, 10)
"""A target is plainly missed by a log that is shown to miss this many times as often as it may."""


class Series(NamedTuple):
    """What is covered in each period, and of how many cases."""

    covered: Sequence[Amount]
    total: Sequence[int]


@dataclass(frozen=True)
class Watch:
    verdict: Verdict
    rule: AlarmRule
    covered: Sequence[Any] = field(repr=False)
    total: Sequence[int] = field(repr=False)
    alarm: int | None = None
    window: Window | None = None
    """The shortest that alarms, or warns."""
    change: int | None = None
    """About when the fall began. It is an estimate, with no guarantee."""
    before: tuple[Amount, int] | None = None
    """The counts before that window, if it is their comparison that alarms."""

    @cached_property
    def counts(self) -> Counts:
        return Counts(self.covered, self.total)

    @property
    def coverage(self) -> Fraction:
        return Fraction(sum(self.covered), sum(self.total) or 1)


def watch(series: Series, rule: AlarmRule, unfinished: bool) -> Watch:
    counts = Counts(*series)
    if (found := rule.first_alarm(counts)) is not None:
        look, window = found
        place, change = counts.place(look), counts.place(rule.change(counts, look))
        earlier = counts.before(look, window.periods)
        before = None if rule.under_floor(*window[1:], look, earlier[1]) else earlier
        if unfinished and place == len(series.total) - 1:
            return Watch(WARNING, rule, *series, None, window, change, before)
        return Watch(ALARM, rule, *series, place, window, change, before)
    return Watch(QUIET if _could_alarm(rule, series, counts) else INCONCLUSIVE, rule, *series)


def _could_alarm(rule: AlarmRule, series: Series, counts: Counts) -> bool:
    """If nothing were covered. The last look nearly always shows that it could."""
    if (last := len(counts)) and rule.under_floor(0, rule.windows(counts, last)[-1].total, last, 0):
        return True
    return rule.first_alarm(Counts([0] * len(series.total), series.total)) is not None


def against_target(found: Watch, units: Evidence | None, level: Fraction) -> Watch:
    """No pass, if all its periods together plainly miss the target.

    Where units may recur, only their shares over the whole log are independent.
    """
    least, evidence = 1 - MARGIN * (1 - found.rule.target), units
    if not found.rule.by_unit:
        evidence = Evidence(Fraction(sum(found.covered)), sum(found.total), False)
    if found.window or evidence is None or evidence.covered >= least * evidence.size:
        return found
    return replace(found, verdict=SHORT) if evidence.under(least) <= level else found
