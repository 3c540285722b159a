"""``--certificate FILE``. Certificate code loads only when the option is given."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import click

from certcp.errors import InputError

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
    from certcp.files.output import replacing

    if path == "-" or os.path.realpath(path) in [os.path.realpath(x) for x in others if x]:
        raise InputError(f"--certificate needs a file of its own, not {path!r}")
    with replacing(path) as stream:
        with waiting("Making and checking the certificate"):
            stream.write(to_bytes(issue()))
        stream.flush()
        yield


def waiting(task: str) -> AbstractContextManager[object]:
    """A spinner, if standard error is a terminal."""
    if not sys.stderr.isatty():
        return nullcontext()
    from rich.console import Console

    return Console(stderr=True).status(task)
