"""Which columns play which part, for an owner who will be asked. A tie is no guess."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, permutations, product

import numpy as np

from certcp.errors import InputError
from certcp.files.label_sets import read_sets
from certcp.files.score_columns import Columns, read_scores
from certcp.files.sheets import Sheet
from certcp.files.times import read_times
from certcp.inputs.columns import Reals

_ROWS, _COLUMNS = 1000, 60
_PREDICTION = re.compile(r"pred|hat|forecast|fitted|estimat", re.I)
_OUTCOME = re.compile(r"^y$|true|truth|actual|target|observed|outcome", re.I)
_DAY = 86400 * 10**6

Numbers = dict[str, Reals]


@np.errstate(all="ignore")
def score_columns(calibration: Sheet, log: Sheet | None) -> dict[str, str] | None:
    """The options that make the score. None if they cannot be told."""
    some = _some(calibration)
    with suppress(InputError):
        return dict(read_scores(some, Columns()).columns)
    if label := _only(_labels(some)):
        return {"label": label}
    ours, theirs = _numbers(some), {} if log is None else _numbers(_some(log))
    centres = [x for x in _centred(theirs) if x[1] in ours]
    pairs = [pair for pair in permutations(ours, 2) if _could_predict(*map(ours.__getitem__, pair))]
    pairs = [x for x in pairs if x[1] in [centre for _, centre, _ in centres]] or pairs
    pairs = [x for x in pairs if _PREDICTION.search(x[1])] or pairs
    pairs = [x for x in pairs if _OUTCOME.search(x[0])] or pairs
    if len(pairs) == 2 and set(pairs[0]) == set(pairs[1]):  # A prediction varies less.
        pairs = [min(pairs, key=lambda x: ours[x[1]].var())]
    if len(pairs) != 1:
        return None
    ((y, pred),) = pairs
    widths = [theirs[high] - theirs[low] for low, centre, high in centres if centre == pred]
    scale = _only(x for width in widths for x in theirs if x in ours and _scales(theirs[x], width))
    return {"y": y, "pred": pred} | ({"scale": scale} if scale else {})


@np.errstate(all="ignore")
def as_if_issued(log: Sheet, columns: Columns) -> list[dict[str, str]]:
    """The keys that would name each column of sets, or each interval made from the prediction."""
    some = _some(log)
    if columns.label is None:
        return list(_tied_ends(some, columns))
    names = [*some.names, *_flag_prefixes(some, columns.label)]
    return [{"set": name} for name in names if _holds_sets(some, columns.label, name)]


@np.errstate(all="ignore")
def issued_columns(log: Sheet, columns: Columns) -> dict[str, str]:
    """The sets, or the columns that follow the prediction most closely, below and above it."""
    if len(found := as_if_issued(log, columns)) == 1:
        return found[0]
    some = _some(log)
    numbers, used = _numbers(some), [some.find(name) for name in columns.names]
    y = numbers.get(some.find(columns.y or "") or "")
    others = {name: x for name, x in numbers.items() if name not in used}
    ends = {}
    for role, sign, own in (("lower", -1, columns.lower), ("upper", 1, columns.upper)):
        base = numbers.get(some.find(columns.pred or own or "") or "")
        if y is None or base is None:
            return {}
        reach = 10 * np.nanmedian(abs(y - base))
        gaps = {name: np.nanmedian(abs(x - base)) for name, x in others.items()}
        near = [x for x in others if gaps[x] <= reach and _is_end(sign * others[x], sign * y, base)]
        if near:
            ends[role] = min(near, key=lambda x: np.nanstd(others[x] - base))
    return ends if len(ends) == 2 else {}


def time_columns(log: Sheet, used: Collection[str]) -> dict[str, int]:
    """Each column of dates, with the days that it spans. Numbers that could be dates come last."""
    found = {}
    for name in log.names:
        with suppress(InputError):
            is_time = name not in used and read_times(log.head(), name) is not None
            if is_time and (times := read_times(log, name)) is not None:
                found[name] = int(np.ptp(times.clock.to_physical().to_numpy())) // _DAY
    numeric = log.numeric_names()
    return {name: days for name, days in found.items() if name not in numeric} or found


def _some(sheet: Sheet) -> Sheet:
    step = len(sheet) // _ROWS + 1
    return replace(sheet, cells=sheet.cells[::step], lines=sheet.lines[::step])


def _numbers(sheet: Sheet) -> Numbers:
    """The columns of numbers that vary. A cell that holds none is nan."""
    found = {}
    for name in sheet.numeric_names()[:_COLUMNS]:
        with suppress(InputError):
            values = sheet.numerals(name).cast(float, strict=False).to_numpy()
            if len(np.unique(values[np.isfinite(values)])) > 2:
                found[name] = np.where(np.isfinite(values), values, np.nan)
    return found


def _labels(sheet: Sheet) -> Iterator[str]:
    """Those with a probability for each value, but for the model's own likeliest class."""
    for name in sheet.names:
        with suppress(InputError):
            if not 1 < sheet.text(name).n_unique() <= max(len(sheet.names), 2):
                continue
            scored = read_scores(sheet, Columns(label=name))
            if scored.every_class is not None:
                best = scored.every_class(np.arange(len(sheet))).min(1)
                if (scored.scores.keys > best + 1e-6).any():
                    yield name


