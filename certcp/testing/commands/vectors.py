"""``certcp vectors``."""

from typing import Any

import click

from certcp.output import write_bytes
from certcp.testing.commands._options import check_options, read_check
from certcp.testing.protocol import vectors
from certcp.verdicts import HOLDS


@click.command("vectors")
@click.option("-o", "--output", metavar="FILE", help="Write here, not to standard output.")
@check_options
def command(output: str | None, **given: Any) -> int:
    """Write JSON test vectors with their right answers, for code in any language."""
    text, count = vectors(*read_check(given))
    if output is None or output == "-":
        click.echo(text, nl=False)
        return HOLDS
    write_bytes(output, text.encode())
    click.echo(f"Wrote {count} vectors to {output}.", err=True)
    return HOLDS
