"""`Result`: what every audit, test, run and check returns. A failure is a result, not an error."""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

from certcp.errors import InputError, brief
from certcp.output import FilePath
from certcp.reports.answers import Answer, Record, with_premises
from certcp.reports.pages import Section, notebook_html, write_page
from certcp.reports.plots import Axes
from certcp.reports.premises import Doubt, Premise, Remedy, Spell
from certcp.reports.provenance import Provenance
from certcp.reports.questions import Question, restated
from certcp.verdicts import HOLDS, INCONCLUSIVE, Verdict

if TYPE_CHECKING:
    import pandas
    import polars

Certified: TypeAlias = dict[str, Any] | tuple[dict[str, Any], bytes]
"""A certificate, with the file of data that it is about if it has one."""


class Result(ABC):
    """True if it passes. It prints as the command's summary, and a notebook shows its report.

    `verdict` is a word with an exit `status`, or None if nothing was there to judge. `question`
    says which rows and columns of which source were judged, and `premises` what the verdict rests
    on. A result that was not judged from cases has neither.
    """

    title: ClassVar[str] = "Conformal calibration audit"

    if TYPE_CHECKING:

        @property
        def verdict(self) -> Verdict | None: ...
        @property
        def question(self) -> Question | None: ...
        @property
        def premises(self) -> Sequence[Premise]: ...
    else:
        question, premises = None, ()

    def __init_subclass__(cls) -> None:
        cls.__repr__ = Result.__str__  # type: ignore[method-assign,assignment]  # As `assert` shows.

    @abstractmethod
    def answer(self) -> Answer:
        """What was found, taking the premises for granted."""

    def report(self) -> Answer:
        """All that text, JSON, pages and packs say."""
        return self.answer()

    def pictures(self) -> Sequence[Axes]:
        return []

    def sections(self) -> list[Section]:
        """Of its page."""
        return [Section(None, self.report(), self.pictures())]

    def certificate(self) -> Certified | None:
        """What the checker can confirm of it; None if it claims nothing that a checker could."""
        return None

    @property
    def status(self) -> int:
        """The command's exit status. With nothing to judge, nothing fails."""
        return HOLDS if self.verdict is None else self.verdict.status

    @property
    def passed(self) -> bool:
        return self.verdict is not None and self.verdict.status == HOLDS

    def __bool__(self) -> bool:
        return self.passed

    def to_dict(self) -> dict[str, Any]:
        """What ``--json`` prints."""
        return dict(json.loads(json.dumps(self.report().record)))

    def rows(self) -> list[Record]:
        """One for each group, or else one for the whole, with the plain values of `to_dict`."""
        record = self.to_dict()
        groups = record.get("groups")
        rows = [{"group": name} | x for name, x in groups.items()] if groups else [record]
        return [{k: x for k, x in row.items() if not isinstance(x, dict | list)} for row in rows]

    def to_polars(self) -> "polars.DataFrame":
        """A row for each group or period."""
        import polars

        return polars.DataFrame(self.rows(), infer_schema_length=None)

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each group or period."""
        import pandas

        return pandas.DataFrame(self.rows())

    def details(self) -> str:
        """What ``--verbose`` prints: the summary, each premise in full, and the method."""
        return self.report().details()

    def __str__(self) -> str:
        return str(self.report())

    def _repr_html_(self) -> str | None:
        return notebook_html(self.sections)


@dataclass(frozen=True, kw_only=True, eq=False)
class Judgement(Result):
    """A result that was judged from cases.

    Its `finding` is what the arithmetic gives. That is its verdict, unless a premise is in doubt.
    """

    question: Question | None = field(default=None, compare=False)
    premises: Sequence[Premise] = field(default=(), compare=False)

    if TYPE_CHECKING:

        @property
        def finding(self) -> Verdict | None: ...

    @property
    def doubts(self) -> list[Doubt]:
        return [doubt for premise in self.premises for doubt in premise.doubts]

    @property
    def verdict(self) -> Verdict | None:
        return INCONCLUSIVE if self.doubts else self.finding

    def report(self) -> Answer:
        return self.report_with(partial(Remedy.words, as_keywords=self.question is None))

    def report_with(self, spell: Spell) -> Answer:
        """With its remedies in the terms of some other place than a command line or a call."""
        granted = replace(self, premises=()) if self.doubts else self
        answer = granted.answer()
        if self.premises:
            answer = with_premises(answer, self.premises, spell)
            verdicts = {"verdict": self.verdict, "finding": self.finding}
            answer = answer._replace(fields=answer.fields | verdicts)
        return restated(answer, self.question)

    def certificate(self) -> Certified | None:
        return None if self.verdict == INCONCLUSIVE else self._claim()

    def _claim(self) -> Certified | None:
        return None


def as_result(result: object) -> Result:
    if not isinstance(result, Result):
        raise InputError(f"{brief(result)} is not a result; pass what an audit or a run returned")
    return result


def write_report(
    result: Result, path: FilePath, *, title: str | None = None, notes: str | Sequence[str] = ()
) -> None:
    """Write one self-contained page. An existing file stays whole if anything fails.

    Parameters
    ----------
    result
        What an audit, a test, a run or a check returned.
    path
        Where the page goes.
    title, notes
        The page's heading, and paragraphs of your own for its reader.

    Examples
    --------
    >>> audit = certcp.audit_threshold(range(1, 100), 90, alpha=0.1)
    >>> certcp.write_report(audit, "report.html", notes="Checked before the release.")
    """
    about = Provenance(notes=[notes] if isinstance(notes, str) else notes)
    write_page(as_result(result).sections(), path, result.title if title is None else title, about)
