"""From a sheet's columns to scores, groups and coverage flags."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction

import numpy as np
import polars as pl
from numpy.typing import NDArray

from certcp.errors import InputError, brief
from certcp.exact.derived import overshoots, residuals
from certcp.exact.labels import Members
from certcp.exact.scores import Scores, as_finite
from certcp.files.layout import HEAD, MISSING, canonical, normal
from certcp.files.sheets import Sheet

_ROW_NUMBER = re.compile(
    r"|(.*_)?id|((row|sample)_)?index|row(_(nr|no|number))?|unnamed:.*|_index_level_\d+_|\.\.\.1"
)
_WHOLE = re.compile(r"-?[0-9]+(,0|\.(?!000$)0+)|-?[0-9]\.[0-9]{0,30}[eE]\+[0-9]{2}")
"""A whole number as a program writes a float. 1.000 may be a thousand."""
_FLAGS = dict.fromkeys(["true", "t", "yes", "y", "1"], True) | dict.fromkeys(
    ["false", "f", "no", "n", "0"], False
)


@dataclass(frozen=True)
class Columns:
    """Which columns make the score, under the names of the command's options."""

    score: str | None = None
    y: str | None = None
    pred: str | None = None
    scale: str | None = None
    signed: bool = False
    lower: str | None = None
    upper: str | None = None
    label: str | None = None
    prefix: str | None = None

    @property
    def given(self) -> set[str]:
        return {option for option, value in vars(self).items() if value not in (None, False)}

    @property
    def names(self) -> list[str]:
        return [value for value in vars(self).values() if isinstance(value, str)] or ["score"]


def read_scores(sheet: Sheet, columns: Columns) -> tuple[Scores, str]:
    """The scores, and their definition in words."""
    given = columns.given
    if given <= {"score"}:
        name = columns.score if columns.score is not None else _score_column(sheet)
        return sheet.numbers(name), f"column {brief(sheet.find(name))}"
    y, pred, scale, lower, upper = (
        columns.y,
        columns.pred,
        columns.scale,
        columns.lower,
        columns.upper,
    )
    if y and pred and given <= {"y", "pred", "scale", "signed"}:
        divisor = None if scale is None else _finite(sheet, scale)
        if divisor is not None:
            _refuse(sheet, divisor.at_most(0), f"{brief(scale)} must be positive")
        scores = residuals(_finite(sheet, y), _finite(sheet, pred), divisor, signed=columns.signed)
        words = f"({y} - {pred})" if columns.signed else f"|{y} - {pred}|"
        return scores, words if scale is None else f"{words} / {scale}"
    if y and lower and upper and given == {"y", "lower", "upper"}:
        parts = (_finite(sheet, name) for name in (y, lower, upper))
        return overshoots(*parts), f"max({lower} - {y}, {y} - {upper})"
    if columns.label and given <= {"label", "prefix"}:
        return _label_scores(sheet, columns.label, columns.prefix), f"1 - p({columns.label})"
    raise InputError(
        f"{', '.join(f'--{option}' for option in sorted(given))} do not define a score; give "
        "--score, or --y and --pred, or --y, --lower and --upper, or --label"
    )


def selected(sheet: Sheet, conditions: list[tuple[str, str]]) -> Sheet:
    """The rows whose columns hold these values, in any letter case."""
    for name, value in conditions:
        text = _labels(sheet, name)
        keep = text.is_in([x for x in text.unique() if _likeness(x) == _likeness(label(value))])
        if not keep.any():
            found = sheet.choices(text.unique(maintain_order=True).head(21).to_list())
            raise InputError(f"{sheet.source}: no row has {name}={value}; it holds {found}")
        sheet = sheet.where(keep)
    return sheet


def read_groups(sheet: Sheet, name: str) -> Members:
    """The rows of each group."""
    text = _labels(sheet, name)
    frame = text.to_frame("group").with_row_index().group_by("group", maintain_order=True).all()
    spellings: dict[str, str] = {}
    for group, rows in zip(frame["group"], frame["index"].list.first(), strict=True):
        if (other := spellings.setdefault(_likeness(group), group)) != group:
            raise InputError(
                f"{sheet.place(rows)}: {brief(group)} and {brief(other)} could be one group or "
                "two; spell them alike, or unlike"
            )
    ends = frame["index"].list.len().cum_sum().to_list()
    positions = np.split(frame["index"].explode().to_numpy().astype(np.intp), ends[:-1])
    return Members(zip(frame["group"], positions, strict=False))


def flags_in(sheet: Sheet, name: str) -> pl.Series:
    """True and false, yes and no, or 1 and 0; null for anything else."""
    words = sheet.text(name).str.to_lowercase().str.replace(r"^([01])[.,]0*(e[+-]?0+)?$", "${1}")
    return words.replace_strict(_FLAGS, default=None, return_dtype=pl.Boolean)


def read_flags(sheet: Sheet, name: str) -> NDArray[np.bool_]:
    flags = flags_in(sheet, name)
    for row in flags.is_null().arg_true().head(1):
        raise InputError(
            f"{sheet.place(row)}: {brief(name)} is {brief(sheet.text(name)[row])}; "
            "write true or false, or 1 or 0"
        )
    return flags.to_numpy()


