"""How far candidates are from their targets. None of this changes which are certified."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from certcp.exact.search import least_true
from certcp.risk.corrections import ANY_FLOAT, FLOATS, MONOTONE
from certcp.risk.metrics import Risk
from certcp.risk.prevalence import ByClass
from certcp.risk.ratios import Ratios

if TYPE_CHECKING:
    from certcp.risk.audit.report import RiskControl


def closest(result: RiskControl) -> int:
    size = len(result.candidates)
    if result.is_sequence:
        passed = min(int(result.certified.sum()), size - 1)
        return size - 1 - passed if result.last_first else passed
    if result.correction == MONOTONE:
        return size - 1
    risks = result.risks
    return max(range(size), key=lambda j: (min(_margin(x, j) for x in risks), j))


def _margin(risk: Risk, j: int) -> float:
    evidence, alpha = risk.evidence, float(risk.promise.alpha)
    if not (cases := evidence.count(j)):
        return -np.inf
    is_weighed = isinstance(evidence, ByClass)
    rate = float(evidence.rate(j)) if is_weighed else evidence.rough_total(j) / cases
    return float((alpha - rate) * cases**0.5)


def rows_needed(result: RiskControl) -> int | None:
    needed = [_times_as_many(result, risk) for risk in result.risks]
    if None in needed:
        return None
    return max(-(-max(filter(None, needed)) * result.n // 1), result.n + 1)


def _times_as_many(result: RiskControl, risk: Risk) -> Fraction | None:
    evidence, j = risk.evidence, result.closest
    each, cases = replace(risk.promise, delta=result.each.delta), evidence.count(j)
    if not cases or evidence.rate(j) >= each.alpha:
        return None
    if isinstance(evidence, ByClass | Ratios):
        times = least_true(lambda x: evidence.repeated(j, x).meets(0, each), 1, 10**6, 1)
        return Fraction(times) if times <= 10**6 else None
    needed = each.rows_needed(Fraction(evidence.total(j), cases))
    return None if needed is None else Fraction(needed, cases)


def proved(result: RiskControl, risk: Risk) -> Fraction | None:
    """Proof: risk-together."""
    (metric, promise, evidence), j = risk, result.judged
    if promise.delta is None or not evidence.count(j):
        return None
    if isinstance(evidence, Ratios) or result.is_picked_in_order:
        return metric.target(promise.alpha) if result.passed else None
    ways = FLOATS if result.correction == ANY_FLOAT else len(result.candidates)
    level = promise.delta / (len(result.risks) * (1 if result.is_ordered else ways))
    step = Fraction(10) ** (
        len(str(promise.alpha.numerator)) - len(str(promise.alpha.denominator)) - 4
    )

    def passes(k: int) -> bool:
        return evidence.meets(j, replace(promise, alpha=k * step, delta=level))

    least = least_true(passes, 1, -(-promise.bound // step) - 1, evidence.rate(j) // step)
    return metric.target(min(least * step, promise.bound))
