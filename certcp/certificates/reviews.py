"""The checker's words as a report: its plain lines lead, and its exact statement is the method."""

from collections.abc import Sequence
from typing import Any

from certcp import checker
from certcp.reports.answers import Answer, Fact
from certcp.reports.words import TO_DO
from certcp.verdicts import CERTIFIED_FAILURE, INVALID, VALID, Verdict

_DOES_NOT_PASS = Verdict("does not pass", CERTIFIED_FAILURE)


def review(claim: dict[str, Any] | None, words: list[str], more: Sequence[Fact] = ()) -> Answer:
    """`claim` is None if it is false."""
    first, *rest = words
    if claim is None:
        verdict, headline = INVALID, first.replace("The claim", "the certificate's claim", 1)
    else:
        verdict = VALID if checker.passes(claim) else _DOES_NOT_PASS
        headline = f"the certificate proves that {rest.pop(0).removeprefix(checker.PROVED)}"
    facts, method = list[Fact](), list[Fact]()
    for line in rest:
        label, _, text = line.partition(": ")
        if line.startswith(checker.LABELS):
            # A rule such as score <= 3 keeps its case.
            facts.append((label, text if text.startswith("score") else text[0].upper() + text[1:]))
        else:
            method.append(("" if method else "Exactly", line))
    facts = sorted([*facts, *more], key=lambda fact: fact[0] == TO_DO)
    record = {"verdict": verdict, "claim": claim, "words": words}
    return Answer(f"{verdict.upper()}: {headline}", facts, record, method=method)
