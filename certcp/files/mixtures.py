"""Columns that show a file to mix rows of several kinds, of which the good could hide the bad."""

import re
from collections.abc import Collection

from certcp.errors import InputError, brief
from certcp.files.flags import flags_in
from certcp.files.layout import canonical
from certcp.files.sheets import Sheet

_TRAINING = re.compile(r"(is_?|in_|proper_)?train(ing)?(_?(set|data|row))?|fit|in_sample")
_HELD_OUT = re.compile(r"(cal|conformal|val|test|eval)\w*|dev|h[oe]ld_?out|out_of_sample")
_PREDICTOR = re.compile(
    r"(model|method|estimator|algorithm)(_?(name|id))?|alpha|nominal(_coverage)?"
    r"|((confidence|coverage)_)?level|confidence|target_coverage"
)
_BLOCK = 9
"""Blocks of at least so many rows are seldom all of one size by chance."""


def refuse_mixtures(sheet: Sheet, settled: Collection[str]) -> None:
    """The `settled` columns are those that the user has given a part."""
    for name, cells in zip(sheet.names, sheet.cells, strict=False):
        if name in settled or cells.dtype.is_nested() or not len(cells):
            continue
        if _TRAINING.fullmatch(canonical(name)):
            flags = flags_in(sheet, name)
            if not flags.has_nulls() and flags.n_unique() == 2:
                raise _with_training(sheet, name, sheet.text(name).filter(~flags)[0])
        elif _PREDICTOR.fullmatch(canonical(name)):
            sizes = cells.unique_counts()
            if len(sizes) > 1 and sizes[0] >= _BLOCK and sizes.n_unique() == 1:
                raise _stacked(sheet, name, len(sizes))
        elif _names_a_split(str(cells[0])):
            values = sorted(sheet.text(name).unique())
            held_out = [x for x in values if _HELD_OUT.fullmatch(canonical(x))]
            if held_out and any(_TRAINING.fullmatch(canonical(x)) for x in values):
                raise _with_training(sheet, name, held_out[0])


def _names_a_split(cell: str) -> bool:
    return any(words.fullmatch(canonical(cell)) for words in (_TRAINING, _HELD_OUT))


def _with_training(sheet: Sheet, name: str, held_out: str) -> InputError:
    return InputError(
        f"{sheet.source}: the column {brief(name)} marks some rows as training rows, on which a "
        f"model looks too good. Select the rows to judge, as in --where {name}={held_out}; or "
        f"pass --where {name}!= if the model was fitted on none of them"
    )


def _stacked(sheet: Sheet, name: str, blocks: int) -> InputError:
    return InputError(
        f"{sheet.source}: each of the {blocks} values of {brief(name)} has as many rows, so the "
        f"file seems to stack {blocks} predictors. Select one, as in --where "
        f"{name}={sheet.text(name)[0]}; or pass --where {name}!= if one predictor made them all"
    )
