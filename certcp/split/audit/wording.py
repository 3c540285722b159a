"""What the reports of all audits share: their promise, their guarantees and their terms."""

from fractions import Fraction
from functools import lru_cache

from certcp.reports.answers import Answer, Fact, Record
from certcp.reports.sizes import with_sizes
from certcp.reports.words import (
    ASSUMPTIONS,
    at_least,
    at_most,
    how_sure,
    level_words,
    percent,
    percent_at_least,
    percent_at_most,
)
from certcp.split.audit.findings import GroupFindings, RankFindings, failure_bound
from certcp.verdicts import HOLDS, INCONCLUSIVE, VALID

Findings = RankFindings | GroupFindings
COLLECT = "Collect more, or promise less."


def case_noun(audit: Findings) -> str:
    return "case" if audit.cover is None else "unit"


def covered_words(audit: Findings) -> str:
    """What happens to a case that is covered."""
    rows = {None: "", "all": " in all their rows", "any": " in at least one of their rows"}
    return f"be covered{rows[audit.cover]}"


def promise(audit: Findings, event: str) -> str:
    share = f"at least {percent(1 - audit.alpha)} of new {case_noun(audit)}s"
    return f"{how_sure(audit.delta)}, {share} will {event}"


def target_words(audit: Findings) -> str:
    words = f"{percent(1 - audit.alpha)} coverage"
    return words if audit.delta is None else f"{words} {how_sure(audit.delta)}"


def too_few(audit: RankFindings) -> str:
    """Where only a rule that leaves nothing out would do."""
    needed = f"at least {audit.min_size:,}" if audit.min_size else "over 10^15"
    return f"{target_words(audit)} takes {needed} calibration {case_noun(audit)}s, not {audit.n:,}"


def reached(audit: RankFindings) -> str:
    """The coverage that the deployment can promise, on average or at its confidence."""
    at_delta = audit.coverage_at_delta_lower
    return percent_at_least(audit.coverage_lower if at_delta is None else at_delta, 1 - audit.alpha)


def guarantee_facts(audit: RankFindings) -> list[Fact]:
    """What the headline's promise leaves unsaid."""
    facts, verdict = [], audit.verdict or VALID
    if verdict not in (VALID, INCONCLUSIVE):
        most = f"{reached(audit)} coverage, {how_sure(audit.delta)}"
        facts.append(("As deployed", f"It can promise {most}."))
    if verdict.status == HOLDS and audit.delta is None and audit.failure_upper > Fraction(1, 20):
        share, target = percent_at_most(audit.failure_upper), percent(1 - audit.alpha)
        words = f"That is an average: up to {share} of calibrations of this size cover less than"
        facts.append(("Caution", f"{words} {target}. To limit that chance, ask for a confidence."))
    return facts


def guarantee_method(audit: RankFindings, record: Record) -> list[Fact]:
    """The coverage at delta goes into the record too."""
    n, rank, target = audit.n, audit.rank, percent(1 - audit.alpha)
    mean = f"at least {rank}/{n + 1} ({at_least(audit.coverage_lower)}) on average"
    under = (
        f"at most {at_most(audit.failure_upper)} of i.i.d. calibration sets cover under {target}"
    )
    method = [("Coverage", mean), ("Under target", under)]
    if audit.delta and (floor := audit.coverage_at_delta_lower) is not None:
        record["coverage_at_delta_lower"] = text = at_least(floor, 12)
        least = at_least(Fraction(text))
        method.append(("At delta", f"{percent(1 - audit.delta)} of them cover at least {least}"))
    if audit.verdict == INCONCLUSIVE:
        method = [("Coverage", f"if the note does not apply, {mean}")]
    return [("Inputs", f"n = {n}, {level_words(audit.alpha, audit.delta)}"), *method]


@lru_cache(4096)
def failure_text(n: int, rank: int, alpha: Fraction) -> str:
    """Many groups share a size and a rank."""
    return at_most(failure_bound(n, rank, alpha), 12)


def finished(answer: Answer, audit: Findings, rule: str) -> Answer:
    """With the sizes, the notes and the terms."""
    answer = with_sizes(answer, audit.sizes, "Calibration")
    terms = {"accept_rule": rule, "assumption": audit.assumption, "notes": list(audit.notes)}
    facts = [*answer.facts, *(("Note", note) for note in audit.notes)]
    method = [*answer.method, ("Assumes", ASSUMPTIONS[audit.assumption])]
    is_usual = "<=" in rule or rule == "label in set"
    (method if is_usual else facts).append(("Accept rule", rule))
    return answer._replace(facts=facts, fields=answer.fields | terms, method=method)
