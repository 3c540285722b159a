"""MAPIE's methods, from 0.9 on, and the thresholds of its split ones."""

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

import numpy as np

from certcp.adapters.intervals import (
    Score,
    Seen,
    one_threshold,
    size_rule,
    two_thresholds,
)
from certcp.adapters.levels import LevelAudit
from certcp.adapters.mapie_cross import audit_cross
from certcp.adapters.mapie_models import Model
from certcp.adapters.mapie_sets import calibration_sets
from certcp.adapters.mapie_unread import why_unread
from certcp.adapters.observing import (
    LEARNER,
    SCALE,
    WITH_ROWS,
    Countable,
    Counted,
    Observed,
    Trial,
    Unguaranteed,
    Unreadable,
    interval_outputs,
    not_calibration,
    same_scores,
)
from certcp.adapters.sets import last_accepted, set_rule
from certcp.errors import InputError
from certcp.inputs.columns import as_array
from certcp.reports.premises import ASSUMED, RULE, Doubt, Premise
from certcp.reports.words import percent


class Observer:
    def __init__(self, trial: Trial) -> None:
        fitted, kind, options = trial.fitted, trial.kind, trial.options
        if kind not in _KINDS:
            raise why_unread(fitted, kind)
        self.reader, part, method = _KINDS[kind]
        self.trial, alpha = trial, float(trial.levels[0])
        if part:
            marks = "_is_conformalized", "is_fitted_and_conformalized"
            is_calibrated = any(getattr(fitted, x, False) for x in marks)
        else:
            is_calibrated = "conformity_scores_" in vars(fitted)
        if not is_calibrated:
            raise InputError(
                f"this {kind} has no scores yet; call {'conformalize' if part else 'fit'} first"
            )
        if part is None and self.reader is not _quantiles:
            options = dict(options)  # audit_model's own alpha takes that keyword.
            options["alpha"] = options.pop("predict_alpha", alpha)
        alphas = _alphas(fitted, options)
        nearest = int(np.argmin(abs(alphas - alpha)))
        self.model = Model(fitted, part, method, options, nearest, float(alphas[nearest]))
        asked = "was asked" if "alpha" in options else "is set"
        own = f"{1 - self.model.alpha:.12g}"
        self.notes: tuple[str, ...] = (f"It {asked} for {percent(Fraction(own))} coverage.",)
        self.remarks: list[Doubt | Premise] = []
        if len(alphas) > 1 or "alpha" in options:
            self.remarks.append(Premise(RULE, ASSUMED, f"production must use the level {own}"))

    def scores(self) -> Any:
        scores = self.model.scores
        return scores[-1] if self.reader is _quantiles else scores.ravel()

    def estimators(self) -> dict[str, Any]:
        inner = self.model.inner
        with _laid_out_as_known():
            if self._refits():
                return {}
            if self.reader is _quantiles:
                lower, upper = inner.estimators_[:2]
                return {"its lower quantile": lower, "its upper quantile": upper}
            scale = getattr(inner.conformity_score_function_, "residual_estimator_", None)
            return {LEARNER: self.model.learner} | ({} if scale is None else {SCALE: scale})

    def observe(self) -> Observed | LevelAudit:
        with _laid_out_as_known():
            self._refuse_narrowest()
            if not self._refits():
                return self.reader(self.model, self.trial.X)
            audit, remarks = audit_cross(self.model, self.trial)
            self.remarks += remarks
            return audit

    def count(self) -> Counted | None:
        with _laid_out_as_known():
            if self._refits():
                return None
            if self.reader is not _classifier:
                return _calibration_intervals(self.model, self.trial.X, self.trial.y)
            counted, remarks = calibration_sets(self.model, self.trial)
            self.remarks += remarks
            return counted

    def _refuse_narrowest(self) -> None:
        """The quantile regressor takes this option, but its intervals stay as they were."""
        model, X = self.model, self.trial.X
        names = "minimize_interval_width", "optimize_beta"
        if not (name := next(filter(model.options.get, names), None)):
            return
        n, plain = len(self.scores()), model._replace(options=model.options | {name: False})
        if self.reader is _quantiles and np.array_equal(
            model.predict(X, n)[1], plain.predict(X, n)[1]
        ):
            self.notes += (f"It ignores {name}.",)
            return
        raise Unguaranteed(
            f"{name} chooses the ranks by looking at the calibration scores",
            "No coverage guarantee holds: a bag of 40 scores is covered 29/40 at a target of 80%.",
            n,
        )

    def _refits(self) -> bool:
        """Before 1.0, one class served every method, and its settings tell which it is."""
        if self.model.part or self.reader is _quantiles:
            return self.trial.kind.startswith(("Cross", "Jackknife"))
        cv, method = self.model.fitted.cv, self.model.fitted.method
        if cv in ("prefit", "split"):
            return cv != "prefit" and self.model.options.get("agg_scores") == "crossval"
        if method == "naive":
            raise Unguaranteed(
                "the naive method scores the rows that it was trained on",
                "No coverage guarantee holds.",
                len(self.model.scores),
            )
        crossval = self.model.options.get("agg_scores") == "crossval"
        return crossval or getattr(cv, "n_splits", None) != 1 or method in ("plus", "minmax")


