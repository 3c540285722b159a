"""Write a table as CSV, JSON, Parquet, Markdown, LaTeX or a workbook, a piece at a time."""

import json
import os
import re
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import polars as pl
from polars.io.plugins import register_io_source

from certcp.errors import InputError, brief
from certcp.files.forks import outside_forks
from certcp.output import FilePath, replacing
from certcp.tables.frames import NUMBERS, PRINTED, TEXT, frames
from certcp.tables.grid import Grid
from certcp.tables.printed.latex import write_latex
from certcp.tables.printed.text import write_markdown
from certcp.tables.printed.workbook import write_workbook
from certcp.tables.style import Style, Words
from certcp.tables.table import Table

Frames = Iterator[pl.DataFrame]
Progress = Callable[[float], object] | None
_SUFFIXES = {".md": "markdown", ".tex": "latex", ".pq": "parquet"}


@outside_forks
def write_table(
    table: Table,
    path: FilePath,
    *,
    format: str | None = None,
    pivot: bool = False,
    across: Words = (),
    words: Words = (),
    caption: str | None = None,
    label: str | None = None,
    progress: Callable[[float], object] | None = None,
) -> None:
    """Write a lookup table. An existing file stays whole if anything fails.

    Parameters
    ----------
    table, path
        What `rank_table` or its kin returned, and where it goes.
    format
        csv, json, parquet, markdown, latex or xlsx; by default, that of the path's suffix. All but
        xlsx take bounded memory.
    pivot, across
        Lay the table out like a printed one; and which axes then run across.
    words
        For the headings, from coverage, reliability, confidence and failures.
    caption, label
        For a printed format; and LaTeX's label.
    progress
        It is told the share that is done.

    Notes
    -----
    LaTeX fits the standard classes at 10 points. A table of over 25 rows, or one too wide for the
    page, needs the package longtable. A workbook holds up to 10^6 cells, as numbers where Excel's
    15 digits hold them exactly and otherwise as text. CSV and JSON hold each level exactly, as 0.1
    or 1/3. Parquet holds levels as floats if the floats mean exactly them, and otherwise as text.

    Examples
    --------
    >>> certcp.write_table(certcp.size_table([0.1, 0.05], 0.05), "sizes.md", pivot=True)
    """
    save_table(Style.of(table, pivot, across, words, caption, label), path, format, progress)


def save_table(style: Style, path: FilePath, format: str | None, progress: Progress) -> None:
    suffix = Path(path).suffix.lower()
    chosen = format or _SUFFIXES.get(suffix, suffix[1:])
    if chosen not in WRITERS:
        raise InputError(
            f"no table format is called {brief(chosen)}; end the name in .csv, .json, .parquet, "
            ".md, .tex or .xlsx, or give the format"
        )
    with replacing(path) as stream:
        stream_table(style, stream, chosen, progress)


def stream_table(style: Style, stream: BinaryIO, format: str, progress: Progress) -> None:
    table, (write, cells) = style.table, WRITERS[format]
    if style.caption is not None and cells != PRINTED:
        raise InputError(f"{format} has no caption; write Markdown, LaTeX or xlsx, or leave it out")
    if style.label is not None and format != "latex":
        raise InputError(f"{format} has no label; write LaTeX, or leave it out")

    def reporting() -> Frames:
        done = 0
        for frame in frames(style, cells):
            yield frame
            done += frame.height * (frame.width - len(style.stub)) // len(table.answers)
            if progress is not None:
                progress(done / max(len(table), 1))

    pieces = reporting()
    first = next(pieces)
    write(style, first, chain([first], pieces), stream)


def _write_csv(style: Style, first: pl.DataFrame, pieces: Frames, stream: BinaryIO) -> None:
    for frame in pieces:
        stream.write(frame.write_csv(include_header=frame is first).encode())


def _write_json(style: Style, first: pl.DataFrame, pieces: Frames, stream: BinaryIO) -> None:
    stream.write(json.dumps(_about(style.table))[:-1].encode() + b', "rows": [\n')
    for frame in pieces:
        rows = frame.write_ndjson().rstrip().replace("\n", ",\n").encode()
        stream.write(rows if frame is first else b",\n" + rows)
    stream.write(b"\n]}\n")


def _write_parquet(style: Style, first: pl.DataFrame, pieces: Frames, stream: BinaryIO) -> None:
    source = register_io_source(lambda *_: pieces, schema=first.schema)
    try:
        source.sink_parquet(stream, metadata=_about(style.table))
    except pl.exceptions.PolarsError as error:
        if code := re.search(r"os error (\d+)", str(error)):  # Polars keeps only its words.
            raise OSError(int(code[1]), os.strerror(int(code[1]))) from None
        raise OSError(str(error).splitlines()[0]) from None


def _about(table: Grid) -> dict[str, str]:
    return {"kind": table.kind, "accept_rule": table.accept_rule, "assumption": table.assumption}


WRITERS: dict[str, tuple[Callable[[Style, pl.DataFrame, Frames, BinaryIO], None], str]] = {
    "csv": (_write_csv, TEXT),
    "json": (_write_json, TEXT),
    "parquet": (_write_parquet, NUMBERS),
    "markdown": (write_markdown, PRINTED),
    "latex": (write_latex, PRINTED),
    "xlsx": (write_workbook, PRINTED),
}
"""Each format's writer, and the cells that it takes."""
