"""Columns that show a file to mix rows of several kinds, of which the good could hide the bad."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from shlex import quote

import polars as pl

from certcp.errors import InputError, brief
from certcp.files.flags import flags_in
from certcp.files.layout import canonical
from certcp.files.sheets import Sheet


def _part(words: str) -> re.Pattern[str]:
    """A part of the data, as in ``train``, ``is_train``, ``Training set`` or ``1_Training``."""
    return re.compile(rf"(is_?|in_|\d_)?({words})(_?(set|data|rows?|\d+)|_[a-z])?")


_TRAINING = _part("(proper_)?train(ing)?|fit|in_sample")
_CALIBRATION = _part("cal|calib|calibrat(e|ion)|conformal(i[sz](e|ation))?")
_TEST = _part(
    "val|valid|validat(e|ion)|test(ing)?|eval(uation)?|dev|h[oe]ld_?out|oo[st]|out_of_(sample|time)"
)
_SPLIT = re.compile(r"(data_?)?(split|partition|fold|(sub)?set)(_?name)?")
_PREDICTOR = re.compile(
    r"(model|estimator|algorithm|method)(_?(name|id))?|alpha|nominal(_coverage)?"
    r"|(confidence|coverage)_level|target_coverage"
)
_LEVEL = re.compile(r"level|confidence")
_PERHAPS_PREDICTOR = re.compile(
    r"\.?(model.*|config|learner.*|predictor|regressor|wflow_id|run(_id)?|seed|variable|version)"
)
_COUNT = re.compile(r"counts?|freq(uency)?")
_BLOCK = 9
"""Blocks of at least so many rows are seldom all of one size by chance."""
_MOST = 0.9
"""Two blocks that share so many of their outcomes hold the same cases."""


def refuse_mixtures(sheet: Sheet, settled: Collection[str], outcome: str | None = None) -> None:
    """The `settled` columns are those that the user has given a part; `outcome` is that of y."""
    for name, cells in _unsettled(sheet, settled):
        _refuse_training(sheet, name, cells)
        if sign := _sign_of_stacking(sheet, name, cells, outcome):
            fault = f"seems to stack {cells.n_unique()} predictors, as its values have {sign}"
            raise _mixed(sheet, name, fault, [sheet.text(name)[0]], "one predictor made them all")
        if _counts_cases(sheet, name):
            raise InputError(
                f"{sheet.source}: {brief(name)} seems to say how many cases have each value. Write "
                f"a row for each case; or pass --where {quote(name)}!= if each row is one case"
            )


def refuse_calibration_rows(sheet: Sheet, settled: Collection[str]) -> None:
    """In a log, where they are covered by construction."""
    for name, _, test in beside_test_rows(sheet, settled):
        fault = "marks some rows as calibration rows, which the threshold was made to cover"
        raise _mixed(sheet, name, fault, test, "it was made from none of them")


def beside_test_rows(
    sheet: Sheet, settled: Collection[str]
) -> Iterator[tuple[str, list[str], list[str]]]:
    """Each column that marks both calibration and test rows, with its values for each."""
    for name, cells in _unsettled(sheet, settled):
        _, calibration, test, _ = _parts(sheet, name, cells)
        if calibration and test:
            yield name, calibration, test


def not_all_calibration(sheet: Sheet, name: str, values: Sequence[str]) -> InputError:
    fault = "marks only some rows as calibration rows"
    return _mixed(sheet, name, fault, values, "you mean them all")


def _unsettled(sheet: Sheet, settled: Collection[str]) -> Iterator[tuple[str, pl.Series]]:
    for name, cells in zip(sheet.names, sheet.cells, strict=False):
        has_no_text = cells.dtype.is_nested() or cells.dtype in (pl.Binary, pl.Duration)
        if name not in settled and not has_no_text and len(cells):
            yield name, cells


def _parts(sheet: Sheet, name: str, cells: pl.Series) -> list[list[str]]:
    """A column's values for training, calibration and test rows, and then its others."""
    kinds, first = (_TRAINING, _CALIBRATION, _TEST), canonical(str(cells[0]))
    splits = _SPLIT.fullmatch(canonical(name)) or any(kind.fullmatch(first) for kind in kinds)
    values = {x: canonical(x) for x in sorted(sheet.text(name).unique())} if splits else {}
    found = [[x for x in values if kind.fullmatch(values[x])] for kind in kinds]
    return [*found, [x for x in values if not any(x in part for part in found)]]