@contextmanager
def _laid_out_as_known() -> Iterator[None]:
    try:
        yield
    except AttributeError as error:
        raise Unreadable(f"this version of MAPIE is laid out differently ({error})") from None


def _calibration_intervals(model: Model, X: Any, y: Any) -> Counted:
    stored, outcomes = model.scores, as_array(y, "y")
    real, ends = outcomes.astype(float), model.predict(X, stored.shape[-1])[1]
    if len(ends) != len(real):
        raise not_calibration(f"X has {len(ends)} rows and y has {len(real)}")
    rows: Any = slice(None)
    if stored.ndim > 1:
        low, high = _quantile_predictions(model, X)
        same_scores(stored[2], lambda y: np.maximum(low - y, y - high), real)
        symmetric = _is_symmetric(model)
    else:
        score = _score_function(model, X, _centre(model, X))
        symmetric = model.inner.conformity_score_function_.sym
        rows = ~np.isnan(stored) if len(stored) == len(real) else rows
        turned = np.abs if symmetric else np.asarray
        same_scores(stored[~np.isnan(stored)], lambda y: turned(score(y))[rows], real)
    return Counted(outcomes[rows], interval_outputs(ends[rows], 1 if symmetric else 2), rows=rows)


def _regressor(model: Model, X: Any) -> Observed:
    scores = model.scores
    scores = scores[~np.isnan(scores)]  # MAPIE marks the rows that it spent on fitting.
    intervals = model.predict(X, len(scores))[1]
    seen = Seen(_centre(model, X), intervals)
    score = _score_function(model, X, seen.centre)
    if model.inner.conformity_score_function_.sym:
        return size_rule(scores, seen, score), ()
    return two_thresholds(scores, scores, seen, score, score), ("The scores are signed.",)


def _centre(model: Model, X: Any) -> Any:
    """The scores are about this prediction, whatever point is returned beside the interval."""
    return np.ravel(model.inner.estimator_.single_estimator_.predict(X, **model.parameters))


def _score_function(model: Model, X: Any, centre: Any) -> Score:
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


def _quantiles(model: Model, X: Any) -> Observed:
    scores = model.scores
    seen = Seen(*model.predict(X, scores.shape[1]))
    low, high = _quantile_predictions(model, X)
    if _is_symmetric(model):
        return one_threshold(scores[2], seen, lambda y: low - y, lambda y: y - high), ()
    return two_thresholds(-scores[0], scores[1], seen, lambda y: y - low, lambda y: y - high), ()


def _quantile_predictions(model: Model, X: Any) -> list[Any]:
    return [
        np.asarray(x.predict(X, **model.parameters), float) for x in model.inner.estimators_[:2]
    ]


def _is_symmetric(model: Model) -> Any:
    return model.options.get("symmetric_correction", model.options.get("symmetry", not model.part))


def _classifier(model: Model, X: Any) -> Observed:
    scores, method = model.scores.ravel(), type(model.inner.conformity_score_function_).__name__
    if method != "LACConformityScore":
        raise Countable(
            f"{method} does not build its sets by comparing each label's score with a threshold",
            WITH_ROWS,
            len(scores),
        )
    sets, ensemble = model.predict(X, len(scores))[1], model.inner.estimator_
    probe = model.copied()
    probe.inner.estimator_ = echo = copy.copy(ensemble)
    echo.cv, echo.single_estimator_ = "prefit", _Echo(ensemble.single_estimator_.classes_)

    def accepts(score: Any) -> bool:
        chances = np.zeros((1, sets.shape[1]))
        chances[0, :2] = 1 - float(score), score
        return bool(probe.predict(chances, len(scores))[1][0, 0])

    threshold = last_accepted(scores, accepts, beyond=1.0)
    chances = model.learner.predict_proba(X, **model.parameters)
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
    own = (vars(fitted)[name] for name in ("_alphas", "_alpha", "alpha") if name in vars(fitted))
    return np.ravel(next(own, options.get("alpha", ()))).astype(float)


_KINDS: dict[str, tuple[Callable[[Model, Any], Observed], str | None, str]] = {
    "SplitConformalRegressor": (_regressor, "_mapie_regressor", "predict_interval"),
    "ConformalizedQuantileRegressor": (_quantiles, "_mapie_quantile_regressor", "predict_interval"),
    "SplitConformalClassifier": (_classifier, "_mapie_classifier", "predict_set"),
    "CrossConformalRegressor": (_regressor, "_mapie_regressor", "predict_interval"),
    "JackknifeAfterBootstrapRegressor": (_regressor, "_mapie_regressor", "predict_interval"),
    "CrossConformalClassifier": (_classifier, "_mapie_classifier", "predict_set"),
    "MapieRegressor": (_regressor, None, "predict"),
    "MapieQuantileRegressor": (_quantiles, None, "predict"),
    "MapieClassifier": (_classifier, None, "predict"),
}
"""The reader of each class, its inner part and its method of prediction."""
