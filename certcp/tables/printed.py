"""Tables for people to read: Markdown and LaTeX, each with a caption that says what it holds."""

import re
from collections.abc import Iterator
from typing import BinaryIO

import polars as pl

from certcp.binomial.spans import span
from certcp.tables.table import Table

_ROWS_ON_A_PAGE = 40
_TO_LATEX = {"alpha": r"$\alpha$", "delta": r"$\delta$", "<=": r"$\le$", "_": r"\_"}


def write_markdown(
    table: Table, first: pl.DataFrame, pieces: Iterator[pl.DataFrame], stream: BinaryIO
) -> None:
    digits = len(str(span(table.counts)[1])) if len(table) else 0
    widths = {
        column.name: max(len(column.name), digits, 3, *column.str.len_chars().unique())
        for column in _cells(table, first)
    }
    names = " | ".join(name.rjust(width) for name, width in widths.items())
    rule = "|".join("-" * (width + 1) + ":" for width in widths.values())
    stream.write(f"{_caption(table)}\n\n| {names} |\n|{rule}|\n".encode())
    padded = [pl.col(name).str.pad_start(width) for name, width in widths.items()]
    for frame in pieces:
        stream.write(_lines(_cells(table, frame).select(padded), "| ", " | ", " |\n"))


def write_latex(
    table: Table, first: pl.DataFrame, pieces: Iterator[pl.DataFrame], stream: BinaryIO
) -> None:
    names, layout = " & ".join(map(_latex, first.columns)), "r" * first.width
    caption, head = f"\\caption{{{_latex(_caption(table))}}}", f"\\hline\n{names} \\\\\n\\hline\n"
    if first.height <= _ROWS_ON_A_PAGE and len(table) <= _ROWS_ON_A_PAGE * first.width:
        opening = (
            f"\\begin{{table}}\n\\centering\n{caption}\n\\begin{{tabular}}{{{layout}}}\n{head}"
        )
        closing = "\\hline\n\\end{tabular}\n\\end{table}\n"
    else:
        opening = (
            f"% Needs \\usepackage{{longtable}}.\n\\begin{{longtable}}{{{layout}}}\n"
            f"{caption} \\\\\n{head}\\endfirsthead\n{head}\\endhead\n"
        )
        closing = "\\hline\n\\end{longtable}\n"
    stream.write(opening.encode())
    for frame in pieces:
        stream.write(_lines(_cells(table, frame), "", " & ", " \\\\\n"))
    stream.write(closing.encode())


def _caption(table: Table) -> str:
    promise = (
        "with probability at least 1 - alpha"
        if table.deltas is None
        else "with probability at least 1 - alpha, for all but a share delta of calibration sets"
    )
    if table.counted == "n":
        subject, note = (
            "The least rank among n scores, smallest first, whose threshold",
            (" A rank of none means that no finite threshold exists."),
        )
    else:
        subject, note = "The least n at which the score of that order, largest first,", ""
    return (
        f"{subject} accepts a new score {promise}.{note} "
        f"Accept rule: {table.accept_rule}. Assumes {table.assumption} scores."
    )


def _cells(table: Table, frame: pl.DataFrame) -> pl.DataFrame:
    """Every cell as text, with rank n + 1 spelt out."""
    ranks = [x.name for x in frame if table.counted == "n" != x.name and x.dtype == pl.Int64]
    return frame.with_columns(
        pl.when(pl.col(name) <= pl.col("n")).then(pl.col(name)) for name in ranks
    ).select(pl.all().cast(pl.String).fill_null("none"))


def _lines(cells: pl.DataFrame, start: str, between: str, end: str) -> bytes:
    line = pl.lit(start) + pl.concat_str(pl.all(), separator=between) + pl.lit(end)
    return str(cells.select(line.str.join()).item()).encode() if cells.height else b""


def _latex(text: str) -> str:
    return re.sub("|".join(_TO_LATEX), lambda match: _TO_LATEX[match[0]], text)
