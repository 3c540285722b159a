"""`Log`: the rows that a question about a log is about, and what was covered in them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from certcp.cases.samples import Sample
from certcp.cases.selection import Cases
from certcp.cases.units import ALL, ANY, MEAN
from certcp.errors import InputError, brief
from certcp.files.forecasts import Forecast, chosen, intervals, quantiles, series_columns
from certcp.files.label_sets import one_label_to_a_row
from certcp.files.score_columns import Columns
from certcp.files.sheets import Sheet
from certcp.files.sources import Source
from certcp.inputs.units import Units
from certcp.monitoring.audit.terms import Promise
from certcp.monitoring.counts import flag_column, read_counts
from certcp.monitoring.covered import Covered, of_intervals, of_labels, of_scores, of_sets
from certcp.monitoring.levels import Members, Stated
from certcp.monitoring.options import LogRequest
from certcp.monitoring.tallies import Tally
from certcp.monitoring.waiting import Waiting, refuse_hidden_class
from certcp.reports.premises import DECLARED, RULE, SAMPLE, Premise
from certcp.reports.questions import Question
from certcp.scores.derived import Derived

_BRACKET = r"^[\[{(]"
_EVENTS = {
    ALL: "A unit is covered when all its rows are.",
    ANY: "A unit is covered when any of its rows is.",
    MEAN: "A unit's coverage is the mean of its rows.",
}


@dataclass(frozen=True)
class Log:
    request: LogRequest
    stated: Stated
    cases: Cases
    """Its sheet has the selected rows that have an outcome."""
    selected: Sheet
    """With those that wait for one."""
    waiting: Waiting
    columns: Columns
    covered: Covered
    forecasts: Mapping[Forecast, Covered]
    """The intervals or quantiles that were found by their names."""

    @classmethod
    def read(
        cls,
        source: Source,
        request: LogRequest,
        others: Iterable[str | None],
        several: bool = False,
    ) -> "Log":
        """`others` are the command's own columns. It may take `several` levels of a forecast."""
        request.refuse_misfits()
        outcomes, columns, stated = request.outcomes, request.columns, Stated.of(request)
        expected = [flag_column(outcomes)[1], *columns.names, *request.units.columns]
        expected += [*stated.columns.values(), *filter(None, [outcomes.total, *others])]
        if not (columns.given or outcomes.flags):
            expected.append("y")
        named = [*stated.named, *request.rule.groups]
        cases = Cases(
            source, expected, request.reading, request.selection, request.group, named, columns
        )
        columns = replace(columns, label=cases.label)
        found = _forecasts(cases.sheet, request, stated, several)
        ends = [_ends(cases.sheet, columns, forecast) for forecast in found]
        columns = ends[-1] if ends else columns
        selected = cases.sheet
        refuse_hidden_class(selected, columns.label, columns.set)
        outcome, predictions = _due(selected, request, columns)
        counted = request.units.counted(selected)
        waiting = Waiting.read(selected, outcome, predictions, counted, outcomes.most_aside)
        if waiting.counts:
            cases.sheet = selected.where(pl.Series(~waiting.aside))
        filled = waiting.filled(cases.sheet)
        read = [_covered(filled, cases, request, stated, x) for x in ends or [columns]]
        if read[-1].shares is not None:
            read = [_of_several_labels(read[-1], cases, request)]
        elif request.units.cover and not request.units.unit:
            raise InputError("--cover is about the rows of a unit; name their column with --unit")
        cases.refuse_selection([*map(read[-1].names.get, ("score", "covered", "missed", "rate"))])
        forecasts = dict(zip(found, read, strict=False))
        return cls(request, stated, cases, selected, waiting, columns, read[-1], forecasts)

    @property
    def sheet(self) -> Sheet:
        return self.cases.sheet

    @cached_property
    def members(self) -> Members:
        """Without groups, None has every row."""
        return self.cases.members() if self.cases.groups else {None: np.arange(len(self.sheet))}

    @cached_property
    def tally(self) -> Tally:
        """By default all the rows of a unit must be covered. Backtests and counts have a mean."""
        options, totals = self.request.units, self.covered.totals
        if self.covered.shares is not None and options.cover == MEAN:
            return Tally(totals, Units(np.arange(len(self.sheet)), len(self.sheet)), MEAN)
        if options.unit is None:
            return Tally(totals)
        is_backtest = totals is not None or self.forecasts or series_columns(self.sheet)
        cover = options.cover or (MEAN if is_backtest else ALL)
        counted = None if options.among is None else options.counted(self.sheet)
        return Tally(totals, self.cases.units(options.unit), cover, counted)

    def question(self, tested: Iterable[Any], words: str = "", **own: Any) -> Question:
        """With the rule that is deployed, and the rows and groups that were not tested."""
        request, aside, tally = self.request, self.waiting.counts, self.tally
        names = {**self.covered.names, **own}
        names |= {role: self.sheet.spelt(name) for role, name in self.stated.columns.items()}
        facts, fields, caveats = [], dict[str, Any](set_aside=aside), []
        if self.stated.columns:
            words += ", with " + " and ".join(f"{x} from {names[x]!r}" for x in self.stated.columns)
        if request.units.unit is not None:
            names |= request.units.roles(self.sheet)
            words += request.units.words(self.sheet, tally.cover)
            fields["cover"] = tally.cover
            caveats.append(_EVENTS[tally.cover])
        if aside:
            parts = (f"{rows} with no {what}" for what, rows in aside.items())
            facts.append(("Set aside", f"rows: {' and '.join(parts)}"))
            caveats.append(f"Rows set aside: {sum(aside.values())}.")
        if (rule := request.rule).thresholds is not None:
            texts = [" to ".join(ends) for ends in rule.deployed]
            named = dict(zip(rule.groups, texts, strict=False))
            shown = ", ".join(f"{text} for {name}" for name, text in named.items()) or texts[0]
            facts += [("Deployed", shown), ("Accept rule", str(rule))]
            fields |= {"threshold": named or texts[0], "accept_rule": str(rule)}
        if request.arithmetic:
            words += f", in {request.arithmetic} arithmetic"
        seen = {*tested, *self.members}
        if absent := [
            x for x in dict.fromkeys([*self.stated.named, *rule.groups]) if x not in seen
        ]:
            caveats.append(f"Not tested, having no rows: {', '.join(absent)}.")
            fields["untested"] = absent
        question = self.cases.question(self.covered.words + words, names)
        return replace(question, facts=facts, fields=fields, caveats=caveats)

    def declared(self) -> list[Premise]:
        request, found = self.request, []
        reasons = []
        if request.outcomes.quantiles and request.rule.thresholds:
            reasons.append("the threshold widens the ends")
        if request.arithmetic:
            reasons.append(f"production works in {request.arithmetic}")
        if request.each:
            reasons.append("each group was calibrated at delta")
        if reasons:
            found.append(Premise(RULE, DECLARED, "; ".join(reasons)))
        if request.outcomes.max_aside and self.waiting.counts:
            found.append(Premise(SAMPLE, DECLARED, "the rows set aside are like the others"))
        return found

    def sample(self, promise: Promise) -> Sample:
        covered, scored = self.covered, self.covered.scored
        missed, values = ~covered.ways[0].astype(bool), covered.values
        if scored is not None and isinstance(scored.scores, Derived):
            values = dict(zip(scored.scores.formula.roles, scored.scores.inputs, strict=False))
        elif scored is not None:
            values = {"score": scored.scores}
        return Sample(
            scores=covered.scores(),
            losses=missed.astype(float) if self.columns.label and scored else None,
            missed=missed if covered.totals is None else None,
            counted=self.tally.counted,
            members=self.members if self.cases.groups else None,
            rate=max(terms.miss_rate for terms in promise.every),
            values={} if self.columns.label else values,
            by_unit={"cover": MEAN} if self.tally.units is None else None,
            rows_are="new",
        )


