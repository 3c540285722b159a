"""``certcp table``."""

import sys

import click

from certcp.certificates.option import certificate_option, certify
from certcp.cli.options import json_option, level_options, read_alphas, read_counts
from certcp.cli.printing import progress_bar, writing
from certcp.errors import InputError
from certcp.tables import claims
from certcp.tables.grid import PIECE
from certcp.tables.ranks import rank_table
from certcp.tables.sizes import size_table
from certcp.tables.table import Table
from certcp.tables.writers import WRITERS, stream_table, write_table
from certcp.verdicts import HOLDS


@click.command("table")
@click.option("--n", metavar="COUNTS", help="Ranks at these sizes: 10:1000, 10:1000:10 or 50,100.")
@click.option("--order", metavar="COUNTS", help="Minimal sizes at these orders, in place of --n.")
@level_options
@click.option("--with-coverage", is_flag=True, help="Add each rank's exact coverage.")
@click.option(
    "--with-failure", is_flag=True, help="Add a bound on each rank's chance under target."
)
@click.option("--pivot", is_flag=True, help="One column for each level, like a printed table.")
@click.option("-o", "--output", metavar="FILE", help="Write a .csv, .json, .parquet, .md or .tex.")
@click.option("--format", "form", type=click.Choice(list(WRITERS), case_sensitive=False))
@certificate_option
@json_option
def command(
    n: str | None,
    order: str | None,
    alpha: str | None,
    coverage: str | None,
    delta: str | None,
    with_coverage: bool,
    with_failure: bool,
    pivot: bool,
    output: str | None,
    form: str | None,
    certificate: str | None,
    as_json: bool,
) -> int:
    """A lookup table of ranks or of minimal sizes.

    Levels may be lists, such as --alpha 0.1,0.05. Ranges include both ends. Without -o, a terminal
    gets Markdown and a pipe gets CSV.
    """
    levels = read_alphas(alpha, coverage), None if delta is None else delta.split(",")
    table: Table
    if n is not None and order is None:
        sizes = read_counts(n, "n")
        table = rank_table(sizes, *levels, coverage=with_coverage, failure=with_failure)
    elif order is not None and n is None and not (with_coverage or with_failure):
        table = size_table(*levels, read_counts(order, "order"))
    else:
        raise InputError("give --n for ranks, or else --order for sizes with no --with options")
    if as_json and form not in (None, "json"):
        raise InputError(f"--json and --format {form} disagree; give one")
    form = "json" if as_json else form
    on_screen = output in (None, "-") and sys.stdout.isatty()
    if on_screen and form == "parquet":
        raise InputError("Parquet is not text; name a file with -o")
    path = None if output == "-" else output
    with writing([certificate, path]):
        certify(certificate, lambda: claims.table(table))
        with progress_bar("Writing the table", len(table) > PIECE and not on_screen) as progress:
            if path is None:
                form = form or ("markdown" if on_screen else "csv")
                stream_table(table, sys.stdout.buffer, form, pivot, progress)
            else:
                write_table(table, path, format=form, pivot=pivot, progress=progress)
    return HOLDS
