"""Is a calibration row in the log? Such rows are covered by construction, and hide a fall.

Rows may also be equal by chance, so a copy must be shown to be one.

Proof: deployment-bound.
"""

import math
from contextlib import suppress
from fractions import Fraction

import numpy as np
import polars as pl

from certcp.binomial.tails import upper_tail
from certcp.deployments.ages import leaving_behind
from certcp.deployments.links import HELD, REUSED, Link
from certcp.deployments.looks import Look, ScoredCases
from certcp.errors import InputError, brief
from certcp.files.sheets import Sheet, listed_columns
from certcp.inputs.columns import Ints, Mask, Positions, Reals
from certcp.reports.premises import SAMPLE, Doubt, Remedy
from certcp.scores.columns import doubles
from certcp.scores.derived import Derived

NAME = "overlap"
_NONE = "There is no sign of calibration rows in the log."
_MANY, _TRIED, _DOUBT_LEVEL = 20, 5000, Fraction(1, 10**6)


def copies_link(look: Look, significance: Fraction, time: str) -> Link:
    ours, theirs = _values(look.calibration), _values(look.log)
    old, new = _codes(ours, theirs)
    equal, sheet = np.isin(new, old), look.log.cases.sheet
    words = f"{equal.sum():,} of the log's {len(new):,} rows have the values of a calibration row"
    level = significance * look.share
    shown = (too_many_pairs(old[x.calibration], new[x.log], level) for x in look.pairs)
    if equal.any() and (_are_telling(ours, theirs, equal) or any(shown)):
        place = sheet.place(int(equal.argmax()))
        earlier = leaving_behind(equal, sheet, time, "they were logged before production began")
        return Link(
            NAME,
            REUSED,
            "the log holds calibration rows, which can hide a fall in coverage. Take them out.",
            [("Evidence", f"{words}, which is more than chance explains. One is in {place}.")],
            [earlier] if earlier.options else [],
        )
    if doubt := _doubt(look):
        return Link.in_doubt(NAME, doubt)
    if len(new) < 2 * equal.sum():
        return Link(NAME, None, "the values are too coarse to tell a copy from a new case.")
    return Link(NAME, HELD, f"{words}, which chance can explain.", gist=_NONE)


def _doubt(look: Look) -> Doubt | None:
    """Values that are coarse, or were rounded again, show a copy by their counts or with an id."""
    columns = map(_rounded_alike, _values(look.calibration).T, _values(look.log).T)
    old, new = _codes(*map(np.column_stack, zip(*columns, strict=True)))
    ours, theirs = look.calibration.cases.sheet, look.log.cases.sheet
    drop = Remedy("they are calibration rows", advice="take them out of the log")
    if np.array_equal(np.sort(old), np.sort(new[: len(old)])) and len(np.unique(old)) >= _MANY:
        evidence = f"The log's first {len(old):,} rows have just the values of the calibration's."
        return Doubt(SAMPLE, evidence, [drop])
    ignored = {theirs.find(x) for x in listed_columns(look.log.cases.selection.ignore, theirs)}
    for name in theirs.names:
        with suppress(InputError):
            if name not in ignored and (count := _copies_by(name, (ours, theirs), old, new)):
                evidence = (
                    f"In {count:,} of the log's {len(new):,} rows, both {brief(name)} and the "
                    "values are those of a calibration row. Such rows can hide a fall in coverage."
                )
                fresh = Remedy("they are new cases all the same", {"ignore": name})
                return Doubt(SAMPLE, evidence, [drop, fresh])
    return None


def _copies_by(name: str, sheets: tuple[Sheet, Sheet], old: Ints, new: Ints) -> int:
    """How many rows recur with this column's value. Both files may just number their rows."""
    ours = sheets[0].text(name)
    if ours.n_unique() < max(_MANY, len(ours) / _MANY):
        return 0
    theirs = sheets[1].text(name)
    if len(known := np.flatnonzero(theirs.is_in(ours.implode()))) < _MANY:
        return 0
    known, size = known[:: len(known) // _TRIED + 1], max(old.max(), new.max()) + 1

    def keyed(rows: Positions | slice) -> list[Ints]:
        ids = pl.concat([ours, theirs[rows]]).rank("dense").to_numpy().astype(np.int64)
        return np.split(ids * size, [len(old)])

    first, second = keyed(known)
    recorded = pl.Series(first + old).implode()
    own, swapped = (
        pl.Series(second + np.roll(new[known], by)).is_in(recorded).not_().sum()
        for by in (0, len(known) // 2)
    )
    if swapped < 4 * own + _MANY:
        return 0
    first, second = keyed(slice(None))
    old, new = _codes((first + old)[:, None], (second + new)[:, None])
    return int(np.isin(new, old).sum()) if too_many_pairs(old, new, _DOUBT_LEVEL) else 0


def too_many_pairs(calibration: Ints, log: Ints, significance: Fraction) -> bool:
    """Of the values that occur just twice, do too many occur once in each sample?

    If the samples are exchangeable, the chance of that is at most the significance.
    """
    n, m, size = len(calibration), len(log), max(calibration.max(), log.max()) + 1
    ours, theirs = np.bincount(calibration, minlength=size), np.bincount(log, minlength=size)
    pairs, split = int((ours + theirs == 2).sum()), int(((ours == 1) & (theirs == 1)).sum())
    factor = math.isqrt(8 * n * m // (n + m)) + 1
    return upper_tail(split, pairs, Fraction(2 * n * m, (n + m) ** 2)) <= significance / factor


def _values(rows: ScoredCases) -> Reals:
    """The numbers that each row's score was made from."""
    scores = rows.scored.scores
    columns = scores.inputs if isinstance(scores, Derived) else [scores]
    return np.column_stack([doubles(x.keys) for x in columns if x.keys.ndim == 1])


def _codes(ours: Reals | Ints, theirs: Reals | Ints) -> list[Ints]:
    """Equal rows have one code."""
    pooled = pl.DataFrame(np.concatenate([ours, theirs]), orient="row")
    codes = pooled.select(pl.struct(pl.all()).rank("dense")).to_series().to_numpy().astype(np.int64)
    return np.split(codes, [len(ours)])


@np.errstate(all="ignore")
def _rounded_alike(*columns: Reals) -> list[Reals]:
    """To the places of the coarser, and at most the digits of a float32."""
    for places in range(7):
        if any(np.array_equal(x[:_TRIED], x[:_TRIED].round(places)) for x in columns):
            return [x.round(places) for x in columns]
    return [x.astype(np.float32).astype(float) for x in columns]


def _are_telling(ours: Reals, theirs: Reals, equal: Mask) -> bool:
    """Whether a shared value has 12 digits or more, in a column that repeats in neither file."""
    for old, new in zip(ours.T, theirs.T, strict=True):
        if all(len(np.unique(x)) == len(x) for x in (old, new)):
            shared = new[equal][:100].tolist()
            if any(_is_long(x) for x in shared):
                return True
    return False


def _is_long(value: float) -> bool:
    """Not a short decimal, a float32 or a simple ratio, which could each recur by chance."""
    if not math.isfinite(value) or abs(value) > 1e38 or float(np.float32(value)) == value:
        return False
    simpler = float(Fraction(value).limit_denominator(10**4)), float(f"{value:.11g}")
    return not any(math.isclose(x, value, rel_tol=1e-14) for x in simpler)
