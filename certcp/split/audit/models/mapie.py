"""MAPIE's split methods, from 0.9 on. From 1.0, each wraps an object like those of 0.9."""

import copy
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from certcp.errors import InputError
from certcp.split.audit.models.intervals import (
    Score,
    Seen,
    one_threshold,
    size_rule,
    two_thresholds,
)
from certcp.split.audit.models.observing import Observed, Unreadable
from certcp.split.audit.models.sets import last_accepted, set_rule

_REFITTED = (
    "For exchangeable data, the plus methods cover at least 1 - 2 alpha, less a term for folds of "
    "more than one row (Barber, Candes, Ramdas and Tibshirani, 2021). That is not 1 - alpha."
)


class _Model(NamedTuple):
    """A fitted object, and how production calls it."""

    fitted: Any
    part: str | None
    """The attribute that holds the scores and the estimator, unless the object does so itself."""
    method: str
    options: dict[str, Any]
    level: int
    """Which of its confidence levels is audited."""

    @property
    def inner(self) -> Any:
        return self.fitted if self.part is None else getattr(self.fitted, self.part)

    @property
    def scores(self) -> Any:
        found = getattr(self.inner, "conformity_scores_", None)
        return np.asarray(self.inner.conformity_scores if found is None else found)

    @property
    def parameters(self) -> dict[str, Any]:
        """For the estimator's own prediction."""
        return self.fitted._predict_params if self.part else {}

    def predict(self, X: Any, n: int) -> tuple[Any, Any]:
        try:
            centre, sets = getattr(self.fitted, self.method)(X, **self.options)
        except ValueError as error:
            if "Number of samples" not in str(error):
                raise
            raise Unreadable(
                f"MAPIE refuses to predict from {n} scores at its confidence level",
                "It deploys nothing. min_size gives the number of scores that is really needed.",
                n,
            ) from None
        return np.asarray(centre), sets[:, :, self.level]


def observe(fitted: Any, kind: str, X: Any, alpha: Fraction, options: dict[str, Any]) -> Observed:
    if kind.startswith(("Cross", "Jackknife")):
        raise _not_split(kind)
    if kind not in _KINDS:
        raise Unreadable(f"certcp cannot read a threshold off MAPIE's {kind}")
    reader, part, method = _KINDS[kind]
    if not (
        getattr(fitted, "_is_conformalized", 0) if part else hasattr(fitted, "conformity_scores_")
    ):
        raise InputError(
            f"this {kind} has no scores yet; call {'conformalize' if part else 'fit'} first"
        )
    try:
        if part is None:
            _refuse_refits(fitted, kind, options)
        if part is None and reader is not _quantiles:
            options = dict(options)  # audit_model's own alpha takes that keyword.
            options["alpha"] = options.pop("predict_alpha", float(alpha))
        alphas = _alphas(fitted, options)
        model = _Model(fitted, part, method, options, int(np.argmin(abs(alphas - float(alpha)))))
        for name in filter(options.get, ("minimize_interval_width", "optimize_beta")):
            raise Unreadable(
                f"{name} chooses the ranks by looking at the calibration scores",
                "No coverage guarantee holds: a bag of 40 scores is covered 29/40 at alpha = 0.2.",
                model.scores.shape[-1],
            )
        rule, notes = reader(model, X)
    except AttributeError as error:
        raise Unreadable(f"this version of MAPIE is laid out differently ({error})") from None
    asked = (
        "It was asked for the confidence level" if "alpha" in options else "Its confidence level is"
    )
    return rule, (f"{asked} {1 - alphas[model.level]:.12g}.", *notes)


def _not_split(subject: str) -> Unreadable:
    return Unreadable(
        f"{subject} is not a split method: it compares each case with several refitted models, so "
        "it has no single threshold",
        _REFITTED,
    )


def _refuse_refits(fitted: Any, kind: str, options: dict[str, Any]) -> None:
    """Before 1.0, one class served every method, and its settings tell which it is."""
    cv = fitted.cv
    if options.get("agg_scores") == "crossval" and cv != "prefit":
        raise _not_split("agg_scores='crossval'")
    if cv in ("prefit", "split") or kind == "MapieQuantileRegressor":
        return
    if fitted.method == "naive":
        raise Unreadable(
            "the naive method scores the rows that it was trained on",
            "No coverage guarantee holds.",
        )
    if getattr(cv, "n_splits", None) != 1 or fitted.method in ("plus", "minmax"):
        raise _not_split(f"{kind} with cv={cv}")


