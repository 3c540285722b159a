"""MAPIE's cross-conformal and jackknife+ methods, compared with the exact ones on the rows of X.

Proofs: jackknife-plus, cv-plus, minmax.
"""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from certcp.adapters.intervals import round_near
from certcp.adapters.levels import LevelAudit
from certcp.adapters.mapie_models import Model
from certcp.adapters.observing import SPACINGS, Trial, Unreadable, same_rows
from certcp.errors import InputError
from certcp.exact.ratios import Ratio
from certcp.inputs.columns import Positions, Reals
from certcp.inputs.labels import class_positions
from certcp.inputs.levels import level
from certcp.inputs.numbers import rational
from certcp.reports.premises import DECLARED, FIXED, INDEPENDENCE, Doubt, Premise, Remedy
from certcp.reports.sizes import Sizes
from certcp.reports.words import percent_at_least
from certcp.scores.columns import Scores
from certcp.split.leave_out import minmax_coverage, plus_coverage, shifted
from certcp.split.ranks import marginal_rank
from certcp.verdicts import BORDERLINE, INCONCLUSIVE, INVALID, VALID

_NONE = (
    "No coverage guarantee is established. Use a split method, or the plus method with KFold or "
    "LeaveOneOut, which may miss twice as often as it is set to. certcp holdout tests a log."
)
_BY_GROUP = "GroupKFold", "LeaveOneGroupOut", "StratifiedGroupKFold"
_PARTITIONS = "KFold", "LeaveOneOut", "StratifiedKFold", *_BY_GROUP
_OTHER_SPLITTERS = {
    "Subsample": "gives the jackknife+ after bootstrap, whose guarantee is only for a random "
    "number of samples",
    "TimeSeriesSplit": "never holds out the first rows, and fits each model only on earlier ones",
    **dict.fromkeys(
        ("RepeatedKFold", "RepeatedStratifiedKFold", "LeavePOut", "LeavePGroupsOut"),
        "holds each row out more than once",
    ),
    **dict.fromkeys(
        ("ShuffleSplit", "StratifiedShuffleSplit", "GroupShuffleSplit", "BlockBootstrap"),
        "draws its folds at random, so they need not hold each row out just once",
    ),
}


def audit_cross(model: Model, trial: Trial) -> tuple[LevelAudit, list[Doubt | Premise]]:
    ensemble, (alpha, delta), n = model.inner.estimator_, trial.levels, len(model.scores)
    X, y, own = trial.X, trial.y, level(model.alpha, "alpha")
    remarks = _choice_of_folds(type(ensemble.cv).__name__, n, trial.independent)
    of_sets = "n_classes_" in vars(model.inner)
    folds = np.asarray(ensemble.k_) if of_sets else np.nanargmax(ensemble.k_, axis=1)
    needed, counts = marginal_rank(n, own), np.bincount(folds).tolist()
    reached, widest, loses_a_tie, sizes = (_sets if of_sets else _intervals)(model, X, y, folds)
    reached, widest = min(reached, needed), min(widest, needed)
    least = plus_coverage(own if reached == needed else 1 - Fraction(reached, n + 1), counts)
    if not of_sets and model.inner.method == "minmax":
        least = max(least, minmax_coverage(widest, counts))
    method = "jackknife+" if len(counts) == n else "CV+"
    holds = (
        f"On the rows of X its {'sets' if of_sets else 'intervals'} hold the exact {method} ones"
    )
    holds += f" of rank {reached}"
    if reached < needed:
        holds += f", where its level needs {needed}"
    verdict = VALID if least >= 1 - alpha else INVALID
    reason = f"its method guarantees {percent_at_least(least, 1 - alpha)}"
    advice = "Calibrate it for a higher coverage, or use a split method."
    if verdict == INVALID:
        reason = f"its method guarantees only {percent_at_least(least, 1 - alpha)}"
        holds += (
            ". The plus methods guarantee 1 - 2 alpha, less a term for folds of several rows, "
            "though they often cover about 1 - alpha"
        )
    elif delta is not None:
        verdict, reason = INCONCLUSIVE, f"{reason} only on average"
        advice = "Promise the average alone, or use a split method."
    elif loses_a_tie:
        verdict, reason = BORDERLINE, "rounding takes some ends just inside a tied value of y"
        advice = "Round each interval's ends outward in production."
    rows = "exchangeable rows" if len(counts) == n else "i.i.d. rows"
    audit = LevelAudit(
        finding=verdict,
        reason=reason,
        holds=f"{holds}.",
        advice=advice,
        n=n,
        alpha=alpha,
        delta=delta,
        coverage_lower=least,
        assumption=f"{rows}, folds chosen blind, and a fit that ignores the order of rows",
        sizes=sizes,
    )
    return audit, remarks


