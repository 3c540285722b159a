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
    text = sheet.text(name)
    held = text.unique()  # A long column of flags has few spellings.
    words = held.str.to_lowercase().str.replace(r"^([01])[.,]0*(e[+-]?0+)?$", "${1}")
    flags = words.replace_strict(_FLAGS, default=None, return_dtype=pl.Boolean)
    return text.replace_strict(held, flags, return_dtype=pl.Boolean)


def read_flags(sheet: Sheet, name: str) -> Mask:
    flags = flags_in(sheet, name)
    if (row := flags.is_null().index_of(True)) is not None:
        raise InputError(
            f"{sheet.place(row)}: {brief(name)} is {brief(sheet.text(name)[row])}; "
            "write true or false, or 1 or 0"
        )
    return flags.to_numpy()


def refuse_contradicted(sheet: Sheet, name: str, covered: Mask) -> None:
    """Flags that nobody named are not taken on trust beside intervals that deny them."""
    roles = ("y", "lower", "upper")
    if not all(map(sheet.find, roles)):
        return
    y, lower, upper = map(sheet.floats, roles)
    if y is None or lower is None or upper is None:
        return
    if (denied := covered & ((y < lower) | (y > upper))).any():
        row = denied.argmax()
        raise InputError(
            f"{sheet.place(int(row))}: {brief(name)} says covered, but y is outside its ends; pass "
            f"--y, --lower and --upper to go by those, or --covered {name} to go by the flags"
        )
