"""The doubts that only a log can raise."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from certcp.cases.rules import doubts_about_signs
from certcp.cases.units import MEAN
from certcp.errors import InputError
from certcp.files.forecasts import series_columns
from certcp.files.layout import canonical
from certcp.files.sheets import Sheet
from certcp.inputs.columns import Positions
from certcp.inputs.levels import level
from certcp.monitoring.audit.monitor_report import Monitor
from certcp.monitoring.audit.terms import Promise
from certcp.monitoring.levels import as_coverage, distinct_cells
from certcp.monitoring.logs import Log
from certcp.reports.premises import INDEPENDENCE, RULE, VALUES, Doubt, Remedy
from certcp.reports.words import percent

_CUSTOMARY = {1 - Fraction(x, 1000) for x in (500, 680, 700, 750, 800, 850, 900, 950, 975, 980)}
_CUSTOMARY |= {Fraction(x, 1000) for x in (10, 5, 1)}
"""The alphas that people choose."""
_NAMES = {"alpha", "coverage", "confidence", "level", "nominal"}


def log_doubts(
    log: Log, promise: Promise, judge: Callable[[Log], Any], order: Positions | None
) -> Iterator[Doubt]:
    """`judge` judges another reading of the rows, and `order` is theirs in time, if it is known."""
    yield from promise.doubts()
    if log.covered.scored is not None:
        yield from doubts_about_signs(log.covered.scored, log.columns, log.request.rule)
    yield from _added_twice(log)
    yield from _other_levels(log, promise)
    yield from _running_totals(log, judge, order)
    yield from _backtests(log)


def stuck_flags(log: Log, result: Monitor, promise: Promise) -> Iterator[Doubt]:
    """Misses that stop altogether, where the log only says what was covered."""
    names = log.covered.names
    flag = names.get("covered") or names.get("missed") or names.get("rate")
    if flag is None or flag in map(log.sheet.find, log.request.selection.literal):
        return
    misses = [total - covered for total, covered in zip(result.total, result.covered, strict=True)]
    if not (end := len(np.trim_zeros(misses, "b"))):
        return
    allowed = min(terms.miss_rate for terms in promise.every)
    rate, since = min(sum(misses) / sum(result.total[:end]), allowed), sum(result.total[end:])
    if rate * since > 20:
        yield Doubt(
            VALUES,
            f"None of the {since:,} cases after {result.labels[end - 1]} is missed, as if "
            f"{flag!r} were no longer worked out.",
            [
                Remedy("it is not", advice="work it out again from the outcomes"),
                Remedy("those cases were all truly covered", {"literal": flag}),
            ],
        )


def _added_twice(log: Log) -> Iterator[Doubt]:
    """A log mostly holds the ends that were issued, and those have the threshold in them."""
    request, columns = log.request, log.columns
    if (
        request.rule.threshold
        and (columns.lower or columns.upper)
        and not request.outcomes.quantiles
    ):
        yield Doubt(
            RULE,
            "The threshold was added to the ends in the log, which may have it in them already.",
            [
                Remedy("they are the intervals that were issued", advice="leave out --threshold"),
                Remedy("they are quantiles that the threshold widens", {"quantiles": True}),
            ],
            {"threshold": None, "scale": None},
        )


def _other_levels(log: Log, promise: Promise) -> Iterator[Doubt]:
    """A column that holds customary levels alone, of which some are not the one that is tested."""
    alpha, sheet = promise.alpha, log.sheet
    if alpha is None or log.stated.columns.keys() & {"alpha", "coverage"}:
        return
    used = [*log.covered.names.values(), *map(sheet.spelt, log.request.selection.ignore)]
    head = sheet.head()
    for name in (x for x in sheet.names if x not in used and sheet.names.count(x) == 1):
        if not _levels(head, name) or not (found := _levels(sheet, name)):
            continue
        option, cells = found
        if set(cells.values()) == {alpha}:
            continue
        is_named = not _NAMES.isdisjoint(canonical(name).split("_"))
        is_mixed_count = log.covered.has_counts and alpha in cells.values()
        if not (is_named or is_mixed_count or _misses_follow(log, name, cells, alpha)):
            continue
        other = next(x for x in cells.values() if x != alpha)
        yield Doubt(
            RULE,
            f"The column {name!r} seems to give rows a coverage of {percent(1 - other)}, and all "
            f"were tested at {percent(1 - alpha)}.",
            [
                Remedy("it holds each row's level", {option: name}, "replace the level by"),
                Remedy("it holds something else", {"ignore": name}),
            ],
            {"alpha": None, "coverage": None, option: name},
        )


def _levels(sheet: Sheet, name: str) -> tuple[str, dict[str, Fraction]] | None:
    """The option that the column could serve, and the alpha of each of its cells."""
    column = sheet.column(name)
    if column.dtype.is_nested() or column.n_unique() > len(_CUSTOMARY):
        return None
    for option, read in (("coverage", as_coverage), ("alpha", lambda x: level(x, "alpha"))):
        try:
            cells = {cell: read(cell) for cell in distinct_cells(sheet, name)[1]}
        except InputError:
            continue
        if _CUSTOMARY.issuperset(cells.values()):
            return option, cells
    return None


def _misses_follow(log: Log, name: str, cells: dict[str, Fraction], alpha: Fraction) -> bool:
    """Whether the misses are far likelier at the column's levels than at their own mean rate."""
    covered, rates = log.covered, [float(x) for x in cells.values()]
    own = distinct_cells(log.sheet, name)[0].replace_strict(list(cells), rates).to_numpy()
    hits = covered.ways[0].astype(float)
    misses = (1 if covered.totals is None else covered.totals) - hits
    rate = float(alpha) if len(cells) == 1 else misses.sum() / (misses + hits).sum()
    if not 0 < rate < 1 or (len(cells) == 1 and covered.totals is None):
        return False
    return bool((misses * np.log(own / rate) + hits * np.log((1 - own) / (1 - rate))).sum() > 3)


