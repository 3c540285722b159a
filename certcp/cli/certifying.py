"""``--certificate FILE``. Certificate code loads only when the option is given."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import click

from certcp.cli.printing import waiting

certificate_option = click.option(
    "--certificate", metavar="FILE", help="Also write a certificate that anyone can check."
)


@contextmanager
def certifying(
    path: str | None, issue: Callable[[], dict[str, Any]], *others: str | None
) -> Iterator[None]:
    """Issue the certificate before the body runs, and put it in place if the body succeeds.

    So a refusal touches no file. `others` are the files that the command reads or writes.
    """
    if path is None:
        yield
        return
    from certcp.certificates.documents import to_bytes
    from certcp.files.output import check_apart, replacing

    check_apart([path], others)
    with replacing(path) as stream:
        with waiting("Making and checking the certificate"):
            stream.write(to_bytes(issue()))
        stream.flush()
        yield
