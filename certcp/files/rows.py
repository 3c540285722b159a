"""Which rows of a grid are data. Only blank ones are passed over; a doubtful one is an error."""

import math
from collections.abc import Collection

import numpy as np
import polars as pl

from certcp.errors import InputError, brief
from certcp.files.grids import Grid, too_many_cells
from certcp.files.layout import HEAD, canonical

_EMPTY = pl.all().str.strip_chars().fill_null("") == ""
_NUMBERS = pl.all().str.replace(",", ".", literal=True).cast(pl.Float64, strict=False).fill_null(0)
_SUMMARY = (
    r"(?i)^\s*((grand |sub)?totals?\b.*|gesamt\w*|summe?|mean|average|avg|median|count|all):?\s*$"
)
_FOOTER = 8
"""A summary is looked for in this many last rows, unless its word occurs among the data too."""
_SAMPLE = 5000
_STRAY = 3
"""So many gaps in a single column may be slips or layout."""
_BY_CHANCE = 1e-5
"""A last score lies within this share of a deviation from the mean about as often as this."""


def without_blank_rows(grid: Grid) -> tuple[Grid, int]:
    """The rows that hold something, and how many blank ones lay among them."""
    begins_in_print = grid.cells.to_series(0).is_between(pl.lit("!"), pl.lit("~"))
    if begins_in_print.fill_null(False).all():  # Far quicker than trimming each cell.
        return grid, 0
    # In a single column of text, "" is how pandas writes a missing value; a blank line is not.
    is_text_column = grid.cells.width == 1 and grid.delimiter
    blank = _EMPTY & pl.all().ne_missing("") if is_text_column else _EMPTY
    if not grid.cells[:, :1].select(blank).to_series().any():
        return grid, 0
    keep = ~grid.cells.select(pl.all_horizontal(blank)).to_series()
    kept = keep.arg_true()
    # A blank row right under a header may be a missing first score.
    among = kept[-1] + 1 - len(kept) - (0 if grid.header else kept[0]) if len(kept) else 0
    return grid._replace(cells=grid.cells.filter(keep), lines=grid.lines.filter(keep)), among


def column_names(grid: Grid) -> list[str]:
    """The header's names, or 1, 2, ...; an error if some row does not fit under them."""
    header, cells, lines, delimiter = grid[:4]
    if delimiter == " " and (short := cells[:, -1].is_null()).any():
        raise InputError(
            f"line {lines.filter(short)[0]} lacks a cell, and spaces do not show which; fill it in"
        )
    if header is None:
        return [str(column + 1) for column in range(cells.width)]
    width = 1 + max((column for column in range(cells.width) if header.cell(column)), default=0)
    if width < cells.width:
        overflowing = cells[:, width:].select(pl.any_horizontal(~_EMPTY)).to_series()
        if overflowing.any():
            raise too_many_cells(lines.filter(overflowing)[0], width)
    return list(map(header.cell, range(width)))


def refuse_doubtful_rows(grid: Grid, expected: Collection[str], unit: str) -> None:
    """A row that is commented out, or that sums up the others, would be counted as a case.

    In a single column, a case whose value is missing would not be.
    """
    header = grid.header.line if grid.header else 0
    remedy = f"remove it, or pass --header-line {header} to take every row as data"
    marked = grid.cells.to_series(0).str.starts_with("#")
    if grid.cells.width > 1 and marked.any() and not marked.all():
        raise InputError(f"{unit} {grid.lines.filter(marked)[0]} looks like a comment; {remedy}")
    tail = grid.cells.tail(HEAD)
    for column, summing in zip(tail, tail.select(pl.all().str.contains(_SUMMARY)), strict=True):
        rows = summing.arg_true()
        in_footer = len(rows) and rows[0] >= max(len(column) - _FOOTER, 1)
        if in_footer and column.gather(rows).is_unique().all():
            line, word = grid.lines.tail(HEAD)[rows[0]], brief(column[rows[0]])
            raise InputError(f"{unit} {line} ({word}) looks like a summary; {remedy}")
    if grid.cells.width == 1 and (line := _scattered_blank(grid.lines)):
        raise InputError(
            f"{unit} {line} and others are blank, as missing values are in a single column; fill "
            f"them in, or pass --header-line {header} if they stand for no case"
        )
    if len(grid.lines) and (sign := _sign_of_totals(grid, expected)):
        raise InputError(f"{unit} {grid.lines[-1]} looks like a summary, as {sign}; {remedy}")


def _scattered_blank(lines: pl.Series) -> int | None:
    """The first blank line, if there are too many, too unevenly spaced, to be layout."""
    after = (lines.diff() > 1).arg_true()
    if len(after) > _STRAY and after.diff().drop_nulls().n_unique() > 1:
        return int(lines[after[0] - 1]) + 1
    return None


def _sign_of_totals(grid: Grid, expected: Collection[str]) -> str | None:
    """Why the last row seems to sum up the others, though no word in it says so."""
    if grid.lines[-1] in grid.totals:
        return "it lies just below the workbook's table, or is worked out from the rows above"
    if _lacks_its_label(grid, expected):
        return "it alone has nothing, or no number, in the first column"
    if _ends_in_a_sum(grid.cells):
        return "it holds the sum of a column"
    return "it holds the mean of a column" if _ends_in_a_mean(grid.cells[:, -1:]) else None


def _lacks_its_label(grid: Grid, expected: Collection[str]) -> bool:
    """Whether the last row lacks the others' label or number, in an unused first column."""
    if grid.header is None or canonical(grid.header.cell(0)) in map(canonical, expected):
        return False
    *others, last = grid.cells[-HEAD:, :1].select(_EMPTY).to_series()
    numbered = grid.cells[-HEAD:, 0].str.contains(r"^\s*\d+\s*$").fill_null(False)
    renamed = len(numbered) > 2 * _FOOTER and numbered[:-_FOOTER].all() and not numbered[-1]
    return grid.cells.width > 1 and (renamed or (last and len(others) > 1 and not any(others)))


def _ends_in_a_sum(cells: pl.DataFrame) -> bool:
    """Whether a last number dwarfs those above and is their sum, which no chance explains."""
    if cells.height < _FOOTER:
        return False
    return any(
        math.isclose(cells.select(name)[:-1].select(_NUMBERS.sum()).item(), last, rel_tol=1e-6)
        for name, (*others, last) in cells.tail(_FOOTER).select(_NUMBERS).to_dict().items()
        if min(others) > 0 and 4 * max(others) < last < math.inf
    )


def _ends_in_a_mean(column: pl.DataFrame) -> bool:
    """Whether a last number is the mean of those above, and is none of them."""
    if column.height < _FOOTER:
        return False
    sample = column[np.arange(column.height - 1, -1, -(column.height // _SAMPLE + 1))]
    numbers = sample.select(_NUMBERS).to_series().to_numpy()
    with np.errstate(all="ignore"):
        if not abs(numbers[0] - numbers.mean()) < 5 * numbers.std() / math.sqrt(len(numbers)):
            return False  # A sample settles most long files.
        numbers = column.select(_NUMBERS).to_series().to_numpy()
        others, last = numbers[:-1], numbers[-1]
        return bool(abs(last - others.mean()) < _BY_CHANCE * others.std()) and last not in others
