"""What a check found."""

import textwrap
from dataclasses import asdict, dataclass, field
from fractions import Fraction
from typing import Any

from certcp.exact.numbers import as_flag
from certcp.testing.model import SEVERITY, Verdict
from certcp.testing.values import to_json

_MEANINGS = {
    "exact": "every answer is right",
    "conservative": "no answer loses coverage, but some are too wide or refused",
    "invalid": "some answers lose coverage or cannot be used",
}


@dataclass(frozen=True)
class Finding:
    """One kind of fault, with the smallest probe that shows it at its worst."""

    kind: str
    verdict: Verdict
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
        def paragraph(text: str) -> str:
            return textwrap.fill(text, 100, initial_indent="  ", subsequent_indent="  ")

        probes = "1 probe" if self.count == 1 else f"{self.count} probes"
        return "\n".join(
            [
                f"{self.kind} ({self.verdict}, {probes})",
                paragraph(self.cause),
                textwrap.indent(self.code, " " * 6),
                paragraph(f"Cost: {self.cost}"),
            ]
        )


@dataclass(frozen=True, repr=False)
class Report:
    """The findings of one check, worst first. Notes do not bear on the verdict."""

    check: str
    subject: str
    probes: int
    findings: tuple[Finding, ...]
    notes: tuple[str, ...]

    @property
    def verdict(self) -> Verdict:
        verdicts: list[Verdict] = ["exact", *(finding.verdict for finding in self.findings)]
        return max(verdicts, key=SEVERITY.__getitem__)

    def passes(self, allow_conservative: bool = False) -> bool:
        return SEVERITY[self.verdict] <= as_flag(allow_conservative, "allow_conservative")

    def __bool__(self) -> bool:
        """So that ``assert check_threshold(fn)`` can fail."""
        return self.passes()

    def record(self) -> dict[str, Any]:
        """The report as JSON values."""
        return dict(to_json({"verdict": self.verdict, **asdict(self)}))

    def __repr__(self) -> str:
        headline = f"{self.subject} is {self.verdict}: {_MEANINGS[self.verdict]}"
        return "\n\n".join(
            [
                f"{headline} ({self.check}, {self.probes} probes).",
                *map(str, self.findings),
                *(textwrap.fill(f"Note: {note}", 100) for note in self.notes),
            ]
        )
