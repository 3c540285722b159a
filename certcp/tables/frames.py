"""A table as a stream of Polars frames: long, or pivoted like a printed table."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from certcp.binomial.spans import as_array
from certcp.errors import InputError, LimitError
from certcp.inputs.columns import Ints
from certcp.inputs.numbers import as_flag, to_text
from certcp.tables.grid import PIECE, Block, Grid

MAX_PIVOT_COLUMNS = 1000
_CELLS = PIECE // 2


def frames(table: Grid, *, pivot: bool, as_text: bool) -> Iterator[pl.DataFrame]:
    """At least one frame. Levels are text if asked, or if floats would not mean exactly them."""
    levels = {name: _level_series(table, name, as_text) for name in table.levels}
    return _pivoted(table, levels) if as_flag(pivot, "pivot") else _long(table, levels)


def _level_series(table: Grid, name: str, as_text: bool) -> pl.Series:
    values = table.level_values(name)
    if as_text or values.dtype == object:
        return pl.Series(name, list(map(to_text, table.levels[name])), pl.String)
    return pl.Series(name, values)


def _long(table: Grid, levels: dict[str, pl.Series]) -> Iterator[pl.DataFrame]:
    for pairs, counts in table.pieces(_CELLS):
        cells, axis = pairs.each(len(counts)), np.tile(as_array(counts), len(pairs.alpha))
        block = {name: values.ravel() for name, values in table.block(pairs, counts).items()}
        columns = {name: series.gather(getattr(cells, name)) for name, series in levels.items()}
        columns |= {table.counted: pl.Series(axis), **_answers(table, block, axis)}
        yield pl.DataFrame({name: columns[name] for name in table.columns})


def _pivoted(table: Grid, levels: dict[str, pl.Series]) -> Iterator[pl.DataFrame]:
    """Ranks run down by n and across by level; sizes down by alpha and order, across by delta."""
    across = [name for name in levels if name == "delta" or table.counted == "n"]
    width = table.pair_count if "alpha" in across else len(table.levels.get("delta", [None]))
    _check_pivot(table, across, width)
    height = _CELLS // width
    for start in range(0, table.pair_count, width):
        pairs = table.pairs(start, start + width)
        titles = [
            " ".join(f"{x}={to_text(table.levels[x][getattr(pairs, x)[row]])}" for x in across)
            for row in range(width)
        ]
        for top in range(0, len(table.counts), height):
            counts = table.counts[top : top + height]
            axis, block = as_array(counts), table.block(pairs, counts)
            columns = {table.counted: pl.Series(axis)}
            if "alpha" not in across:
                columns = {
                    "alpha": levels["alpha"].gather(pairs.alpha[:1].repeat(len(axis)))
                } | columns
            for row, title in enumerate(titles):
                line = {name: values[row] for name, values in block.items()}
                for name, series in _answers(table, line, axis).items():
                    columns[
                        f"{name} {title}".strip() if name != table.answers[0] else title or name
                    ] = series
            yield pl.DataFrame(columns)


def _check_pivot(table: Grid, across: list[str], width: int) -> None:
    if not len(table):
        raise InputError("an empty table has no pivot; give each axis a value")
    if width > MAX_PIVOT_COLUMNS:
        raise LimitError(
            f"this pivot needs {width:,} columns, past the limit of {MAX_PIVOT_COLUMNS:,}; "
            "write the long form"
        )
    for name in across:
        if len(set(table.levels[name])) < len(table.levels[name]):
            raise InputError(f"{name} repeats a value, so two columns would share a name; drop one")


def _answers(table: Grid, block: Block, n: Ints) -> dict[str, pl.Series]:
    columns = {name: pl.Series(values) for name, values in block.items()}
    if "coverage" in table.answers:
        common = np.gcd(block["rank"], n + 1)
        top, bottom = pl.Series(block["rank"] // common), pl.Series((n + 1) // common)
        columns["coverage"] = pl.select(pl.format("{}/{}", top, bottom)).to_series()
    return {name: columns[name] for name in table.answers}
