"""What an audit says, for a person and as JSON. The verdict leads."""

import math
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from certcp.inputs.numbers import nearest_float, to_text
from certcp.reports.answers import Answer, Fact, Record, level_record
from certcp.reports.plots import Axes
from certcp.reports.words import counted, level_words, percent
from certcp.results import Judgement
from certcp.scores.arithmetic import EXACT
from certcp.scores.derived import Derived
from certcp.split.audit.ends import End, have_two_scores
from certcp.split.audit.findings import AuditFindings, GroupFindings, ranked
from certcp.split.audit.group_words import group_answer
from certcp.split.audit.headlines import SAME_SCALE, headline_of, is_off_scale, shown, texts
from certcp.split.audit.plots import plot_coverage, plot_groups, plot_scores
from certcp.split.audit.wording import (
    case_noun,
    failure_text,
    finished,
    guarantee_facts,
    guarantee_method,
)
from certcp.split.guarantees import assumption
from certcp.verdicts import CONSERVATIVE, INCONCLUSIVE, VALID, Verdict


class Audit(AuditFindings):
    """One threshold against one set of scores."""

    def answer(self) -> Answer:
        record = _record(self, level_record(self.alpha, self.delta))
        facts = [("Calibration", _evidence(self)), *guarantee_facts(self)]
        if self.recipes:
            facts.append(("Likely cause", f"It matches this recipe: {'; or '.join(self.recipes)}."))
        method = [*guarantee_method(self, record), *_method(self)]
        answer = Answer(headline_of(self), facts, record, method=method)
        return finished(answer, self, self.accept_rule)

    def pictures(self) -> list[Axes]:
        return [plot_scores(self), plot_coverage(self)]


class GroupAudit(GroupFindings):
    """An audit for each group."""

    def answer(self) -> Answer:
        remedy = "Deploy the thresholds in the table."
        if any(x.is_finite and is_off_scale(x) for x in self.groups.values()):
            doubt = "A threshold and its scores look like different scales."
            remedy = f"{doubt} {SAME_SCALE} {remedy.lower()}"
        answer = group_answer(self, _group_cells, _record, remedy)
        example, named = ranked(self)[0][1], Counter(x.arithmetic for x in self.groups.values())
        if self.verdict and (set(named) != {EXACT} or isinstance(example.ends[0].scores, Derived)):
            shares = (f"{name} ({x} of {len(self.groups)})" for name, x in named.items())
            arithmetic = "Arithmetic", "; ".join(shares if len(named) > 1 else named)
            answer = answer._replace(method=[*answer.method, arithmetic])
        rules = dict.fromkeys(group.accept_rule for group in self.groups.values())
        return finished(answer, self, " and ".join(rules) if self.families else example.accept_rule)

    def pictures(self) -> list[Axes]:
        return [plot_groups(self)]


class JointAudit(GroupAudit):
    """An audit for each of several parts that share alpha, so that they hold together.

    The parts are in `groups`. The thresholds here have one entry for each, in that order.
    """

    @property
    def required_threshold(self) -> tuple[Any, ...]:
        return tuple(part.required_threshold for part in self.groups.values())

    @property
    def safe_threshold(self) -> tuple[Any, ...]:
        return tuple(part.safe_threshold for part in self.groups.values())


@dataclass(frozen=True, kw_only=True)
class Inconclusive(Judgement):
    """No one rank describes the model, or its threshold cannot be seen. This is never a pass."""

    reason: str
    holds: str
    """What is known to hold instead."""
    alpha: Fraction
    delta: Fraction | None
    n: int | None = None
    required_rank: int | None = None
    accepted: None = None
    finding: Verdict = INCONCLUSIVE

    @property
    def assumption(self) -> str:
        return assumption(self.delta)

    def answer(self) -> Answer:
        record = {
            "verdict": self.verdict,
            "n": self.n,
            **level_record(self.alpha, self.delta),
            "accepted": None,
            "required_rank": self.required_rank,
            "reason": self.reason,
            "holds": self.holds,
        }
        facts, method = (
            [("What holds", self.holds)],
            [("Inputs", level_words(self.alpha, self.delta))],
        )
        headline = (
            f"INCONCLUSIVE: {self.reason}. So {percent(1 - self.alpha)} coverage is not shown."
        )
        return Answer(headline, facts, record, method=method)