def _running_totals(
    log: Log, judge: Callable[[Log], Any], order: Positions | None
) -> Iterator[Doubt]:
    """Counts that only ever rise, but for a rare new start."""
    covered, totals = log.covered.ways[0], log.covered.totals
    literal = map(log.sheet.find, log.request.selection.literal)
    if totals is None or not log.covered.has_counts or log.covered.names["total"] in literal:
        return
    place = np.arange(len(totals)) if order is None else np.argsort(order)
    own_covered, own_totals, steps = covered.copy(), totals.copy(), 0
    for members in log.members.values():
        rows = members[np.argsort(place[members])]
        if order is None and totals[rows[0]] > totals[rows[-1]]:
            rows = rows[::-1]
        more, added = np.diff(covered[rows]), np.diff(totals[rows])
        rises, restarts = (more >= 0) & (added >= more), 2 * totals[rows[1:]] < totals[rows[:-1]]
        if (rises | restarts).all() and 4 * restarts.sum() <= len(added) <= 2 * (added > 0).sum():
            own_covered[rows[1:][rises]], own_totals[rows[1:][rises]] = more[rises], added[rises]
            steps += int((added > 0).sum())
    if steps >= 3:
        name = log.covered.names["total"]
        own = replace(log, covered=replace(log.covered, ways=[own_covered], totals=own_totals))
        yield Doubt(
            VALUES,
            f"{name!r} and its counts only ever rise, as running totals do.",
            [
                Remedy("they are", advice="give each period's own counts"),
                Remedy("each row counts other cases", {"literal": name}),
            ],
            lambda: judge(own),
        )


def _backtests(log: Log) -> Iterator[Doubt]:
    """The forecasts of one series, or from one cutoff, tend to miss together."""
    if log.request.units.unit or log.request.selection.independent:
        return
    for name in series_columns(log.sheet):
        if name not in log.cases.groups and 1 < log.sheet.column(name).n_unique() < len(log.sheet):
            by_unit = {"unit": name, "cover": MEAN}
            yield Doubt(
                INDEPENDENCE,
                f"This is a backtest, whose rows of one {name} tend to miss together.",
                [Remedy("they may", by_unit), Remedy("no rows do", {"independent": True})],
                by_unit,
            )
