"""Audit a fitted conformal model by what it predicts. Its library is never imported here."""

from dataclasses import replace
from typing import Any

from certcp.errors import InputError
from certcp.inputs.levels import level, optional_level
from certcp.inputs.numbers import Number
from certcp.split.audit.models import crepes, mapie
from certcp.split.audit.models.observing import Unreadable, predicting
from certcp.split.audit.report import Audit, GroupAudit, Inconclusive
from certcp.split.audit.thresholds import judge, judge_groups
from certcp.split.ranks import rank

_LIBRARIES = {"crepes": crepes.observe, "mapie": mapie.observe}


def audit_model(
    fitted: Any, X: Any, alpha: Number, delta: Number | None = None, **options: Any
) -> Audit | GroupAudit | Inconclusive:
    """Audit the threshold that a calibrated MAPIE or crepes object applies to the rows of X.

    `options` go to its prediction method, so pass those that production uses. Unless they say
    otherwise, crepes is asked for ``confidence=1 - alpha``, and MAPIE before 1.0 for this alpha
    (``predict_alpha`` gives it another). Where no one rank describes the method, the verdict is
    "inconclusive".

    Proofs: split-coverage, two-scores, pac-bound.
    """
    levels = level(alpha, "alpha"), optional_level(delta, "delta")
    for kind in type(fitted).__mro__:
        if observe := _LIBRARIES.get(kind.__module__.partition(".")[0]):
            break
    else:
        raise InputError(
            f"{type(fitted).__name__} is not from MAPIE or crepes; pass its calibration scores "
            "and threshold to audit_threshold"
        )
    try:
        with predicting():
            rules, notes = observe(fitted, kind.__name__, X, levels[0], options)
    except Unreadable as stop:
        required = None if stop.n is None else rank(stop.n, *levels)
        return Inconclusive(
            reason=stop.reason,
            holds=stop.holds,
            alpha=levels[0],
            delta=levels[1],
            n=stop.n,
            required_rank=required,
        )
    audit = judge_groups(rules, *levels) if isinstance(rules, dict) else judge(*rules, *levels)
    return replace(audit, notes=(f"Observed on a fitted {kind.__name__}.", *notes, *audit.notes))
