"""What commands put on the terminal."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from certcp.reports.answers import Answer


def show(answer: Answer, as_json: bool) -> None:
    click.echo(json.dumps(answer.record, indent=2) if as_json else str(answer))


@contextmanager
def progress_bar(task: str, wanted: bool = True) -> Iterator[Callable[[float], None] | None]:
    """A function to tell the share that is done; None unless standard error is a terminal."""
    if not (wanted and sys.stderr.isatty()):
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        handle = bar.add_task(task, total=1)
        yield lambda share: bar.update(handle, completed=share)