def _could_predict(y: Reals, pred: Reals) -> bool:
    """It errs to both sides, and by little more than the mean would."""
    above, below = np.mean(y > pred), np.mean(y < pred)
    return bool(
        5 * min(above, below) > max(above, below) and np.mean((y - pred) ** 2) < 1.2 * y.var()
    )


def _centred(numbers: Numbers) -> Iterator[tuple[str, str, str]]:
    """Columns of which the second lies half way from the first to the third."""
    names, rows = list(numbers), np.array([x[-100:] for x in numbers.values()])
    for first, second in combinations(range(len(names)), 2):
        widths = rows[second] - rows[first]
        off = abs((rows[first] + rows[second]) / 2 - rows) < abs(widths) / 20
        if max(np.mean(widths > 0), np.mean(widths < 0)) > 0.9:
            low, high = (first, second) if np.mean(widths > 0) > 0.5 else (second, first)
            for centre in np.flatnonzero(off.mean(1) > 0.7):
                yield names[low], names[centre], names[high]


def _scales(column: Reals, widths: Reals) -> bool:
    def spread(values: Reals) -> float:
        low, middle, high = np.nanquantile(values, [0.2, 0.5, 0.8])
        return float((high - low) / abs(middle))

    return bool((column > 0).all()) and spread(widths / column) < min(spread(widths) / 5, 0.05)


def _is_end(end: Reals, y: Reals, base: Reals) -> bool:
    both = np.isfinite(end + y + base)
    follows = both.sum() > 2 and abs(np.corrcoef(end[both], base[both])[0, 1]) > 0.5
    return bool(follows and np.mean(end[both] >= y[both]) > 0.65)


def _tied_ends(sheet: Sheet, columns: Columns) -> Iterator[dict[str, str]]:
    """Ends that lie alike about the prediction, or each at a steady distance from it.

    Features that merely surround it, such as yesterday's low and high, do neither.
    """
    numbers, used = _numbers(sheet), [sheet.find(name) for name in columns.names]
    y, low, high, scale = (
        numbers.get(sheet.find(name or "") or "")
        for name in (
            columns.y,
            columns.pred or columns.lower or columns.upper,
            columns.pred or columns.upper or columns.lower,
            columns.scale,
        )
    )
    if y is None or low is None or high is None:
        return
    centre = (low + high) / 2
    others = {name: x for name, x in numbers.items() if name not in used}
    reach = 10 * _middle(abs(y - centre))
    near = {name: x for name, x in others.items() if _middle(abs(x - centre)) <= reach}

    def is_steady(name: str, base: Reals, times: int = 10) -> bool:
        gaps = [(near[name] - base) / x for x in (1, base, 1 if scale is None else scale)]
        # Where the prediction hardly varies, any quiet column keeps its distance.
        follows = _spread(near[name] - base) < _spread(near[name]) or scale is not None
        return follows and any(times * _spread(x) < abs(_middle(x)) for x in gaps)

    lows = {x: is_steady(x, low) for x in near if _middle(near[x] - centre) < 0}
    highs = {x: is_steady(x, high) for x in near if _middle(near[x] - centre) > 0}
    off = {
        (x, z): _middle(abs(((near[x] + near[z]) / 2 - centre) / (near[z] - near[x])))
        for x, z in product(lows, highs)
    }
    for lower, upper in sorted(off, key=off.__getitem__):
        is_free = lower in lows and upper in highs
        if is_free and ((lows[lower] and highs[upper]) or off[lower, upper] < 1 / 30):
            del lows[lower], highs[upper]
            yield {"lower": lower, "upper": upper}
    if columns.signed or not (columns.pred or (columns.lower and columns.upper)):
        # A lone end has no partner to bear it out.
        for role, ends, base in (("lower", lows, low), ("upper", highs, high)):
            yield from ({role: name} for name in ends if is_steady(name, base, 50))


def _middle(values: Reals) -> float:
    known = values[np.isfinite(values)]
    return float(np.median(known)) if len(known) else np.nan


def _spread(values: Reals) -> float:
    return _middle(abs(values - _middle(values)))


def _flag_prefixes(sheet: Sheet, label: str) -> list[str]:
    """What comes before the commonest class in the names of columns."""
    end = sheet.text(label).mode().sort()[0]
    starts = (name.removesuffix(end) for name in sheet.names if name.endswith(end))
    return [start for start in starts if start and sheet.find(start) is None]


def _holds_sets(sheet: Sheet, label: str, name: str) -> bool:
    """One bare class in each row may be only the likeliest, and all of them only a ranking."""
    try:
        is_listed = name in sheet.names and sheet.column(name).dtype.is_nested()
        if name in sheet.names and not is_listed:
            sheet = sheet.where(~sheet.is_missing(name))
            if not sheet.text(name).str.contains(r"[\[{(|;, ]").any():
                return False
            is_listed = sheet.text(name).str.contains(r"^\w*[\[{(]").all()
        sets, _ = read_sets(sheet, label, name)
    except InputError:
        return False
    if sets.covered.all() and np.ptp(sets.sizes) == 0:
        return False
    classes = set(sets.labels)
    members = [x in classes for row in range(len(sheet)) for x in sets.members(row)]
    return 2 * sum(members) > len(members) and bool(is_listed or (sets.sizes > 1).any())


def _only(names: Iterable[str]) -> str | None:
    found = set(names)
    return found.pop() if len(found) == 1 else None
