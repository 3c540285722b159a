"""What a holdout test says, for a person and as JSON."""

from fractions import Fraction
from typing import Any

from certcp.errors import brief
from certcp.exact.real import Real
from certcp.inputs.numbers import to_text
from certcp.reports.answers import Answer, Listing, Record
from certcp.reports.plots import Axes
from certcp.reports.words import ASSUMPTIONS, at_least, at_most
from certcp.results import Result
from certcp.split.audit.findings import HoldoutFindings, ranked_tests
from certcp.split.audit.plots import plot_groups

_MEANINGS = {
    "consistent": "the coverage seen is no lower than this calibration can explain.",
    "borderline": "rounding decides whether enough cases are covered. This is no pass.",
    "inconsistent": "fewer cases are covered than this calibration can explain.",
}


class Holdout(HoldoutFindings, Result):
    """The coverage seen in production, tested against a calibration."""

    title = "Conformal holdout test"

    def answer(self) -> Answer:
        record, size = _record(self), to_text(self.share)
        facts = [
            ("Seen", f"{self.covered} of {self.total} covered ({self.covered / self.total:.4f})")
        ]
        if self.most_covered is not None:
            facts.append(("Arithmetic", f"that is the fewest; another covers {self.most_covered}"))
        if self.n is not None and self.rank is not None and self.p_value is not None:
            mean = Fraction(self.rank, self.n + 1)
            law = f"rank k = {self.rank} of n = {self.n}, which covers at least {at_least(mean)}"
            chance = f"p {_chance(self.p_value)} for so few (Beta-binomial); alarm at {size}"
            facts += [("Calibration", f"{law} on average"), ("Test", chance)]
            if self.covered > mean * self.total:
                facts.append(
                    ("Note", "Coverage above that is never an alarm: tied scores raise it.")
                )
        confidence = f"at confidence {to_text(1 - self.significance)} (Clopper-Pearson)"
        facts.append(("True coverage", f"{' to '.join(record['interval'])}, {confidence}"))
        listing = None
        if self.groups:
            share = sum((group.significance for group in self.groups.values()), Fraction(0))
            words = f"{len(self.groups)} are tested, with {to_text(share)} shared among them."
            if self.n is not None:
                words += (
                    " One calibration for all promises nothing within a group, so one that fails"
                )
                words += " may need its own."
            facts.append(("Groups", words))
            listing = Listing(
                ["Group", "Verdict", "Covered", "p", "True coverage"],
                ranked_tests(self),
                _row,
                lambda: {"groups": {str(name): _record(x) for name, x in self.groups.items()}},
            )
        facts.append(("Assumes", f"{ASSUMPTIONS['exchangeable']}; the interval needs i.i.d. cases"))
        return Answer(_headline(self), facts, {**record, "assumption": "exchangeable"}, listing)

    def pictures(self) -> list[Axes]:
        return [plot_groups(self)]


def _headline(test: HoldoutFindings) -> str:
    failing = [pair for pair in ranked_tests(test) if pair[1].verdict == "inconsistent"]
    if not failing:
        return f"{test.verdict.upper()}: {_MEANINGS[test.verdict]}"
    name, worst = failing[0]
    return (
        f"INCONSISTENT: too few cases are covered in {len(failing)} of {len(test.groups)} groups; "
        f"{brief(str(name))} has {worst.covered} of {worst.total}."
    )


def _row(group: tuple[Any, HoldoutFindings]) -> list[str]:
    name, test = group
    seen, interval = f"{test.covered} of {test.total}", " to ".join(_interval(test))
    chance = "" if test.p_value is None else _chance(test.p_value).removeprefix("= ")
    return [str(name), test.verdict, seen, chance, interval]


def _chance(p_value: Real) -> str:
    return "> 0.999" if p_value > Fraction(999, 1000) else f"= {at_most(p_value)}"


def _record(test: HoldoutFindings) -> Record:
    return {
        "verdict": test.verdict,
        "covered": test.covered,
        "most_covered": test.covered if test.most_covered is None else test.most_covered,
        "total": test.total,
        "n": test.n,
        "rank": test.rank,
        "significance": to_text(test.significance),
        "p_value": None if test.p_value is None else at_most(test.p_value, 12),
        "interval": _interval(test),
    }


def _interval(test: HoldoutFindings) -> list[str]:
    lower, upper = test.interval
    return [at_least(lower), at_most(upper)]
