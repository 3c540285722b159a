"""MAPIE's split methods. Their scores are public; the parts that predict are not."""

import copy
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from certcp.audit.ends import End
from certcp.audit.models.observing import (
    Observed,
    Unreadable,
    interval_rule,
    last_accepted,
    threshold_of_ends,
)
from certcp.errors import InputError
from certcp.exact.scores import as_scores


def observe(fitted: Any, kind: str, X: Any, alpha: Fraction, options: dict[str, Any]) -> Observed:
    if kind.startswith(("Cross", "Jackknife")):
        raise Unreadable(
            f"{kind} is not a split method: it compares each case with several refitted models, "
            "so it has no single threshold",
            "For exchangeable data, the plus methods cover at least 1 - 2 alpha, less a term for "
            "folds of more than one row (Barber, Candes, Ramdas and Tibshirani, 2021). That is not "
            "1 - alpha.",
        )
    if kind not in _READERS:
        raise Unreadable(f"{kind} is not one of MAPIE's split methods")
    try:
        scores = np.asarray(fitted.conformity_scores)
    except ValueError:
        raise InputError(f"this {kind} has no scores yet; call conformalize first") from None
    if options.get("minimize_interval_width"):
        raise Unreadable(
            "minimize_interval_width chooses the ranks by looking at the calibration scores",
            "No coverage guarantee holds: one bag of 40 scores is covered 29/40 at alpha = 0.2.",
            scores.shape[-1],
        )
    try:
        rule, notes = _READERS[kind](fitted, scores, X, alpha, options)
        own = _alphas(fitted)[_level(fitted, alpha)]
        return rule, (f"Its confidence level is {1 - own:.12g}.", *notes)
    except AttributeError as error:
        raise Unreadable(f"this version of MAPIE is laid out differently ({error})") from None


def _regressor(fitted: Any, scores: Any, X: Any, alpha: Fraction, options: Any) -> Observed:
    scores = scores[~np.isnan(scores)]  # MAPIE marks the rows that it spent on fitting a scale.
    centre, intervals = _predict(fitted.predict_interval, X, options, len(scores))
    rule = fitted._conformity_score

    def end_at(t: Any) -> Any:
        ends = rule.get_estimation_distribution(centre[:, np.newaxis], np.full((1, 1), t), X=X)
        return np.ravel(ends)

    observed, signed = intervals[:, :, _level(fitted, alpha)], not rule.sym
    notes = ("The scores are signed.",) if signed else ()
    return interval_rule(scores, observed, end_at, signed=signed), notes


def _quantiles(fitted: Any, scores: Any, X: Any, alpha: Fraction, options: Any) -> Observed:
    _, intervals = _predict(fitted.predict_interval, X, options, scores.shape[1])
    lower, upper = intervals[:, :, 0].T
    models = fitted._mapie_quantile_regressor.estimators_
    low, high = (np.asarray(m.predict(X, **fitted._predict_params), float) for m in models[:2])
    if options.get("symmetric_correction"):
        bottom = threshold_of_ends(scores[2], lower, lambda t: low - t, 1)
        top = threshold_of_ends(scores[2], upper, lambda t: high + t, 1)
        return ((End(as_scores(scores[2]), 1),), [min(top, bottom)]), ()
    bottom = threshold_of_ends(-scores[0], lower, lambda t: low + t, -1)
    top = threshold_of_ends(scores[1], upper, lambda t: high + t, 1)
    ends = End(as_scores(-scores[0]), -1), End(as_scores(scores[1]), 1)
    return (ends, [bottom, top]), ()


def _classifier(fitted: Any, scores: Any, X: Any, alpha: Fraction, options: Any) -> Observed:
    scores, method = scores.ravel(), type(fitted._conformity_score).__name__
    if method != "LACConformityScore":
        raise Unreadable(
            f"{method} does not build its sets by comparing each label's score with a threshold",
            "Its sets aim at 1 - alpha marginally, but rules for the last label and for ties "
            "decide whether they reach it. Test the logged coverage with audit_holdout.",
            len(scores),
        )
    level = _level(fitted, alpha)
    sets = _predict(fitted.predict_set, X, options, len(scores))[1][:, :, level]
    model = fitted._mapie_classifier.estimator_.single_estimator_
    probe = copy.copy(fitted)
    probe._mapie_classifier = inner = copy.copy(fitted._mapie_classifier)
    inner.estimator_ = copy.copy(inner.estimator_)
    inner.estimator_.single_estimator_ = _Echo(model.classes_)

    def accepts(score: Any) -> bool:
        chances = np.zeros((1, sets.shape[1]), scores.dtype)
        chances[0, :2] = 1 - score, score
        return bool(probe.predict_set(chances, **options)[1][0, 0, level])

    threshold = last_accepted(scores, accepts, beyond=1.0)
    if not sets[1 - model.predict_proba(X, **fitted._predict_params) <= threshold].all():
        raise Unreadable("the sets for X leave out labels within the threshold", n=len(scores))
    return ((End(as_scores(scores), 1),), [threshold]), ()


class _Echo:
    """A classifier whose input is its probabilities, to put chosen scores before the rule."""

    def __init__(self, classes: Any) -> None:
        self.classes_ = classes

    def predict_proba(self, X: Any, **_: Any) -> Any:
        return X

    def predict(self, X: Any, **_: Any) -> Any:
        return self.classes_[np.argmax(X, axis=1)]


def _predict(method: Callable[..., Any], X: Any, options: dict[str, Any], n: int) -> Any:
    try:
        return method(X, **options)
    except ValueError as error:
        if "Number of samples" not in str(error):
            raise
        raise Unreadable(
            f"MAPIE refuses to predict from {n} scores at its confidence level",
            "It deploys nothing. min_size gives the number of scores that is really needed.",
            n,
        ) from None


def _alphas(fitted: Any) -> Any:
    return np.ravel(fitted._alphas if hasattr(fitted, "_alphas") else fitted._alpha)


def _level(fitted: Any, alpha: Fraction) -> int:
    """Which of the model's confidence levels is nearest to the audited one."""
    return int(np.argmin(np.abs(_alphas(fitted) - float(alpha))))


_READERS = {
    "SplitConformalRegressor": _regressor,
    "ConformalizedQuantileRegressor": _quantiles,
    "SplitConformalClassifier": _classifier,
}
