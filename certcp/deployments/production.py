"""The links from an audited calibration to its log: what production issued, and how it fared."""

from collections.abc import Iterator, Mapping
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, cast

import polars as pl

from certcp.cases.requests import answer
from certcp.cases.selection import Cases
from certcp.deployments import ages, copies, guesses, inherited, issued, shifts
from certcp.deployments.issued_intervals import Intervals
from certcp.deployments.issued_sets import Sets
from certcp.deployments.limits import target_link
from certcp.deployments.links import HELD, Link
from certcp.deployments.log_table import COPIES_SHARE, SHIFT_SHARE, LogTable
from certcp.deployments.looks import Look, ScoredCases
from certcp.deployments.remedies import LOG, Table
from certcp.errors import InputError, brief
from certcp.files.score_columns import Columns, read_scores
from certcp.files.sheets import Sheet, listed_columns
from certcp.files.sources import read_sheet
from certcp.inputs.options import build
from certcp.monitoring.audit.monitor_report import Monitor
from certcp.monitoring.logs import Log
from certcp.monitoring.monitor_request import MonitorRequest
from certcp.reports.premises import Doubt
from certcp.reports.sizes import Sizes
from certcp.results import Judgement
from certcp.verdicts import Verdict


@dataclass(frozen=True)
class Production:
    table: LogTable
    audit: Judgement
    calibration: Cases
    above: Table
    """The keys of the deployment."""

    def __post_init__(self) -> None:
        if isinstance(self._found.get("y", self._found.get("score")), list):
            raise InputError("a log follows one output; list a deployment for each")

    @cached_property
    def request(self) -> MonitorRequest:
        table, sheet = self.table, self._sheet
        more = inherited.levels(self.audit, table.audited)
        if table.outline.state is not None:
            more["calibration"] = inherited.watch_name(self.calibration, self._found, table)
        more["max_age"] = table.outline.max_age or ages.usual_age(table.outline, sheet)
        # The audit did not look for marks in these columns either.
        settled = [*table.audited.selection.ignore, *self._columns.names]
        more["ignore"] = [*table.outline.selection.ignore, *filter(sheet.find, settled)]
        return table.request(more, self._found)

    @cached_property
    def monitor(self) -> Monitor:
        calibrated = inherited.terms(self.audit, self.table.audited)
        if others := [group for group in self._log.members if group not in calibrated]:
            raise InputError(
                f"the log has the group {brief(others[0])}, which nothing was calibrated for; "
                "calibrate with it, or if its rows are another deployment's, give the log a where"
            )
        return cast(Monitor, answer(self.request, self._sheet))

    def links(self) -> Iterator[Link]:
        return (replace(link, table=self._keys) for link in self._links())

    def _links(self) -> Iterator[Link]:
        table, keys = self.table, self.table.keys
        if not self._has_begun:
            yield ages.unbegun_link(table.outline, keys)
            return
        monitor = Link("monitor", self.monitor.verdict, part=self.monitor)
        why = self._why_untested
        yield self._issued_link() if table.has_scores else Link(issued.NAME, None, why)
        if why:
            yield from (Link(copies.NAME, None, why), monitor, Link(shifts.NAME, None, why))
        else:
            yield copies.copies_link(
                self._look, table.significance * COPIES_SHARE, self.request.time
            )
            yield monitor
            share = table.significance * SHIFT_SHARE
            yield shifts.shift_link(self._look, table.audited.rule, share, table.tolerance)
        if keys.require_target:
            alphas = {x: y.alpha for x, y in inherited.terms(self.audit, table.audited).items()}
            yield target_link(self.monitor, alphas, table.significance)

    def save(self, checks: Mapping[str, Verdict | None]) -> None:
        """Counts that hold calibration rows will change when those are taken out."""
        if self._has_begun and checks[copies.NAME] in (None, HELD):
            self.request.save(self.monitor)

    @property
    def sizes(self) -> Sizes | None:
        """Of what production issued; or failing that, of what the rule gives."""
        if not self._has_begun:
            return None
        if not self.table.has_scores or (ruled := self._ruled) is None:
            return self.monitor.sizes
        values = ruled.sizes if self._comparison is None else self._comparison.sizes
        return Sizes("width" if isinstance(ruled, Intervals) else "set size", values)

    @property
    def _why_untested(self) -> str:
        """Why the log's scores cannot be tested against the calibration's; or nothing."""
        if not self.table.audited.rule.threshold:
            return "no threshold was audited."
        if not self.table.has_scores:
            return "the log has no scores."
        return "the log's rows depend on each other." if self.table.is_clustered else ""

    @cached_property
    def _keys(self) -> Table:
        return Table(LOG, self.table.given, self.above)

    @property
    def _found(self) -> Any:
        assert self.audit.question is not None
        return self.audit.question.columns

    @cached_property
    def _has_begun(self) -> bool:
        since = self.table.keys.since
        return since is None or ages.has_rows(self._sheet, self.table.outline, since)

    @cached_property
    def _log(self) -> Log:
        return Log.read(self._sheet, self.request, [self.request.time])

    @cached_property
    def _columns(self) -> Columns:
        return self.table.columns(self._found)

    @cached_property
    def _sheet(self) -> Sheet:
        request = self.table.outline
        expected = [request.time, *request.columns.names, *self._columns.names]
        sheet = read_sheet(self.table.keys.file, expected, request.reading)
        self.table.refuse_unfiltered(sheet)
        if self.table.has_scores:
            self.table.refuse_missing_scores(sheet, self._columns)
        return sheet

    @cached_property
    def _look(self) -> Look:
        audited, monitor = self.table.audited, self.monitor
        ours = replace(audited.columns, label=self.calibration.label)
        higher = audited.rule.higher_is_better
        calibration, log = (
            ScoredCases(cases, read_scores(cases.sheet, columns, higher), audited.units, higher)
            for cases, columns in ((self.calibration, ours), (self._log.cases, self._columns))
        )
        assert monitor.period_of_row is not None
        finished = len(monitor.labels) - monitor.unfinished
        return Look(
            calibration,
            log,
            monitor.period_of_row,
            monitor.labels[:finished],
            monitor.total[:finished],
        )

    @cached_property
    def _ruled(self) -> Intervals | Sets | None:
        """None where the scores are given as they are, and so make no prediction."""
        columns, rule, log = self._columns, self.table.audited.rule, self._look.log
        if columns.label is not None:
            return Sets(log.cases, columns, rule, log.scored)
        return None if columns.y is None else Intervals(self._predicted(), columns, rule)

    @cached_property
    def _comparison(self) -> issued.Comparison | None:
        given = self.table.issued
        return self._compared(given) if self._ruled is not None and given.given else None

    def _compared(self, given: Columns) -> issued.Comparison:
        assert self._ruled is not None
        if isinstance(self._ruled, Sets):
            return self._ruled.compared(given)
        ours, theirs = self.calibration.sheet, self._log.sheet
        outcomes = [ours.numbers(self._found["y"]), theirs.numbers(self._columns.y or "")]
        return self._ruled.compared(given, outcomes)

    def _issued_link(self) -> Link:
        ruled, keys = self._ruled, self.table.keys
        if ruled is None:
            return Link(issued.NAME, None, "scores alone do not show it.")
        what, names = (
            ("sets", "set") if isinstance(ruled, Sets) else ("intervals", "lower and upper")
        )
        if self._comparison is not None:
            time = self.request.time
            return issued.link_of(self._comparison, ruled.cases, what, keys.wider, time)
        if self.request.rule.threshold and (doubt := self._unnamed(ruled.cases.sheet)):
            return Link.in_doubt(issued.NAME, doubt)
        words = f"no column is named for it. If the log has the {what}, set {names} under {LOG}."
        return Link(issued.NAME, None, words)

    def _unnamed(self, sheet: Sheet) -> Doubt | None:
        """Coverage is worked out from the threshold, so nothing in the log may speak against it."""
        ignored = set(map(sheet.find, listed_columns(self.table.outline.selection.ignore, sheet)))
        for keys in guesses.as_if_issued(sheet, self._columns):
            if ignored.isdisjoint(issued.columns_of(keys, sheet)):
                compare = partial(self._compared, build(Columns, keys))
                if doubt := issued.doubt_about(keys, sheet, compare):
                    return doubt
        return None

    def _predicted(self) -> Cases:
        """The rows that have an interval, though their outcome may be yet to come."""
        log = self._log
        cases = copy(log.cases)
        if log.waiting.counts:
            cases.sheet = log.selected.where(pl.Series(~log.waiting.unpredicted))
        return cases
