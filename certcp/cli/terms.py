"""Levels, orders and limits as options, in the words of conformal prediction or of handbooks."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import click

from certcp.cli.options import gathered, read_counts, read_levels
from certcp.errors import InputError
from certcp.inputs.levels import complement, level
from certcp.inputs.numbers import Number, count
from certcp.split.guarantees import ACCEPT_RULES, TWO_SIDED, UPPER, sides
from certcp.split.wording import ROLE_OF, Wording

_HELP = {
    "alpha": "The share that may be missed, such as 0.1, in place of --coverage.",
    "coverage": "The share of new cases that must be covered, such as 90%.",
    "reliability": "The share of units that must not fail; needs --confidence.",
    "delta": "The chance that the promise fails, such as 0.05, in place of --confidence.",
    "confidence": "How sure the promise must be, such as 95%.",
    "order": "Which score is the limit, counted from its own end.",
    "failures": "How many units may fail the test: one less than --order.",
}


@dataclass(frozen=True)
class Terms:
    """What was typed for each role, in whichever word."""

    texts: dict[str, str]
    wording: Wording
    limit: str | None

    @classmethod
    def read(cls, typed: dict[str, str | None]) -> "Terms":
        given = {word: text for word, text in typed.items() if text is not None}
        limit, ends = given.pop("limit", None), given.pop("sides", None)
        for word in given:
            if len(same := [f"--{x}" for x in given if ROLE_OF[x] == ROLE_OF[word]]) > 1:
                raise InputError(f"{' and '.join(same)} say the same thing; give exactly one")
        if limit and ends and int(ends) != sides(limit):
            raise InputError(f"--limit {limit} and --sides {ends} disagree; give one")
        limit = TWO_SIDED if ends == "2" else limit or (ends and UPPER)
        if limit == TWO_SIDED and "failures" in given:
            raise InputError("two limits have no count of failures; give --order, for each side")
        return cls({ROLE_OF[x]: text for x, text in given.items()}, Wording.of(given), limit)

    @property
    def kind(self) -> str:
        """Of limit."""
        return self.limit or UPPER

    @property
    def levels(self) -> tuple[Fraction, Fraction | None]:
        if (alpha := self.level("alpha")) is None:
            raise InputError("give exactly one of --alpha and --coverage, such as --alpha 0.1")
        self.require_confidence()
        return alpha, self.level("delta")

    def require_confidence(self) -> None:
        """A reliability is always shown with a confidence. On average, far fewer cases would do."""
        if self.wording.alpha == "reliability" and "delta" not in self.texts:
            raise InputError(
                "--reliability needs a confidence, such as --confidence 95%; for coverage on "
                "average, give --coverage in its place"
            )

    def level(self, role: str) -> Fraction | None:
        return self._level(role, self.texts[role]) if role in self.texts else None

    def axis(self, role: str) -> list[Fraction] | None:
        """A list of levels."""
        if role not in self.texts:
            return None
        return [self._level(role, x) for x in read_levels(self.texts[role])]

    @property
    def order(self) -> int | None:
        if "order" not in self.texts:
            return None
        shift = self.wording.order == "failures"
        return count(self.texts["order"], self.wording.order, 1 - shift) + shift

    @property
    def orders(self) -> range | list[int] | None:
        if "order" not in self.texts:
            return None
        listed = read_counts(self.texts["order"], self.wording.order)
        if self.wording.order == "order":
            return listed
        if isinstance(listed, range):
            return range(listed.start + 1, listed.stop + 1, listed.step)
        return [failures + 1 for failures in listed]

    def _level(self, role: str, value: Number) -> Fraction:
        word = self.wording.word(role)
        return level(value, word) if word == role else complement(value, word)


def terms_options(*names: str, helps: dict[str, str] | None = None) -> Callable[[Any], Any]:
    """The options for these of the roles and `limit`, which reach the command as `terms`.

    `helps` gives other texts for some words, and leaves out those that it gives none.
    """
    texts = _HELP | (helps or {})
    words = [word for word, role in ROLE_OF.items() if role in names and texts[word]]
    options = [
        click.option(f"--{x}", metavar="COUNT" if ROLE_OF[x] == "order" else "LEVEL", help=texts[x])
        for x in words
    ]
    if "limit" in names:
        words += ["limit", "sides"]
        options += [
            click.option(
                "--limit",
                type=click.Choice(list(ACCEPT_RULES)),
                help="Values must stay under it, over it, or between two. [default: upper]",
            ),
            click.option("--sides", type=click.Choice(["1", "2"]), help="2 for two-sided limits."),
        ]
    return gathered("terms", lambda **typed: Terms.read(typed), *options, keywords=words)
