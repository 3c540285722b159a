"""The words in which a question was asked, so that its answer can use them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from certcp.errors import InputError, brief
from certcp.inputs.numbers import to_text
from certcp.reports.answers import Answer, Fact
from certcp.reports.words import percent

ROLE_OF = {
    "alpha": "alpha",
    "coverage": "alpha",
    "reliability": "alpha",
    "delta": "delta",
    "confidence": "delta",
    "order": "order",
    "failures": "order",
}
"""A word that is not its own role gives 1 - alpha, 1 - delta, or order - 1."""

_OF_RELIABILITY = {
    "calibration and new scores": "tested and new units",
    "calibration score": "measurement",
    "calibration set": "sample",
    "score": "measurement",
    "threshold": "limit",
    "case": "unit",
    "covered": "within limits",
    "cover less than": "give a reliability under",
    "coverage": "reliability",
    "Coverage": "Reliability",
    "Covered": "Within limits",
}
"""Conformal prediction's words, and what an engineer calls the same things."""
_CONFORMAL = re.compile(rf"\b(?:{'|'.join(_OF_RELIABILITY)})(?=s?\b)")


@dataclass(frozen=True)
class Wording:
    alpha: str = "alpha"
    delta: str = "delta"
    order: str = "order"

    @classmethod
    def of(cls, words: Iterable[str] | str) -> "Wording":
        chosen: dict[str, str] = {}
        for word in [words] if isinstance(words, str) else words:
            if word not in ROLE_OF or chosen.setdefault(ROLE_OF[word], word) != word:
                raise InputError(
                    f"the word {brief(word)} is unknown, or says what another does; choose from "
                    f"{', '.join(ROLE_OF)}"
                )
        return cls(**chosen)

    @property
    def of_reliability(self) -> bool:
        """Whether the question is about units that fail, and not about scores."""
        return self.alpha == "reliability" or self.order == "failures"

    def word(self, role: str) -> str:
        """Any other role is its own word."""
        return str(vars(self).get(role, role))

    def value(self, role: str, value: Any) -> Any:
        """alpha, delta or orders, as what the word names."""
        return value if self.word(role) == role else value - 1 if role == "order" else 1 - value

    def text(self, role: str, value: Fraction | int) -> str:
        """Exactly, and as an option would take it. A coverage or a confidence is a percentage."""
        own = Fraction(self.value(role, value))
        if role == "order" or self.word(role) == role:
            return to_text(own)
        hundredths = to_text(100 * own)
        return to_text(own) if "/" in hundredths or "e" in hundredths else f"{hundredths}%"

    def stated(self, **values: Fraction | int | None) -> str:
        """Such as ``coverage = 90%, delta = 0.05``. None is left out."""
        given = {role: value for role, value in values.items() if value is not None}
        return ", ".join(f"{self.word(x)} = {self.text(x, value)}" for x, value in given.items())

    def rate(self, alpha: Fraction) -> str:
        """Of units on test: ``95% reliability``, or ``a failure rate of 5%``."""
        if self.alpha == "alpha":
            return f"a failure rate of {percent(alpha)}"
        return f"{percent(1 - alpha)} {self.alpha}"

    def say(self, text: str) -> str:
        """certcp's own text, never a user's, in reliability's words if the question was in them."""
        if not self.of_reliability:
            return text
        words = _OF_RELIABILITY | ({"coverage": "coverage"} if self.alpha == "coverage" else {})
        return _CONFORMAL.sub(lambda found: words[found[0]], text)

    def said(self, answer: Answer) -> Answer:
        """`say` for all that a person reads of an answer."""

        def lines(facts: Sequence[Fact]) -> list[Fact]:
            return [(self.say(label), self.say(text)) for label, text in facts]

        return answer._replace(
            headline=self.say(answer.headline),
            facts=lines(answer.facts),
            method=lines(answer.method),
        )
