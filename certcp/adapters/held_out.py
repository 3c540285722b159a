"""Whether a model's estimators were fitted before they saw its calibration rows."""

import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from certcp.adapters.memory import mark_of_fitting
from certcp.adapters.observing import LEARNER, SCALE, Counted, Observer, Trial, row_count
from certcp.adapters.parts import rows_on_record
from certcp.errors import InputError
from certcp.reports.premises import ASSUMED, CHECKED, DECLARED, FIXED, Doubt, Premise, Remedy

_REMEDIES = [
    Remedy("it has seen them", advice="calibrate again on rows that no part of it has seen"),
    Remedy("it was fitted on other rows only", {"held_out": True}),
]
_SHOW_ROWS = Remedy("X is not the calibration rows", advice="pass those as X and y")


def held_out(observer: Observer, counted: Counted | None) -> Iterator[Doubt | Premise]:
    """`counted` says which rows of X calibrate, if the trial has their outcomes."""
    trial, estimators = observer.trial, observer.estimators()
    if trial.held_out:
        yield Premise(FIXED, DECLARED)
    if trial.held_out or not estimators:
        return
    with warnings.catch_warnings(action="ignore"):  # Of rows without their columns' names.
        doubts = list(_doubts(observer, counted))
    if doubts:
        yield doubts[0]
    elif counted is None:
        yield Premise(FIXED, ASSUMED, "pass the calibration rows as X and y to have this checked")
    else:
        yield Premise(FIXED, CHECKED, "its estimators show no sign of being fitted on them")


def of_controller(trial: Trial) -> Iterator[Doubt | Premise]:
    """A controller of risk holds a function of the model. X is its calibration rows."""
    if trial.held_out:
        yield Premise(FIXED, DECLARED)
    else:
        with warnings.catch_warnings(action="ignore"):
            function = vars(trial.fitted).get("_predict_function")
            mark = mark_of_fitting(function, trial.X, slice(None))
        if mark:
            yield _seen("the calibration rows", LEARNER, mark, _REMEDIES)


def _seen(rows: str, name: str, mark: str, remedies: list[Remedy]) -> Doubt:
    return Doubt(FIXED, f"The model seems to have been fitted on {rows}: {name} {mark}.", remedies)


def _doubts(observer: Observer, counted: Counted | None) -> Iterator[Doubt]:
    trial, estimators, scores = observer.trial, observer.estimators(), observer.scores()
    learner = estimators.get(LEARNER)
    if len(scores) > 1 and not scores.any() and getattr(learner, "classes_", None) is None:
        evidence = "Every calibration score is 0, as if the model was fitted on those rows."
        yield Doubt(FIXED, evidence, _REMEDIES)
    elif counted is None and _has_its_rows_on_record(observer):
        evidence = "The rows that the model was fitted on give just its calibration scores."
        yield Doubt(FIXED, evidence, _REMEDIES)
    elif counted is not None or row_count(trial.X) == len(scores):
        rows = np.arange(len(scores))[~np.isnan(scores)] if counted is None else counted.rows
        which, remedies = "the calibration rows", _REMEDIES
        if counted is None:
            which, remedies = "the rows of X, as many as calibrate it", [_SHOW_ROWS, *_REMEDIES]
        for name, estimator in estimators.items():
            y = np.ravel(trial.y)[rows] if counted is not None and name == LEARNER else None
            if mark := mark_of_fitting(estimator, trial.X, rows, y):
                yield _seen(which, name, mark, remedies)
                return


def _has_its_rows_on_record(observer: Observer) -> bool:
    estimators, n = observer.estimators(), len(observer.scores())
    with suppress(Exception):  # A record may be of other features than the model takes.
        for X, y in rows_on_record(estimators[LEARNER], estimators.get(SCALE)):
            if len(y) == n:
                with suppress(InputError):
                    type(observer)(replace(observer.trial, X=X, y=y)).count()
                    return True
    return False
