"""What one deployment comes to, link by link."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from certcp.deployments.links import Link, sentence
from certcp.inputs.numbers import to_text
from certcp.reports.answers import Answer, Fact, Record
from certcp.reports.pages import Section
from certcp.reports.plots import Axes
from certcp.reports.premises import CHECKED, DOUBTED, EXCHANGEABILITY, RULE, Doubt, Premise
from certcp.reports.questions import Question, restated
from certcp.reports.words import TO_DO, listed, percent
from certcp.results import Certified, Judgement, Result
from certcp.verdicts import FAILS, INCONCLUSIVE, Verdict

_AT_STAKE = {"issued": RULE, "monitor": EXCHANGEABILITY, "shift": EXCHANGEABILITY}
_CONFIRMED = {
    RULE: "production issued what it gives, row by row",
    EXCHANGEABILITY: "the log shows no fall of coverage at any level, beyond the tolerance",
}
_REFUTED = {RULE: "production issued something else", EXCHANGEABILITY: "the log speaks against it"}
_ABOUT = {
    "issued": "what production issued",
    "overlap": "calibration rows in the log",
    "monitor": "coverage in production",
    "shift": "a shift in the scores",
    "log": "the log",
}
"""What each link looks at, where its name does not say."""
_IN_FULL = "In full", "--verbose prints every figure, and a pack has them in report.json."


class Text(NamedTuple):
    """What follows the facts on a terminal, with all that JSON has besides."""

    text: str
    record: Callable[[], Record]

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, eq=False)
class Deployment(Result):
    """The `audit` of what ships, and the `links` that tie it to production and to its limits."""

    audit: Judgement
    links: Sequence[Link]
    significance: Fraction = Fraction(0)
    """Of all the tests of its log together; 0 if it has no log."""
    title = "Conformal deployment"

    @property
    def checks(self) -> dict[str, Verdict | None]:
        """The verdict of each link, by name. It is None for one that could not be checked."""
        return {link.name: link.verdict for link in self.links}

    @property
    def parts(self) -> dict[str, Judgement]:
        """The results behind the links that have one: the audit, the monitor and the shift."""
        return {link.name: link.part for link in self.links if link.part is not None}

    @property
    def verdict(self) -> Verdict:
        return self._decisive.verdict or INCONCLUSIVE

    @property
    def words(self) -> str:
        """Its promise, or what broke it, to follow the verdict and a colon."""
        return self._decisive.words

    @property
    def question(self) -> Question | None:
        return self.audit.question

    @property
    def doubts(self) -> list[Doubt]:
        return [doubt for link in self.links for doubt in link.doubts]

    @property
    def premises(self) -> Sequence[Premise]:
        """The audit's, as the log leaves them."""
        return [self._after_log(premise) for premise in self.audit.premises]

    def answer(self) -> Answer:
        return self._answer

    def in_brief(self) -> Answer:
        """For a list of many: one that passes shows only what was asked and how it fares."""
        if not self.passed:
            return self._answer
        facts = [*_asked(self.audit), *self._log()[:1], *self._in_production()]
        return Answer(str(self._decisive), facts, {})

    def pictures(self) -> list[Axes]:
        """Of the parts that do not pass; or if the others decide, of all."""
        stopping = [x.part for x in self.links if x.part is not None and x.stops]
        return [ax for part in stopping or self.parts.values() for ax in part.pictures()]

    def sections(self, among_others: bool = False) -> list[Section]:
        """A further table of groups has a section of its own.

        Among others, one that passes has one picture, and a line of method for each check.
        """
        answer = self._answer._replace(listing=self._decisive.report.listing)
        if among_others and self.passed:
            if len(self.links) > 1:
                answer = answer._replace(method=[*map(_check, self.links), _IN_FULL])
            return [Section(None, answer, self.parts.get("monitor", self.audit).pictures()[:1])]
        sections = [Section(None, answer, self.pictures())]
        for link in self.links:
            if link is not self._decisive and getattr(link.part, "groups", None):
                title = f"{_ABOUT.get(link.name, 'the calibration')}, by group"
                table = Answer(sentence(link.words), [], {}, link.report.listing)
                sections.append(Section(title, table, []))
        return sections

    def rows(self) -> list[Record]:
        """One for each link."""
        return [link.record() for link in self.links]

    def certificate(self) -> Certified | None:
        """The audit's, unless it would tell of a pass that another link has taken away."""
        return self.audit.certificate() if self.audit.status == self.status else None

    @property
    def _decisive(self) -> Link:
        """Of links with one status the first, since later ones often follow from it."""
        stopping = [link for link in self.links if link.stops]
        failing = [x for x in stopping if x.verdict is not None and x.verdict.status == FAILS]
        return (failing or stopping or [self._audited])[0]

    @property
    def _audited(self) -> Link:
        return next(link for link in self.links if link.part is self.audit)

    @cached_property
    def _answer(self) -> Answer:
        decisive, own = self._decisive, self._decisive.report
        more = [*self._log(), *self._in_production()] if self.passed else self._other_faults()
        facts = [*own.facts, *more]
        if decisive.part is None:
            facts += [*_asked(self.audit), *self._log()[:1]]
        listing = Text(str(own.listing or ""), self._record_of_parts)
        method = [fact for fact in self._method() if fact not in facts]
        return Answer(str(decisive), facts, self._fields(), listing, self.premises, method)

    def _log(self) -> list[Fact]:
        if not self.significance or "monitor" not in self.parts:
            return []
        (_, data), *rest = _asked(self.parts["monitor"])
        return [("Log", data), *rest]

    def _in_production(self) -> Iterator[Fact]:
        others = [link for link in self.links if link is not self._audited]
        yield from (("In production", sentence(x.words)) for x in others if x.name == "monitor")
        held = [x.gist or sentence(x.words) for x in others if x.holds and x.name != "monitor"]
        if held:
            yield "Also", " ".join(held)
        skipped = [link for link in others if link.verdict is None]
        for why in dict.fromkeys(link.words for link in skipped):
            which = listed([_ABOUT[link.name] for link in skipped if link.words == why])
            yield "Not checked", f"{sentence(which)}: {why}"

    def _other_faults(self) -> Iterator[Fact]:
        """With what to do about each, so that one round of work can settle them all."""
        for link in self.links:
            if link.stops and link is not self._decisive:
                yield "Also", str(link)
                yield from link.advice
                for place, doubt in enumerate(() if link.part is None else link.part.doubts):
                    if place:
                        yield "Also in doubt", doubt.evidence
                    yield from ((TO_DO, link.table.spell(x)) for x in doubt.remedies)

    def _method(self) -> Iterator[Fact]:
        for link in self.links:
            if len(self.links) > 1:
                yield _check(link)
            if link is not self._decisive:
                yield from link.report.facts
            yield from link.report.method
        if "monitor" in self.parts and self.significance:
            question = self.parts["monitor"].question
            words = f"at most {percent(self.significance)}, however often the file is run"
            is_kept = question and question.fields.get("state")
            yield "Any false alarm", words if is_kept else f"{words} on the whole log"

    def _after_log(self, premise: Premise) -> Premise:
        doubts = [x for x in self.doubts if x.premise == premise.name]
        if doubts or not self.significance:
            return replace(premise, state=DOUBTED, reason="", doubts=doubts) if doubts else premise
        links = [x for x in self.links if _AT_STAKE.get(x.name) == premise.name]
        if any(link.verdict is not None and link.verdict.status == FAILS for link in links):
            return Premise(premise.name, DOUBTED, _REFUTED[premise.name])
        if links and all(link.holds for link in links):
            return Premise(premise.name, CHECKED, _CONFIRMED[premise.name])
        return premise

    def _fields(self) -> Record:
        record = self._audited.report.fields | {
            "verdict": self.verdict,
            "premises": [
                {"name": x.name, "state": x.state, "words": x.words} for x in self.premises
            ],
            "doubts": [doubt.record() for doubt in self.doubts],
            "checks": self.rows(),
        }
        if self.significance:
            record["significance"] = to_text(self.significance)
        return record

    def _record_of_parts(self) -> Record:
        """The audit's keys stay where a deployment with no other link has them."""
        listing = self._audited.report.listing
        others = (x for x in self.links if x.part is not None and x is not self._audited)
        return (listing.record() if listing else {}) | {x.name: x.figures for x in others}


def _check(link: Link) -> Fact:
    return f"Check: {link.name}", str(link)


def _asked(part: Judgement) -> list[Fact]:
    return restated(Answer("", [], {}), part.question).facts
