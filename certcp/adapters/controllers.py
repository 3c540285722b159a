"""MAPIE's controllers of risk, judged by what they output. MAPIE is never imported here."""

import copy
import math
import sys
import warnings
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from certcp.adapters.controller_rows import with_marks
from certcp.adapters.held_out import of_controller
from certcp.adapters.observing import Trial, Unreadable, judged_with, predicting
from certcp.cases.samples import Judged
from certcp.errors import InputError, brief
from certcp.inputs.levels import level
from certcp.inputs.numbers import to_text
from certcp.risk.audit import candidates
from certcp.risk.audit.candidates import LossDesign, of_counts
from certcp.risk.audit.report import RiskControl
from certcp.risk.corrections import FIXED_SEQUENCE, HOLM, MONOTONE, Counts
from certcp.risk.design import Spelling
from certcp.risk.losses import Losses
from certcp.risk.metrics import FPR, NPV, PRECISION, RECALL, Metric, Risk
from certcp.risk.promises import BETTING, BINOMIAL, EXPECTATION, Promise
from certcp.split.audit.report import Inconclusive

_BY_HAND = "Nothing is established. Pass its losses or its counts of errors to certcp.risk."
_NO_THRESHOLD = "the controller found no threshold, so it deploys none"


def controller_kind(fitted: Any) -> str | None:
    """The name of the class of MAPIE's that a model is, if it is one of those read here."""
    kinds = (x.__name__ for x in type(fitted).__mro__ if x.__module__.startswith("mapie."))
    return kind if (kind := next(kinds, None)) in _READERS else None


def audit_controller(trial: Trial) -> Judged[RiskControl | Inconclusive]:
    """alpha is the risk allowed, such as 0.1 for a precision of 0.9.

    Proofs: risk-expectation, risk-monotone, learn-then-test, risk-together.
    """
    kind, (alpha, delta) = controller_kind(trial.fitted) or "", trial.levels
    if trial.options:
        raise InputError(
            f"a {kind} predicts without options; leave out {brief(min(trial.options))}"
        )
    try:
        if trial.y is None:
            raise Unreadable(
                "a controller promises a risk, which only labelled rows can show",
                "Nothing is established yet. Pass its calibration rows as X and y.",
            )
        with predicting(), warnings.catch_warnings(action="ignore"):
            try:
                judged = _READERS[kind](trial)
            except AttributeError as error:
                reason = f"this release of MAPIE lays out its {kind} otherwise ({error})"
                raise Unreadable(reason, _BY_HAND) from None
    except Unreadable as stop:
        return Judged(Inconclusive(reason=stop.reason, holds=stop.holds, alpha=alpha, delta=delta))
    notes = f"Observed on a fitted {kind}.", *judged.result.notes
    fitting = judged_with(replace(judged.result, notes=notes), of_controller(trial))
    return replace(fitting, sample=judged.sample, doubts=[*fitting.doubts, *judged.doubts])


