"""What an audit of sets or intervals says, for a person and as JSON."""

from dataclasses import dataclass, field

from certcp.inputs.label_sets import LabelSets
from certcp.reports.answers import Answer, Record, level_record
from certcp.reports.plots import Axes
from certcp.reports.words import counted
from certcp.scores.arithmetic import EXACT
from certcp.split.audit.bounds import Bound
from certcp.split.audit.findings import GroupFindings, RankFindings
from certcp.split.audit.group_words import group_answer
from certcp.split.audit.plots import plot_coverage, plot_groups
from certcp.split.audit.wording import (
    COLLECT,
    case_noun,
    covered_words,
    failure_text,
    finished,
    guarantee_facts,
    guarantee_method,
    promise,
    target_words,
    too_few,
)
from certcp.verdicts import BORDERLINE, CONSERVATIVE, HOLDS, INCONCLUSIVE, VALID


@dataclass(frozen=True, kw_only=True)
class PredictionAudit(RankFindings):
    """Sets or intervals against the calibration rows that they were made for."""

    parameters: int
    """How many thresholds calibration is taken to have set."""
    strict: bool = False
    bounds: tuple[Bound, ...] = field(repr=False, compare=False)

    @property
    def accept_rule(self) -> str:
        if isinstance(self.bounds[0].source, LabelSets):
            return "label in set"
        return "lower < y < upper" if self.strict else "lower <= y <= upper"

    def answer(self) -> Answer:
        record = _record(self, level_record(self.alpha, self.delta))
        covered = (
            f"The {_outputs(self)} cover {self.accepted:,} of {counted(self.n, case_noun(self))}"
        )
        if self.parameters == 1 and self.is_finite:
            covered += f", and must cover {self.required_rank:,}"
        reached = (
            f"{self.rank}, taking calibration to have set {counted(self.parameters, 'threshold')}"
        )
        method = [
            *guarantee_method(self, record),
            ("Required", f"rank k = {self.required_rank}"),
            ("Rank reached", reached),
        ]
        if self.arithmetic != EXACT:
            method.append(("Arithmetic", self.arithmetic))
        facts = [("Calibration", f"{covered}."), *guarantee_facts(self)]
        return finished(
            Answer(_headline(self), facts, record, method=method), self, self.accept_rule
        )

    def pictures(self) -> list[Axes]:
        return [plot_coverage(self), *([self.sizes.picture()] if self.sizes else [])]


class PredictionGroups(GroupFindings):
    """A `PredictionAudit` for each group, or for each part that shares alpha."""

    def answer(self) -> Answer:
        rule = next(iter(self.groups.values())).accept_rule
        remedy = "Calibrate each of them by itself."
        return finished(group_answer(self, _cells, _record, remedy), self, rule)

    def pictures(self) -> list[Axes]:
        return [plot_groups(self), *([self.sizes.picture()] if self.sizes else [])]


def _outputs(audit: PredictionAudit) -> str:
    return "sets" if isinstance(audit.bounds[0].source, LabelSets) else "intervals"


def _headline(audit: PredictionAudit) -> str:
    verdict, outputs, target = audit.verdict or VALID, _outputs(audit), target_words(audit)
    gap = abs(audit.required_rank - audit.rank)
    if verdict.status == HOLDS:
        kept = promise(audit, f"{covered_words(audit)} by their {outputs}")
        if verdict == CONSERVATIVE:
            kept += f". The {outputs} cover {gap:,} more than they must, by slack or by tied scores"
        return f"{verdict.upper()}: {kept}."
    if verdict == INCONCLUSIVE:
        return f"INCONCLUSIVE: a count cannot show {target} here; see the note. This is no pass."
    if not audit.is_finite:
        return f"{verdict.upper()}: {too_few(audit)}. {COLLECT}"
    if verdict == BORDERLINE:
        return (
            f"BORDERLINE: rounding decides whether the {outputs} can promise {target}. This is no "
            "pass. Widen them slightly, or save them with all their digits."
        )
    return (
        f"INVALID: the {outputs} are too narrow to promise {target}. Widen their threshold until "
        f"they cover {counted(gap, f'more calibration {case_noun(audit)}')}."
    )


def _cells(audit: PredictionAudit) -> dict[str, str]:
    short = audit.required_rank - audit.rank
    return {"Covered": f"{audit.accepted:,}", "Short by": f"{short:,}" if short > 0 else ""}


def _record(audit: PredictionAudit, levels: Record) -> Record:
    return {
        "verdict": audit.verdict,
        "n": audit.n,
        **levels,
        "accepted": audit.accepted,
        "rank": audit.rank,
        "required_rank": audit.required_rank,
        "parameters": audit.parameters,
        "min_size": audit.min_size,
        "coverage_lower": str(audit.coverage_lower),
        "failure_upper": failure_text(audit.n, audit.rank, audit.alpha),
        "arithmetic": audit.arithmetic,
    }