def _refuse_training(sheet: Sheet, name: str, cells: pl.Series) -> None:
    plain = canonical(name)
    if _TRAINING.fullmatch(plain) or _CALIBRATION.fullmatch(plain):
        flags, text = flags_in(sheet, name), sheet.text(name)
        if not flags.has_nulls() and flags.n_unique() == 2:
            if _TRAINING.fullmatch(plain):
                raise _with_training(sheet, name, [text.filter(~flags)[0]])
            raise not_all_calibration(sheet, name, [text.filter(flags)[0]])
    training, calibration, test, others = _parts(sheet, name, cells)
    if training and (calibration or test or _SPLIT.fullmatch(plain)):
        raise _with_training(sheet, name, calibration + test or others)


def _sign_of_stacking(sheet: Sheet, name: str, cells: pl.Series, outcome: str | None) -> str:
    """Why the column seems to tell several predictors apart, or nothing."""
    plain = canonical(name)
    named = _PREDICTOR.fullmatch(plain) or (_LEVEL.fullmatch(plain) and _holds_levels(sheet, name))
    if not (named or _PERHAPS_PREDICTOR.fullmatch(plain)):
        return ""
    values, sizes = cells.rename("value").value_counts(sort=True)
    if len(sizes) < 2 or sizes[1] < _BLOCK:
        return ""
    if outcome is not None:
        blocks = (sheet.where(cells.eq_missing(x)).text(outcome) for x in values[:2])
        first, second = (Counter(block.to_list()) for block in blocks)
        if len(first) >= max(_BLOCK, sizes[0] / 2):  # Few values would recur by chance.
            if (first & second).total() >= _MOST * sizes[0]:
                return "the same outcomes"
            if plain == "method":  # An everyday word, as for a method of payment.
                return ""
    return "as many rows each" if named and sizes.n_unique() == 1 else ""


def _holds_levels(sheet: Sheet, name: str) -> bool:
    """Such as 0.9 or 90%, and not the 1, 2, 3 or the low and high of an experiment."""
    return sheet.head().text(name).str.contains(r"^(0?[.,]\d+|[5-9]\d([.,]\d+)? ?%?)$").all()


def _counts_cases(sheet: Sheet, name: str) -> bool:
    """Whether the file is a table of frequencies: distinct values, and how often each occurs."""
    if len(sheet.names) != 2 or not _COUNT.fullmatch(canonical(name)):
        return False
    counts, values = sheet.floats(name), sheet.cells.to_series(1 - sheet.names.index(name))
    whole = counts is not None and (counts == counts.round()).all() and counts.max() > 1
    return bool(whole) and values.n_unique() == len(values)


def _with_training(sheet: Sheet, name: str, others: Sequence[str]) -> InputError:
    which = "some" if others else "all"
    fault = f"marks {which} rows as training rows, on which a model looks too good"
    return _mixed(sheet, name, fault, others, "the model was fitted on none of them")


def _mixed(sheet: Sheet, name: str, fault: str, values: Sequence[str], unless: str) -> InputError:
    choices = " or ".join(f"--where {quote(f'{name}={x}')}" for x in values[:3])
    remedy = f"Select the rows to judge, as in {choices}" if values else "Give held-out rows"
    return InputError(
        f"{sheet.source}: the column {brief(name)} {fault}. {remedy}; or pass "
        f"--where {quote(name)}!= if {unless}"
    )
