"""The words in which a question was asked, so that its answer can use them."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from certcp.errors import InputError, brief
from certcp.inputs.numbers import to_text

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

    def word(self, role: str) -> str:
        """Any other role is its own word."""
        return str(vars(self).get(role, role))

    def value(self, role: str, value: Any) -> Any:
        """alpha, delta or orders, as what the word names."""
        return value if self.word(role) == role else value - 1 if role == "order" else 1 - value

    def text(self, role: str, value: Fraction | int) -> str:
        own = Fraction(self.value(role, value))
        return percent(own) if role != "order" and self.word(role) != role else to_text(own)

    def stated(self, **values: Fraction | int | None) -> str:
        """Such as ``coverage = 90%, delta = 0.05``. None is left out."""
        given = {role: value for role, value in values.items() if value is not None}
        return ", ".join(f"{self.word(x)} = {self.text(x, value)}" for x, value in given.items())


def percent(share: Fraction) -> str:
    """Exactly the share: a percentage, unless that would not be a plain decimal."""
    text = to_text(100 * share)
    return to_text(share) if "/" in text or "e" in text else f"{text}%"
