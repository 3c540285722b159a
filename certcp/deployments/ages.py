"""How old a deployment's log may be, and when a new watch begins."""

from dataclasses import replace

import numpy as np
import polars as pl

from certcp.deployments.links import Link
from certcp.deployments.log_table import LogKeys
from certcp.deployments.remedies import LOG
from certcp.files.periods import read_periods
from certcp.files.sheets import Sheet
from certcp.files.times import read_times, span_of
from certcp.inputs.columns import Mask
from certcp.monitoring.ages import read_age, too_old
from certcp.monitoring.monitor_request import MonitorRequest
from certcp.reports.premises import Remedy
from certcp.verdicts import INCONCLUSIVE

_USUAL = "2 periods"
_BY_LUCK = 0.001
"""The chance of so many right rows at the end, under which a fault is taken to have stopped."""


def usual_age(request: MonitorRequest, sheet: Sheet) -> str | None:
    """None where nothing says how long a period is, or which is the present one."""
    if (request.every or "").strip()[:1].isdigit():
        return None
    dated = read_times(replace(sheet, date_order=request.selection.date_order), request.time)
    return _USUAL if dated is not None or request.as_of is not None else None


def has_rows(sheet: Sheet, request: MonitorRequest, since: str) -> bool:
    """Whether the log has reached that day. Of numbered periods, that is left to the monitor."""
    span = span_of(since)
    if not len(sheet):
        return span is None
    times = read_times(replace(sheet, date_order=request.selection.date_order), request.time)
    return span is None or times is None or bool((times.clock >= span[0]).any())


def unbegun_link(request: MonitorRequest, keys: LogKeys) -> Link:
    """A new calibration must be able to pass before it ships, but not to go unwatched for long."""
    start = Sheet.of("since", pl.DataFrame({"since": [keys.since]}))
    periods = read_periods(start, "since", request.every, None)
    age = read_age(request.max_age or _USUAL, periods, request.as_of)
    words = f"{keys.file} has no row since {keys.since}"
    if any(too_old(age, periods, request.as_of, np.ones(1, bool))):
        words += f", which is over {age} days ago. This is no pass. Bring the log up to date."
        return Link("log", INCONCLUSIVE, words)
    if keys.require_target:
        words += " to show the target met. With require_target that is no pass. Wait for some."
        return Link("log", INCONCLUSIVE, words)
    return Link("log", None, f"{words}.")


def leaving_behind(wrong: Mask, sheet: Sheet, time: str, condition: str) -> Remedy:
    """Start the watch after the last wrong row. That is a key only if the fault has stopped."""
    if (times := read_times(sheet, time)) is not None:
        days = times.clock.dt.date().to_numpy()
    elif (numbers := sheet.floats(time)) is not None:
        days = np.floor(numbers).astype(np.int64)
    else:
        return Remedy(condition, advice=f"leave them out with where under {LOG}")
    start = days[wrong].max() + 1
    before = days < start
    if (1 - wrong[before].mean()) ** np.sum(~before) < _BY_LUCK:
        return Remedy(condition, {"since": str(start)})
    advice = f'set since under {LOG} to the day of that fix, which is "{start}" at the earliest'
    return Remedy(condition, advice=advice)
