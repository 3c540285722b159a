"""Options that say how to read a file, for the cases where the file alone is ambiguous."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from certcp.cli.options import gathered
from certcp.files.reading import Reading

if TYPE_CHECKING:
    from certcp.files.sheets import Sheet


html_option = click.option("--html", metavar="FILE", help="Also write a self-contained report.")
literal_option = click.option(
    "--literal", metavar="TEXT", multiple=True, help="A name, such as NA, that is no missing value."
)


reading_options = gathered(
    "reading",
    Reading,
    click.option("--delimiter", metavar="CHAR", help="Between cells, or 'tab'. [default: found]"),
    click.option("--decimal", type=click.Choice([".", ","]), help="Decimal mark. [default: found]"),
    click.option(
        "--header-line",
        type=click.IntRange(0),
        metavar="N",
        help="Line of the column names; 0 for none. [default: found]",
    ),
    click.option("--sheet", metavar="NAME", help="Which sheet of a workbook."),
    click.option("--encoding", metavar="NAME", help="Such as cp1251. [default: Unicode or cp1252]"),
)


def listed_columns(texts: Sequence[str], sheet: "Sheet | None" = None) -> list[str]:
    """The names in ``--x a,b --x c``. A name that the sheet has keeps its commas."""
    whole = [] if sheet is None else list(filter(sheet.find, texts))
    return [name for text in texts for name in ([text] if text in whole else text.split(","))]
