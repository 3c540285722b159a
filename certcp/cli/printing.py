"""What commands put on the terminal, and when their files take their places."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import click

from certcp.reports.answers import Answer


def show(answer: Answer, as_json: bool) -> None:
    if as_json:
        click.echo(json_text(answer.record))
    elif click.get_current_context().meta.get("verbose"):
        click.echo(answer.details())
    else:
        click.echo(str(answer))


def json_text(record: dict[str, Any]) -> str:
    return json.dumps(record, indent=2)


@contextmanager
def waiting(task: str) -> Iterator[Callable[[], None]]:
    """A spinner, if standard error is a terminal; and a function that ends it early."""
    if not sys.stderr.isatty():
        yield lambda: None
        return
    from rich.console import Console

    with Console(stderr=True).status(task) as spinner:
        yield spinner.stop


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
