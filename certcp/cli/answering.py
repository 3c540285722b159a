"""The end of a command that gives one answer, which may be certified."""

from collections.abc import Callable
from typing import Any

from certcp.cli.certifying import certificate_option, certify
from certcp.cli.options import gathered, report_options
from certcp.cli.printing import show
from certcp.files.writing import writing
from certcp.reports.answers import Answer
from certcp.verdicts import HOLDS

Finish = Callable[[Answer, Callable[[], Any]], int]
"""Takes the answer, and what issues its certificate."""


def _finisher(certificate: str | None, as_json: bool) -> Finish:
    def finish(answer: Answer, issue: Callable[[], Any]) -> int:
        with writing([certificate]):
            certify(certificate, issue)
            show(answer, as_json)
        return HOLDS

    return finish


answer_options = gathered("finish", _finisher, certificate_option, report_options)
