"""Logged flags against the intervals that were logged beside them."""

import numpy as np

from certcp.errors import InputError
from certcp.inputs.columns import Column
from certcp.online.audit.findings import BORDERLINE, DRIFT, EXACT, INVALID, VERDICTS, Departure
from certcp.scores.columns import as_scores
from certcp.scores.precision import ULPS, coarsest_place, spacing, with_precision
from certcp.split.audit.bounds import inside


@np.errstate(all="ignore")
def against_intervals(flags: list[bool], y: Column, lower: Column, upper: Column) -> Departure:
    """Wrong flags are drift if floats give them all, and borderline if y is within a last digit."""
    columns = [with_precision(as_scores(x, "intervals")) for x in (y, lower, upper)]
    if any(len(column) != len(flags) for column in columns):
        raise InputError(f"there are {len(flags)} rounds; pass a y and two ends for each")
    exact, held = map(np.logical_not, inside(columns[0], columns[1], columns[2]))
    logged = np.array(flags)
    if not (wrong := logged != exact).any():
        return Departure(VERDICTS[EXACT])
    value, low, high = (column.floats()[0] for column in columns)
    gap, printing = np.fmin(abs(value - low), abs(value - high)), max(map(coarsest_place, columns))
    far = wrong & (gap > printing + ULPS * max(map(spacing, columns)) * abs(value))
    grade = DRIFT if (logged == held).all() else INVALID if far.any() else BORDERLINE
    t = int((far if grade == INVALID else wrong).argmax())
    side = "outside" if exact[t] else "inside"
    cause = f"y = {value[t]} is {side} the interval from {low[t]} to {high[t]}"
    return Departure(VERDICTS[grade], int(wrong.sum()), t + 1, int(logged[t]), int(exact[t]), cause)