def _forecasts(sheet: Sheet, request: LogRequest, stated: Stated, several: bool) -> list[Forecast]:
    """Those that are named for their levels, unless something else says what was covered."""
    outcomes, columns = request.outcomes, request.columns
    if outcomes.flags or outcomes.total or request.rule.thresholds or columns.given - {"y"}:
        return []
    if sheet.find("covered") and not (outcomes.model or columns.y or outcomes.quantiles):
        return []
    alpha, several = stated.values["alpha"], several and not stated.has_level
    held = [] if outcomes.quantiles else intervals(sheet)
    if not held and (held := quantiles(sheet)) and not several:
        raise InputError(
            f"{sheet.source} holds quantiles, such as {brief(held[-1].name)}; name --y with the "
            "--lower or --upper to test, or give certcp holdout no level, to test each at its own"
        )
    target = 1 - alpha if isinstance(alpha, Fraction) else None
    return chosen(sheet, held, target, outcomes.model, several)


def _ends(sheet: Sheet, columns: Columns, forecast: Forecast) -> Columns:
    y = columns.y or next(filter(sheet.find, ("y", "y_test", "y_true")), "y")
    return Columns(y=y, lower=forecast.lower, upper=forecast.upper)


def _due(sheet: Sheet, request: LogRequest, columns: Columns) -> tuple[str | None, Sequence[str]]:
    """The column of the outcome, and those of the prediction."""
    if not columns.given and not request.rule.thresholds:
        flags = sheet.spelt(flag_column(request.outcomes)[1])
        return flags, [flags]
    predictions = [columns.pred, columns.lower, columns.upper]
    name = sheet.find(columns.set or "")
    is_text = name and sheet.column(name).dtype == pl.String
    if is_text and sheet.head().text(name or "").str.contains(_BRACKET).any():
        predictions.append(name)  # Without brackets, a blank set is an empty one.
    outcome = columns.y or columns.label or columns.score or sheet.find("score")
    return outcome, list(filter(None, predictions))