def _binary(trial: Trial) -> Judged[RiskControl]:
    fitted, X, y, levels = trial.fitted, trial.X, np.asarray(trial.y), trial.levels
    if fitted.best_predict_param is None:
        if fitted.p_values is None:
            raise InputError("this controller has no threshold yet; call calibrate first")
        raise Unreadable(_NO_THRESHOLD, _BY_HAND)
    again = copy.copy(fitted).calibrate(X, y)
    _require_rows(np.allclose(again.p_values, fitted.p_values, 1e-6, 0, equal_nan=True))
    (alpha, delta), method = levels, fitted.fwer_method
    grid, correction = np.asarray(fitted._predict_params), HOLM
    metrics = list(map(_metric_of, fitted._risk))
    alphas, notes = _targets(metrics, fitted._alpha, alpha)
    if len(metrics) == 1 and metrics[0].is_monotone and grid.ndim == 1:
        grid, correction = np.unique(grid)[:: -1 if metrics[0] is RECALL else 1], MONOTONE
    elif delta is None:
        raise InputError(f"{metrics[0].words} has no guarantee in expectation here; give delta")
    elif method == "split_fixed_sequence" and not _is_order_of(fitted, X, y):
        grid, correction = np.asarray(fitted._learned_fixed_sequence, grid.dtype), FIXED_SEQUENCE
    elif grid.ndim == 1:
        grid = np.unique(grid)
    # MAPIE would compare a column of labels with every prediction, and count n^2 cases.
    outputs, labels = fitted._get_predictions_per_param(X, grid), y.astype(int).ravel()
    place = _place(grid, fitted.best_predict_param)
    _require_outputs(np.array_equal(fitted.predict(X), outputs[place], equal_nan=True))

    def judge(rows: Any) -> RiskControl:
        first, *also = (
            Risk(
                metric,
                Promise(own, delta, BINOMIAL if delta else EXPECTATION),
                _counts(x, labels[rows], outputs[:, rows]),
            )
            for metric, own, x in zip(metrics, alphas, fitted._risk, strict=True)
        )
        found = of_counts(first, correction, also)
        return replace(found, candidates=grid.tolist(), deployed=place, n=len(y), notes=notes)

    result = judge(slice(None))
    is_usual = correction != HOLM or method in ("bonferroni", "bonferroni_holm")
    if not (result or is_usual) and all(x.evidence.meets(place, x.promise) for x in result.risks):
        raise Unreadable(
            "its threshold passes alone but not with Holm's correction, and its own order of "
            "tests may have been chosen on these rows",
            "Nothing is established. If the order was fixed beforehand, pass the counts in that "
            'order to learn_then_test with correction="fixed_sequence".',
        )
    scores = np.asarray(fitted._predict_function(X)[:, 1], float) if grid.ndim == 1 else None
    return with_marks(result, judge, scores, labels == 1, trial)


def _counts(risk: Any, labels: Any, outputs: Any) -> Counts:
    rates = [risk.get_value_and_effective_sample_size(labels, own.ravel()) for own in outputs]
    if not all(0 <= rate <= 1 for rate, _ in rates):
        raise Unreadable("its risk is no share of the rows, from 0 to 1", _BY_HAND)
    sizes = [max(int(size), 0) for _, size in rates]
    return Counts([round(x * size) for (x, _), size in zip(rates, sizes, strict=True)], sizes)


def _targets(
    metrics: list[Metric], own: Any, alpha: Fraction
) -> tuple[list[Fraction], tuple[str, ...]]:
    """alpha is for the first risk. Any others are held to the controller's own targets."""
    others = [level(float(x), "its target") for x in own[1:]]
    notes = _own_level(metrics[0], own[:1], alpha)
    if others:
        notes += ("Your target is for its first risk, and the others are held to its own targets.",)
    return [alpha, *others], notes


def _is_order_of(fitted: Any, X: Any, y: Any) -> bool:
    """Whether the learnt sequence is in the very order that these rows would teach."""
    again, learnt = copy.copy(fitted), fitted._learned_fixed_sequence
    again._predict_params = np.asarray(learnt, np.asarray(fitted._predict_params).dtype)
    orders = (again.learn_fixed_sequence_order(X, y, binary=x) for x in (False, True))
    return any(np.array_equal(x._learned_fixed_sequence, learnt) for x in orders)


def _metric_of(risk: Any) -> Metric:
    known = {"precision": PRECISION, "recall": RECALL, "false_positive_rate": FPR}
    known["negative_predictive_value"] = NPV
    named = vars(sys.modules["mapie.risk_control"])
    name = next((x for x in (*known, *named) if named.get(x) is risk), "")
    words = name.replace("_", " ") or "controlled rate"
    return known.get(name) or Metric(name or "risk", words, "cases", risk.higher_is_better)


