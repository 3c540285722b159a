"""Which rows of a grid are data. Only blank ones are passed over; a doubtful one is an error."""

import polars as pl

from certcp.errors import InputError, brief
from certcp.files.grids import Grid, too_many_cells
from certcp.files.layout import HEAD

_EMPTY = pl.all().str.strip_chars().fill_null("") == ""
_SUMMARY = (
    r"(?i)^\s*((grand |sub)?totals?\b.*|gesamt\w*|summe?|mean|average|avg|median|count|all):?\s*$"
)
_FOOTER = 8
"""A summary is looked for in this many last rows, unless its word occurs among the data too."""


def without_blank_rows(grid: Grid) -> tuple[Grid, int]:
    """The rows that hold something, and how many blank ones lay between them."""
    # In a single column of text, "" is how pandas writes a missing value; a blank line is not.
    is_text_column = grid.cells.width == 1 and grid.delimiter
    blank = _EMPTY & pl.all().ne_missing("") if is_text_column else _EMPTY
    if not grid.cells[:, :1].select(blank).to_series().any():
        return grid, 0
    keep = ~grid.cells.select(pl.all_horizontal(blank)).to_series()
    kept = keep.arg_true()
    between = kept[-1] - kept[0] + 1 - len(kept) if len(kept) else 0
    return grid._replace(cells=grid.cells.filter(keep), lines=grid.lines.filter(keep)), between


def column_names(grid: Grid) -> list[str]:
    """The header's names, or 1, 2, ...; an error if some row does not fit under them."""
    header, cells, lines, delimiter = grid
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


def refuse_doubtful_rows(grid: Grid, unit: str) -> None:
    """A row that is commented out, or that sums up the others, would be counted as a case."""
    header = grid.header.line if grid.header else 0
    remedy = f"remove it, or pass --header-line {header} to take every row as data"
    marked = grid.cells.to_series(0).str.starts_with("#")
    if grid.cells.width > 1 and marked.any() and not marked.all():
        raise InputError(f"{unit} {grid.lines.filter(marked)[0]} looks like a comment; {remedy}")
    for column in grid.cells.tail(HEAD):
        rows = column.str.contains(_SUMMARY).arg_true()
        in_footer = len(rows) and rows[0] >= max(len(column) - _FOOTER, 1)
        if in_footer and column.gather(rows).is_unique().all():
            line, word = grid.lines.tail(HEAD)[rows[0]], brief(column[rows[0]])
            raise InputError(f"{unit} {line} ({word}) looks like a summary; {remedy}")