def _covered(
    sheet: Sheet, cases: Cases, request: LogRequest, stated: Stated, columns: Columns
) -> Covered:
    rule, arithmetic = request.rule, request.arithmetic
    if request.outcomes.quantiles and not (columns.lower or columns.upper):
        raise InputError("--quantiles is about --lower and --upper; give them, or leave it out")
    if rule.thresholds is not None:
        members: Members = cases.members() if rule.groups else {}
        if not (columns.label and (several := one_label_to_a_row(sheet, columns.label))):
            return of_scores(sheet, columns, rule, members, arithmetic)
        rows, labels = several
        members = {x: np.flatnonzero(np.isin(labels.codes, own)) for x, own in members.items()}
        each = of_scores(rows, columns, rule, members, arithmetic)
        return of_labels(each, labels, request.units.cover or ALL)
    if {"y"} < columns.given <= {"y", "lower", "upper"}:
        return of_intervals(sheet, columns, rule.strict, arithmetic)
    if rule.strict or arithmetic:
        option = "--strict" if rule.strict else "--arithmetic"
        raise InputError(f"{option} is for an interval's ends or a --threshold; leave it out")
    if columns.given - {"labels"} in ({"label", "set"}, {"label", "p_values"}):
        alpha, by_class = stated.values["alpha"], cases.groups == [sheet.spelt(columns.label or "")]
        alpha = alpha if by_class or isinstance(alpha, Fraction) else None
        return of_sets(sheet, columns, request.units.cover, alpha)
    if not columns.given:
        return read_counts(sheet, request.outcomes)
    raise InputError(
        "give --covered, or --y with --lower and --upper, or --label with --set, or scores with "
        "--threshold"
    )


def _of_several_labels(covered: Covered, cases: Cases, request: LogRequest) -> Covered:
    """For their mean, each row is a unit of its labels."""
    by_class, by_share = covered.names["label"] in cases.groups, request.units.cover == MEAN
    if by_class or (by_share and request.units.unit):
        raise InputError("rows with several labels are no one class's, and are their own units")
    if not by_share or covered.shares is None:
        return covered
    hits, totals = covered.shares
    return replace(covered, ways=[np.where(totals, hits, 1)], totals=totals.clip(1))
