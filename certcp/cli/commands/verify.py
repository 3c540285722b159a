"""``certcp verify``."""

import click

from certcp import checker


@click.command("verify")
@click.argument("paths", nargs=-1)
def command(paths: tuple[str, ...]) -> int:
    """Check a certificate."""
    return checker.main(list(paths))
