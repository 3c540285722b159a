"""What a check found."""

import textwrap
from dataclasses import asdict, dataclass, field
from fractions import Fraction
from typing import Any

from certcp.inputs.numbers import as_flag
from certcp.reports.answers import Answer
from certcp.reports.words import counted, listed
from certcp.results import Result
from certcp.testing.model import SEVERITY, Grade
from certcp.testing.scope import Scope
from certcp.testing.values import to_json
from certcp.verdicts import HOLDS, INVALID, NOT_MINIMAL, Verdict

_FOUND = {
    "invalid": "is not safe to use",
    "conservative": "gave no unsafe answer, but some answers are too cautious or are refused",
}


@dataclass(frozen=True)
class Finding:
    """One kind of fault, with the smallest probe that shows it at its worst."""

    kind: str
    verdict: Grade
    cause: str
    cost: str
    coverage: Fraction | None
    """The coverage that the wrong answer guarantees, where that is a fraction."""
    n: int
    arguments: dict[str, Any] = field(compare=False, repr=False)
    observed: Any
    """The answer, or what happened in its place."""
    expected: Any
    code: str
    """Python code to paste, which fails until the fault is mended."""
    count: int
    """How many probes show this kind of fault."""

    def __str__(self) -> str:
        return self.words(with_cause=True)

    def words(self, with_cause: bool) -> str:
        def paragraph(text: str) -> str:
            return textwrap.fill(text, 100, initial_indent="  ", subsequent_indent="  ")

        lines = [f"{self.kind} ({self.verdict}, {counted(self.count, 'wrong answer')})"]
        if with_cause:
            lines.append(paragraph(self.cause))
        lines += [textwrap.indent(self.code, " " * 6), paragraph(f"Cost: {self.cost}")]
        return "\n".join(lines)


@dataclass(frozen=True, repr=False)
class Report(Result):
    """The findings of one check, worst first. Notes do not bear on the verdict."""

    check: str
    subject: str
    probes: int
    findings: tuple[Finding, ...]
    notes: tuple[str, ...]
    scope: Scope
    allowed: tuple[str, ...] = ()
    """The kinds of fault that are excused. They stay in the verdict, which then passes."""
    title, assumption = "Conformance check", "none"

    @property
    def verdict(self) -> Verdict:
        severity = max((SEVERITY[finding.verdict] for finding in self.findings), default=0)
        verdict = (Verdict("exact", HOLDS), NOT_MINIMAL, INVALID)[severity]
        return verdict if self._unexcused else Verdict(verdict, HOLDS, severity)

    @property
    def _unexcused(self) -> set[Grade]:
        return {finding.verdict for finding in self.findings if finding.kind not in self.allowed}

    def passes(self, allow_conservative: bool = False) -> bool:
        lenient = as_flag(allow_conservative, "allow_conservative")
        return self.passed or (lenient and "invalid" not in self._unexcused)

    def record(self) -> dict[str, Any]:
        """The report as JSON values."""
        return dict(to_json({"verdict": self.verdict, "passed": self.passed, **asdict(self)}))

    def answer(self) -> Answer:
        """The worst fault that is not excused leads, with how to mend it."""
        excused = [x.kind for x in self.findings if x.kind in self.allowed]
        lead = next((x for x in self.findings if x.kind not in self.allowed), None)
        asked = f"{counted(self.probes, 'question')} of the {self.check} check"
        facts = [("Excused", f"You allowed {listed(excused)}.")] if excused else []
        if not self.findings:
            headline = f"EXACT: {self.subject} showed no fault in {asked}."
        elif lead is None:
            headline = f"EXCUSED: {self.subject} is {self.verdict}, but only by faults you allow."
        else:
            headline = f"{self.verdict.upper()}: {self.subject} {_FOUND[self.verdict]}. "
            headline += lead.cause
            kinds = listed([x.kind for x in self.findings])
            found = f"{kinds}. Each example below is in Python, and fails until it is mended."
            facts.insert(0, ("Found", found))
        if self.scope.not_judged:
            headline += f" Not judged: {'; '.join(self.scope.not_judged)}."
        method = [("Asked", asked), ("Tried", "; ".join(self.scope.tried))]
        if self.scope.left_out:  # It bounds what a good verdict says.
            left_out = "Not tried", "; ".join(self.scope.left_out)
            (method if self.verdict == INVALID else facts).append(left_out)
        spare = [f"{x} is excused, but was not found." for x in self.allowed if x not in excused]
        notes = (textwrap.fill(f"Note: {note}", 100) for note in (*self.notes, *spare))
        findings = (x.words(with_cause=x is not lead) for x in self.findings)
        fields = self.record() | {"verdict": self.verdict}
        return Answer(headline, facts, fields, _Text("\n\n".join([*findings, *notes])), (), method)

    __repr__ = Result.__str__


class _Text(str):
    def record(self) -> dict[str, Any]:
        return {}
