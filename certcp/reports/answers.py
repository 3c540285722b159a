"""One result, for a person and as JSON."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, Protocol

from certcp.inputs.numbers import to_text
from certcp.reports.premises import Premise, Spell, in_short
from certcp.reports.words import ROWS_SHOWN, TO_DO, columns, labelled, summary

Record = dict[str, Any]
"""What ``--json`` prints. Rationals are strings."""

Fact = tuple[str, str]
"""A label, and what is said under it."""


class Details(Protocol):
    """What follows the facts. It may be long, so it is put into words only if it is shown."""

    @property
    def record(self) -> Callable[[], Record]: ...


class Listing(NamedTuple):
    """A result's many parts, such as its groups. Only those that are shown are put into words."""

    header: Sequence[str]
    parts: Sequence[Any]
    row: Callable[[Any], Sequence[str]]
    record: Callable[[], Record]

    def rows(self, most: int | None = None) -> list[Sequence[str]]:
        return list(map(self.row, self.parts[:most]))

    def __str__(self) -> str:
        return columns(self.header, self.rows(ROWS_SHOWN), len(self.parts))


class Answer(NamedTuple):
    headline: str
    """The verdict, with the promise or what broke it, in the user's own words."""
    facts: list[Fact]
    """The few lines that decide."""
    fields: Record
    listing: Details | None = None
    premises: Sequence[Premise] = ()
    method: Sequence[Fact] = ()
    """The statistician's lines, for ``--verbose`` and the foot of a page."""

    @property
    def record(self) -> Record:
        return self.fields | (self.listing.record() if self.listing else {})

    def details(self) -> str:
        """With each premise in full, and the method."""
        premises = [(x.state.capitalize(), x.words) for x in self.premises]
        blocks = {"Premises": premises, "Method": self.method}
        more = [f"{title}\n{labelled(facts)}" for title, facts in blocks.items() if facts]
        parts = [summary(self.headline, self.facts), str(self.listing or ""), *more]
        return "\n\n".join(filter(None, parts))

    def __str__(self) -> str:
        facts = [*self.facts, *in_short(self.premises)]
        return "\n\n".join(filter(None, [summary(self.headline, facts), str(self.listing or "")]))


def with_premises(answer: Answer, premises: Sequence[Premise], spell: Spell) -> Answer:
    """The answer with its premises. Doubts take the lead, and the finding becomes conditional."""
    doubts = [doubt for premise in premises for doubt in premise.doubts]
    fields = answer.fields | {
        "premises": [{"name": x.name, "state": x.state, "words": x.words} for x in premises],
        "doubts": [doubt.record() for doubt in doubts],
    }
    answer = answer._replace(fields=fields, premises=premises)
    if not doubts:
        return answer
    facts = []
    for place, doubt in enumerate(doubts):
        if place:
            facts.append(("Also in doubt", doubt.evidence))
        facts += [(TO_DO, spell(remedy)) for remedy in doubt.remedies]
    facts.append(("Apart from this", f"The report would say: {answer.headline}"))
    which = {1: "that is", 2: "both doubts are"}.get(len(doubts), f"all {len(doubts)} doubts are")
    headline = f"INCONCLUSIVE: {doubts[0].evidence} This is no pass until {which} settled."
    return answer._replace(headline=headline, facts=facts, method=[*answer.facts, *answer.method])


def level_record(alpha: Fraction, delta: Fraction | None) -> dict[str, str | None]:
    return {"alpha": to_text(alpha), "delta": None if delta is None else to_text(delta)}
