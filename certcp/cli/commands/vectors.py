"""``certcp vectors``."""

from typing import Any

import click

from certcp.cli.kit_options import check_options, read_check
from certcp.files.output import write_bytes
from certcp.files.vectors import vectors_text
from certcp.testing.protocol import vectors


@click.command("vectors")
@click.option("-o", "--output", metavar="FILE", help="Write here, not to standard output.")
@check_options
def command(output: str | None, **given: Any) -> None:
    """Write JSON test vectors with their right answers, for code in any language."""
    document = vectors(*read_check(given))
    if output is None or output == "-":
        click.echo(vectors_text(document), nl=False)
        return
    write_bytes(output, vectors_text(document).encode())
    click.echo(f"Wrote {len(document['vectors'])} vectors to {output}.", err=True)
