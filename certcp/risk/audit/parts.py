"""A result for each group, and the single thresholds that any result is made of."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

from certcp import certificates
from certcp.inputs.numbers import to_text
from certcp.reports.answers import Answer, Listing, Record
from certcp.reports.plots import Axes
from certcp.reports.words import counted, how_sure, printable
from certcp.results import Certified, Judgement
from certcp.risk.audit import method, wording
from certcp.risk.audit.pairs import RiskPair, advice, in_order, offered, worst_of
from certcp.risk.audit.report import CERTIFIED, UNCERTIFIED, RiskControl
from certcp.verdicts import HOLDS, VALID, Verdict

_PICTURED, _NOTED = 4, 6


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class RiskGroups(Judgement):
    """A result for each group, in `groups`. They share delta, unless each was to have it whole."""

    groups: Mapping[Any, RiskControl | RiskPair]
    delta: Fraction | None
    delta_each: bool = False
    notes: tuple[str, ...] = ()
    title = "Risk control"

    @property
    def finding(self) -> Verdict:
        return worst_of(*self.groups.values())

    @property
    def assumption(self) -> str:
        return "i.i.d." if self.delta else "exchangeable"

    @property
    def safe_threshold(self) -> dict[Any, Any]:
        return {name: own.safe_threshold for name, own in self.groups.items()}

    @cached_property
    def _ranked(self) -> list[Any]:
        """The names of the groups, the worst first."""
        return sorted(self.groups, key=lambda x: self.groups[x].finding.severity, reverse=True)

    def answer(self) -> Answer:
        ends, size = ends_of(self), sum(x.n for x in self.groups.values())
        facts = [*wording.provisos(ends), *(("Note", note) for note in self.notes)]
        for name in self._ranked[:_NOTED]:
            facts += [
                ("Note", f"{name}: {x}") for end in ends_of(self.groups[name]) for x in end.notes
            ]
        inputs = f"n = {size}, {method.level(self.delta)}"
        if self.delta is not None:
            inputs += " for each group" if self.delta_each else ", in equal shares for the groups"
        lines = [("Inputs", inputs), *(("Test", x) for x in dict.fromkeys(map(method.test, ends)))]
        if way := ends[0].flagging:
            lines.append(("Flags", f"score {way.sign} threshold"))
        record: Record = {"verdict": self.finding, "delta": self.delta and to_text(self.delta)}
        record |= {"each": self.delta_each, "assumption": self.assumption}
        return Answer(self._headline(), facts, record, self._listing(), method=lines)

    def _headline(self) -> str:
        size, name = len(self.groups), self._ranked[0]
        worst_one, noun = self.groups[name], ends_of(self)[0].metric.candidate
        if isinstance(worst_one, RiskPair):
            noun = "pair of thresholds"
        scope = f" in each of {counted(size, 'group')} taken alone,"
        if self.delta and not self.delta_each and size > 1:
            scope = f" for all {size:,} groups at once, in each group"
        is_named = self.finding != UNCERTIFIED
        promises = {self._promised(own, is_named) for own in self.groups.values()}
        promised = promises.pop() if len(promises) == 1 else "the target in the table will be met"
        where = to_do = ""
        if short := sum(own.finding.status != HOLDS for own in self.groups.values()):
            where = f"in {short:,} of {counted(size, 'group')}, "
            to_do = advice(worst_one)
            to_do = f"For {name}, {to_do[0].lower()}{to_do[1:]}"
        elif self.finding == CERTIFIED:
            to_do = f"Deploy each group's {noun} from the table."
        lacking = None if is_named else f"no {noun}"
        claim = f"{how_sure(self.delta)}{scope} {promised}"
        verdict = wording.verdict_on(claim, self.finding, lacking, where)
        return " ".join(filter(None, [verdict, *wording.meanings(ends_of(self)), to_do]))

    def _promised(self, part: RiskControl | RiskPair, is_named: bool) -> str:
        """In words that are the same for all groups that have one target."""
        found, ends = [], in_order(part)
        sides = ["lower ", "upper "] if len(ends) > 1 else [""]
        for end, side in zip(ends, sides, strict=True):
            name = "in the table" if end.flagging is None else f"the group's {side}threshold"
            if self._share_a_rule:
                name = end.name_of(end.judged)
            found.append(wording.promised(end, self.question, name if is_named else None))
        return ", and ".join(found)

    @cached_property
    def _share_a_rule(self) -> bool:
        rules = set(map(_deployed, self.groups.values()))
        return len(rules) == 1 and all(rules)

    def _listing(self) -> Listing:
        parts = self.groups.values()
        columns: dict[str, Callable[[RiskControl | RiskPair], str]] = {
            "verdict": lambda own: own.finding,
            "rows": lambda own: f"{own.n:,}",
        }
        if len(set(map(_targets, parts))) > 1:
            columns["target"] = _targets
        if any(own.threshold is not None for own in parts):
            columns["deployed"] = _deployed
        columns["seen on these rows"] = _seen
        if any(map(_to_deploy, parts)):
            columns["to deploy"] = _to_deploy

        def row(name: Any) -> list[str]:
            return [str(name), *(cell(self.groups[name]) for cell in columns.values())]

        def groups() -> Record:
            return {"groups": {str(name): own.record() for name, own in self.groups.items()}}

        return Listing(["group", *columns], self._ranked, row, groups)

    def _claim(self) -> Certified | None:
        return certificates.risk_control(self)

    def pictures(self) -> list[Axes]:
        """Those of the groups that fare worst."""
        found = []
        for name in self._ranked[:_PICTURED]:
            for ax in self.groups[name].pictures():
                ax.set_title(f"{printable(str(name))[:24]}: {ax.get_title()}", parse_math=False)
                found.append(ax)
        return found


AnyRisk = RiskControl | RiskPair | RiskGroups


def ends_of(result: AnyRisk) -> list[RiskControl]:
    """The result of each single threshold or candidate."""
    if isinstance(result, RiskGroups):
        return [end for own in result.groups.values() for end in ends_of(own)]
    return [result.flagged, result.cleared] if isinstance(result, RiskPair) else [result]


def _deployed(part: RiskControl | RiskPair) -> str:
    return ":".join(x.name_of(x.deployed) for x in in_order(part) if x.deployed is not None)


def _to_deploy(part: RiskControl | RiskPair) -> str:
    return "" if part.finding == VALID else offered(part)


def _targets(part: RiskControl | RiskPair) -> str:
    risks = (risk for end in ends_of(part) for risk in end.risks)
    return ", ".join(f"{x.words} {wording.target(x, own.alpha)}" for x, own, _ in risks)


def _seen(part: RiskControl | RiskPair) -> str:
    found = []
    for end in ends_of(part):
        j = end.judged
        for risk in end.risks:
            if size := risk.evidence.count(j):
                found.append(f"{risk.metric.words} {wording.rate_seen(risk, j)} of {size:,}")
            else:
                found.append(f"no {end.cases_of(risk.metric)}")
        if end.finding == UNCERTIFIED:
            found[-1] += f" at {end.name_of(j)}"
    return ", ".join(found)