def _regressor(model: _Model, X: Any) -> Observed:
    scores = model.scores
    scores = scores[~np.isnan(scores)]  # MAPIE marks the rows that it spent on fitting.
    intervals = model.predict(X, len(scores))[1]
    # The scores are about this prediction, whatever point is returned beside the interval.
    centre = model.inner.estimator_.single_estimator_.predict(X, **model.parameters)
    seen = Seen(np.ravel(centre), intervals)
    score = _score_function(model, X, seen.centre)
    if model.inner.conformity_score_function_.sym:
        return size_rule(scores, seen, score), ()
    return two_thresholds(scores, scores, seen, score, score), ("The scores are signed.",)


def _score_function(model: _Model, X: Any, centre: Any) -> Score:
    rule, more = model.inner.conformity_score_function_, {"X": X}
    if rule.get_signed_conformity_scores.__qualname__.startswith("ResidualNormalisedScore."):
        scale = rule.residual_estimator_.predict(X)  # Its own function would fit the scale anew.
        scale = np.maximum(scale if rule.prefit else np.exp(scale), rule.eps)
        return lambda y: (y - centre) / scale
    if any(kind.__name__ == "StdConformityScore" for kind in type(rule).__mro__):
        estimator = model.inner.estimator_.single_estimator_
        more["y_std"] = estimator.predict(X, return_std=True, **model.parameters)[1]

    def score(y: Any) -> Any:
        try:
            return copy.copy(rule).get_signed_conformity_scores(y, centre, **more)
        except ValueError:  # A score of ratios refuses a y that is not positive.
            found = copy.copy(rule).get_signed_conformity_scores(
                np.where(y > 0, y, centre), centre, **more
            )
            return np.where(y > 0, found, np.nan)

    return score


def _quantiles(model: _Model, X: Any) -> Observed:
    scores = model.scores
    seen = Seen(*model.predict(X, scores.shape[1]))
    low, high = (
        np.asarray(x.predict(X, **model.parameters), float) for x in model.inner.estimators_[:2]
    )
    if model.options.get("symmetric_correction", model.options.get("symmetry", not model.part)):
        return one_threshold(scores[2], seen, lambda y: low - y, lambda y: y - high), ()
    return two_thresholds(-scores[0], scores[1], seen, lambda y: y - low, lambda y: y - high), ()


def _classifier(model: _Model, X: Any) -> Observed:
    scores, method = model.scores.ravel(), type(model.inner.conformity_score_function_).__name__
    if method != "LACConformityScore":
        raise Unreadable(
            f"{method} does not build its sets by comparing each label's score with a threshold",
            "Its sets aim at 1 - alpha marginally, but rules for the last label and for ties "
            "decide whether they reach it. Test the logged coverage with audit_holdout.",
            len(scores),
        )
    sets, ensemble = model.predict(X, len(scores))[1], model.inner.estimator_
    learner = ensemble.single_estimator_ if ensemble.cv == "prefit" else ensemble.estimators_[0]
    probe = model._replace(fitted=copy.copy(model.fitted))
    if model.part:
        setattr(probe.fitted, model.part, copy.copy(model.inner))
    probe.inner.estimator_ = echo = copy.copy(ensemble)
    echo.cv, echo.single_estimator_ = "prefit", _Echo(ensemble.single_estimator_.classes_)

    def accepts(score: Any) -> bool:
        chances = np.zeros((1, sets.shape[1]))
        chances[0, :2] = 1 - float(score), score
        return bool(probe.predict(chances, len(scores))[1][0, 0])

    threshold = last_accepted(scores, accepts, beyond=1.0)
    chances = learner.predict_proba(X, **model.parameters)
    return set_rule(scores, threshold, 1 - chances.ravel(), sets.ravel(), widens=True), ()


class _Echo:
    """A classifier whose input is its probabilities, to put chosen scores before the rule."""

    def __init__(self, classes: Any) -> None:
        self.classes_ = classes

    def predict_proba(self, X: Any, **_: Any) -> Any:
        return X

    def predict(self, X: Any, **_: Any) -> Any:
        return self.classes_[np.argmax(X, axis=1)]


def _alphas(fitted: Any, options: dict[str, Any]) -> Any:
    own = (
        getattr(fitted, name) for name in ("_alphas", "_alpha", "alpha") if hasattr(fitted, name)
    )
    return np.ravel(next(own, options.get("alpha", ()))).astype(float)


_KINDS: dict[str, tuple[Callable[[_Model, Any], Observed], str | None, str]] = {
    "SplitConformalRegressor": (_regressor, "_mapie_regressor", "predict_interval"),
    "ConformalizedQuantileRegressor": (_quantiles, "_mapie_quantile_regressor", "predict_interval"),
    "SplitConformalClassifier": (_classifier, "_mapie_classifier", "predict_set"),
    "MapieRegressor": (_regressor, None, "predict"),
    "MapieQuantileRegressor": (_quantiles, None, "predict"),
    "MapieClassifier": (_classifier, None, "predict"),
}
"""The reader of each class, its inner part and its method of prediction."""
