"""Write a table as CSV, JSON, Parquet, Markdown or LaTeX, a piece at a time."""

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
from certcp.output import FilePath, replacing
from certcp.tables.frames import frames
from certcp.tables.printed import write_latex, write_markdown
from certcp.tables.table import Table

Frames = Iterator[pl.DataFrame]
_SUFFIXES = {".md": "markdown", ".tex": "latex", ".pq": "parquet"}


def write_table(
    table: Table,
    path: FilePath,
    *,
    format: str | None = None,
    pivot: bool = False,
    progress: Callable[[float], object] | None = None,
) -> None:
    """Write the table in bounded memory; an existing file stays whole if anything fails.

    `format` is csv, json, parquet, markdown or latex, and follows the file's suffix by default.
    `progress` is told the share that is done.
    """
    suffix = Path(path).suffix.lower()
    chosen = format or _SUFFIXES.get(suffix, suffix[1:])
    if chosen not in WRITERS:
        raise InputError(
            f"no table format is called {brief(chosen)}; end the name in .csv, .json, .parquet, "
            ".md or .tex, or give the format"
        )
    with replacing(path) as stream:
        stream_table(table, stream, chosen, pivot, progress)


def stream_table(
    table: Table,
    stream: BinaryIO,
    format: str,
    pivot: bool,
    progress: Callable[[float], object] | None = None,
) -> None:
    def reporting() -> Frames:
        done = 0
        for frame in frames(table, pivot=pivot, as_text=format != "parquet"):
            yield frame
            answers = sum(name not in (table.counted, *table.levels) for name in frame.columns)
            done += frame.height * answers // len(table.answers)
            if progress is not None:
                progress(done / max(len(table), 1))

    pieces = reporting()
    first = next(pieces)
    WRITERS[format](table, first, chain([first], pieces), stream)


def _write_csv(table: Table, first: pl.DataFrame, pieces: Frames, stream: BinaryIO) -> None:
    for frame in pieces:
        stream.write(frame.write_csv(include_header=frame is first).encode())


def _write_json(table: Table, first: pl.DataFrame, pieces: Frames, stream: BinaryIO) -> None:
    stream.write(json.dumps(_about(table))[:-1].encode() + b', "rows": [\n')
    for frame in pieces:
        rows = frame.write_ndjson().rstrip().replace("\n", ",\n").encode()
        stream.write(rows if frame is first else b",\n" + rows)
    stream.write(b"\n]}\n")


def _write_parquet(table: Table, first: pl.DataFrame, pieces: Frames, stream: BinaryIO) -> None:
    source = register_io_source(lambda *_: pieces, schema=first.schema)
    try:
        source.sink_parquet(stream, metadata=_about(table))
    except pl.exceptions.PolarsError as error:
        if code := re.search(r"os error (\d+)", str(error)):  # Polars keeps only its words.
            raise OSError(int(code[1]), os.strerror(int(code[1]))) from None
        raise OSError(str(error).splitlines()[0]) from None


def _about(table: Table) -> dict[str, str]:
    return {"kind": table.kind, "accept_rule": table.accept_rule, "assumption": table.assumption}


WRITERS: dict[str, Callable[[Table, pl.DataFrame, Frames, BinaryIO], None]] = {
    "csv": _write_csv,
    "json": _write_json,
    "parquet": _write_parquet,
    "markdown": write_markdown,
    "latex": write_latex,
}