def _choice_of_folds(splitter: str, n: int, independent: bool) -> list[Doubt | Premise]:
    """The bound is for a partition of independent rows that was made without seeing them."""
    if splitter not in _PARTITIONS:
        why = _OTHER_SPLITTERS.get(splitter, "is a way of choosing folds that certcp does not know")
        raise Unreadable(f"{splitter} {why}", _NONE, n)
    remarks: list[Doubt | Premise] = []
    plain = Remedy("the rows are independent", advice="fit it again with cv=KFold(shuffle=True)")
    if "Stratified" in splitter:
        evidence = (
            f"{splitter} chooses the folds by the labels, and the bound is proved only for folds "
            "that are chosen without seeing them."
        )
        remarks.append(Doubt(FIXED, evidence, [plain]))
    if splitter in _BY_GROUP and independent:
        remarks.append(Premise(INDEPENDENCE, DECLARED, "the groups only assign the folds"))
    elif splitter in _BY_GROUP:
        evidence = (
            f"{splitter} keeps given rows together, as is done for rows that are alike, and the "
            "bound counts each row as a case of its own."
        )
        remedies = [
            Remedy("they are independent, and were grouped blind", {"independent": True}),
            Remedy("they are alike", advice="fit it again on one row of each group"),
        ]
        remarks.append(Doubt(INDEPENDENCE, evidence, remedies))
    return remarks


def _intervals(model: Model, X: Any, y: Any, folds: Positions) -> tuple[int, int, bool, Sizes]:
    """The highest ranks whose exact plus and minmax intervals the model's hold, to rounding."""
    inner, residuals, n = model.inner, model.scores, len(model.scores)
    score = inner.conformity_score_function_
    if inner.method not in ("plus", "minmax"):
        raise Unreadable(f"the method {inner.method!r} scores one model and uses another", _NONE, n)
    if type(score).__name__ != "AbsoluteConformityScore" or not score.sym:
        raise Unreadable("only the absolute residual is compared with exact intervals", _NONE, n)
    ends = np.asarray(model.predict(X, n)[1], float)
    centres = np.column_stack(
        [x.predict(X, **model.parameters) for x in inner.estimator_.estimators_]
    )
    if not len(ends):
        raise InputError("X has no rows; pass some cases for the model to predict")
    if np.isnan(ends).any():
        raise Unreadable("some intervals for X are not numbers", _NONE, n)
    eps = SPACINGS * float(np.finfo(np.result_type(centres, np.float16)).eps)
    if y is not None:
        seen = np.abs(
            np.ravel(y) - centres[np.arange(len(centres)), np.resize(folds, len(centres))]
        )
        same_rows(residuals, seen, seen, 1e-5 * float(np.abs(centres).max() + residuals.max()))
    reached, widest, loses_a_tie, column = n + 1, n + 1, False, Scores(residuals)
    ordered = np.sort(residuals)
    for row, pair in zip(centres.astype(float), ends, strict=True):
        for side, end in zip((-1, 1), pair.tolist(), strict=True):
            if side * end == math.inf:
                continue
            noise = eps * (abs(end) + float(np.abs(row).max()))
            exact = shifted(Scores(side * row[folds]), column, 1)
            inside, within = (exact.counts(_ratio(side * end + x))[1] for x in (-noise, noise))
            reached = min(reached, within)
            slack = side * end + noise - (side * row).max()
            widest = min(widest, int(ordered.searchsorted(slack, "right")))
            if within - inside > 1:
                at, size, blur = np.array([[end], [noise / eps], [noise]])
                loses_a_tie |= bool(side * round_near(at, size, blur, ends.dtype)[0] > side * end)
    return reached, widest, loses_a_tie, Sizes.between(*ends.T)


def _sets(model: Model, X: Any, y: Any, folds: Positions) -> tuple[int, int, bool, Sizes]:
    """A label may be left out at rank k if it scores above k rows, each under its own model."""
    inner, scores, n = model.inner, model.scores.ravel(), len(model.scores)
    is_lac = type(inner.conformity_score_function_).__name__ == "LACConformityScore"
    if model.options.get("agg_scores") != "crossval" or not is_lac:
        raise Unreadable(
            "only lac with agg_scores='crossval' compares each case with the models that scored "
            "the rows",
            "No coverage guarantee is established. Use a split method; or those settings, here and "
            "in production, which may miss twice as often as they are set to.",
            n,
        )
    sets, classes = np.asarray(model.predict(X, n)[1], bool), list(inner.label_encoder_.classes_)
    cells: list[Reals] = []
    for estimator in inner.estimator_.estimators_:
        cells.append(np.ones(sets.shape))
        places = np.searchsorted(classes, estimator.classes_)
        cells[-1][:, places] -= estimator.predict_proba(X, **model.parameters)
    if y is not None:
        labels = class_positions(y, len(classes), classes, by_name=True)
        seen = np.array(cells)[np.resize(folds, len(labels)), np.arange(len(labels)), labels]
        same_rows(scores, seen, seen, 1e-5)
    wins = sum(np.sort(scores[folds == j]).searchsorted(x) for j, x in enumerate(cells))
    # X may show no label at the edge, so MAPIE's own cut is the most that is granted.
    granted = n + 1 - math.ceil(model.alpha * (n - 1) - 1e-8)
    return (
        int(np.min(np.asarray(wins)[~sets], initial=granted)),
        0,
        False,
        Sizes("set size", sets.sum(1)),
    )


def _ratio(value: float) -> Ratio:
    return Ratio(*rational(value, "an end").as_integer_ratio())
