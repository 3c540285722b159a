"""The end of a command that judges: its page, its answer and its status."""

import shlex
from collections.abc import Callable, Sequence
from typing import Any

import click

from certcp.cli.printing import show
from certcp.files.reading import recorded
from certcp.reports.answers import Answer
from certcp.reports.pages import Section, write_page
from certcp.reports.provenance import Provenance
from certcp.results import Result
from certcp.verdicts import HOLDS


def conclude(
    result: Result,
    answer: Answer,
    html: str | None,
    as_json: bool,
    pictures: Callable[[], Sequence[Any]] | None = None,
) -> int:
    """`answer` is the result's own, with its question."""
    if html is not None:
        section = Section(None, answer, (pictures or result.pictures)())
        write_page([section], html, result.title, provenance())
    show(answer, as_json)
    return status_of(result)


def status_of(result: Result) -> int:
    """With nothing to judge, nothing fails."""
    return HOLDS if result.verdict is None else result.verdict.status


def provenance(notes: Sequence[str] = ()) -> Provenance:
    """Of the command that is running, inside its `writing`."""
    arguments = click.get_current_context().meta.get("certcp.arguments")
    command = arguments and shlex.join(["certcp", *arguments])
    return Provenance(notes=notes, sources=recorded(), command=command)