def read_inside(sheet: Sheet, y: str, lower: str, upper: str) -> NDArray[np.bool_]:
    """Whether lower <= y <= upper in each row. The ends may be infinite."""
    outcome = _finite(sheet, y)
    inside = np.full(len(sheet), True)
    for name, sign in ((lower, -1), (upper, 1)):
        end = sheet.numbers(name)
        rows = np.flatnonzero(np.isfinite(end.keys))
        left, right = (outcome.take(rows), end.take(rows))[::sign]
        reached = sign * end.floats()[0] > 0
        reached[rows] = residuals(left, right, None, signed=True).at_most(0)
        inside &= reached
    return inside


def is_row_number(name: str) -> bool:
    """Whether a column of this name only tells the rows apart."""
    return _ROW_NUMBER.fullmatch(canonical(name)) is not None


def _score_column(sheet: Sheet) -> str:
    if (named := sheet.find("score")) is not None:
        return named
    numeric = sheet.names if len(sheet.names) == 1 else list(filter(None, sheet.numeric_names()))
    if len(numeric) == 1 and not _may_be_another_column(sheet, numeric[0]):
        return numeric[0]
    if len(sheet) == 1 and sheet.names[:2] == ["1", "2"]:
        raise InputError(f"{sheet.source} has all its numbers in one row; write one on each line")
    raise InputError(
        f"{sheet.source} has no column named score; choose one with --score, or use --y and "
        f"--pred, from {sheet.choices(numeric if len(numeric) > 1 else None)}"
    )


def _may_be_another_column(sheet: Sheet, name: str) -> bool:
    """Whether the only numbers may be row numbers, beside scores that are missing or misspelt."""
    if is_row_number(name):
        return True
    if not sheet.text(name).head(HEAD).str.contains(r"^\d+$").all():
        return False
    others = (sheet.text(other).head(HEAD) for other in sheet.names if other not in (name, ""))
    return any(x.str.contains(rf"\d[.,]\d|^\d+\s+\w+$|{MISSING}").all() for x in others)


def _labels(sheet: Sheet, name: str) -> pl.Series:
    """A column of names, none empty, each as `label` spells it."""
    text = sheet.text(name)
    _refuse(sheet, (text == "").to_numpy(), f"{brief(name)} is empty")
    respelt = {old: new for old in text.unique() if (new := label(old)) != old}
    return text.replace(respelt) if respelt else text


def label(text: str) -> str:
    """One spelling for a name. pandas writes 1 as 1.0 once its column has held a gap."""
    text = normal(text)
    if _WHOLE.fullmatch(text) and (value := Decimal(text.replace(",", "."))) == int(value):
        return str(int(value))
    return text


def _likeness(name: str) -> str:
    """The same for names that may well be one name, typed twice."""
    return name.casefold().rstrip(".")


def _label_scores(sheet: Sheet, column: str, prefix: str | None) -> Scores:
    labels = _labels(sheet, column)
    classes = labels.unique(maintain_order=True).to_list()
    prefix = _prefix(sheet, classes) if prefix is None else prefix
    names = {name: prefix + name for name in classes}
    for name in (name for name in classes if sheet.find(names[name]) is None):
        raise InputError(
            f"{sheet.place(labels.index_of(name) or 0)}: the label {brief(name)} has no column "
            f"{brief(names[name])}; fix the label, add the column, or pass another --prefix"
        )
    chances = sheet.numbers_by_row(labels, names, f"{prefix}<{column}>")
    outside = ~chances.at_most(1) | (chances.keys < 0)
    _refuse(sheet, outside, "the label's probability must lie from 0 to 1")
    scores = residuals(Scores(np.ones(len(sheet), np.int8)), chances, None, signed=True)
    return replace(scores, ceiling=Fraction(1))


def _prefix(sheet: Sheet, classes: list[str]) -> str:
    """What comes before the class in the names of the probability columns, if one fits best."""
    ends = [name.lower() for name in classes[:2]]
    starts = {x[: -len(end)] for x in sheet.names for end in ends if x.lower().endswith(end)}
    names = set(map(canonical, sheet.names))
    found = {x: sum(canonical(x + name) in names for name in classes) for x in starts}
    fitting = [x for x in starts if found[x] == max(found.values()) > len(classes) / 2]
    fitting = [
        x
        for x in fitting
        if not any(x != y and x.startswith(y) and x[-1].isdigit() for y in fitting)
    ]
    if len(fitting) != 1:
        raise InputError(
            f"{sheet.source}: cannot tell which columns hold the probabilities of "
            f"{sheet.choices(classes)}; name them like p_{classes[0]} and pass --prefix p_"
        )
    return fitting[0]


def _finite(sheet: Sheet, name: str) -> Scores:
    return as_finite(sheet.numbers(name), name, sheet.place, floats=True)


def _refuse(sheet: Sheet, bad: NDArray[np.bool_], fault: str) -> None:
    if bad.any():
        raise InputError(f"{sheet.place(int(np.argmax(bad)))}: {fault}; fix that row")