def _arithmetic_words(audit: AuditFindings) -> str:
    if audit.verdict not in (VALID, CONSERVATIVE):
        return audit.arithmetic
    if audit.arithmetic == EXACT:
        return f"{EXACT}; the guarantee holds in floating point too"
    return f"{audit.arithmetic}; in {EXACT} it just misses one score, which costs no coverage"


def _evidence(audit: AuditFindings) -> str:
    cases = counted(audit.n, case_noun(audit))
    if audit.verdict is None:
        return f"{cases}."
    words = f"The threshold covers {audit.accepted:,} of {cases}"
    if len(audit.ends) == 1 and audit.is_finite:
        return f"{words}, and must cover {audit.required_rank:,}."
    return f"{words}."


def _method(audit: AuditFindings) -> list[Fact]:
    k = audit.required_rank
    order = ", counted from the largest score" if audit.ends[-1].sign < 0 else ""
    where = f"k = {k} ranks apart" if len(audit.ends) > 1 else f"rank k = {k}{order}"
    method = [("Required", f"{shown(audit, audit.required_threshold)}, {where}")]
    if audit.verdict:
        method.append(("Deployed", f"{shown(audit, audit.threshold)}, {_rank_words(audit)}"))
        if audit.arithmetic != EXACT or isinstance(audit.ends[0].scores, Derived):
            method.append(("Arithmetic", _arithmetic_words(audit)))
    if audit.verdict == CONSERVATIVE:
        method.append(("Wider by", _excess_words(audit)))
    if have_two_scores(audit.ends):
        method.append(("Two ends", "each has its own score, and the ranks that they reject add up"))
    return method


def _group_cells(audit: AuditFindings) -> dict[str, str]:
    """A group's own columns, by heading."""
    deploy = {"To deploy": shown(audit, audit.safe_threshold)}
    return {"Deployed": shown(audit, audit.threshold), **deploy} if audit.verdict else deploy


def _record(audit: AuditFindings, levels: Record) -> Record:
    def spelt(value: Any) -> str | list[str]:
        ends = texts(audit, value)
        return ends if len(ends) > 1 else ends[0]

    required, safe = spelt(audit.required_threshold), audit.safe_threshold
    return {
        "verdict": audit.verdict,
        "n": audit.n,
        **levels,
        "threshold": spelt(audit.threshold),
        "accepted": audit.accepted,
        "rank": audit.rank,
        "ranks": list(audit.ranks),
        "interpolated": audit.interpolated,
        "required_rank": audit.required_rank,
        "required_threshold": required,
        "safe_threshold": required if safe is audit.required_threshold else spelt(safe),
        "excess": to_text(audit.excess),
        "min_size": audit.min_size,
        "coverage_lower": str(audit.coverage_lower),
        "failure_upper": failure_text(audit.n, audit.rank, audit.alpha),
        "arithmetic": audit.arithmetic,
        "recipes": list(audit.recipes),
    }


def _rank_words(audit: AuditFindings) -> str:
    first, last = audit.ranks
    if len(audit.ends) > 1:
        return f"whose ends are {first if first == last else f'{first} to {last}'} ranks apart"
    if audit.interpolated:
        return f"between ranks {first} and {first + 1}"
    return f"rank {first}" if first == last else f"tied over ranks {first} to {last}"


def _excess_words(audit: AuditFindings) -> str:
    if audit.excess == math.inf:
        return "an infinite amount"
    heights = map(End.height, audit.ends, audit.per_end(audit.required_threshold))
    required, excess = sum(heights, Fraction(0)), nearest_float(audit.excess)
    share = f" ({excess / nearest_float(required):.2%})" if 1e-300 < required < 1e300 else ""
    spare = audit.ranks[1] - audit.required_rank
    return f"{excess:.6g}{share}, and {spare} {'rank' if spare == 1 else 'ranks'}"
