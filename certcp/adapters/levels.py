"""The result for a method that no one rank describes: the level of coverage that does hold."""

from dataclasses import dataclass, field
from fractions import Fraction

from certcp.reports.answers import Answer, level_record
from certcp.reports.sizes import Sizes, with_sizes
from certcp.reports.words import how_sure, level_words, percent, percent_at_least
from certcp.results import Judgement
from certcp.verdicts import FAILS, HOLDS, Verdict


@dataclass(frozen=True, kw_only=True)
class LevelAudit(Judgement):
    """A smoothed or cross-conformal model, checked against the exact method on the rows of X."""

    finding: Verdict
    reason: str
    holds: str
    n: int
    alpha: Fraction
    delta: Fraction | None
    coverage_lower: Fraction
    """On average over calibration sets."""
    assumption: str
    advice: str
    """What to do if it does not pass."""
    proviso: str = ""
    """The end of the promise's sentence."""
    required_rank: int | None = None
    accepted: int | None = None
    notes: tuple[str, ...] = ()
    sizes: Sizes | None = field(default=None, repr=False, compare=False)

    def answer(self) -> Answer:
        least = percent_at_least(self.coverage_lower, 1 - self.alpha)
        sure = f"Its method guarantees {least} coverage, {how_sure(None)}."
        facts = [("Guarantee", sure if self.coverage_lower else "It has none.")]
        facts += [("Note", note) for note in self.notes]
        method = [
            ("Inputs", f"n = {self.n}, {level_words(self.alpha, self.delta)}"),
            ("Finding", self.reason),
            ("What holds", self.holds),
            ("Assumes", self.assumption),
        ]
        names = "accepted", "required_rank", "reason", "holds", "assumption", "notes"
        record = {
            "verdict": self.verdict,
            "n": self.n,
            **level_record(self.alpha, self.delta),
            "coverage_lower": str(self.coverage_lower),
            **{name: getattr(self, name) for name in names},
        }
        answer = Answer(self._headline(), facts, record, method=method)
        return with_sizes(answer, self.sizes, "Guarantee")

    def _headline(self) -> str:
        word, target, sure = self.finding.upper(), percent(1 - self.alpha), how_sure(self.delta)
        if self.finding.status == HOLDS:
            return f"{word}: {sure}, at least {target} of new cases will be covered{self.proviso}."
        target += " coverage" if self.delta is None else f" coverage {sure}"
        fault = "cannot promise" if self.finding.status == FAILS else "is not shown to give"
        return f"{word}: the model {fault} {target}, since {self.reason}. {self.advice}"
