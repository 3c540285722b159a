"""Audit a fitted conformal model by what it predicts. Its library is never imported here."""

from dataclasses import replace
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np

from certcp.adapters.held_out import held_out
from certcp.adapters.levels import LevelAudit
from certcp.adapters.observing import (
    Countable,
    Counted,
    Observer,
    Trial,
    Unguaranteed,
    Unreadable,
    judged_with,
    predicting,
    row_count,
)
from certcp.cases.samples import Judged
from certcp.inputs.labels import label_codes
from certcp.reports.premises import EXCHANGEABILITY, INDEPENDENCE, VALUES
from certcp.split.audit.judging import judge, judge_groups
from certcp.split.audit.predictions import audit_predictions
from certcp.split.audit.predictions_report import PredictionAudit, PredictionGroups
from certcp.split.audit.report import Audit, GroupAudit, Inconclusive
from certcp.split.guarantees import assumption
from certcp.split.ranks import rank
from certcp.verdicts import BORDERLINE, HOLDS, INVALID

CoverageAudit: TypeAlias = (
    Audit | GroupAudit | PredictionAudit | PredictionGroups | LevelAudit | Inconclusive
)

_OF_ROWS = VALUES, INDEPENDENCE, EXCHANGEABILITY
_POOLED = (
    "These groups were not calibrated apart, so one may have passed by luck. Its guarantee is for "
    "deploying what its own rows require, or more, whatever they turn out to be."
)


def judge_coverage(reader: type[Observer], trial: Trial, groups: Any) -> Judged[CoverageAudit]:
    """Proofs: split-coverage, two-scores, nested-family, pac-bound."""
    try:
        with predicting():
            observer = reader(trial)
            audit, counted = _audit(observer, groups)
            remarks = [*observer.remarks, *held_out(observer, counted)]
    except Unreadable as stop:
        return Judged(_without_a_rank(stop, trial))
    note = " ".join([f"Observed on a fitted {trial.kind}.", *observer.notes])
    return judged_with(_noted(audit, (note,)), remarks)


def _audit(observer: Observer, groups: Any) -> tuple[Any, Counted | None]:
    """The threshold says more than a count, so it leads wherever it can be read."""
    trial = observer.trial
    try:
        seen = observer.observe()
    except Countable:
        if trial.y is None:
            raise
        seen = None
    counted = None if trial.y is None else observer.count()
    regrouped = None if groups is None or counted is None else _regrouped(counted, groups, trial)
    if isinstance(seen, LevelAudit):
        if groups is not None and (counted is None or regrouped):
            raise Unreadable(
                "its level holds on average, and says nothing within these groups",
                "Nothing is established. Calibrate a split method within each group.",
                seen.n,
            )
        return seen, counted
    if seen is None or regrouped:
        return _leading(_by_count(regrouped or counted, observer), observer), counted
    rules, notes = seen
    audit: Any
    if isinstance(rules, dict):
        audit = judge_groups(rules, *trial.levels)
    else:
        audit = judge(*rules, *trial.levels)
    if counted is None:
        return _noted(audit, notes), None
    outputs = _by_count(counted, observer)
    if audit.finding == BORDERLINE and outputs.finding.status == HOLDS:
        return _leading(outputs, observer), counted  # Rounding loses none of the rows.
    is_single = not isinstance(rules, dict)
    if audit and is_single and outputs.rank + len(rules[0]) < outputs.required_rank:
        return _leading(outputs, observer), counted  # The outputs belie the threshold.
    return _noted(replace(audit, sizes=outputs.sizes), notes), counted


def _regrouped(counted: Counted, groups: Any, trial: Trial) -> Counted | None:
    """The outputs by the user's groups, within any bins. None if the bins are those groups."""
    names, codes = label_codes(groups, row_count(trial.X), "groups")
    own = [names[code] for code in codes[counted.rows]]
    outputs = counted.outputs | {"groups": own}
    if (bins := counted.outputs.get("groups")) is not None:
        cells = list(zip(own, np.asarray(bins).tolist(), strict=True))
        seen = {place for _, place in cells}
        if len(set(cells)) == len(seen):
            return None
        outputs["groups"] = [f"{name} in bin {place}" for name, place in cells]
        outputs["expected"] = [f"bin {x}" for x in outputs["expected"] if x not in seen]
    return counted._replace(outputs=outputs, notes=(*counted.notes, _POOLED))


def _by_count(counted: Counted | None, observer: Observer) -> Any:
    """It also shows the observer what the rows' values say of the premises."""
    assert counted is not None
    trial = observer.trial
    # Slack casts doubt on which rule is deployed, and here the deployed rule itself is at hand.
    declared = {"margin": True, "independent": trial.independent, "literal": trial.literal}
    audit = audit_predictions(counted.y, *trial.levels, **counted.outputs, **declared)
    for premise in (x for x in audit.premises if x.name in _OF_ROWS):
        observer.remarks += premise.doubts or [premise]
    return _noted(audit, counted.notes)


def _leading(audit: Any, observer: Observer) -> Any:
    """A count as the finding, which brings its doubts about the rule."""
    for doubt in audit.doubts:
        is_of_levels = any({"coverage", "confidence"} & set(x.options) for x in doubt.remedies)
        if doubt.premise not in _OF_ROWS and not is_of_levels:  # The caller raises those.
            observer.remarks.append(doubt)
    return replace(audit, premises=())


def _noted(audit: Any, notes: tuple[str, ...]) -> Any:
    return replace(audit, notes=(*notes, *audit.notes))


def _without_a_rank(stop: Unreadable, trial: Trial) -> Inconclusive | LevelAudit:
    alpha, delta = trial.levels
    required = None if stop.n is None else rank(stop.n, alpha, delta)
    found: dict[str, Any] = {"reason": stop.reason, "holds": stop.holds, "n": stop.n}
    found |= {"alpha": alpha, "delta": delta, "required_rank": required}
    if not isinstance(stop, Unguaranteed) or trial.y is None:
        return Inconclusive(**found)
    assumed = f"{assumption(delta)} scores"
    found |= {"assumption": assumed, "advice": "Use a method that has a guarantee."}
    return LevelAudit(finding=INVALID, coverage_lower=Fraction(0), **found)
