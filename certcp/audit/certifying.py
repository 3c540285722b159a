"""A certificate for an audit, bound to its scores by a digest."""

from fractions import Fraction
from typing import Any

from certcp import checker
from certcp.audit.ends import have_two_scores
from certcp.audit.results import Audit, GroupAudit
from certcp.audit.thresholds import judge
from certcp.certificates.documents import Certificate, issue, refusals
from certcp.certificates.spelling import score_texts
from certcp.errors import InputError, LimitError
from certcp.exact.numbers import extended, to_text

MAX_SCORES = 2 * 10**6


def certify_audit(audit: Audit | GroupAudit) -> tuple[Certificate, bytes]:
    """The audit's certificate, and the file of scores that the checker needs beside it.

    A borderline threshold is certified as invalid: it falls short, whatever the reason. With no
    deployed threshold, the required one is certified.
    """
    if not isinstance(audit, Audit | GroupAudit):
        raise InputError(f"a result of type {type(audit).__name__} has no certificate")
    if audit.n > MAX_SCORES:
        raise LimitError(
            f"{audit.n:,} scores are past the limit of {MAX_SCORES:,} for a certificate"
        )
    if isinstance(audit, Audit):
        kind, example, (fields, texts) = "audit", audit, _part(audit)
        lines = ["score", *texts]
    else:
        kind, example = "group_audit", next(iter(audit.groups.values()))
        fields, lines = {"groups": []}, ["group,score"]
        for place, (name, group) in enumerate(audit.groups.items(), 1):
            if group.accept_rule != example.accept_rule:
                raise InputError("the groups have different accept rules; certify them one by one")
            part, texts = _part(group)
            fields["groups"].append({"name": str(name), **part})
            lines += [f"{place},{text}" for text in texts]
    data = "\n".join([*lines, ""]).encode()
    levels = {"alpha": audit.alpha, "delta": audit.delta}
    rule = example.accept_rule
    return issue(kind, example.assumption, data=data, **levels, **fields, accept_rule=rule), data


def _part(audit: Audit) -> tuple[dict[str, Any], list[str]]:
    """One set of scores: its fields in the claim, and each score as text."""
    if have_two_scores(audit.ends):
        raise InputError("a certificate holds one score for each case, and this rule has two")
    scores = audit.ends[0].scores
    texts = score_texts(scores)
    with refusals():
        digest = checker.digest(checker.number(text, "a score") for text in texts)
    names = ["threshold"] if len(audit.ends) == 1 else ["lower", "upper"]
    deployed = audit.per_end(audit.threshold)
    thresholds = [to_text(extended(x, "threshold")) for x in deployed]
    verdict = audit.verdict or judge(audit.ends, deployed, audit.alpha, audit.delta).verdict
    fields = {
        "n": audit.n,
        **dict(zip(names, thresholds, strict=True)),
        "ceiling": scores.ceiling if isinstance(scores.ceiling, Fraction) else None,
        "accepted": audit.accepted,
        "required_rank": audit.required_rank,
        "verdict": "invalid" if verdict == "borderline" else verdict,
        "scores_sha256": digest,
    }
    return fields, texts
