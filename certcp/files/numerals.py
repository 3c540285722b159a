"""Numbers as people write them: decimal commas, grouped thousands, percentages.

`delimiter` is that of a text file, and "" for any other, where numbers are stored as numbers.
"""

import polars as pl

_GROUP = r"[ '\u{2019}\u{a0}\u{202f}\u{2009}]"
_GROUPED_BY_POINTS = r"^\s*[+\u{2212}-]?[0-9]+(\.[0-9]{3})*\s*$"
_OTHER = {".": ",", ",": "."}


def decimal_mark(text: pl.Series, delimiter: str) -> str | None:
    """The mark with which more of these trimmed cells are numbers, if either."""
    points, commas = text.to_frame().select(**{x: _fits(x, delimiter).sum() for x in ".,"}).row(0)
    return None if points == commas else "." if points > commas else ","


def first_doubt(text: pl.Series, delimiter: str) -> int | None:
    """The first cell that is one number with a decimal point, and another with a decimal comma."""
    marked = pl.first().str.contains("[.,]" if points_may_group(text, delimiter) else ",")
    doubtful = marked & _fits(".", delimiter) & _fits(",", delimiter)
    return next(iter(text.to_frame().select(doubtful).to_series().arg_true()), None)


def points_may_group(text: pl.Series, delimiter: str) -> bool:
    """Whether 1.234 may be a thousand here. Files with commas, and workbooks, never write it so.

    Semicolons come from locales that do. Elsewhere it takes whole numbers in the same column.
    """
    if delimiter in (",", "") or not text.head(50).str.contains(_GROUPED_BY_POINTS).all():
        return False
    pointed = text.str.contains(".", literal=True)
    return pointed.any() and (delimiter == ";" or not pointed.all())


def plain_numerals(text: pl.Series, mark: str, delimiter: str) -> pl.Series:
    """The cells with a decimal point and no grouping; null where a cell is no number."""
    plain = (
        pl.first()
        .str.replace_all(rf"{_GROUP}|[\s{_OTHER[mark]}]", "")
        .str.replace_many([",", "\u2212", "%"], [".", "-", "e-2"])
    )
    return text.to_frame().select(pl.when(_fits(mark, delimiter)).then(plain)).to_series()


def _fits(mark: str, delimiter: str) -> pl.Expr:
    sign, group = r"[+\u{2212}-]?", f"(?:{_GROUP}|[{_OTHER[mark]}])"
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+)"
    number = rf"(?:{whole}(?:[{mark}][0-9]*)?|[{mark}][0-9]+)"
    cell = pl.first().str
    fits = cell.contains(rf"(?i)^{sign}(?:{number}(?:e{sign}[0-9]+|\s*%)?|inf|infinity)$")
    # Beside the text 2,5 a workbook's own number 1.234 must not become a thousand.
    return fits & ~cell.contains(r"^[^,]*\.[^,]*$") if mark == "," and not delimiter else fits
