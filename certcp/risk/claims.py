"""A certificate for risk control."""

import hashlib
from fractions import Fraction
from typing import Any

import numpy as np

from certcp.certificates.decimal_text import score_texts
from certcp.certificates.documents import Certificate, issue
from certcp.errors import InputError, brief
from certcp.inputs.numbers import extended, to_text
from certcp.risk.audit.report import RiskControl
from certcp.risk.corrections import certify
from certcp.risk.losses import Losses
from certcp.scores.arithmetic import EXACT


def risk_control(result: RiskControl) -> Certificate | tuple[Certificate, bytes]:
    """Certify which candidates pass, with the file of scores or losses if the result had those.

    The numbers are those of the arithmetic that the result names, so a borderline threshold is
    certified as invalid.
    """
    if not isinstance(result, RiskControl):
        raise InputError(f"{brief(result)} is no result of certcp.risk; pass one")
    evidence, promise, way = result.evidence, result.promise, result.flagging
    places, lines = range(len(evidence)), list[str]()
    own: dict[str, Any] = {"accept_rule": "risk <= alpha"}
    if way is not None:
        own |= {"form": "scores", "metric": result.metric.name, "flags": way.sign}
        own["thresholds"] = [to_text(extended(x, "threshold")) for x in way.thresholds]
        own["arithmetic"] = None if way.arithmetic == EXACT else way.arithmetic
        rows = zip(score_texts(way.scores), way.positive.tolist(), strict=True)
        lines = ["score,label", *(f"{score},{label:d}" for score, label in rows)]
    elif isinstance(evidence, Losses):
        own |= {"form": "losses", "candidates": len(evidence)}
        columns = [_texts(evidence, j) for j in places]
        lines = [",".join(str(j + 1) for j in places), *map(",".join, zip(*columns, strict=True))]
    else:
        own |= {"form": "counts", "errors": [Fraction(evidence.total(j)) for j in places]}
        own["counts"] = list(map(evidence.count, places))
    data = "\n".join([*lines, ""]).encode() if lines else None
    certified, _ = certify(evidence, promise, result.correction, last_first=result.last_first)
    chosen = result.index if result.deployed is None else result.deployed
    certificate = issue(
        "risk_control",
        result.assumption,
        data=data,
        alpha=promise.alpha,
        delta=promise.delta,
        bound=promise.bound,
        test=promise.test,
        correction=result.correction,
        **own,
        certified=(np.flatnonzero(certified) + 1).tolist(),
        chosen=None if chosen is None else chosen + 1,
        verdict="valid" if result.passed else "invalid",
        data_sha256=data and hashlib.sha256(data).hexdigest(),
    )
    return certificate if data is None else (certificate, data)


def _texts(losses: Losses, candidate: int) -> list[str]:
    integers, scale, codes = losses.distinct(candidate)
    spelt = [to_text(Fraction(x, scale)) for x in integers]
    return [spelt[code] for code in codes.tolist()]
