"""What a holdout test says, for a person and as JSON."""

from fractions import Fraction
from typing import Any

from certcp.audit.holdout import Holdout
from certcp.errors import brief
from certcp.exact.numbers import to_text
from certcp.reports.answers import Answer, Listing, Record
from certcp.reports.words import ASSUMPTIONS, at_least, at_most

_MEANINGS = {
    "consistent": "the coverage seen is no lower than this calibration can explain.",
    "borderline": "rounding decides whether enough cases are covered. This is no pass.",
    "inconsistent": "fewer cases are covered than this calibration can explain.",
}


def holdout_answer(test: Holdout) -> Answer:
    record, size = _record(test), to_text(test.share)
    facts = [("Seen", f"{test.covered} of {test.total} covered ({test.covered / test.total:.4f})")]
    if test.most_covered is not None:
        facts.append(("Arithmetic", f"that is the fewest; another covers {test.most_covered}"))
    if test.n is not None and test.rank is not None and test.p_value is not None:
        mean = Fraction(test.rank, test.n + 1)
        law = f"rank k = {test.rank} of n = {test.n}, which covers at least {at_least(mean)}"
        chance = f"p = {at_most(test.p_value)} for so few (Beta-binomial); alarm at {size}"
        facts += [("Calibration", f"{law} on average"), ("Test", chance)]
        if test.covered > mean * test.total:
            facts.append(("Note", "Coverage above that is never an alarm: tied scores raise it."))
    confidence = f"at confidence {to_text(1 - test.significance)} (Clopper-Pearson)"
    facts.append(("True coverage", f"{' to '.join(record['interval'])}, {confidence}"))
    listing = None
    if test.groups:
        share = sum((group.significance for group in test.groups.values()), Fraction(0))
        words = f"{len(test.groups)} are tested, with {to_text(share)} shared among them."
        if test.n is not None:
            words += " One calibration for all promises nothing within a group, so one that fails"
            words += " may need its own."
        facts.append(("Groups", words))
        listing = Listing(
            ["Group", "Verdict", "Covered", "p", "True coverage"],
            ranked_tests(test),
            _row,
            lambda: {"groups": {str(name): _record(x) for name, x in test.groups.items()}},
        )
    facts.append(("Assumes", f"{ASSUMPTIONS['exchangeable']}; the interval needs i.i.d. cases"))
    return Answer(_headline(test), facts, {**record, "assumption": "exchangeable"}, listing)


def _headline(test: Holdout) -> str:
    failing = [pair for pair in ranked_tests(test) if pair[1].verdict == "inconsistent"]
    if not failing:
        return f"{test.verdict.upper()}: {_MEANINGS[test.verdict]}"
    name, worst = failing[0]
    return (
        f"INCONSISTENT: too few cases are covered in {len(failing)} of {len(test.groups)} groups; "
        f"{brief(str(name))} has {worst.covered} of {worst.total}."
    )


def ranked_tests(test: Holdout) -> list[tuple[Any, Holdout]]:
    """The groups, worst first: by verdict, then by the coverage seen."""
    return sorted(test.groups.items(), key=lambda x: (x[1].passed, x[1].covered / x[1].total))


def _row(group: tuple[Any, Holdout]) -> list[str]:
    name, test = group
    seen, interval = f"{test.covered} of {test.total}", " to ".join(_interval(test))
    chance = "" if test.p_value is None else at_most(test.p_value)
    return [str(name), test.verdict, seen, chance, interval]


def _record(test: Holdout) -> Record:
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


def _interval(test: Holdout) -> list[str]:
    lower, upper = test.interval
    return [at_least(lower), at_most(upper)]
