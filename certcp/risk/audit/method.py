"""The statistician's lines about one threshold or candidate: its tests, levels and bounds."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING

from certcp.inputs.numbers import to_text
from certcp.reports.answers import Fact
from certcp.reports.words import at_least, at_most, counted
from certcp.risk.corrections import HELD_OUT
from certcp.risk.metrics import Risk
from certcp.risk.prevalence import ByClass
from certcp.risk.ratios import Ratios

if TYPE_CHECKING:
    from certcp.risk.audit.report import RiskControl

_CORRECTIONS = {
    "holm": "Holm's correction over {}, fixed in advance",
    "bonferroni": "Bonferroni's correction over {}, fixed in advance",
    "fixed_sequence": "{} in an order that was fixed in advance, until one fails",
    "monotone": "the loss is monotone, so the choice of a candidate needs no correction",
    "held_out": "one threshold, taken to have been fixed before these rows were seen",
    "any_float": "corrected for all 2^64 floats, so it does not matter how it was picked",
}


def lines(end: RiskControl) -> list[Fact]:
    size = f"n = {end.n}" if end.units is None else f"{end.n} rows in {end.units.units.size} units"
    goals = " and ".join(x.metric.goal(x.promise.alpha) for x in end.risks)
    found = [("Inputs", f"{size}, {goals}, {level(end.promise.delta)}"), ("Test", test(end))]
    if end.flagging:
        found.append(("Flags", f"score {end.flagging.sign} threshold"))
    safe = end.index
    if end.deployed is not None:
        found.append(("Deployed", _tested(end, end.deployed)))
    if not end and end.closest != end.deployed and (end.is_sequence or safe is None):
        found.append(("Stops at" if end.is_sequence else "Closest", _tested(end, end.closest)))
    if safe is None and not end:
        found.append(("Needed", _least_needed(end)))
    elif safe is not None and safe != end.deployed:
        found.append(("Certified", _tested(end, safe)))
    if bounds := _bounds(end):
        found.append(("Proved", bounds))
    return found


def level(delta: Fraction | None) -> str:
    return "in expectation" if delta is None else f"delta = {to_text(delta)}"


def test(end: RiskControl) -> str:
    words = _CORRECTIONS[end.correction].format(counted(len(end.candidates), "candidate"))
    if any(isinstance(risk.evidence, ByClass) for risk in end.risks):
        return f"a binomial bound for each class; {words}"
    return f"{end.promise.test} test; {words}" if end.promise.delta else words


def _tested(end: RiskControl, j: int) -> str:
    return f"{end.name_of(j)}: " + "; ".join(_one_risk(end, x, j) for x in end.risks)


def _one_risk(end: RiskControl, risk: Risk, j: int) -> str:
    (metric, promise, evidence), each = risk, end.each
    if not (cases := evidence.count(j)):
        return f"there are no {end.cases_of(metric)}"
    shown = (at_least if metric.is_gain else at_most)(metric.target(evidence.rate(j)))
    words = f"{metric.words} {shown} on {cases:,} {end.cases_of(metric)}"
    if each.delta is None or isinstance(evidence, ByClass | Ratios):
        return words
    p = evidence.p_value(j, replace(each, alpha=promise.alpha, test=promise.test))
    size = "> 0.999" if p > Fraction(999, 1000) else f"= {at_most(p, 3)}"
    return f"{words}; p {size}, against {at_least(each.delta, 3)}"


def _least_needed(end: RiskControl) -> str:
    if isinstance(end.evidence, ByClass):
        return "rows of both classes count"
    if isinstance(end.evidence, Ratios):
        return "it is the number of units that counts"
    least = "over 10^15" if end.min_size is None else f"{end.min_size:,}"
    return f"{least} {end.cases} even with no loss at all"


def _bounds(end: RiskControl) -> str:
    pairs = zip(end.risks, end.proved, strict=True)
    if not (proved := [(risk, bound) for risk, bound in pairs if bound is not None]):
        return ""
    words = " and ".join(x.metric.goal(x.metric.target(bound)) for x, bound in proved)
    words += f" at {end.name_of(end.judged)}"
    if end.is_picked_in_order:
        return f"{words}, which was picked to just meet that"
    if end.is_fixed or any(isinstance(x.evidence, Ratios) for x in end.risks):
        return words
    if end.is_ordered or end.correction == HELD_OUT:
        return f"{words}, if that was fixed before these rows were seen"
    words += ", by a bound that holds for all the candidates at once"
    if end and any(x.metric.target(bound) > x.promise.alpha for x, bound in proved):
        words += "; the test proves the target itself"
    return words
