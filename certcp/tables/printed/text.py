"""Rows of cells as lines of text, and as Markdown."""

import re
from collections.abc import Iterator
from typing import BinaryIO

import polars as pl

from certcp.binomial.spans import span
from certcp.tables.printed.captions import caption
from certcp.tables.style import Style


def write_markdown(
    style: Style, first: pl.DataFrame, pieces: Iterator[pl.DataFrame], stream: BinaryIO
) -> None:
    widths = {name: max(len(name), 3, width) for name, width in cell_widths(style, first).items()}
    names = " | ".join(name.replace("_", " ").rjust(width) for name, width in widths.items())
    rule = "|".join("-" * (width + 1) + ":" for width in widths.values())
    title = caption(style)
    if style.caption is not None:
        title = re.sub(r"[\\`*_\[\]<>|#&~$]|^[-+]|(?<=\d)[.)](?= )", r"\\\g<0>", title)
    stream.write(f"{title}\n\n| {names} |\n|{rule}|\n".encode())
    padded = [pl.col(name).str.pad_start(width) for name, width in widths.items()]
    for frame in pieces:
        stream.write(lines(frame.select(padded), "| ", " | ", " |\n"))


def cell_widths(style: Style, first: pl.DataFrame) -> dict[str, int]:
    """In characters. Later pieces may have larger counts than the first."""
    table = style.table
    digits = len(str(span(table.counts)[1])) if first.height * first.width < len(table) else 0
    return {x.name: max(digits, 1, *x.str.len_chars().unique()) for x in first}


def lines(cells: pl.DataFrame, start: str, between: str, end: str) -> bytes:
    line = pl.lit(start) + pl.concat_str(pl.all(), separator=between) + pl.lit(end)
    return str(cells.select(line.str.join()).item()).encode() if cells.height else b""
