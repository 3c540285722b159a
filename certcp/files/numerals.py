"""Numbers as people write them: decimal commas, grouped thousands, percentages."""

from collections.abc import Callable

import polars as pl

from certcp.errors import InputError, brief

_GROUP = r"[ '\u{2019}\u{a0}\u{202f}\u{2009}]"
_GROUPED_BY_POINTS = r"^\s*[+\u{2212}-]?[0-9]+(\.[0-9]{3})*\s*$"
_OTHER = {".": ",", ",": "."}


def plain_numerals(
    cells: pl.Series, decimal: str | None, delimiter: str, place: Callable[[int], str]
) -> pl.Series:
    """The cells with a decimal point and no grouping; null where a cell is no number.

    The whole column must agree on its decimal mark. If it reads equally well with either, and
    differently, that is an error.
    """
    text = cells.str.strip_chars().str.replace("\u2212", "-", literal=True)
    if decimal is not None:
        return _read_with(text, decimal)
    points, commas = _read_with(text, "."), _read_with(text, ",")
    if points.null_count() != commas.null_count():
        return min(points, commas, key=pl.Series.null_count)
    differing = (points != commas).arg_true()
    if len(differing):
        cell = text[differing[0]]
        if "," in cell or points_may_group(text, delimiter):
            raise InputError(
                f"{place(differing[0])}: {brief(cell)} could be a decimal or a thousand; "
                "pass --decimal . or --decimal ,"
            )
    return points


def points_may_group(text: pl.Series, delimiter: str) -> bool:
    """Whether 1.234 may be a thousand here. Files with commas, and workbooks, never write it so.

    Semicolons come from locales that do. Elsewhere it takes whole numbers in the same column.
    """
    if delimiter in (",", "") or not text.head(50).str.contains(_GROUPED_BY_POINTS).all():
        return False
    pointed = text.str.contains(".", literal=True)
    return pointed.any() and (delimiter == ";" or not pointed.all())


def _read_with(text: pl.Series, mark: str) -> pl.Series:
    group = f"(?:{_GROUP}|[{_OTHER[mark]}])"
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+)"
    number = rf"(?:{whole}(?:[{mark}][0-9]*)?|[{mark}][0-9]+)"
    pattern = rf"(?i)^[+-]?(?:{number}(?:e[+-]?[0-9]+|\s*%)?|inf|infinity)$"
    cell = pl.first()
    plain = cell.str.replace(r"\s*%", "e-2").str.replace_all(group, "").str.replace(",", ".")
    return text.to_frame().select(pl.when(cell.str.contains(pattern)).then(plain)).to_series()
