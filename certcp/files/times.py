"""Dates and timestamps as people log them. One that could be read in two ways is refused."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import NamedTuple

import polars as pl

from certcp.errors import InputError, brief
from certcp.files.sheets import Sheet

ORDERS = ("dmy", "mdy", "ymd")
UNIX = "Unix times, in UTC"
_MONTHS = "january february march april may june july august september october november december"
_CLOCK = (
    r"(?i)^(?<day>.*?)(?:(?:[T:]|,?\s+(?:at\s+)?)(?<h>\d\d?):(?<m>\d\d)(?::(?<s>\d\d)"
    r"(?:[.,](?<f>\d+))?)?\s*(?<half>[ap])?(?:\.?m\.?)?\s*(?<utc>z|utc|gmt)?"
    r"(?:(?<sign>[+-])(?<zh>\d\d):?(?<zm>\d\d)?)?)?$"
)
_NOISE = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+|(?<=\d)(st|nd|rd|th)\b")
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:([T ])\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)?)?")
_YEAR, _MONTH, _DAY = r"((?:19|20)\d\d)", "(0[1-9]|1[0-2])", r"(0[1-9]|[12]\d|3[01])"
_NUMERALS = {
    rf"^{_YEAR}{_MONTH}(\d\d)$": "$1-$2-$3",
    rf"^{_YEAR}\.?{_MONTH}$": "$1-$2",
    rf"^{_YEAR}{_MONTH}{_DAY}([01]\d|2[0-3])$": "$1-$2-$3 $4:00",
    rf"^{_YEAR}{_MONTH}{_DAY}(\d\d)(\d\d)$": "$1-$2-$3 $4:$5",
    rf"^{_YEAR}{_MONTH}{_DAY}[T_ ]?(\d\d)(\d\d)(\d\d)(Z?)$": "$1-$2-$3 $4:$5:$6$7",
    rf"^(0?[1-9]|1[0-2])\.{_YEAR}$": "$2-$1",
    rf"^{_MONTH}{_YEAR}$": "$2-$1",
    rf"^([0-3]?\d){_DAY}{_YEAR}$": "$1/$2/$3",
}
"""Times that look like numbers, and as numbers could fall out of order; and a plainer spelling."""
_SECOND = 10**6
"""Times are held in microseconds."""


class Times(NamedTuple):
    clock: pl.Series
    """As the calendar of the log has them."""
    instants: pl.Series
    """For their order."""
    remark: str = ""


def read_times(sheet: Sheet, name: str) -> Times | None:
    """None for a column of other numbers, such as steps."""
    column = sheet.column(name)
    if column.dtype in (pl.Date, pl.Datetime):
        _refuse(sheet, name, column.is_null())
        instants = column.cast(pl.Datetime("us")) if column.dtype == pl.Date else column
        return Times(instants.dt.replace_time_zone(None).dt.cast_time_unit("us"), instants)
    if column.dtype == pl.String and (found := _iso(column)) is not None:
        return Times(found, found)
    text = sheet.text(name)
    _refuse(sheet, name, sheet.is_missing(name))
    if form := next((x for x in _NUMERALS if _all_match(text, x)), None):
        text = text.str.replace(form, _NUMERALS[form])
    elif (found := _epoch(text)) is not None:
        return Times(found, found, UNIX)
    elif sheet.floats(name) is not None:
        return None
    parts = text.str.extract_groups(_CLOCK).struct.unnest()
    days = parts["day"].unique(maintain_order=True)
    read = _dates(sheet, name, parts["day"], days.to_list())
    number = {x: pl.col(x).cast(pl.Int64).fill_null(0) for x in ("h", "m", "s", "zh", "zm")}
    half = pl.col("half").str.to_lowercase()
    hour = (
        pl.when(half.is_null()).then(number["h"]).otherwise(number["h"] % 12 + 12 * (half == "p"))
    )
    fraction = pl.col("f").str.pad_end(6, "0").str.head(6).cast(pl.Int64).fill_null(0)
    east = (number["zh"] * 60 + number["zm"]) * (1 - 2 * pl.col("sign").eq_missing("-"))
    frame = parts.select(
        clock=pl.col("day").replace_strict(days, read, return_dtype=pl.Date).cast(pl.Datetime("us"))
        + pl.duration(hours=hour, minutes=number["m"], seconds=number["s"], microseconds=fraction),
        east=east,
        zoned=pl.col("sign").is_not_null() | pl.col("utc").is_not_null(),
        bad=(number["h"] > 23 - 11 * half.is_not_null()) | (number["m"] > 59) | (number["s"] > 60),
    )
    _refuse(sheet, name, frame["bad"])
    if frame["zoned"].n_unique() > 1:
        fault = f"{brief(name)} has a time zone in some rows, and not in others"
        sheet.refuse_rows((frame["zoned"] != frame["zoned"][0]).to_numpy(), fault)
    instants = frame.select(pl.col("clock") - pl.duration(minutes="east")).to_series()
    if frame.select(pl.col("east").max() - pl.col("east").min()).item() > 60:  # Not just summer.
        return Times(instants, instants, "several time zones, in UTC")
    return Times(frame["clock"], instants)


def span_of(text: str) -> tuple[datetime, datetime] | None:
    """The start and the end of a typed year, month, day, minute or second, with its year first."""
    lengths = {7: 31 * 86400, 10: 86400, 16: 60, 19: 1}
    if compact := re.fullmatch(rf"{_YEAR}{_MONTH}{_DAY}?", text):
        text = "-".join(filter(None, compact.groups()))
    with suppress(ValueError, KeyError, OverflowError):
        if re.fullmatch(_YEAR, text):
            return datetime(int(text), 1, 1), datetime(int(text) + 1, 1, 1)
        if re.fullmatch(r"\d{4}-\d\d[-\d:T ]*", text):
            start = datetime.fromisoformat(text + "-01" * (len(text) == 7))
            end = start + timedelta(seconds=lengths[len(text)])
            return start, end.replace(day=1) if len(text) == 7 else end
    return None


def _all_match(text: pl.Series, form: str) -> bool:
    return bool(re.match(form, text[0])) and text.str.contains(form).all()


def _iso(column: pl.Series) -> pl.Series | None:
    """In bulk, if every cell is spelt like the first."""
    if not (first := _ISO.fullmatch(column[0] or "")):
        return None
    form = "%Y-%m-%d" + (f"{first[1]}%H:%M:%S%.f{first[3] or ''}" if first[1] else "")
    cells = pl.first().str.strptime(pl.Datetime("us") if first[1] else pl.Date, form, strict=False)
    found = column.to_frame().lazy().select(cells.cast(pl.Datetime("us"))).collect().to_series()
    if found.has_nulls() or found.min() < datetime(1000, 1, 1):  # type: ignore[operator]
        return None
    return found


def _epoch(text: pl.Series) -> pl.Series | None:
    """Seconds, or their thousandths and so on, from 2001 to 2100."""
    if not re.fullmatch(r"\d{10,19}(\.\d+)?", text[0]):
        return None
    numbers = text.cast(pl.Float64, strict=False)
    for unit in (1, 10**3, 10**6, 10**9):
        if not numbers.has_nulls() and numbers.is_between(1e9 * unit, 4.1e9 * unit).all():
            whole = text.str.replace(r"\..*", "").cast(pl.Int64)
            micro = whole * (_SECOND // unit) if unit <= _SECOND else whole // 1000
            return micro.cast(pl.Datetime("us"))
    return None


def _dates(sheet: Sheet, name: str, cells: pl.Series, days: Sequence[str]) -> Sequence[date | None]:
    """In the one order of day, month and year that fits them all."""
    tried = [sheet.date_order] if sheet.date_order else ORDERS
    readings = {x: [_date(day, x) for day in days] for x in tried}
    best, *others = sorted(readings.values(), key=lambda dates: dates.count(None))
    if None in best:
        _refuse(sheet, name, cells == days[best.index(None)])
    for other in (x for x in others if None not in x and x != best):
        day, one, two = next(x for x in zip(days, best, other, strict=True) if x[1] != x[2])
        orders = " or ".join(x for x, dates in readings.items() if None not in dates)
        raise InputError(
            f"{sheet.place(cells.index_of(day) or 0)}: {brief(day)} could be {one} or {two}; "
            f"pass --date-order {orders}, or write dates like 2024-01-31"
        )
    return best


def _date(text: str, order: str) -> date | None:
    """A month, a quarter or a week stands for its first day."""
    text = _NOISE.sub("", text.lower())
    if compact := re.fullmatch(r"(\d{4})m?(\d\d)(\d\d)?", text):
        text = "-".join(filter(None, compact.groups()))
    with suppress(ValueError):
        if part := re.fullmatch(r"(\d{4})[- ]?([wq])(\d\d?)", text):
            year, place = int(part[1]), int(part[3])
            if part[2] == "w":
                return date.fromisocalendar(year, place, 1)
            return date(year, 3 * place - 2, 1)
        if not re.fullmatch(r"[a-z\d\s./,-]+", text):
            return None
        fields = re.findall(r"\d+|[a-z]+", text)
        named = [x for x in fields if x.isalpha()]
        year_first = bool(fields) and fields[0].isdigit() and len(fields[0]) == 4
        if len(fields) == 2:
            order = "ym" if year_first else "my"
        elif year_first or named:
            order = "ymd" if year_first else "mdy" if fields[0] in named else "dmy"
        found = dict(zip(order, fields, strict=True))
        months = enumerate(_MONTHS.split(), 1)
        month = next((i for i, x in months if found["m"][2:] and x.startswith(found["m"])), None)
        if len(found["y"]) == 4 or (len(found["y"]) == 2 and len(fields) == 3):
            year = datetime.strptime(found["y"], "%Y" if found["y"][2:] else "%y").year
            return date(year, month or int(found["m"]), int(found.get("d", 1)))
    return None


def _refuse(sheet: Sheet, name: str, bad: pl.Series) -> None:
    for row in bad.arg_true().head(1):
        cell = sheet.text(name)[row]
        fault = f"is {brief(cell)}, which is no date like the others" if cell else "is empty"
        raise InputError(f"{sheet.place(row)}: {brief(name)} {fault}; write it like 2024-01-31")
