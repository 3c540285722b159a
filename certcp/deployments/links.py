"""A link is one check in the chain from a calibration, through what ships, to production."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from certcp.deployments.remedies import LOG, Table, as_keys
from certcp.reports.answers import Answer, Fact, Record
from certcp.reports.premises import Doubt, Remedy
from certcp.reports.words import TO_DO
from certcp.results import Judgement
from certcp.verdicts import FAILS, HOLDS, INCONCLUSIVE, Verdict

HELD = Verdict("holds", HOLDS)
MISMATCH, REUSED = Verdict("mismatch", FAILS), Verdict("reused", FAILS)
OVERSIZED = Verdict("oversized", FAILS)


@dataclass(frozen=True)
class Link:
    name: str
    verdict: Verdict | None
    """None if it could not be checked."""
    said: str = ""
    """What it found, and what to do. A `part` goes on with its own headline."""
    facts: Sequence[Fact] = ()
    remedies: Sequence[Remedy] = ()
    gist: str = ""
    """A short sentence for a deployment that passes, if `words` are too many."""
    part: Judgement | None = None
    """The result that it stands for, if it has a report of its own."""
    table: Table = field(default=Table(LOG))
    """That of the file whose keys settle it."""
    doubt: Doubt | None = None
    """Its own, where it has no part."""

    @classmethod
    def in_doubt(cls, name: str, doubt: Doubt) -> "Link":
        words = f"{doubt.evidence} This is no pass until that is settled."
        return cls(name, INCONCLUSIVE, words, remedies=doubt.remedies, doubt=doubt)

    @property
    def doubts(self) -> Sequence[Doubt]:
        if self.part is not None:
            return self.part.doubts
        return [self.doubt] if self.doubt else []

    @property
    def holds(self) -> bool:
        return self.verdict is not None and self.verdict.status == HOLDS

    @property
    def stops(self) -> bool:
        """Whether it keeps the deployment from passing."""
        return self.verdict is not None and not self.holds

    @property
    def advice(self) -> list[Fact]:
        """Its own facts and remedies, without those of its part."""
        return [*self.facts, *((TO_DO, self.table.spell(x)) for x in self.remedies)]

    @cached_property
    def report(self) -> Answer:
        """Its headline has no verdict in front."""
        if self.part is None:
            return Answer(self.said, self.advice, {})
        own = self.part.report_with(self.table.spell)
        words = as_keys(own.headline.removeprefix(f"{str(self.part.verdict).upper()}: "))
        facts = [*((label, as_keys(text)) for label, text in own.facts), *self.advice]
        return own._replace(headline=f"{self.said} {words}".strip(), facts=facts)

    @cached_property
    def figures(self) -> Record:
        """The JSON of its part, which may take longer than the verdict did."""
        return self.report.record

    @property
    def words(self) -> str:
        """They follow the verdict, or "Not checked", and a colon."""
        return self.report.headline

    def record(self) -> Record:
        more = [] if self.part else [f"{label}: {text}" for label, text in self.report.facts]
        return {"name": self.name, "verdict": self.verdict, "words": " ".join([self.words, *more])}

    def __str__(self) -> str:
        return f"{self.verdict.upper() if self.verdict else 'Not checked'}: {self.words}"


def sentence(words: str) -> str:
    return words[:1].upper() + words[1:]
