"""`Result`: what every audit, test, run and check returns. A failure is a result, not an error."""

import copy
import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from certcp.errors import InputError, brief
from certcp.output import FilePath
from certcp.reports.answers import Answer
from certcp.reports.pages import Section, notebook_html, write_page
from certcp.reports.plots import Axes
from certcp.reports.provenance import Provenance
from certcp.verdicts import HOLDS, Verdict


class Result(ABC):
    """True if it passes. It prints as the command's summary, and a notebook shows its report.

    `verdict` is a word with an exit `status`, or None if nothing was there to judge. `assumption`
    says what the guarantee rests on.
    """

    title: ClassVar[str] = "Conformal calibration audit"

    if TYPE_CHECKING:

        @property
        def verdict(self) -> Verdict | None: ...

    @abstractmethod
    def answer(self) -> Answer: ...

    def pictures(self) -> Sequence[Axes]:
        return []

    @property
    def passed(self) -> bool:
        return self.verdict is not None and self.verdict.status == HOLDS

    def __bool__(self) -> bool:
        return self.passed

    def to_dict(self) -> dict[str, Any]:
        """What ``--json`` prints."""
        return dict(json.loads(json.dumps(_told(self).record)))

    def __str__(self) -> str:
        return str(_told(self))

    def _repr_html_(self) -> str | None:
        return notebook_html(lambda: Section(None, _told(self), self.pictures()))


def asked_as(result: Result, answer: Answer) -> Result:
    """The result, which then tells the whole question that a command was asked."""
    vars(other := copy.copy(result))["_asked"] = answer
    return other


def _told(result: Result) -> Answer:
    return vars(result).get("_asked") or result.answer()


def write_report(
    result: Result, path: FilePath, *, title: str | None = None, notes: str | Sequence[str] = ()
) -> None:
    """Write one self-contained page; an existing file stays whole if anything fails."""
    if not isinstance(result, Result):
        raise InputError(f"{brief(result)} is not a result; pass what an audit or a run returned")
    section = Section(None, _told(result), result.pictures())
    about = Provenance(notes=[notes] if isinstance(notes, str) else notes)
    write_page([section], path, result.title if title is None else title, about)
