"""``--certificate FILE`` and ``--pack DIR``. Certificate code loads only when one is given."""

from collections.abc import Callable
from typing import Any

import click

from certcp.cli.file_options import html_option
from certcp.cli.options import gathered
from certcp.cli.printing import waiting

certificate_option = click.option(
    "--certificate", metavar="FILE", help="Also write a certificate that anyone can check."
)


def delivery_options(command: Callable[..., Any]) -> Any:
    """The options of a command's files, which reach it as one `Delivery` named `delivery`."""
    from certcp.certificates.delivery import Delivery

    return gathered(
        "delivery",
        Delivery,
        html_option,
        certificate_option,
        click.option("--pack", metavar="DIR", help="Also write a folder for a reviewer."),
        click.option("--title", metavar="TEXT", help="Of the report."),
        click.option("--note", metavar="TEXT", multiple=True, help="For the report's reader."),
    )(command)


def certify(path: str | None, issue: Callable[[], Any]) -> None:
    """Issue a certificate and write it, if one was asked for."""
    if path is not None:
        from certcp.certificates.writer import write_certificate

        with waiting("Making and checking the certificate"):
            certificate = issue()
        write_certificate(certificate, path)
