"""The premises of a verdict, and the doubts that withhold one."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from certcp.inputs.options import flag
from certcp.reports.words import listed

CHECKED, DECLARED, ASSUMED, DOUBTED = "checked", "declared", "assumed", "doubted"

RULE, VALUES, INDEPENDENCE, SAMPLE, FIXED, EXCHANGEABILITY = (
    "rule",
    "values",
    "independence",
    "sample",
    "fixed",
    "exchangeability",
)
STATEMENTS = {
    RULE: "The rule that was judged is the one that is deployed",
    VALUES: "The values are the real ones",
    INDEPENDENCE: "Each row is its own case",
    SAMPLE: "The rows are one sample, like the cases to come",
    FIXED: "The model and the rule were fixed before these rows were seen",
    EXCHANGEABILITY: "New cases are drawn just as these were",
}
_FAULTS = {
    RULE: "a misread rule",
    VALUES: "altered values",
    INDEPENDENCE: "linked rows",
    SAMPLE: "a mixed sample",
    FIXED: "a rule tuned on these rows",
    EXCHANGEABILITY: "a change in the cases",
}
"""What would break each premise."""


class Remedy(NamedTuple):
    """If the condition holds, give these options; or with none, follow the `advice`."""

    condition: str
    options: Mapping[str, Any] = {}
    advice: str = ""

    def words(self, as_keywords: bool) -> str:
        spelt = map(_keyword if as_keywords else _arguments, self.options, self.options.values())
        given = (", " if as_keywords else " ").join(spelt)
        return f"If {self.condition}, {self.advice or 'pass'}{' ' if given else ''}{given}"


Spell = Callable[[Remedy], str]
"""Puts a remedy in the terms of the place where it is to be followed."""


@dataclass(frozen=True)
class Doubt:
    """A sign that a premise is broken. It only withholds a verdict, so floats may raise it."""

    premise: str
    evidence: str
    """A sentence."""
    remedies: Sequence[Remedy]
    other: Mapping[str, Any] | Callable[[], Any] | None = field(default=None, compare=False)
    """The other reading: options to add, or what judges it. Its status must differ."""
    of_failures: bool = True
    """Whether it may withhold a failure too, which takes another reading."""
    regardless: bool = False
    """Whether it stays whatever the status, because no verdict would mean anything."""
    refuses: bool = False
    """Whether the input cannot even be read until it is settled. Its evidence is then an error."""

    def remedy(self, as_keywords: bool = False) -> str:
        return "\n".join(x.words(as_keywords) for x in self.remedies)

    def record(self) -> dict[str, Any]:
        remedies = [{"if": x.condition, "options": dict(x.options)} for x in self.remedies]
        words = {"premise": self.premise, "evidence": self.evidence, "remedy": self.remedy()}
        return words | {"remedies": remedies}


@dataclass(frozen=True)
class Premise:
    """Its `state` is "checked", "declared", "assumed" or "doubted", and `reason` says how."""

    name: str
    state: str
    reason: str = ""
    doubts: Sequence[Doubt] = ()
    statement: str = ""
    """What it says here, if the usual words do not fit."""

    @property
    def claim(self) -> str:
        return self.statement or STATEMENTS[self.name]

    @property
    def words(self) -> str:
        return self.claim + (f": {self.reason}." if self.reason else ".")


def in_short(premises: Sequence[Premise]) -> list[tuple[str, str]]:
    """A line for each state, in place of one for each premise. Doubts have their own lines."""
    lines = []
    if sought := [_FAULTS[x.name] for x in premises if x.state == CHECKED]:
        lines.append(
            ("Checked", f"No sign of {listed(sought, 'or')} that would change the verdict.")
        )
    if declared := [x.words for x in premises if x.state == DECLARED]:
        lines.append(("Declared", " ".join(declared)))
    if assumed := [f"{x.claim}." for x in premises if x.state == ASSUMED]:
        lines.append(("Assumed", " ".join(assumed)))
    return lines


def _arguments(name: str, value: Any) -> str:
    if value is True:
        return flag(name)
    values = value if isinstance(value, list | tuple) else [value]
    texts = [str(x) for x in values]
    return " ".join(f"{flag(name)}{'=' if x[:1] == '-' else ' '}{shlex.quote(x)}" for x in texts)


def _keyword(name: str, value: Any) -> str:
    return f"{name}={value!r}"
