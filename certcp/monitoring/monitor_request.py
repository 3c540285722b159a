"""The request of ``certcp monitor``."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from certcp.cases.samples import Judged
from certcp.errors import InputError
from certcp.files.periods import Periods, read_periods
from certcp.files.sources import Source
from certcp.inputs.options import option
from certcp.monitoring.ages import read_age, too_old
from certcp.monitoring.audit.monitor import Looks, judge_periods, under_rounding
from certcp.monitoring.audit.monitor_report import Monitor
from certcp.monitoring.audit.terms import Promise
from certcp.monitoring.doubts import log_doubts, stuck_flags
from certcp.monitoring.findings import NOT_ASSUMED, WARNING
from certcp.monitoring.logs import Log
from certcp.monitoring.options import LogRequest
from certcp.monitoring.states import FEWEST, MOST, TOTAL, Memory, read_watches, recalled, remember
from certcp.monitoring.watches import Series
from certcp.reports.premises import Doubt
from certcp.reports.questions import Question

_NEW_CALIBRATION = "another calibration, so a new watch"
_GAP = "the log begins later, and any rows in between were never judged"
_of_time = partial(option, section="Time")


class _Watched(NamedTuple):
    result: Monitor
    promise: Promise
    remark: str | None = None
    """On the state."""
    conflict: InputError | None = None
    """Why the state does not fit the log, which was then judged alone."""


@dataclass(frozen=True, kw_only=True)
class MonitorRequest(LogRequest):
    """Has coverage fallen? Run it as often as you like, with no more risk of a false alarm.

    FILE is the whole log so far, in any order, with the same columns as for certcp holdout. With
    --state, its latest rows are enough. A unit counts in the period of its last row; with --cover
    mean it may recur, and each period is then tested alone.

    Status: 0 no alarm; 1 an alarm; 3 no alarm, and no pass either.
    """

    time: str = option(
        "When each case happened: a date or time in any usual form, a Unix time, an Excel date, or "
        "the number of its period.",
        "COL",
        required=True,
    )
    every: str | None = _of_time(
        "How long a period is: day, week, month, quarter, year, or a number of rows. [default: "
        "month, or for numbered periods each number]",
        "PERIOD",
    )
    periods: str | None = _of_time(
        "If you know how many periods you will watch, say so, and a fall is found sooner.", "COUNT"
    )
    expected: str | None = _of_time(
        "How many cases the next period will have, to say where it would alarm. [default: as many "
        "as lately]",
        "COUNT",
    )
    as_of: str | None = _of_time(
        "The day, or the number of the period, in which the log was saved. That period is not "
        "over, so it can only warn. [default: today; the last numbered period is over only if "
        "three or more all have one size]",
        "WHEN",
    )
    max_age: str | None = _of_time(
        "The log does not pass if its newest outcome is older, such as '45 days' or '2 periods'.",
        "AGE",
    )
    state: str | None = _of_time(
        "Keep the counts of finished periods in this file, so that the log may drop old rows.",
        "FILE",
        is_path=True,
    )
    calibration: str | None = _of_time(
        "With --state, a name for the calibration. A new name starts a new watch.", "NAME"
    )

    def outputs(self) -> list[str | None]:
        return [self.state]

    def save(self, result: Monitor) -> None:
        """Counts that are in doubt may yet be read in another way, so they are not kept."""
        if self.state is not None and result.memory is not None and not result.doubts:
            remember(self.state, result.memory)

    def judge(self, *sources: Source) -> Judged[Monitor]:
        if self.calibration is not None and self.state is None:
            raise InputError("--calibration names a watch in a --state file; give that too")
        log = Log.read(sources[0], self, [self.time])
        periods = self._periods(log)
        age = None if self.max_age is None else read_age(self.max_age, periods, self.as_of)
        watched = self._watched(log, periods)

        def doubts() -> Iterator[Doubt]:
            if watched.conflict:
                raise watched.conflict
            judged = ~log.waiting.aside
            when = periods.codes if periods.days is None else periods.days
            if log.waiting.counts:
                order = np.lexsort((~log.waiting.unpredicted, when))
                yield from log.waiting.doubts(order, periods.codes)
            if age is not None:
                yield from too_old(age, periods, self.as_of, judged)
            yield from stuck_flags(log, watched.result, watched.promise)
            yield from log_doubts(
                log,
                watched.promise,
                lambda other: self._watched(other, periods).result,
                None if log.covered.totals is None else np.argsort(when[judged], kind="stable"),
            )

        return Judged(
            replace(watched.result, question=self._question(log, periods, watched)),
            None if log.covered.has_counts else partial(log.sample, watched.promise),
            [log.cases],
            doubts(),
            log.declared(),
            watched.promise.levels,
            NOT_ASSUMED,
        )

    def _periods(self, log: Log) -> Periods:
        """Of all the selected rows. The last is not over while too many of its rows wait."""
        cases = None
        if log.covered.has_counts and log.covered.totals is not None:
            if (self.every or "").strip()[:1].isdigit():
                raise InputError("a row of counts is many cases; give --every a day, week or month")
            cases = np.zeros(len(log.selected), np.int64)
            cases[~log.waiting.aside] = log.covered.totals
        time = log.sheet.spelt(self.time)
        periods = read_periods(log.selected, time, self.every, self.as_of, cases)
        if self.state is not None and periods.length == "rows":
            raise InputError(
                "periods of so many rows move when the log loses rows; with --state, give --every "
                "a day, week or month, or number the periods in a column"
            )
        waits = log.waiting.counts and log.waiting.holds_up(periods.codes == periods.codes.max())
        return periods._replace(unfinished=periods.unfinished or bool(waits))

    def _watched(self, log: Log, periods: Periods) -> _Watched:
        members, stated = log.stated.split(log.sheet, log.members, crossed=True)
        parts: Mapping[Any, Any] = {**members, None: slice(None)}
        own = self._counted(log, periods, parts, stated)
        end = len(own.labels) - periods.unfinished
        while end and log.waiting.counts and log.waiting.holds_up(periods.codes == end - 1):
            end -= 1  # Its outcomes are still coming in.
        finished = own.first(end)
        memory, unfinished, remark, conflict = own, periods.unfinished, None, None
        if self.state is not None:
            watches = read_watches(self.state)
            saved = recalled(watches, own)
            remark = _NEW_CALIBRATION if watches else "a new watch"
            if saved is not None:
                try:
                    memory = saved.joined(own, self.state)
                except InputError as error:
                    conflict = error
                remark = f"{len(saved.labels)} finished periods were known"
                if saved.labels and not periods.follows(last := max(saved.labels)):
                    remark += f", up to {saved.labels[last]}; {_GAP}"
                unfinished &= max(memory.labels) not in saved.labels
        have_cases = compress(memory.names, memory.counts[TOTAL].any(axis=1))
        names = [name for name in have_cases if name is not None]
        if memory.terms:
            promise = Promise(None, {name: memory.terms[name] for name in names})
        else:
            promise = log.stated.promise(names)
        labels = memory.labels.values()
        looks = Looks.read(self.significance, self.periods, self.expected, labels, unfinished)
        units = None
        if log.tally.by_share:
            units = {
                x: log.tally.seen(log.covered.ways[0], rows).evidence for x, rows in parts.items()
            }

        def judge(side: int) -> Monitor:
            lists = map(Series, memory.counts[side].tolist(), memory.counts[TOTAL].tolist())
            series = dict(zip(memory.names, lists, strict=True))
            return judge_periods(series[None], {x: series[x] for x in names}, promise, looks, units)

        result = judge(FEWEST)
        if (memory.counts[FEWEST] != memory.counts[MOST]).any():
            result = under_rounding(result, judge(MOST))
        keys = {key: place for place, key in enumerate(memory.labels)}
        places = np.array([keys[key] for key in own.labels])
        result = replace(
            result,
            sizes=log.covered.sizes,
            period_of_row=places[periods.codes[~log.waiting.aside]],
            memory=finished,
        )
        return _Watched(result, promise, remark, conflict)

    def _counted(
        self, log: Log, periods: Periods, parts: Mapping[Any, Any], promise: Promise
    ) -> Memory:
        """The log's own periods, the one under way included."""
        codes, size = periods.codes[~log.waiting.aside], len(periods.labels)
        counts = []
        for rows in parts.values():
            ways = [log.tally.series(way, rows, codes, size) for way in log.covered.ways]
            covered = np.array([way[0] for way in ways])
            counts.append([covered.min(axis=0), covered.max(axis=0), ways[0][1]])
        labels = dict(zip(periods.keys or range(size), periods.labels, strict=True))
        calibration = {"name": self.calibration, "n": self.n, "rank": self.rank}
        calibration["threshold"] = self.rule.threshold
        counting = {
            "periods of": periods.length,
            "the groups": [*log.cases.groups, *log.stated.columns],
            "units judged by": log.tally.units and log.tally.cover,
        }
        named = {x: y if isinstance(y, str) else sorted(y) for x, y in calibration.items() if y}
        terms = promise.own if log.stated.columns else {}
        return Memory(named, counting, terms, labels, list(parts), np.array(counts).swapaxes(0, 1))

    def _question(self, log: Log, periods: Periods, watched: _Watched) -> Question:
        result, time = watched.result, log.sheet.spelt(self.time)
        question = log.question(result.groups, f", {periods.words}", time=time)
        facts, caveats = list(question.facts), list(question.caveats)
        fields = question.fields | {"state": self.state, "max_age": self.max_age}
        if watched.remark:
            facts.append(("State", f"{self.state}: {watched.remark}"))
            if watched.remark.endswith((_NEW_CALIBRATION, _GAP)):
                caveats.append(f"State: {watched.remark}.")
        if len(result.total) > 2 and not any(result.total[-2:]):
            newest = max(place for place, total in enumerate(result.total) if total)
            caveats.append(f"No row has an outcome after {result.labels[newest]}.")
        if self.max_age:
            facts.append(("Age limit", self.max_age))
        if result.finding == WARNING and periods.length == "number" and self.as_of is None:
            following = int(float(periods.keys[-1])) + 1
            caveats.append(f"If that period is over, pass --as-of {following}.")
        return replace(question, facts=facts, fields=fields, caveats=caveats)
