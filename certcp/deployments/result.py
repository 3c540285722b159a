"""What a file of deployments comes to."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from certcp.deployments.chain_result import Deployment, Text
from certcp.deployments.links import sentence
from certcp.errors import brief
from certcp.reports.answers import Answer, Fact, Listing, Record
from certcp.reports.pages import Section
from certcp.reports.premises import ASSUMED, DECLARED, STATEMENTS, in_short
from certcp.reports.words import listed, printable, summary
from certcp.results import Result
from certcp.verdicts import Verdict

HEADER = "Deployment", "Finding"
_NAMED = 3


@dataclass(frozen=True)
class Deployments(Result):
    """The result of each deployment, by name. The verdict is the worst of theirs."""

    deployments: Mapping[str, Result]
    chains: Mapping[str, Deployment]
    """The same, in the file's terms. One with no log and no limit is a chain of one link."""
    title = "Conformal deployments"

    @property
    def verdict(self) -> Verdict:
        return max((x.verdict for x in self.chains.values()), key=lambda x: x.severity)

    def ranked(self) -> list[tuple[str, Deployment]]:
        """Those that do not pass come first, and the worst of them leads."""
        stopped = [pair for pair in self.chains.items() if not pair[1]]
        stopped.sort(key=lambda pair: pair[1].verdict.severity, reverse=True)
        return [*stopped, *(pair for pair in self.chains.items() if pair[1])]

    def table(self) -> list[tuple[str, str]]:
        """Each deployment's name and finding, as they are ranked."""
        return [
            (name, f"{'Passes' if x else 'DOES NOT PASS'}. {sentence(x.words)}")
            for name, x in self.ranked()
        ]

    def rows(self) -> list[Record]:
        """One for each deployment, in the file's order."""
        return [
            {"deployment": name, "verdict": x.verdict, "finding": sentence(x.words)}
            for name, x in self.chains.items()
        ]

    def answer(self) -> Answer:
        """The worst deployment's report is the file's own, and the others follow it."""
        (name, first), *others = ranked = self.ranked()
        own, fields = first.answer(), {"verdict": self.verdict}
        if not others:
            facts = [("Deployment", name), *own.facts]
            listing = Text(str(own.listing), self._record)
            return own._replace(facts=facts, fields=fields, listing=listing)
        shown = ranked if first else others
        blocks = [] if first else [str(own.listing)]
        blocks += [f"[{printable(name)}] {x.in_brief()}" for name, x in shown]
        if resting := list(self._resting()):
            blocks.append(summary("What the passes rest on", resting))
        return Answer(
            self.headline,
            [] if first else [*own.facts, *in_short(own.premises)],
            fields,
            Text("\n\n".join(filter(None, blocks)), self._record),
            method=[fact for name, x in ranked for fact in _in_full(name, x.answer())],
        )

    @property
    def headline(self) -> str:
        (name, first), *others = self.ranked()
        word, count = self.verdict.upper(), len(self.chains)
        if not others:
            return first.answer().headline
        if first:
            return f"{word}: all {count} deployments pass. Each one's promise is below."
        stopped = sum(not x for x in self.chains.values())
        lead = f"{stopped} of {count} deployments do not pass, and the worst is {brief(name)}"
        if stopped == 1:
            lead = f"1 of {count} deployments does not pass, and that is {brief(name)}"
        return f"{word}: {lead}. {sentence(first.words)}"

    def findings(self) -> list[str]:
        """For a pack's README."""
        lines = [f"[{name}] {x.answer().headline}" for name, x in self.ranked()]
        return lines if len(lines) > 1 else []

    def certified_parts(self) -> Iterator[tuple[str, str, Result, Record]]:
        """Each result that may have a certificate, with its name for files and for a reader."""
        for number, (name, chain) in enumerate(self.chains.items(), 1):
            stem = "-".join([str(number), *re.findall("[A-Za-z0-9]+", name[:40])])
            for link in chain.links:
                if link.part is not None:
                    own = f"{stem}.{link.name}" if len(chain.links) > 1 else stem
                    yield own, f"[{name}] {link.name}", link.part, link.figures

    def sections(self) -> list[Section]:
        """The page must not open with a pass while another deployment fails."""
        sections, is_alone = [], len(self.chains) == 1
        if not is_alone:
            table, fields = Listing(HEADER, self.table(), list, dict), {"verdict": self.verdict}
            sections.append(Section(None, Answer(self.headline, [], fields, table), []))
        for name, chain in self.ranked():
            for own in chain.sections(among_others=not is_alone):
                sections.append(own._replace(title=f"{name}: {own.title}" if own.title else name))
        return sections

    def _resting(self) -> Iterator[Fact]:
        """The premises of the deployments that pass, where no data could check them."""
        passing = {name: x.premises for name, x in self.chains.items() if x}
        for state in (DECLARED, ASSUMED):
            for premise, statement in STATEMENTS.items():
                names = [
                    brief(name)
                    for name, own in passing.items()
                    if any((x.name, x.state) == (premise, state) for x in own)
                ]
                if names and len(names) == len(passing):
                    yield state.capitalize(), f"{statement}."
                elif names:
                    more = [f"{len(names) - _NAMED} more"] if names[_NAMED:] else []
                    yield state.capitalize(), f"{statement}, for {listed(names[:_NAMED] + more)}."

    def _record(self) -> Record:
        return {"deployments": {name: x.report().record for name, x in self.deployments.items()}}


def _in_full(name: str, answer: Answer) -> list[Fact]:
    premises = [(x.state.capitalize(), x.words) for x in answer.premises]
    return [("DEPLOYMENT", name), *answer.facts, *premises, *answer.method]
