"""``certcp online run`` and ``certcp online audit``."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import click

from certcp.cli.judging import judging_command
from certcp.cli.printing import progress_bar
from certcp.online.audit_request import OnlineAuditRequest
from certcp.online.run_request import PROGRESS, OnlineRunRequest


@contextmanager
def _with_bar(task: str) -> Iterator[Callable[[], None]]:
    """In place of the spinner, since a stream's length is known."""
    with ExitStack() as stack:
        bar = stack.enter_context(progress_bar(task))
        stack.callback(PROGRESS.reset, PROGRESS.set(bar))
        yield stack.close


@click.group("online")
def command() -> None:
    """Run an online method on a file, or audit the log of one."""


command.add_command(judging_command("run", OnlineRunRequest, wait=_with_bar))
command.add_command(judging_command("audit", OnlineAuditRequest))
