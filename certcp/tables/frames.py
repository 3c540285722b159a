"""A table as a stream of Polars frames: long, or pivoted like a printed table."""

import math
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import polars as pl

from certcp.binomial.spans import as_array
from certcp.errors import InputError, LimitError
from certcp.inputs.columns import Ints
from certcp.inputs.numbers import to_text
from certcp.tables.grid import PIECE, Block, axis_values
from certcp.tables.style import Style

MAX_PIVOT_COLUMNS = 1000
NUMBERS, TEXT, PRINTED = "numbers", "text", "printed"
"""How cells are given: levels as floats where that is exact; levels as text; all as people read."""

_CELLS = PIECE // 2
_UNNAMED = {"rank_table": "rank", "size_table": "n"}
"""The answers that a pivot's headings need not name."""
_NONE_UNDER = {"lower_rank": 1, "max_order": 1, "max_failures": 0}


def frames(style: Style, cells: str) -> Iterator[pl.DataFrame]:
    """At least one frame."""
    table, across = style.table, style.across or ()
    levels = {name: _level_series(style, name, cells) for name in table.levels}
    titles = [""] if style.across is None else _titles(style)
    heading = style.printed if cells == PRINTED else style.heading
    last = [name for name in across if name in levels]
    for picks, counts in table.pieces(_CELLS, last):
        axis = np.tile(as_array(counts), len(next(iter(picks.values()))))
        answers = _answers(style, table.block(picks, counts), axis, cells)
        places: Any = None if style.across is None else _places(style, last, len(axis), len(counts))
        first = np.arange(len(axis)) if places is None else places[:, 0]
        columns = {
            heading(name): pl.Series(style.wording.value(name, axis[first]))
            if name == table.counted
            else levels[name].gather(picks[name][first // max(len(counts), 1)])
            for name in style.stub
        }
        for (column, title), (name, series) in product(enumerate(titles), answers.items()):
            word = "" if title and name == _UNNAMED.get(table.kind) else heading(name)
            columns[f"{word} {title}".strip()] = (
                series if places is None else series.gather(places[:, column])
            )
        frame = pl.DataFrame(columns)
        yield frame.cast(pl.String) if cells == PRINTED else frame


def _level_series(style: Style, name: str, cells: str) -> pl.Series:
    given, wording = style.table.levels[name], style.wording
    if cells == PRINTED:
        return pl.Series([wording.text(name, x) for x in given], dtype=pl.String)
    values = [wording.value(name, x) for x in given]
    array = axis_values(values)
    if array.dtype == object or (cells == TEXT and name != "order"):
        return pl.Series(list(map(to_text, values)), dtype=pl.String)
    return pl.Series(array)


def _titles(style: Style) -> list[str]:
    """What the headings of a pivot say of each combination across."""
    table = style.table
    if not len(table):
        raise InputError("an empty table has no pivot; give each axis a value")
    axes: dict[str, Any] = {x: table.levels.get(x, table.counts) for x in style.across or ()}
    if (width := math.prod(map(len, axes.values()))) > MAX_PIVOT_COLUMNS:
        raise LimitError(
            f"this pivot needs {width:,} columns, past the limit of {MAX_PIVOT_COLUMNS:,}; "
            "write the long form"
        )
    settings = []
    for name, values in axes.items():
        if len(set(values)) < len(values):
            raise InputError(f"{name} repeats a value, so two columns would share a name; drop one")
        own = values.tolist() if isinstance(values, np.ndarray) else values
        settings.append([f"{style.heading(name)}={style.wording.text(name, x)}" for x in own])
    return list(map(" ".join, product(*settings)))


def _places(style: Style, last: list[str], size: int, counts: int) -> Ints:
    """Where each cell of a pivot lies among the cells of its piece."""
    table, across = style.table, list(style.across or ())
    names, shape = ["", *last, "counts"], [-1, *(len(table.levels[x]) for x in last), counts]
    across = ["counts" if name == table.counted else name for name in across]
    down = [name for name in names if name not in across]
    places = np.arange(size).reshape(shape).transpose(list(map(names.index, down + across)))
    return places.reshape(math.prod(places.shape[: len(down)]), -1)


def _answers(style: Style, block: Block, n: Ints, cells: str) -> dict[str, pl.Series]:
    columns = {}
    for name in style.table.answers:
        if name == "coverage":
            columns[name] = mean_coverage(block["rank"].ravel(), n)
        else:
            series = pl.Series(block[name].ravel())
            columns[name] = _printed(style, name, series, n) if cells == PRINTED else series
    return columns


def mean_coverage(ranks: Ints, n: Ints) -> pl.Series:
    """rank / (n + 1) in lowest terms."""
    common = np.gcd(ranks, n + 1)
    top, bottom = pl.Series(ranks // common), pl.Series((n + 1) // common)
    return pl.select(pl.format("{}/{}", top, bottom)).to_series()


def _printed(style: Style, name: str, series: pl.Series, n: Ints) -> pl.Series:
    if name.endswith("_reached"):
        return pl.Series([f"{x:.{style.table.digits - 2}%}" for x in series], dtype=pl.String)
    if name in ("rank", "upper_rank"):
        return series.cast(pl.String).set(series > pl.Series(n), "none")
    if name in _NONE_UNDER:
        return series.cast(pl.String).set(series < _NONE_UNDER[name], "none")
    return series
