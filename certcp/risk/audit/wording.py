"""What is promised of one threshold or candidate, and what was seen, in plain sentences."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

from certcp.inputs.numbers import to_text
from certcp.inputs.units import ALL, MEAN
from certcp.reports.answers import Fact
from certcp.reports.questions import Question
from certcp.reports.words import at_most, counted, how_sure, listed, percent, percent_of
from certcp.risk.corrections import BONFERRONI, FIXED_SEQUENCE, HOLM
from certcp.risk.flagging import OPPOSITE
from certcp.risk.metrics import ERROR, LOSS, NPV, Metric, Risk
from certcp.risk.prevalence import ByClass
from certcp.risk.units import UnitRule
from certcp.verdicts import BORDERLINE, HOLDS, Verdict

if TYPE_CHECKING:
    from certcp.risk.audit.report import RiskControl

_FALLBACK = "Whenever no {} is certified, you fall back on a rule that loses nothing."


def headline(end: RiskControl) -> str:
    is_named = end.deployed is not None or end.index is not None
    name = end.name_of(end.judged) if is_named else None
    claim = f"{how_sure(end.promise.delta)}, {promised(end, end.question, name)}"
    lacking = None if is_named else f"no {end.metric.candidate}"
    to_do = f"Deploy {name}." if end.deployed is None and is_named else advice(end)
    return " ".join(
        filter(None, [verdict_on(claim, end.finding, lacking), *meanings([end]), to_do])
    )


def verdict_on(claim: str, finding: Verdict, lacking: str | None, where: str = "") -> str:
    """`lacking` is what was sought and not found, if nothing is deployed."""
    if finding.status == HOLDS:
        lead = ""
    elif finding == BORDERLINE:
        lead = "rounding decides whether these rows support the promise that, "
    elif lacking:
        lead = f"{lacking} is certified for the promise that, "
    else:
        lead = "these rows do not support the promise that, "
    return f"{finding.upper()}: {where}{lead}{claim}."


def advice(end: RiskControl) -> str:
    """What to do about a result that is no pass."""
    if end.finding.status == HOLDS:
        return ""
    if end.finding == BORDERLINE:
        return "State the arithmetic that production uses."
    if end.index is not None:
        return f"Deploy {end.name_of(end.index)}, which is certified."
    if end.rows_needed is not None:
        size, name = counted(end.rows_needed, "row"), end.name_of(end.closest)
        return f"Try a fresh sample: at the rates seen, about {size} would certify {name}."
    for metric, _, evidence in end.risks:
        if metric.is_monotone and not evidence.count(end.closest):
            return f"It needs a sample with some {end.cases_of(metric)}."
    if len(end.candidates) == 1 or end.is_sequence:
        return f"It needs another {end.metric.candidate}, a better model or an easier target."
    return "It needs a better model or an easier target."


def promised(end: RiskControl, question: Question | None, name: str | None) -> str:
    """What will hold of new cases under the candidate of this name, but for its chance."""
    clauses, said = [], []
    for metric, promise, _ in end.risks:
        rule = "" if name is None else _rule(end, metric, question, name)
        clauses.append(_clause(metric, promise.alpha, end.units, "" if rule in said else rule))
        said.append(rule)
    return ", and ".join(clauses)


def _rule(end: RiskControl, metric: Metric, question: Question | None, name: str) -> str:
    if end.flagging is None:
        return f" {'with' if metric is LOSS else 'at'} the {metric.candidate} {name}"
    column = str(question.columns.get("score", "score")) if question else "score"
    sign = OPPOSITE[end.flagging.sign] if metric is NPV else end.flagging.sign
    return f" at {'score' if column.isdigit() else column} {sign} {name}"


def _clause(metric: Metric, alpha: Fraction, units: UnitRule | None, rule: str) -> str:
    limit = target(metric, alpha)
    if not metric.subject:
        whose = "cases" if units is None else "units"
        return f"the {metric.words} over new {whose} will be {limit}{rule}"
    subject, outcome = metric.subject.format(rule=rule), metric.outcome.format(rule=rule)
    if units is not None and units.among is not None:
        subject += " that count"
    if units is None or units.cover == MEAN:
        return f"{limit} of the {subject} will be {outcome}"
    which = "all" if (units.cover == ALL) == metric.is_gain else "one or more"
    if units.among is not None and metric.is_monotone:
        return f"in {limit} of all units, {which} of the {subject} will be {outcome}"
    return f"in {limit} of the units with {subject}, {which} of those will be {outcome}"


def target(metric: Metric, alpha: Fraction) -> str:
    level = metric.target(alpha)
    return f"{metric.side} {to_text(level) if metric is LOSS else percent(level)}"


def meanings(ends: Sequence[RiskControl]) -> list[str]:
    """Sentences on units and on the prevalence, where the promise itself does not say it all."""
    found = []
    for end in ends:
        if (units := end.units) is not None:
            is_said = units.cover != MEAN and units.among is None and end.metric.subject
            found += [] if is_said else [units.words(x.metric) for x in end.risks]
    shares = {x.flagging.prevalence for x in ends if x.flagging}
    if shares := set(filter(None, shares)):
        share = percent(*shares) if len(shares) == 1 else "each group's stated share"
        kind = "answered rightly" if ends[0].metric is ERROR else "positive"
        found.append(f"This assumes that {share} of new cases are {kind}.")
    return list(dict.fromkeys(found))


def facts(end: RiskControl) -> list[Fact]:
    found = [("Seen", seen(end, end.question))]
    if end.cost is not None:
        found.append(("Cost", _cost(end.cost)))
    if end.deployed is not None and end and end.index not in (None, end.deployed):
        found.append(("Also certified", f"You could deploy {end.name_of(end.index)} as well."))
    return [*found, *provisos([end]), *(("Note", note) for note in end.notes)]


def seen(end: RiskControl, question: Question | None) -> str:
    """Of the candidate that is judged; and if it fails though it looks good enough, why."""
    j, words = end.judged, listed([_seen(end, risk) for risk in end.risks])
    name = _rule(end, end.metric, question, end.name_of(j)).lstrip()
    name = name[0].upper() + name[1:]
    if end.deployed is None and end.index is None and len(end.candidates) > 1:
        name += ", the first to be tried" if end.is_sequence else ", which came closest"
    words = f"{name}, {words}."
    looks_good = all(x.count(j) and x.rate(j) <= own.alpha for _, own, x in end.risks)
    if end.finding.status == HOLDS or end.finding == BORDERLINE or not looks_good:
        return words
    if end.is_sequence and j != end.closest:
        stop = end.name_of(end.closest)
        return f"{words} It was never tested, since the fixed order of tests stopped at {stop}."
    return f"{words} That is too little evidence to rule out luck."


def _seen(end: RiskControl, risk: Risk) -> str:
    metric, _, evidence = risk
    if not (size := evidence.count(end.judged)):
        return f"there were no {end.cases_of(metric)}"
    cases, shown = f"{size:,} {end.cases_of(metric)}", rate_seen(risk, end.judged)
    if isinstance(evidence, ByClass):
        return f"the {metric.words} was {shown} on {cases}, once weighed by class"
    if end.units is not None or not metric.subject:
        return f"the {metric.words} was {shown} over {cases}"
    return f"{shown} of the {cases} were {metric.outcome.format(rule='')}"


def rate_seen(risk: Risk, j: int) -> str:
    metric, promise, evidence = risk
    rate = metric.target(evidence.rate(j))
    if metric is LOSS:
        return at_most(rate, 4)
    return percent_of(*rate.as_integer_ratio(), beside=metric.target(promise.alpha))


def _cost(cost: dict[str, float]) -> str:
    if "abstentions" in cost:
        return abstaining(cost["abstentions"])
    done = [f"flags {_share(cost['flagged'])} of the rows"]
    if cost["recall"] is not None and cost["fpr"] is not None:
        done.append(f"misses {_share(1 - cost['recall'])} of the positives")
        done.append(f"flags {_share(cost['fpr'])} of the negatives")
    return f"It {listed(done)}."


def abstaining(share: float) -> str:
    return f"It abstains on {_share(share)} of the rows."


def _share(share: float) -> str:
    return percent_of(round(share * 10**9), 10**9)


def provisos(ends: Sequence[RiskControl]) -> list[Fact]:
    """What the promise rests on, beyond the premises that every guarantee has."""
    found = []
    for end in ends:
        if end.correction in (HOLM, BONFERRONI, FIXED_SEQUENCE):
            tried = counted(len(end.candidates), end.metric.candidate)
            order = ", and their order," if end.correction == FIXED_SEQUENCE else ""
            found.append(f"The list of {tried}{order} was fixed before these rows were seen.")
        if end.metric is LOSS:
            found.append(f"No loss can exceed {to_text(end.promise.bound)}.")
        if end.promise.delta is None:
            found.append(_FALLBACK.format(end.metric.candidate))
        if end.flagging is not None and not end.flagging.is_exact and end.overruled is None:
            found.append(f"Production compares scores in {end.flagging.arithmetic}.")
    return [("Provided", " ".join(dict.fromkeys(found)))] if found else []