def _multi_label(trial: Trial) -> Judged[RiskControl]:
    fitted, X, y, levels = trial.fitted, trial.X, np.asarray(trial.y), trial.levels
    if not hasattr(fitted, "best_predict_param"):
        raise InputError("this controller has no threshold yet; call calibrate first")
    (alpha, delta), is_recall = levels, fitted._risk_name == "recall"
    if delta is None and not is_recall:
        raise InputError("precision has no guarantee in expectation; give delta")
    metric = Metric(fitted._risk_name, f"mean {fitted._risk_name} of a row", "rows", is_gain=True)
    notes = _own_level(metric, fitted._alpha, alpha)
    own = _nearest(fitted._alpha, alpha)
    if math.isnan(best := fitted.best_predict_param[own]):
        raise Unreadable(_NO_THRESHOLD, _BY_HAND)
    chances = fitted._transform_pred_proba(fitted._predict_function(X))[:, :, 0]
    _require_rows(chances.shape == y.shape and len(y) == len(fitted._risks))
    grid, columns = np.unique(fitted.predict_params, return_index=True)
    grid, columns = (x[:: -1 if is_recall else 1] for x in (grid, columns))
    place, truth = _place(grid, best), y == 1
    _require_outputs(np.array_equal(fitted.predict(X)[:, :, own], chances > grid[place]))
    hits = np.column_stack([((chances > limit) & truth).sum(axis=1) for limit in grid])
    cases = np.column_stack([(truth if is_recall else chances > x).sum(axis=1) for x in grid])
    cases = np.maximum(cases, 1)  # An empty set has a precision of 0, as in MAPIE.
    stored = fitted._risks[:, columns]
    _require_rows(np.allclose(np.sort(1 - hits / cases, axis=0), np.sort(stored, axis=0)))
    scale = math.lcm(*np.unique(cases).tolist())
    shares = (cases - hits) * (scale // cases.astype(np.int64 if scale < 2**63 else object))
    bets = delta and fitted.method == "rcps" and fitted._rcps_bound != "hoeffding"
    design = LossDesign(
        alpha=alpha,
        delta=delta,
        test=BETTING if bets else None,
        correction=None if is_recall else HOLM,
        deployed=grid[place].item(),
    )
    losses = Losses(shares, grid.tolist(), scale)
    judged: Judged[Any] = candidates.judged(losses, design, None, None, Spelling())
    assert judged.sample is not None
    # A loss has few values, so it is the probabilities that show a row to be a copy.
    sample = replace(judged.sample(), scores=chances.sum(axis=1, dtype=float))
    return Judged(replace(judged.result, metric=metric, notes=notes), lambda: sample)


def _place(grid: Any, best: Any) -> int:
    for place in np.flatnonzero((grid == np.asarray(best)).reshape(len(grid), -1).all(axis=1)):
        return int(place)
    raise Unreadable("its threshold is not on its grid", _BY_HAND)


def _nearest(alphas: Any, alpha: Fraction) -> int:
    return int(np.argmin(abs(alphas - float(alpha))))


def _own_level(metric: Metric, alphas: Any, alpha: Fraction) -> tuple[str, ...]:
    if math.isclose(own := alphas[_nearest(alphas, alpha)], alpha):
        return ()
    if 2 * alpha > 1 and np.isclose(alphas, float(1 - alpha)).any():
        raise InputError(
            f"alpha is the risk allowed, not the target; for {metric.goal(1 - alpha)}, pass "
            f"{to_text(1 - alpha)}"
        )
    return (f"It was itself calibrated for {metric.goal(Fraction(f'{own:.12g}'))}.",)


def _require_rows(same: bool) -> None:
    if not same:
        raise InputError(
            "X and y are not the rows that this controller was calibrated on. Pass those rows; to "
            "test its threshold on others, use certcp.risk"
        )


def _require_outputs(same: bool) -> None:
    if not same:
        raise Unreadable("its predictions are not those of its threshold", _BY_HAND)


_READERS = {
    "BinaryClassificationController": _binary,
    "MultiLabelClassificationController": _multi_label,
}
