"""A certificate for risk control."""

import hashlib
from fractions import Fraction
from typing import Any

import numpy as np

from certcp import checker
from certcp.certificates.decimal_text import score_texts, texts
from certcp.certificates.documents import Certificate, issue
from certcp.errors import InputError, brief
from certcp.inputs.numbers import extended, to_text
from certcp.reports.premises import RULE
from certcp.risk.audit.pairs import RiskPair
from certcp.risk.audit.parts import AnyRisk, RiskGroups, ends_of
from certcp.risk.audit.report import RiskControl
from certcp.risk.corrections import certify
from certcp.risk.losses import Losses
from certcp.risk.metrics import NPV, Risk
from certcp.verdicts import HOLDS

Fields = dict[str, Any]


def risk_control(result: AnyRisk) -> Certificate | tuple[Certificate, bytes]:
    """Certify which candidates pass.

    The numbers are those of the arithmetic that the result names, so a borderline threshold is
    certified as invalid.

    Parameters
    ----------
    result
        What a function of `certcp.risk` returned.

    Returns
    -------
    dict or tuple
        The certificate, with the file of scores or losses if the result had those.

    Examples
    --------
    >>> found = certcp.risk.learn_then_test([2, 9], counts=100, alpha=0.1, delta=0.1)
    >>> certcp.verify(certcp.certificates.risk_control(found))["certified"]
    ['1']
    """
    if not isinstance(result, AnyRisk):
        raise InputError(f"{brief(result)} is no result of certcp.risk; pass one")
    if any(doubt.premise != RULE for doubt in result.doubts):  # The claim states its own rule.
        raise InputError("a premise is in doubt, so there is no certificate; settle it first")
    ends = ends_of(result)
    if isinstance(result, RiskControl) and _is_plain(result):
        kind, fields, lines = "risk_control", _plain(result), _lines(result)
    else:
        kind, fields = "risk_parts", _in_parts(result)
        lines = [f"part,{header}" for header in _lines(ends[0])[:1]]
        lines += [f"{place},{x}" for place, end in enumerate(ends, 1) for x in _lines(end)[1:]]
    data = "\n".join([*lines, ""]).encode() if lines else None
    certificate = issue(
        kind,
        result.assumption,
        data=data,
        **fields,
        verdict="valid" if result.finding.status == HOLDS else "invalid",
        data_sha256=data and hashlib.sha256(data).hexdigest(),
    )
    return certificate if data is None else (certificate, data)


def _is_plain(result: RiskControl) -> bool:
    """Whether it is one risk of high scores, each row its own case, or of losses or counts."""
    if (way := result.flagging) is None or result.also:
        return not result.also
    is_weighed = way.rows.units is not None or way.prevalence is not None
    return ">" in way.sign and result.metric is not NPV and not is_weighed


def _plain(result: RiskControl) -> Fields:
    promise = result.promise
    return {
        "alpha": promise.alpha,
        "delta": promise.delta,
        "bound": promise.bound,
        "test": promise.test,
        "correction": result.correction,
        "accept_rule": "risk <= alpha",
        "form": _form(result),
        **_evidence(result, result.risks[0]),
        **_outcome(result, True),
    }


def _in_parts(result: AnyRisk) -> Fields:
    first = ends_of(result)[0]
    groups = result.groups if isinstance(result, RiskGroups) else {"": result}
    delta, each = first.promise.delta, False
    if not isinstance(result, RiskControl):
        delta, each = result.delta, result.delta_each
    fields: Fields = {"delta": delta, "each": "yes" if each else "no", "form": _form(first)}
    if isinstance(first.evidence, Losses):
        fields["candidates"] = len(first.evidence)
    elif first.units is not None:
        fields |= {
            "cover": first.units.cover,
            "among": "no" if first.units.among is None else "yes",
        }
    fields["groups"] = [
        {"name": str(name), "rules": [_rule(end, _is_chosen(own)) for end in ends_of(own)]}
        for name, own in groups.items()
    ]
    return fields | {"accept_rule": "risk <= alpha"}


def _is_chosen(result: RiskControl | RiskPair) -> bool:
    return result.threshold is not None or result.safe_threshold is not None


def _rule(end: RiskControl, is_chosen: bool) -> Fields:
    risks = []
    for risk in end.risks:
        promise, own = risk.promise, _evidence(end, risk)
        own.pop("candidates", None)
        if end.flagging is not None and not risk.metric.is_monotone:
            own["prevalence"] = end.flagging.prevalence
        risks.append({"alpha": promise.alpha, "bound": promise.bound, "test": promise.test, **own})
    return {"risks": risks, "correction": end.correction, **_outcome(end, is_chosen)}


def _form(end: RiskControl) -> str:
    if end.flagging is not None:
        return "scores"
    return "losses" if isinstance(end.evidence, Losses) else "counts"


def _evidence(end: RiskControl, risk: Risk) -> Fields:
    evidence, places = risk.evidence, range(len(end.candidates))
    if (way := end.flagging) is not None:
        return {
            "metric": risk.metric.name,
            "flags": way.sign,
            "thresholds": [to_text(extended(x, "threshold")) for x in way.thresholds],
            "arithmetic": None if way.is_exact else way.arithmetic,
        }
    names = list(map(end.name_of, places))
    named = {} if names == list(map(str, places)) else {"names": names}
    if isinstance(evidence, Losses):
        return {"candidates": len(evidence), **named}
    errors = [Fraction(evidence.total(j)) for j in places]
    return {"errors": errors, "counts": list(map(evidence.count, places)), **named}


def _outcome(end: RiskControl, is_chosen: bool) -> Fields:
    """In its own arithmetic, which may certify more than all of them do."""
    others = [(x.evidence, x.promise) for x in end.also]
    certified, _ = certify(
        end.evidence, end.promise, end.correction, last_first=end.last_first, also=others
    )
    chosen = end.index if end.deployed is None else end.deployed
    return {
        "certified": (np.flatnonzero(certified) + 1).tolist(),
        "chosen": chosen + 1 if is_chosen and chosen is not None else None,
    }


def _lines(end: RiskControl) -> list[str]:
    """Of its data, with the header."""
    columns: dict[str, Any] = {}
    if end.flagging is not None:
        rows = end.flagging.rows
        columns = {"score": score_texts(rows.scores), "label": _digits(rows.positive)}
        if rows.units is not None:
            columns |= {
                "unit": _digits(rows.units.units.codes),
                "counted": _digits(rows.units.counted),
            }
    elif isinstance(end.evidence, Losses):
        columns = {str(j + 1): _texts(end.evidence, j) for j in range(len(end.evidence))}
    if not columns:
        return []
    return [",".join(columns), *map(",".join, zip(*columns.values(), strict=True))]


def _digits(values: Any) -> list[str]:
    return list(map(str, values.astype(np.intp).tolist()))


def _texts(losses: Losses, candidate: int) -> list[str]:
    values, codes = np.unique(losses.values[:, candidate], return_inverse=True)
    if losses.written is not None:
        spelt = losses.written.of(values)
    else:
        spelt = texts(values) if values.dtype.kind == "f" else [""] * len(values)
    # The checker reads plain decimals as they stand. Any other spelling is written afresh.
    spelt = [
        text if checker.RATIONAL.fullmatch(text) else to_text(losses.meaning(value))
        for text, value in zip(spelt, values, strict=True)
    ]
    return [spelt[code] for code in codes.tolist()]
