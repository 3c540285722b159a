"""The request of ``certcp online audit``."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from certcp.cases.levels import Target
from certcp.cases.requests import Request
from certcp.cases.samples import Judged
from certcp.cases.selection import Cases, Selection
from certcp.errors import InputError
from certcp.files.flags import flags_in, read_flags, refuse_contradicted
from certcp.files.reading import Reading
from certcp.files.score_columns import Columns, read_intervals, read_scores
from certcp.files.sheets import Sheet, listed_columns
from certcp.files.sources import Source
from certcp.inputs.columns import Mask
from certcp.inputs.options import option
from certcp.online.audit import judge_log
from certcp.online.audit.report import OnlineAudit
from certcp.online.files import logged_rounds, read_covariates, with_covariates
from certcp.online.words import BANDWIDTH_HELP
from certcp.scores.columns import Scores
from certcp.scores.precision import with_precision
from certcp.split.audit.bounds import inside

_LEVELS = ("level", "alpha_t")
_PLURALS = {"level": "levels", "error": "errors", "covered": "covers", "threshold": "thresholds"}
_STATED = "step", "window", "bandwidth", "skip_thresholds", "projected", "plus_one"
_column = partial(option, section="Columns")


@dataclass(frozen=True, kw_only=True)
class OnlineAuditRequest(Request):
    """Did an online method's code follow its rules, so that its guarantee holds?

    FILE has a row for each round, in order, with the level that was used and whether it missed.
    Rows before the first level only fill the window. --lower and --upper are the intervals that
    were issued, or quantiles that a threshold widens.
    """

    target: Target = Target()
    step: str = option(
        "The step of the level's update, as the code states it.", "STEP", required=True
    )
    window: str | None = option(
        "How many past scores the code keeps. With it, the thresholds are checked.", "COUNT"
    )
    skip_thresholds: bool = option(
        "Do not check how the thresholds were chosen. The logs of dtaci and olcp-hedge need this."
    )
    projected: bool | None = option(
        "Whether the code keeps the level from 0 to 1, which gives up the guarantee. [default: "
        "found from the log]",
        negative="unprojected",
    )
    plus_one: bool = option(
        "Of n scores, the code takes rank ceil((1 - level)(n + 1)), and not ceil((1 - level) n)."
    )
    bandwidth: str | None = option(BANDWIDTH_HELP, "H")
    level: str | None = _column("The level of each round. [default: level, or alpha_t]", "COL")
    error: str | None = _column("1 if the round missed. [default: error]", "COL")
    covered: str | None = _column(
        "1 if it was covered, in place of --error. [default: covered]", "COL"
    )
    threshold: str | None = _column("The threshold of each round. [default: threshold]", "COL")
    x: Sequence[str] = _column(
        "The features by which OLCP weighs past cases: A,B.", "COLS", default=()
    )
    columns: Columns = Columns()
    selection: Selection = Selection()
    reading: Reading = Reading()

    def judge(self, *sources: Source) -> Judged[OnlineAudit]:
        target, columns = self.target.exact(), self.columns
        if self.error and self.covered:
            raise InputError("--error and --covered say the same; give one")
        expected = [self.level or "level", self.error or "error", self.covered or "covered"]
        cases = Cases(sources[0], [*expected, *columns.names], self.reading, self.selection)
        sheet, has_ends = cases.sheet, columns.given == {"y", "lower", "upper"}
        names = self._names(sheet, has_ends)
        rounds = logged_rounds(sheet, names["level"], names.get("error"), names.get("covered"))
        levels, errors = rounds.numbers(names["level"]), None
        thresholds = rounds.numbers(names["threshold"]) if "threshold" in names else None
        words = ", ".join(f"{_PLURALS[role]} in {name!r}" for role, name in names.items())
        if "error" in names:
            errors = read_flags(rounds, names["error"])
        elif "covered" in names:
            errors = ~read_flags(rounds, names["covered"])
            if not (self.covered or has_ends) and thresholds is None:
                refuse_contradicted(rounds, names["covered"], ~errors)
        intervals, scores = None, None
        if has_ends:
            intervals, roles = read_intervals(rounds, columns)
            if thresholds is not None and _are_widened(intervals, thresholds, levels, errors):
                intervals = None
        if intervals is not None:
            if self.window:
                raise InputError("a window is checked against scores; log them, and --threshold")
            words, names = words + ", {lower} <= {y} <= {upper}".format_map(roles), names | roles
            if errors is None:
                y, lower, upper = map(with_precision, intervals)
                errors = ~inside(y, lower, upper)[0]
        elif columns.given or self.window or (thresholds is not None and sheet.find("score")):
            scores, definition, roles = read_scores(sheet, columns)[:3]
            words, names = f"{words}, scores from {definition}", names | roles
        if errors is None:
            errors = read_flags(rounds, "error")
        x = list(map(sheet.spelt, listed_columns(self.x, sheet)))
        log: dict[str, Any] = {"thresholds": thresholds, "scores": scores, "intervals": intervals}
        rule = {name: getattr(self, name) for name in _STATED}
        judged = judge_log(levels, errors, target, X=read_covariates(sheet, x), **log, **rule)
        result = replace(
            judged.result,
            place=lambda row: f"{rounds.unit} {rounds.line(row)}",
            question=cases.question(*with_covariates(words, names, x)),
            shows_widths=columns.is_size and columns.scale is None,
        )
        return replace(judged, result=result, cases=[cases])

    def _names(self, sheet: Sheet, has_ends: bool) -> dict[str, str]:
        """The columns of the levels, the flags and the thresholds, where the log has them."""
        names = {"level": self.level or next(filter(sheet.find, _LEVELS), "level")}
        has_others = has_ends or sheet.find("covered")
        is_residual = has_others and sheet.find("error") and _has_other_values(sheet, "error")
        if self.error or (not self.covered and sheet.find("error") and not is_residual):
            names["error"] = self.error or "error"
        elif self.covered or sheet.find("covered"):
            names["covered"] = self.covered or "covered"
        elif not has_ends:
            names["error"] = "error"
        has_scores = (self.columns.given or self.window) and not has_ends
        if self.threshold or has_scores or sheet.find("threshold"):
            names["threshold"] = self.threshold or "threshold"
        return {role: sheet.spelt(name) for role, name in names.items()}


def _has_other_values(sheet: Sheet, name: str) -> bool:
    """Whether most of a column is no flag."""
    return 2 * int((flags_in(sheet, name).is_null() & ~sheet.is_missing(name)).sum()) > len(sheet)


@np.errstate(all="ignore")
def _are_widened(
    intervals: Sequence[Scores], thresholds: Scores, levels: Scores, errors: Mask | None
) -> bool:
    """Whether the misses fit quantiles that each threshold widens, and not the ends as they are."""
    y, lower, upper, limits = (x.floats()[0] for x in (*intervals, thresholds))
    misses = np.diff(levels.floats()[0]) < 0 if errors is None else errors
    scores = np.maximum(lower - y, y - upper)
    widened, issued = ((scores > x)[: len(misses)] != misses for x in (limits, 0))
    return bool(widened.sum() <= issued.sum())
