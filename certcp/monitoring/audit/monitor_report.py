"""`Monitor`: what watching a log finds. Periods are numbered from 0."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from statistics import median_low
from typing import Any, NamedTuple

from certcp import certificates
from certcp.inputs.columns import Positions
from certcp.monitoring.alarms import Counts, Window, period_limit
from certcp.monitoring.audit.monitor_words import monitor_answer
from certcp.monitoring.audit.plots import plot_sizes, plot_watch
from certcp.monitoring.audit.words import amount
from certcp.monitoring.findings import ALARM, QUIET, SHORT
from certcp.monitoring.watches import Series, Watch
from certcp.reports.answers import Answer, Record
from certcp.reports.plots import Axes
from certcp.reports.sizes import Sizes
from certcp.results import Certified, Judgement
from certcp.verdicts import INCONCLUSIVE, Verdict, worst

AHEAD = 6
"""How many periods to come get limits for the whole log. A group's next one does."""
_DRAWN = 8
"""How many of the whole log and its groups get a picture."""


class Limits(NamedTuple):
    """A look to come alarms if any of its windows has at most that many covered; -1 is never."""

    ahead: int
    windows: list[Window]
    own: int
    """The most covered in its own period at which the next look alarms."""


@dataclass(frozen=True, kw_only=True)
class Monitor(Judgement):
    """A log's coverage over time. It is true while no period has alarmed."""

    alpha: Fraction | None
    """None if only a rank was given, or each group has its own."""
    delta: Fraction | None
    significance: Fraction
    periods: int | None
    names: Sequence[str] | None = field(repr=False)
    """Of the periods, if they were given."""
    covered: Sequence[Any] = field(repr=False)
    """A count for each period; or where units are judged by their shares, a Fraction."""
    total: Sequence[int] = field(repr=False)
    unfinished: bool
    expected: int | None
    whole: Watch | None
    """None where each group has its own calibration or target."""
    groups: Mapping[Any, Watch]
    together: int | None
    """When quiet groups with their own terms first fall under their lowest floor as one log."""
    too_many: bool
    """Whether the log misses more than twice as often as it may."""
    has_target: bool
    ranks_at_delta: bool
    sizes: Sizes | None = field(default=None, repr=False, compare=False)
    """Of each row's prediction."""
    period_of_row: Positions | None = field(default=None, repr=False, compare=False)
    memory: Any = field(default=None, repr=False, compare=False)
    """What a state file is to keep."""
    title = "Coverage over time"

    @cached_property
    def labels(self) -> Sequence[str]:
        return self.names or [f"period {place}" for place in range(len(self.total))]

    @cached_property
    def watches(self) -> list[tuple[Any, Watch]]:
        """With their groups' names, the first to alarm first. The whole log's name is None."""
        named = [*self.groups.items(), *([(None, self.whole)] if self.whole else [])]
        return sorted(
            named,
            key=lambda x: (x[1].verdict != ALARM, x[1].window is None, x[1].alarm or 0),
        )

    @cached_property
    def ranked(self) -> list[tuple[Any, Watch]]:
        """Those that alarm or warn, as in `watches`; then the rest, the furthest under first."""
        rest = [x for x in self.watches if x[1].window is None]
        rest.sort(key=lambda x: (x[1].verdict != SHORT, x[1].coverage - x[1].rule.target))
        return [*(x for x in self.watches if x[1].window), *rest]

    @property
    def finding(self) -> Verdict:
        """The worst, of those that have cases enough to alarm."""
        found = [x.verdict for _, x in self.watches if x.verdict != INCONCLUSIVE]
        if self.together is not None or self.too_many:
            found.append(INCONCLUSIVE)
        return worst(found) or INCONCLUSIVE

    @property
    def alarm(self) -> int | None:
        """The first period that alarms."""
        return self.watches[0][1].alarm

    @property
    def decided(self) -> bool:
        """Whether finished periods give the verdict, so that it can be certified."""
        finished = self.total[: len(self.total) - self.unfinished]
        return self.alarm is not None or (self.verdict == QUIET and any(finished))

    @property
    def change(self) -> int | None:
        """About when the fall behind that alarm began."""
        return self.watches[0][1].change

    @property
    def assumption(self) -> str:
        rule = self.watches[0][1].rule
        return "i.i.d." if rule.law is None or rule.by_unit else "exchangeable"

    def finished(self, watch: Watch) -> Series:
        end = len(self.total) - self.unfinished
        return Series(watch.covered[:end], watch.total[:end])

    def coming(self, watch: Watch, ahead: int) -> Counts:
        """The finished periods, and up to so many more, in which nothing is covered yet.

        They have the expected size, or else the median of the last dozen.
        """
        covered, total = self.finished(watch)
        sizes = [x for x in total if x] or [max(*watch.total, 1)]
        size = median_low(sizes[-12:])
        if self.expected is not None:
            size = max(self.expected * sum(watch.total) // sum(self.total), 1)
        if self.periods is not None:
            ahead = min(ahead, self.periods - sum(map(bool, total)))
        return Counts([*covered, *[0] * ahead], [*total, *[size] * ahead])

    def limits_of(self, watch: Watch, ahead: int = 1) -> list[Limits]:
        """A window is compared with the periods before it only where those are all known."""
        counts, rule, found = self.coming(watch, ahead), watch.rule, []
        done = int(counts.places.searchsorted(len(self.total) - self.unfinished))
        for look in range(done + 1, len(counts) + 1):
            windows, limits = rule.windows(counts, look), []
            for window in windows:
                earlier, cases = counts.before(look, window.periods)
                before = earlier if look - window.periods <= done else 0, cases
                limits.append(rule.limit(window.total, look, before))
            at_limits = [x._replace(covered=y) for x, y in zip(windows, limits, strict=True)]
            found.append(Limits(look - done, at_limits, period_limit(windows, limits)))
        return found

    @cached_property
    def limits(self) -> list[Limits]:
        """Of the whole log, for the periods to come."""
        return self.limits_of(self.whole, AHEAD) if self.whole else []

    def answer(self) -> Answer:
        return monitor_answer(self)

    def rows(self) -> list[Record]:
        """One for each period, of the whole log and then of each group."""
        series = {None: (self.covered, self.total)}
        series |= {name: (x.covered, x.total) for name, x in self.groups.items()}
        return [
            {"group": name, "period": label, "covered": amount(covered), "total": total}
            for name, counts in series.items()
            for label, covered, total in zip(self.labels, *counts, strict=True)
        ]

    def pictures(self) -> list[Axes]:
        ordered = sorted(self.ranked, key=lambda x: x[1] is not self.whole)[:_DRAWN]
        drawn = [plot_watch(self, name, watch) for name, watch in ordered]
        if self.sizes is not None and self.period_of_row is not None:
            drawn.insert(1, plot_sizes(self, self.sizes, self.period_of_row))
        return drawn

    def _claim(self) -> Certified | None:
        return certificates.monitor(self) if self.decided else None
