"""What commands put on the terminal, and when their files take their places."""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import click

from certcp.files.reading import recording
from certcp.output import all_or_none, check_apart
from certcp.reports.answers import Answer


@contextmanager
def writing(outputs: Sequence[str | None], inputs: Sequence[str | None] = ()) -> Iterator[None]:
    """A command's work. Its files take their places only once its answer has been printed."""
    check_apart(outputs, inputs)
    with all_or_none(), recording() if any(outputs) else nullcontext():
        yield
        sys.stdout.flush()


def show(answer: Answer, as_json: bool) -> None:
    click.echo(json_text(answer.record) if as_json else str(answer))


def json_text(record: dict[str, Any]) -> str:
    return json.dumps(record, indent=2)


def waiting(task: str) -> AbstractContextManager[object]:
    """A spinner, if standard error is a terminal."""
    if not sys.stderr.isatty():
        return nullcontext()
    from rich.console import Console

    return Console(stderr=True).status(task)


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
