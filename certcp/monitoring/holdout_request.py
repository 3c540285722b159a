"""The request of ``certcp holdout``."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from certcp.cases.samples import Judged
from certcp.cases.units import MEAN
from certcp.errors import InputError, brief
from certcp.files.bins import binned
from certcp.files.labels import CROSS
from certcp.files.periods import read_periods, time_keys
from certcp.files.sources import Source
from certcp.inputs.columns import Positions
from certcp.inputs.levels import Complement, level
from certcp.inputs.options import option, settings_of
from certcp.monitoring.audit.holdout import judge_counts, under_rounding
from certcp.monitoring.audit.holdout_report import Holdout
from certcp.monitoring.audit.terms import Promise
from certcp.monitoring.counts import given_counts
from certcp.monitoring.covered import Covered
from certcp.monitoring.doubts import log_doubts
from certcp.monitoring.evidence import Seen
from certcp.monitoring.findings import NOT_ASSUMED
from certcp.monitoring.levels import Members, Stated
from certcp.monitoring.logs import Log
from certcp.monitoring.options import LogRequest
from certcp.reports.premises import Doubt
from certcp.scores.columns import Scores

_FEWEST, _MOST = 0, -1
_SIZES = ("size", "width")
_OF_COUNTS = {"covered", "missed", "rate", "total", "alpha", "coverage", "delta", "confidence"}
_OF_COUNTS |= {"n", "rank", "significance"}
_NO_FILE = "give a FILE of cases, or else just the counts --covered and --total"


class _Part(NamedTuple):
    """The rows of one test."""

    rows: Positions
    covered: Covered


@dataclass(frozen=True, kw_only=True)
class HoldoutRequest(LogRequest):
    """Did production cover as many cases as it should? This is one look at a log.

    FILE has a row for each case, with one of these: a flag (--covered); the outcome and its
    interval (--y, --lower, --upper); the label and its set (--label, --set); or a score, with
    --threshold. With --total, each row is a backtest of its own. Without a FILE, give the counts
    --covered and --total themselves.

    A forecast backtest needs no columns named: Nixtla's ETS-lo-90 and ETS-hi-90, sktime's
    predict_interval with a column y added, and quantiles such as q0.1 or p90 are found. With no
    target, each level is tested as a group. --group horizon numbers each series' steps.

    Status: 0 consistent; 1 inconsistent; 3 no failure, and no pass either.
    """

    bins: str | None = option(
        "Test ranges of a column as groups: x makes five of equal size, x=10 makes ten, and "
        "x=1,2,5 gives their upper ends. 'size' is the width of an interval or the size of a set.",
        "COL[=CUTS]",
        section="Rows",
    )
    time: str | None = option(
        "Also test whether misses cluster in this order. No two rows of a group may tie in it.",
        "COL",
        section="Rows",
    )
    needs_source = False

    def judge(self, *sources: Source) -> Judged[Holdout]:
        if sources[0] is None:
            return self._of_counts()
        if (self.outcomes.total or "").isdigit() and self.reading.header_line != 0:
            raise InputError(_NO_FILE)
        others = [self.time, self.bins and self.bins.partition("=")[0]]
        log = _with_own_levels(Log.read(sources[0], self, others, several=True))
        result, promise = self._tested(log)
        names: dict[str, Any] = {}
        words, asked = "", log
        if len(log.forecasts) > 1:
            names["forecasts"] = [x for y in log.forecasts for x in (y.lower, y.upper) if x]
            listed = "; ".join(x.words for x in log.forecasts.values())
            asked = replace(log, covered=replace(log.covered, words=listed, sizes=None))
        if self.bins:
            names["bins"] = self._binned(log)[0]
            words += f", in bins of {names['bins']}"
        if self.time:
            names["time"] = log.sheet.spelt(self.time)
            words += f", in the order of {names['time']}"
        question = asked.question(result.groups, words, **names)
        if hint := self._turned_round(log, result):
            question = replace(question, caveats=[*question.caveats, hint])
        return Judged(
            replace(result, question=question, sizes=asked.covered.sizes),
            None if log.covered.has_counts else partial(log.sample, promise),
            [log.cases],
            self._doubts(log, promise),
            log.declared(),
            promise.levels,
            NOT_ASSUMED,
        )

    def _of_counts(self) -> Judged[Holdout]:
        stated = Stated.of(self)
        has_counts = self.outcomes.flags and self.outcomes.total
        if settings_of(self).keys() - _OF_COUNTS or not has_counts:
            raise InputError(_NO_FILE)
        if stated.columns:
            name, text = next(iter(stated.columns.items()))
            raise InputError(f"{name}={brief(text)} is no number, and only a FILE has columns")
        promise, seen = stated.promise(), Seen.of_cases(*given_counts(self.outcomes))
        result = judge_counts(seen, {}, promise, level(self.significance, "significance"))
        return Judged(result, doubts=promise.doubts(), levels=promise.levels, omitted=NOT_ASSUMED)

    def _tested(self, log: Log) -> tuple[Holdout, Promise]:
        parts, promise = self._parts(log)
        everything = _Part(np.arange(len(log.sheet)), log.covered)
        endless = [
            name
            for name, (rows, covered) in ({None: everything} | parts).items()
            if covered.endless is not None and covered.endless[rows].all()
        ]
        times = self._times(log)

        def judge(side: int) -> Holdout:
            groups = {name: _seen(log, part, times, side) for name, part in parts.items()}
            if None in groups:
                whole = groups.pop(None)
            elif len(log.forecasts) > 1:
                whole = _over_forecasts(log)
            else:
                whole = _seen(log, everything, None, side)
            size = level(self.significance, "significance")
            return judge_counts(whole, groups, promise, size, endless)

        if all(len(part.covered.ways) == 1 for part in parts.values()):
            return judge(_FEWEST), promise
        return under_rounding(judge(_FEWEST), judge(_MOST)), promise

    def _parts(self, log: Log) -> tuple[dict[Any, _Part], Promise]:
        """Each row of counts is a backtest of its own, and so is each level of a forecast."""
        members, stated, totals = log.members, log.stated, log.covered.totals
        if self.bins:
            if stated.named or self.rule.groups:
                raise InputError("--bins cuts across the groups that are named; use --where")
            members = self._binned(log)[1]
        are_backtests = totals is not None and log.tally.units is None
        if totals is not None and are_backtests and None in members:
            rows = np.flatnonzero(totals).tolist()
            members = {f"{log.sheet.unit} {log.sheet.line(x)}": np.array([x]) for x in rows}
        if log.forecasts and not stated.has_level:
            return _of_each_level(log, members)
        members, promise = stated.split(log.sheet, members, crossed=False)
        if totals is not None:
            members = {name: rows for name, rows in members.items() if totals[rows].any()}
        if are_backtests:
            promise = Promise(None, {name: promise.of(name) for name in members})
        return {name: _Part(rows, log.covered) for name, rows in members.items()}, promise

    def _binned(self, log: Log) -> tuple[str, Members]:
        (name, _, cuts), sizes = (self.bins or "").partition("="), log.covered.sizes
        if sizes is not None and name.lower() in _SIZES and not log.sheet.find(name):
            name, numbers = sizes.kind, Scores(sizes.values.clip(0))
        else:
            name, numbers = log.sheet.spelt(name), log.sheet.numbers(name)
        codes, labels = binned(numbers, name, cuts or "5")
        return name, {
            _within(group, label): own
            for group, rows in log.members.items()
            for code, label in enumerate(labels)
            if len(own := rows[codes[rows] == code])
        }

    def _times(self, log: Log) -> Any:
        if self.time is None:
            return None
        if log.covered.totals is not None or log.tally.units is not None:
            raise InputError(
                "--time tests the order of single cases, and not of units or counts; leave it "
                "out, or use certcp monitor"
            )
        return time_keys(log.sheet, self.time)

    def _doubts(self, log: Log, promise: Promise) -> Iterator[Doubt]:
        order = periods = None
        if self.time and log.waiting.counts:
            periods = read_periods(log.selected, self.time, None, None).codes
            order = np.argsort(time_keys(log.selected, self.time))
        yield from log.waiting.doubts(order, periods)
        yield from log_doubts(log, promise, lambda other: self._tested(other)[0], None)

    def _turned_round(self, log: Log, result: Holdout) -> str | None:
        """Words for a failure that would vanish if covered and missed changed places."""
        allowed = result.alpha or (1 - result.law.mean if result.law else Fraction(0))
        if (
            result
            or log.tally.units
            or result.covered / result.total > min(float(2 * allowed), 0.25)
        ):
            return None
        names = log.covered.names
        if "covered" in names or "missed" in names:
            role, other = ("covered", "--misses") if "covered" in names else ("missed", "--covered")
            return f"If {names[role]!r} counts the opposite, name it with {other}."
        if "score" in names and not self.rule.has_two_ends and not self.columns.absolute:
            sign, verb = ("<=", "leave out") if self.rule.higher_is_better else (">=", "pass")
            return f"If the rule is score {sign} threshold, {verb} --higher-is-better."
        return None


def _with_own_levels(log: Log) -> Log:
    """A file of counts gives each backtest the n and alpha in columns of those names."""
    stated = log.stated
    if not log.covered.has_counts or log.request.units.unit:
        return log
    unstated = [] if stated.has_level else ["alpha"]
    if "n" not in stated.columns:
        unstated.append("n")
    found = {x: name for x in unstated if (name := log.sheet.find(x))}
    found = {x: name for x, name in found.items() if name not in log.covered.names.values()}
    if "n" in found and stated.values["n"] is not None:
        if any(x != stated.values["n"] for x in log.sheet.numbers("n").keys.tolist()):
            raise InputError(
                f"{log.sheet.source}: the column {brief(found['n'])} is not the n of --n; leave "
                "the option out, select rows with --where, or rename the column"
            )
        del found["n"]
    return replace(log, stated=replace(stated, columns={**stated.columns, **found}))


def _within(group: Any, name: str) -> str:
    return name if group is None else f"{group}{CROSS}{name}"


def _of_each_level(log: Log, members: Members) -> tuple[dict[Any, _Part], Promise]:
    if log.stated.columns:
        raise InputError("each level of a forecast has one calibration; give --n as a number")
    parts, own = {}, {}
    for forecast, covered in log.forecasts.items():
        for group, rows in members.items():
            name = _within(group, forecast.name)
            parts[name] = _Part(rows, covered)
            own[name] = log.stated.terms(group, alpha=Complement(1 - forecast.coverage))
    return parts, Promise(None, own)


def _over_forecasts(log: Log) -> Seen:
    """The levels of one row, or of one unit, miss together."""
    hits = np.sum([x.ways[0] for x in log.forecasts.values()], axis=0)
    totals = np.full(len(hits), len(log.forecasts))
    if log.tally.units is None:
        return Seen.of_units(hits, totals)
    return replace(log.tally, totals=totals, cover=MEAN).seen(hits, slice(None))


def _seen(log: Log, part: _Part, times: Any, side: int) -> Seen:
    """In the arithmetic that covers the fewest, or the most."""
    found = [(log.tally.seen(way, part.rows), way) for way in part.covered.ways]
    seen, way = sorted(found, key=lambda x: x[0].evidence.covered)[side]
    if times is None:
        return seen
    rows = part.rows[np.argsort(times[part.rows], kind="stable")]
    if (tied := times[rows[1:]] == times[rows[:-1]]).any():
        raise InputError(
            f"{log.sheet.place(rows[1 + tied.argmax()])} has the time of an earlier row, so the "
            "order of the misses is not known; give --group for each series, or use certcp monitor"
        )
    missed = ~way[rows]
    runs = int(missed[0]) + int(np.count_nonzero(missed[1:] > missed[:-1]))
    return replace(seen, runs=runs)
