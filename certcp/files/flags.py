"""Columns that say whether each case was covered, or missed."""

import polars as pl

from certcp.errors import InputError, brief
from certcp.files.sheets import Sheet
from certcp.inputs.columns import Mask

_FLAGS = dict.fromkeys(["true", "t", "yes", "y", "1"], True) | dict.fromkeys(
    ["false", "f", "no", "n", "0"], False
)


def flags_in(sheet: Sheet, name: str) -> pl.Series:
    """True and false, yes and no, or 1 and 0; null for anything else."""
    words = sheet.text(name).str.to_lowercase().str.replace(r"^([01])[.,]0*(e[+-]?0+)?$", "${1}")
    return words.replace_strict(_FLAGS, default=None, return_dtype=pl.Boolean)


def read_flags(sheet: Sheet, name: str) -> Mask:
    flags = flags_in(sheet, name)
    for row in flags.is_null().arg_true().head(1):
        raise InputError(
            f"{sheet.place(row)}: {brief(name)} is {brief(sheet.text(name)[row])}; "
            "write true or false, or 1 or 0"
        )
    return flags.to_numpy()
