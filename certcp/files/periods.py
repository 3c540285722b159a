"""A log's rows, cut into periods of the calendar or of so many rows."""

from datetime import date, timedelta
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from certcp.errors import InputError, brief
from certcp.files.sheets import Sheet
from certcp.files.times import read_times
from certcp.inputs.columns import Positions
from certcp.inputs.numbers import count

_EPOCH, _DAY = date(1970, 1, 1), 86400 * 10**6
_LENGTHS = ("day", "week", "month", "quarter", "year")
_ADVERBS = dict(zip(("daily", "weekly", "monthly", "quarterly", "yearly"), _LENGTHS, strict=True))


class Periods(NamedTuple):
    codes: Positions
    """Each row's period, numbered in time order from 0 with no gap."""
    labels: list[str]
    unfinished: bool
    """Whether more rows are due in the last."""
    words: str


def read_periods(sheet: Sheet, name: str, every: str | None, as_of: date | None) -> Periods:
    """Without `every`, dates go by month, and other numbers by their values.

    `as_of` is the day on which the log was saved, if that is not today.
    """
    times, length = read_times(sheet, name), (every or "month").strip().lower()
    length = _ADVERBS.get(length, length)
    if length not in _LENGTHS and not length[:1].isdigit():
        raise InputError(f"every={brief(every)} is unknown; pass {', '.join(_LENGTHS)} or a count")
    if times is None and (sheet.date_order or (every and length in _LENGTHS)):
        raise InputError(
            f"{sheet.source}: {brief(name)} holds numbers, not dates; leave out --every and "
            "--date-order for a period to each number, or give --every a count of rows"
        )
    if as_of and (times is None or length not in _LENGTHS):
        raise InputError("--as-of ends periods of the calendar, and these are not; leave it out")
    if length not in _LENGTHS:
        keys = sheet.numbers(name).keys if times is None else times.instants.to_physical()
        return _by_count(np.asarray(keys), count(length, "every", 1), name)
    if times is None:
        _, firsts, codes = np.unique(sheet.numbers(name).keys, True, True)
        return Periods(codes, sheet.text(name).gather(firsts).to_list(), False, f"each {name}")
    days = times.clock.to_physical().to_numpy() // _DAY
    first = int(days.min())
    days -= first
    held = np.flatnonzero(np.bincount(days))
    names = [_label(_EPOCH + timedelta(first + int(day)), length) for day in held]
    places = {label: place for place, label in enumerate(dict.fromkeys(names))}
    table = np.zeros(held[-1] + 1, np.intp)
    table[held] = [places[label] for label in names]
    words = f"each {length} of {name}" + f" ({times.remark})" * bool(times.remark)
    current = _label(as_of or date.today(), length)
    if as_of and names[-1] > current:
        raise InputError(
            f"{sheet.source} has rows of {names[-1]}, after --as-of {as_of}; give the day on which "
            f"it was saved, or select rows with --where '{name}<={as_of}'"
        )
    return Periods(table[days], list(places), names[-1] >= current, words)


def _label(day: date, length: str) -> str:
    if length == "week":
        return "{:04}-W{:02}".format(*day.isocalendar())
    if length == "quarter":
        return f"{day.year}-Q{(day.month + 2) // 3}"
    return day.isoformat()[: {"day": 10, "month": 7, "year": 4}[length]]


def _by_count(keys: NDArray[Any], size: int, name: str) -> Periods:
    """Rows of one time stay together, so that their order in the file decides nothing."""
    ordered = np.sort(keys)
    lasts = np.unique(ordered[size - 1 :: size])
    ends = np.searchsorted(ordered, lasts, "right").tolist()
    unfinished = not ends or ends[-1] < len(keys)
    ends += [len(keys)] * unfinished
    labels = [f"rows {start + 1}-{end}" for start, end in zip([0, *ends], ends, strict=False)]
    words = f"each {size} rows in the order of {name}"
    return Periods(np.searchsorted(lasts, keys), labels, unfinished, words)
