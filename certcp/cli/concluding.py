"""The end of a command that judges: its page, its answer and its status."""

from collections.abc import Callable, Sequence
from typing import Any

from certcp.cli.printing import show
from certcp.reports.answers import Answer
from certcp.reports.pages import Section, write_page
from certcp.results import Result
from certcp.verdicts import HOLDS


def conclude(
    result: Result,
    answer: Answer,
    html: str | None,
    as_json: bool,
    pictures: Callable[[], Sequence[Any]] | None = None,
) -> int:
    """`answer` is the result's own, with its question. With nothing to judge, nothing fails."""
    if html is not None:
        write_page([Section(None, answer, (pictures or result.pictures)())], html, result.title)
    show(answer, as_json)
    return HOLDS if result.verdict is None else result.verdict.status
