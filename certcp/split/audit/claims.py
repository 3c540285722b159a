"""A certificate for an audit, bound to its scores by a digest."""

import hashlib
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from certcp import checker
from certcp.certificates.decimal_text import score_texts
from certcp.certificates.documents import Certificate, issue, refusals
from certcp.errors import InputError, LimitError
from certcp.inputs.label_sets import LabelSets
from certcp.inputs.numbers import extended, to_text
from certcp.results import Judgement, Result
from certcp.scores.arithmetic import EXACT, as_float
from certcp.scores.columns import Scores
from certcp.scores.derived import Derived
from certcp.split.audit.claim_parts import ends_claim, predictions_claim
from certcp.split.audit.ends import End, have_two_scores
from certcp.split.audit.findings import GroupFindings
from certcp.split.audit.judging import judge
from certcp.split.audit.outcomes import arithmetics
from certcp.split.audit.predictions_report import PredictionAudit, PredictionGroups
from certcp.split.audit.report import Audit, GroupAudit, JointAudit
from certcp.verdicts import INCONCLUSIVE

MAX_SCORES = 2 * 10**6
MAX_SPELT = 10**5
"""Up to so many scores, their digest ignores their order and spelling. That takes several times as
long as the rest of the check, so more are bound by the digest of their file."""


def certify_audit(audit: Result) -> tuple[Certificate, bytes]:
    """The audit's certificate, and the file of scores that the checker needs beside it.

    The scores are those of the arithmetic that the audit names. A borderline threshold is certified
    as invalid: it falls short, whatever the reason. With no deployed threshold, the one to deploy
    is certified. For sets or intervals, the file holds those.

    Parameters
    ----------
    audit
        What an audit returned. `audit.certificate()` gives the same.

    Returns
    -------
    tuple
        The certificate, and the bytes of its data.

    Examples
    --------
    >>> audit = certcp.audit_threshold(range(1, 100), 90, alpha=0.1)
    >>> certcp.verify(*certcp.certify_audit(audit)).passed
    True
    """
    if isinstance(audit, Judgement) and audit.doubts:
        raise InputError(f"an audit in doubt has no certificate. {audit.doubts[0].evidence}")
    if not isinstance(audit, Audit | GroupAudit | PredictionAudit | PredictionGroups):
        if isinstance(audit, Result) and isinstance(own := audit.certificate(), tuple):
            return own
        raise InputError(f"a result of type {type(audit).__name__} has no certificate")
    refuse_too_many(audit.n)
    parts: list[Any] = list(audit.groups.values()) if isinstance(audit, GroupFindings) else [audit]
    if any(part.verdict == INCONCLUSIVE for part in parts):
        why = next(part.notes for part in parts if part.verdict == INCONCLUSIVE)
        raise InputError(f"the audit is inconclusive, so it has no certificate. {' '.join(why)}")
    if isinstance(audit, GroupFindings) and audit.each:
        audit = _at_once(audit)
    if isinstance(audit, PredictionAudit | PredictionGroups):
        return predictions_claim(audit, isinstance(parts[0].bounds[0].source, LabelSets))
    differ = isinstance(audit, GroupAudit) and not audit.has_one_alpha
    if isinstance(audit, JointAudit) or differ or any(have_two_scores(part.ends) for part in parts):
        return ends_claim(audit)
    by_value = audit.n <= MAX_SPELT
    if isinstance(audit, Audit):
        kind, example, (fields, texts) = "audit", audit, _part(audit, by_value)
        lines = ["score", *texts]
    else:
        kind, example = "group_audit", next(iter(audit.groups.values()))
        fields, lines = {"groups": []}, ["group,score"]
        for place, (name, group) in enumerate(audit.groups.items(), 1):
            if group.accept_rule != example.accept_rule:
                raise InputError("the groups have different accept rules; certify them one by one")
            part, texts = _part(group, by_value)
            fields["groups"].append({"name": str(name), **part})
            lines += [f"{place},{text}" for text in texts]
    data = "\n".join([*lines, ""]).encode()
    fields["data_sha256"] = None if by_value else hashlib.sha256(data).hexdigest()
    levels = {"alpha": audit.alpha, "delta": audit.delta}
    rule = example.accept_rule
    return issue(kind, example.assumption, data=data, **levels, **fields, accept_rule=rule), data


def _at_once(audit: Any) -> Any:
    """Groups that each hold at delta all hold at the sum of those, which is what is certified."""
    if (total := audit.delta * len(audit.groups)) >= 1:
        raise InputError(
            "a certificate speaks of all the groups at once, and their deltas add up to 1 or more; "
            "certify them one by one, with --where"
        )
    return replace(audit, delta=total)


def refuse_too_many(n: int) -> None:
    if n > MAX_SCORES:
        raise LimitError(f"{n:,} scores are past the limit of {MAX_SCORES:,} for a certificate")


def _part(audit: Audit, by_value: bool) -> tuple[dict[str, Any], list[str]]:
    """One set of scores: its fields in the claim, and each score as text."""
    audit, arithmetic = _restated(audit)
    scores = audit.ends[0].scores
    texts = score_texts(scores)
    with refusals():
        digest = checker.digest(checker.read_scores(texts)) if by_value else None
    names = ["threshold"] if len(audit.ends) == 1 else ["lower", "upper"]
    deployed = map(End.as_compared, audit.ends, audit.per_end(audit.threshold))
    thresholds = [to_text(extended(x, "threshold")) for x in deployed]
    fields = {
        "n": audit.n,
        **dict(zip(names, thresholds, strict=True)),
        "ceiling": scores.ceiling if isinstance(scores.ceiling, Fraction) else None,
        "accepted": audit.accepted,
        "required_rank": audit.required_rank,
        "verdict": "invalid" if audit.verdict == "borderline" else audit.verdict,
        "arithmetic": arithmetic,
        "scores_sha256": digest,
    }
    return fields, texts


def _restated(audit: Audit) -> tuple[Audit, str | None]:
    """The audit as one that holds exactly of its scores, and the arithmetic that gave those."""
    ends, thresholds = audit.ends, audit.per_end(audit.threshold)
    if audit.arithmetic == EXACT:
        name = EXACT if isinstance(ends[0].scores, Derived) else None
        return audit if audit.verdict else judge(ends, thresholds, audit.alpha, audit.delta), name
    way = next(x for x in arithmetics(ends, thresholds) if x[0].name == audit.arithmetic)
    floats = [float(as_float(x)[0]) for x in thresholds]
    values = ends[-1].scores_in(way[-1])
    if len(ends) == 2:  # The ends may round apart, and a row then has the score that the lower saw.
        lower, seen = ends[0].scores_in(way[0]), ends[0].accepts_in(way[0], as_float(floats[0]))
        agree = End(Scores(values), -1, ends[0].strict).accepts(floats[0]) == seen
        values = np.where(agree, values, lower)
    ceiling = ends[0].scores.ceiling
    scores = Scores(np.minimum(values, float(ceiling)), ceiling=ceiling)
    plain = tuple(End(scores, end.sign, end.strict) for end in ends)
    return judge(plain, floats, audit.alpha, audit.delta), audit.arithmetic
