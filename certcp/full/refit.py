"""Full conformal prediction for any model, by fitting it again for each candidate."""

import copy
import math
from collections.abc import Iterable
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np

from certcp.errors import InputError, brief
from certcp.full.containers import as_container, blind_order, copied, reordered, with_row
from certcp.full.labels import accepted, read_labels
from certcp.inputs.columns import widened
from certcp.inputs.levels import level, with_complements
from certcp.inputs.matrices import Row, Rows
from certcp.inputs.numbers import Number
from certcp.inputs.pairing import paired
from certcp.scores.columns import Scores, as_scores
from certcp.scores.decimals import scaled_integers

Model: TypeAlias = Any
"""A function (X, y) -> a score for each row, or an estimator with ``fit`` and ``predict``."""


class Refit:
    """Exact p-values from a model that is fitted on all n + 1 rows for each candidate.

    `model` is a function ``(X, y) -> scores`` that fits to the rows and scores each, or a
    scikit-learn estimator. A regressor scores by the absolute residual, and a classifier by
    1 - the probability of the row's label. X may be None if the model has no features.

    The guarantee assumes exchangeable data. A function must be symmetric in its rows, as
    `check_symmetry` tests; an estimator is made so. If the model works in floats, the count is
    exact for the scores that it returned, and those may have lost a tie to rounding.

    Proofs: full-coverage, full-quantile-form.
    """

    @paired("X", "y")
    def __init__(self, model: Model, X: Rows | None, y: Any) -> None:
        self.model = model
        self._X, self._y = training_rows(model, X, y)
        self.n = len(self._y)

    def p_value(self, x: Row | None, y: Any) -> Fraction:
        """The share of all n + 1 scores that are >= the score of the candidate y at x."""
        return self._p_value(self._with_point(x), with_row(self._y, y, "y"))

    def p_values(self, x: Row | None, labels: Iterable[Any]) -> dict[Any, Fraction]:
        """`p_value` for each label, at one fit each."""
        distinct = dict.fromkeys(read_labels(labels, "labels"))
        # Narrow floats are slow to widen, so that is done once for all labels.
        X, y = self._with_point(x), widened(self._y) if hasattr(self._y, "dtype") else self._y
        return {c: self._p_value(copied(X), with_row(y, c, "y")) for c in distinct}

    @with_complements
    def predict_set(self, x: Row | None, alpha: Number, labels: Iterable[Any]) -> set[Any]:
        """The labels with p > alpha.

        They hold the true label with probability at least 1 - alpha if `labels` is the whole
        label space. The points of a grid are not: they carry no guarantee between them.

        Proofs: full-coverage, full-shortcuts.
        """
        share = level(alpha, "alpha")
        return accepted(self.p_values(x, labels), share)

    def _with_point(self, x: Row | None) -> Any:
        if (x is None) != (self._X is None):
            raise InputError("only one of X and x is None; give features for all rows or for none")
        return None if self._X is None else with_row(self._X, x, "x")

    def _p_value(self, X: Any, targets: Any) -> Fraction:
        scores = fit_and_score(self.model, X, targets, blind=True)
        below, _ = scores.counts(scores.take(np.array([self.n])))
        return Fraction(self.n + 1 - int(below[0]), self.n + 1)


def training_rows(model: Model, X: Rows | None, y: Any) -> tuple[Any, Any]:
    """Check a model and its data."""
    if isinstance(model, type) or not (hasattr(model, "fit") or callable(model)):
        raise InputError(
            f"model={brief(model)} cannot score; pass a function (X, y) -> scores, or an "
            "estimator such as LinearRegression()"
        )
    rows, targets = None if X is None else as_container(X, "X"), as_container(y, "y")
    if rows is not None and len(rows) != len(targets):
        raise InputError(
            f"X has {len(rows)} rows but y has {len(targets)}; pass one y for each row"
        )
    return rows, targets


def fit_and_score(model: Model, X: Any, y: Any, blind: bool = False) -> Scores:
    """The score of each row, from a model that is fitted afresh on these rows.

    An estimator that is fitted `blind` gets them in an order that only their values decide. Its fit
    is then a function of their bag, and so symmetric, whatever it does with an order or a seed.
    """
    if hasattr(model, "fit"):
        fresh = getattr(model, "__sklearn_clone__", lambda: copy.deepcopy(model))()
        order = blind_order(X, y) if blind else range(len(y))
        # These are copies, since a fit may centre or scale them in place.
        fresh.fit(None if X is None else reordered(X, order), reordered(y, order))
        given = _doubts(fresh, X, y) if hasattr(fresh, "classes_") else _misses(fresh, X, y)
    else:
        given = model(X, y)
    scores = as_scores(given, "the model's scores")
    if len(scores) != len(y):
        raise InputError(f"the model gave {len(scores)} scores for {len(y)} rows; score every row")
    return scores


def _misses(fitted: Any, X: Any, y: Any) -> list[Fraction]:
    """Absolute residuals, subtracted exactly: in floats, |0.1 - 0.25| exceeds |0.4 - 0.25|."""
    targets, target_scale = scaled_integers(y, "y")
    predictions, scale = scaled_integers(fitted.predict(X), "the model's predictions")
    if len(predictions) != len(targets):
        raise InputError(f"the model gave {len(predictions)} predictions for {len(targets)} rows")
    common = math.lcm(scale, target_scale)
    a, b = common // target_scale, common // scale
    return [Fraction(abs(a * u - b * v), common) for u, v in zip(targets, predictions, strict=True)]


def _doubts(fitted: Any, X: Any, y: Any) -> Any:
    """Minus the probability of each row's label: the order of 1 - p, with nothing rounded."""
    if not hasattr(fitted, "predict_proba"):
        raise InputError(
            f"model={brief(fitted)} has no predict_proba; pass a function (X, y) -> scores"
        )
    column = {label: j for j, label in enumerate(read_labels(fitted.classes_, "classes_"))}
    own = [column[label] for label in read_labels(y, "y")]
    return -np.asarray(fitted.predict_proba(X))[np.arange(len(own)), own]
