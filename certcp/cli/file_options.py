"""Options that say how to read a file, for the cases where the file alone is ambiguous."""

import functools
from collections.abc import Callable
from typing import Any

import click

from certcp.errors import InputError, brief
from certcp.files.grids import Reading


def reading_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options, and pass them to the command as one argument, `reading`."""

    @click.option("--delimiter", metavar="CHAR", help="Between cells, or 'tab'. [default: found]")
    @click.option("--decimal", type=click.Choice([".", ","]), help="Decimal mark. [default: found]")
    @click.option(
        "--header-line",
        type=click.IntRange(0),
        metavar="N",
        help="Line of the column names; 0 for none. [default: found]",
    )
    @click.option("--sheet", metavar="NAME", help="Which sheet of a workbook.")
    @click.option("--encoding", metavar="NAME", help="Such as cp1251. [default: Unicode or cp1252]")
    @functools.wraps(command)
    def with_reading(
        delimiter: str | None,
        decimal: str | None,
        header_line: int | None,
        sheet: str | None,
        encoding: str | None,
        **others: Any,
    ) -> Any:
        delimiter = "\t" if delimiter in ("tab", r"\t") else delimiter
        if delimiter is not None and (len(delimiter.encode()) != 1 or delimiter in '"\r\n'):
            raise InputError(f"delimiter={brief(delimiter)} is not usable; pass one such as ';'")
        return command(reading=Reading(delimiter, decimal, header_line, sheet, encoding), **others)

    return with_reading
